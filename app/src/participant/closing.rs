use axum::response::Response;
use engine::attempts::{self, Attempt, Move, Stage};
use engine::recruiting::prolific;
use leptos::prelude::*;

use super::Visit;
use super::writing::{Unsaved, Writing, autosave_reply, read_edit, read_move};
use crate::components::link;
use crate::web::{Fields, Page, Problem, Reply, go_to};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, None).await,
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, fields: Fields) -> Reply {
    let text = fields.text("text");
    let attempt =
        visit.sender(&fields).await.map_err(|error| Problem::from(error).keeping(text.clone()))?;
    match save(&visit, &attempt, &fields, read_move(&fields)).await {
        Ok(()) => match attempt.completion_url().filter(|_| read_move(&fields) == Move::Forward) {
            Some(prolific) => go_to(&prolific),
            None => visit.onward().await,
        },
        Err(error) => {
            let unsaved = Unsaved::new(text, error);
            let last_resort = unsaved.last_resort();
            page(&visit, &attempt, Some(unsaved)).await.map_err(|_| last_resort)
        }
    }
}

pub async fn autosave(visit: Visit, fields: Fields) -> Response {
    autosave_reply(
        async { save(&visit, &visit.sender(&fields).await?, &fields, Move::Stay).await }.await,
    )
}

async fn save(visit: &Visit, attempt: &Attempt, fields: &Fields, next: Move) -> engine::Result<()> {
    attempts::save_feedback(&visit.app.engine, attempt, &read_edit(fields)?, next).await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<Unsaved>) -> Reply {
    let unanswered = attempts::unanswered(&visit.app.engine, attempt).await?;
    let unanswered: Vec<_> = unanswered
        .into_iter()
        .map(|position| (position, visit.question_path(attempt, position)))
        .collect();
    let writing = Writing::new(visit, visit.path("/finish"), attempt.feedback.clone(), unsaved);
    let problem = writing.problem();
    let label = attempt.definition.feedback.as_ref().map(|prompt| format!("{prompt} (optional)"));
    let body = move || {
        let action = writing.action.clone();
        view! {
            <h1>"Nearly done"</h1>
            {review(unanswered)}
            <form method="post" action=action autocomplete="off">
                {writing.fields(label, false, 4)}
                <div class="actions">
                    <button class="primary" name="go" value="forward">"Finish"</button>
                    <button name="go" value="back">"Back"</button>
                </div>
            </form>
        }
    };
    let exit = attempt.completion_url().map(|_| prolific::ORIGIN);
    visit.show(
        attempt,
        Page::new("Nearly done", body).may_lead_to(exit).with_islands().status_of(problem.as_ref()),
    )
}

fn review(unanswered: Vec<(i64, String)>) -> AnyView {
    if unanswered.is_empty() {
        return view! { <p>"You have answered every question. Once you finish, your answers cannot be changed."</p> }.into_any();
    }
    view! {
        <p>"You left these empty, which is fine. You can still go back to them, until you finish."</p>
        <ul>{unanswered.into_iter().map(|(position, path)| view! { <li>{link(path, format!("Question {position}"))}</li> }).collect_view()}</ul>
    }
    .into_any()
}
