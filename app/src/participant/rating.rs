use engine::attempts::{self, Attempt, Stage};
use leptos::prelude::*;

use super::Visit;
use crate::components::{choice, problem_notice};
use crate::web::{Fields, Page, Problem, Reply};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::SelfRating]).await? {
        Some(attempt) => page(&visit, &attempt, None),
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
        Err(error) => page(&visit, &attempt, Some(error.into())),
    }
}

fn page(visit: &Visit, attempt: &Attempt, problem: Option<Problem>) -> Reply {
    let rating = attempt.definition.self_rating.clone().ok_or_else(Problem::no_such_page)?;
    let subject =
        attempt.conditions.get(&rating.condition).cloned().ok_or_else(Problem::no_such_page)?;
    let prompt =
        attempt.definition.self_rating_prompt(&rating, &subject).map_err(engine::Error::from)?;
    let back = attempt.background_questions().next().map(|_| visit.path("/background"));
    let (action, tag, was_rerouted, shown_problem) =
        (visit.path("/rating"), visit.tag(), attempt.was_rerouted, problem.clone());
    let body = move || {
        let steps = (1..)
            .zip(&rating.steps)
            .map(|(step, label): (u32, _)| choice("step", &step.to_string(), label, false, true));
        view! {
            <h1>"What you know already"</h1>
            {was_rerouted.then(|| view! { <p>"That is fine. Let us try another topic instead."</p> })}
            {problem_notice(shown_problem)}
            <form method="post" action=action autocomplete="off">
                <input type="hidden" name="attempt" value=tag />
                <input type="hidden" name="subject" value=subject />
                <fieldset><legend>{prompt}</legend>{steps.collect_view()}</fieldset>
                <div class="actions">
                    <button class="primary">"Continue"</button>
                    {back.map(|back| view! { <a class="button" href=back>"Back"</a> })}
                </div>
            </form>
        }
    };
    visit.show(attempt, Page::new("What you know already", body).status_of(problem.as_ref()))
}
