use axum::response::Response;
use engine::attempts::{self, Attempt, Move};
use engine::model::Stage;
use engine::recruiting::prolific;
use leptos::prelude::*;

use super::Stop;
use super::visit::Visit;
use super::writing::{self, Unsaved, Writing, Written, read_edit, read_move, ways_out};
use crate::components::{Choice, count};
use crate::web::{Form, Html, Page, Reply, go_to, html, rendered};

/// Marks the form of someone who had been stopped.
pub const CUT_OFF: &str = "cut_off";
const USED_AID: &str = "used_aid";

pub fn aid_question(attempt: &Attempt) -> Option<Html> {
    let option = |used_aid: bool, label: &str| {
        html! { <Choice name=USED_AID value=used_aid.to_string() label=rendered(label) checked={attempt.used_aid == Some(used_aid)} /> }
    };
    attempt.definition.asks_about_aid.then(|| html! {
        <fieldset>
            <legend>"Did you use any aid, such as notes, a search, an AI tool or another person?"</legend>
            {option(false, "No")} {option(true, "Yes")}
            <p class="hint">"Graders do not see this, and it changes no completion code."</p>
        </fieldset>
    })
}

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) if *attempt.section().end() > attempt.question_count => {
            page(&visit, &attempt, None).await
        }
        _ => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, form: Form<Written>) -> Reply {
    let attempt = writing::author(&visit, &form).await?;
    // They have since been given more time, and finishing would skip what they have not reached.
    if form.typed.get(CUT_OFF).is_some() && attempt.accepts_answers() {
        return visit.onward().await;
    }
    let (next, onward) = read_move(&visit, &attempt, attempt.question_count + 1, &form);
    if let Ok(used_aid) = form.typed.text(USED_AID).parse() {
        attempts::declare_aid(&visit.app.engine, &attempt, used_aid).await?;
    }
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
    let writing = Writing { visit, attempt, action, saved, unsaved, signals: None };
    let label = attempt.definition.feedback.as_ref().map(|prompt| format!("{prompt} (optional)"));
    let review = match unanswered.len() {
        0 => "You have answered every question.".to_owned(),
        empty => format!("You left {} empty, which is fine.", count(empty, "question")),
    };
    let unanswered = Vec::from_iter(
        unanswered.into_iter().filter(|position| attempt.section().contains(position)),
    );
    let way_back = |position: &i64| {
        html! { <li><button class="link" name="go" value=*position>{format!("Question {position}")}</button></li> }
    };
    let body = html! {
        <h1>"Nearly done"</h1>
        <p><span data-tally>{review}</span> " Once you finish, your answers cannot be changed."</p>
        <form method="post" action=action autocomplete="off">
            {aid_question(attempt)}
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
