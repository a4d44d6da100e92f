use axum::response::Response;
use engine::attempts::{self, Attempt, Move, Stage};
use engine::recruiting::prolific;
use leptos::prelude::*;

use super::Visit;
use super::writing::{self, Unsaved, Writing, read_edit, read_move, ways_out};
use crate::components::count;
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
    let (next, onward) = read_move(&visit, &attempt, attempt.question_count + 1, &fields);
    match save(&visit, &attempt, &fields, next).await {
        Ok(()) if next == Move::Forward => {
            go_to(&attempt.completion_url().unwrap_or_else(|| visit.path("/done")))
        }
        Ok(()) => go_to(&onward),
        Err(error) => {
            let unsaved = Unsaved::new(text, error);
            let last_resort = unsaved.last_resort();
            page(&visit, &attempt, Some(unsaved)).await.map_err(|_| last_resort)
        }
    }
}

pub async fn autosave(visit: Visit, fields: Fields) -> Response {
    let save = async |attempt: &Attempt| {
        save(&visit, attempt, &fields, Move::Stay).await.map(|()| String::new())
    };
    writing::autosave(&visit, &fields, save).await
}

async fn save(visit: &Visit, attempt: &Attempt, fields: &Fields, next: Move) -> engine::Result<()> {
    attempts::save_feedback(&visit.app.engine, attempt, &read_edit(fields)?, next).await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<Unsaved>) -> Reply {
    let unanswered = attempts::unanswered(&visit.app.engine, attempt).await?;
    let feedback = attempt.feedback.clone();
    let writing = Writing::new(visit, attempt, visit.path("/finish"), feedback, unsaved);
    let problem = writing.problem();
    let label = attempt.definition.feedback.as_ref().map(|prompt| format!("{prompt} (optional)"));
    let body = move || {
        let action = writing.action.clone();
        let review = match unanswered.len() {
            0 => "You have answered every question.".to_owned(),
            empty => format!("You left {} empty, which is fine.", count(empty, "question")),
        };
        view! {
            <h1>"Nearly done"</h1>
            <p><span data-tally>{review}</span> " Once you finish, your answers cannot be changed."</p>
            <form method="post" action=action autocomplete="off">
                {writing.fields(label, false, 4, None)}
                <div class="actions">
                    <button class="primary" name="go" value="forward" data-final>"Finish"</button>
                    <button name="go" value="back">"Back"</button>
                </div>
                {ways_back(unanswered)}
                {ways_out()}
            </form>
        }
    };
    let exit = attempt.completion_url().map(|_| prolific::ORIGIN);
    visit
        .show(attempt, Page::new("Nearly done", body).may_lead_to(exit).status_of(problem.as_ref()))
}

fn ways_back(unanswered: Vec<i64>) -> AnyView {
    if unanswered.is_empty() {
        return ().into_any();
    }
    let way = |position: i64| {
        view! { <li><button class="link" name="go" value=position>{format!("Question {position}")}</button></li> }
    };
    view! { <p>"You can still go back to what is empty:"</p> <ul>{unanswered.into_iter().map(way).collect_view()}</ul> }
        .into_any()
}
