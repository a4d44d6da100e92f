use engine::Error;
use engine::attempts::{self, Attempt};
use engine::model::Stage;
use leptos::prelude::*;
use serde::Deserialize;

use super::Stop;
use super::visit::Visit;
use crate::components::{Choice, Hidden, ProblemNotice};
use crate::web::{Form, Page, Problem, Query, Reply, html, paths, rendered};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rated {
    /// One that was rated already can be rated again.
    subject: String,
    step: Option<u32>,
}

pub async fn show(visit: Visit, Query(given): Query<Rated>) -> Reply {
    match visit.attempt_at(&[Stage::SelfRating]).await? {
        Some(attempt) => page(&visit, &attempt, &given.subject, None),
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, form: Form<Rated>) -> Reply {
    let (attempt, Rated { subject, step }) = (visit.sender(&form.typed).await?, form.value?);
    match attempts::rate(&visit.app.engine, &attempt, &subject, step).await {
        Ok(()) => visit.onward().await,
        Err(error) => page(&visit, &attempt, &subject, Some(error.into())),
    }
}

fn page(visit: &Visit, attempt: &Attempt, wanted: &str, problem: Option<Problem>) -> Reply {
    let rating = attempt.definition.self_rating.as_ref().ok_or_else(Problem::no_such_page)?;
    let subject = match attempt.self_ratings.contains_key(wanted) {
        true => wanted,
        false => attempt.conditions.get(&rating.condition).ok_or_else(Problem::no_such_page)?,
    };
    let prompt = attempt.definition.self_rating_prompt(rating, subject).map_err(Error::from)?;
    let earlier = attempt.rerouted_from(subject);
    let back = match earlier {
        Some(earlier) => Some(paths::with_query(visit.path(Stop::Rating), [("subject", earlier)])),
        None => attempt.background_questions().next().map(|_| visit.path(Stop::Background)),
    };
    let steps = (1..).zip(&rating.steps).map(|(step, label): (u32, _)| {
        let (label, checked) =
            (rendered(label.as_str()), attempt.self_ratings.get(subject) == Some(&step));
        html! { <Choice name="step" value=step.to_string() label checked required=true /> }
    });
    let body = html! {
        <h1>"What you know already"</h1>
        {earlier.map(|_| html! {
            <p>"That is fine. Let us try another topic instead. If you chose that by mistake, press Back."</p>
        })}
        <ProblemNotice problem=&problem />
        <form method="post" action=visit.path(Stop::Rating) autocomplete="off">
            <Hidden name="attempt" value=visit.tag() />
            <Hidden name="subject" value=subject />
            <fieldset><legend>{prompt}</legend>{steps.collect_view()}</fieldset>
            <div class="actions">
                <button class="primary">"Continue"</button>
                {back.map(|back| html! { <a class="button" href=back>"Back"</a> })}
            </div>
        </form>
    };
    visit.show_step(attempt, Page::new("What you know already", body).status_of(&problem))
}
