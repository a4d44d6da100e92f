use engine::attempts::{self, Attempt, Stage};
use leptos::prelude::*;

use super::Visit;
use crate::components::{choice, hidden, problem_notice};
use crate::web::{Fields, Page, Problem, Query, Reply};

pub async fn show(visit: Visit, Query(query): Query) -> Reply {
    match visit.attempt_at(&[Stage::SelfRating]).await? {
        Some(attempt) => page(&visit, &attempt, &query, None),
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, fields: Fields) -> Reply {
    let attempt = visit.sender(&fields).await?;
    match attempts::rate(
        &visit.app.engine,
        &attempt,
        &fields.text("subject"),
        fields.number("step")?,
    )
    .await
    {
        Ok(()) => visit.onward().await,
        Err(error) => page(&visit, &attempt, &fields, Some(error.into())),
    }
}

/// `given` may name a subject that was rated already, to rate it again.
fn page(visit: &Visit, attempt: &Attempt, given: &Fields, problem: Option<Problem>) -> Reply {
    let rating = attempt.definition.self_rating.clone().ok_or_else(Problem::no_such_page)?;
    let subject = given
        .optional("subject")
        .filter(|subject| attempt.self_ratings.contains_key(subject))
        .or_else(|| attempt.conditions.get(&rating.condition).cloned())
        .ok_or_else(Problem::no_such_page)?;
    let (chosen, earlier) =
        (attempt.self_ratings.get(&subject).copied(), attempt.rerouted_from(&subject));
    let prompt =
        attempt.definition.self_rating_prompt(&rating, &subject).map_err(engine::Error::from)?;
    let back = match earlier {
        Some(earlier) => {
            let mut query = Fields::default();
            query.set("subject", earlier);
            Some(visit.path(&format!("/rating?{}", query.encoded())))
        }
        None => attempt.background_questions().next().map(|_| visit.path("/background")),
    };
    let (action, tag, was_rerouted, shown_problem) =
        (visit.path("/rating"), visit.tag(), earlier.is_some(), problem.clone());
    let body = move || {
        let steps = (1..).zip(&rating.steps).map(|(step, label): (u32, _)| {
            choice("step", &step.to_string(), label, chosen == Some(step), true)
        });
        view! {
            <h1>"What you know already"</h1>
            {was_rerouted.then(|| view! { <p>"That is fine. Let us try another topic instead. If you chose that by mistake, press Back."</p> })}
            {problem_notice(shown_problem)}
            <form method="post" action=action autocomplete="off">
                {hidden("attempt", tag)}
                {hidden("subject", subject)}
                <fieldset><legend>{prompt}</legend>{steps.collect_view()}</fieldset>
                <div class="actions">
                    <button class="primary">"Continue"</button>
                    {back.map(|back| view! { <a class="button" href=back>"Back"</a> })}
                </div>
            </form>
        }
    };
    visit.show_step(attempt, Page::new("What you know already", body).status_of(problem.as_ref()))
}
