use axum::response::Response;
use engine::attempts::{self, Attempt, Move};
use engine::model::Stage;
use engine::recruiting::prolific;
use leptos::prelude::*;

use super::Stop;
use super::visit::Visit;
use super::writing::{self, Unsaved, Writing, Written, read_edit, read_move, ways_out};
use crate::components::count;
use crate::web::{Form, Page, Reply, go_to, html};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, None).await,
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, form: Form<Written>) -> Reply {
    let attempt = writing::author(&visit, &form).await?;
    let (next, onward) = read_move(&visit, &attempt, attempt.question_count + 1, &form);
    match save(&visit, &attempt, &form, next).await {
        Ok(()) if next == Move::Forward => {
            go_to(&attempt.completion_url().unwrap_or_else(|| visit.path(Stop::Done)))
        }
        Ok(()) => go_to(&onward),
        Err(error) => {
            let unsaved = Unsaved::new(&form, error);
            page(&visit, &attempt, Some(&unsaved)).await.map_err(|_| unsaved.last_resort())
        }
    }
}

pub async fn autosave(visit: Visit, form: Form<Written>) -> Response {
    let save = async |attempt: &Attempt| {
        save(&visit, attempt, &form, Move::Stay).await.map(|()| String::new())
    };
    writing::autosave(&visit, &form, save).await
}

async fn save(
    visit: &Visit,
    attempt: &Attempt,
    form: &Form<Written>,
    next: Move,
) -> engine::Result<()> {
    attempts::save_feedback(&visit.app.engine, attempt, &read_edit(form)?, next).await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<&Unsaved>) -> Reply {
    let unanswered = attempts::unanswered(&visit.app.engine, attempt).await?;
    let (action, saved) = (&visit.path(Stop::Finish), &attempt.feedback());
    let writing = Writing { visit, attempt, action, saved, unsaved };
    let label = attempt.definition.feedback.as_ref().map(|prompt| format!("{prompt} (optional)"));
    let review = match unanswered.len() {
        0 => "You have answered every question.".to_owned(),
        empty => format!("You left {} empty, which is fine.", count(empty, "question")),
    };
    let way_back = |position: &i64| {
        html! { <li><button class="link" name="go" value=*position>{format!("Question {position}")}</button></li> }
    };
    let body = html! {
        <h1>"Nearly done"</h1>
        <p><span data-tally>{review}</span> " Once you finish, your answers cannot be changed."</p>
        <form method="post" action=action autocomplete="off">
            {writing.fields(label.as_deref(), false, 4, None)}
            <div class="actions">
                <button class="primary" name="go" value="forward" data-final>"Finish"</button>
                <button name="go" value="back">"Back"</button>
            </div>
            {(!unanswered.is_empty()).then(|| html! {
                <p>"You can still go back to what is empty:"</p>
                <ul>{unanswered.iter().map(way_back).collect_view()}</ul>
            })}
            {ways_out()}
        </form>
    };
    let exit = attempt.completion_url().map(|_| prolific::ORIGIN);
    visit.show(
        attempt,
        Page::new("Nearly done", body).may_lead_to(exit).status_of(&writing.problem()),
    )
}
