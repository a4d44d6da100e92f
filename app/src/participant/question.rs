use axum::extract::Request;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use engine::attempts::drawings::SIZE_LIMIT;
use engine::attempts::{self, Attempt, Move, Posed, Solved};
use engine::model::Stage;
use engine::quiz::Input;
use leptos::prelude::*;

use super::visit::Visit;
use super::writing::{self, Unsaved, Writing, Written, read_edit, read_move, read_text, ways_out};
use super::{drawings, result_field};
use crate::components::{Notice, QuestionText, Reference};
use crate::islands::KeeperRole;
use crate::web::{Form, Html, Page, Problem, Reply, Upload, go_to, html};

/// Far above an answer's own limit, so that an overlong one can be handed back.
const TEXT_LIMIT: usize = 4 << 20;

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) if (1..*attempt.section().start()).contains(&visit.position) => {
            closed_part(&visit, &attempt)
        }
        Some(attempt) if is_ahead(&visit, &attempt) => visit.onward().await,
        Some(attempt) => page(&visit, &attempt, None).await,
        None => visit.onward().await,
    }
}

/// A later section may give an earlier one's answers away.
fn is_ahead(visit: &Visit, attempt: &Attempt) -> bool {
    (attempt.section().end() + 1..=attempt.question_count).contains(&visit.position)
}

/// It also shows any text of this device's that came too late.
fn closed_part(visit: &Visit, attempt: &Attempt) -> Reply {
    let title = "That part is closed";
    let body = html! {
        <h1>{title}</h1>
        <p>"You have finished it, and your answers there are saved."</p>
        <p><a class="button primary" href=visit.path_for(attempt)>"Go on with the quiz"</a></p>
    };
    visit.show(attempt, visit.kept(attempt, KeeperRole::Ending, Page::new(title, body)))
}

pub async fn submit(visit: Visit, request: Request) -> Reply {
    let Upload { fields, file } = read_form(&visit, request).await?;
    let form = Form { value: fields.read().await, typed: fields };
    let attempt = writing::author(&visit, &form).await?;
    let (next, onward) = read_move(&visit, &attempt, visit.position, &form);
    // The text is saved even if its picture is refused.
    let drawn = drawings::save(&visit, &attempt, &form.typed, file).await;
    let saved = save(&visit, &attempt, &form, if drawn.is_ok() { next } else { Move::Stay }).await;
    let Err(error) = saved.and(drawn) else { return go_to(&onward) };
    let unsaved = Unsaved::new(&form, error);
    if !attempt.section().contains(&visit.position) {
        return Err(unsaved.last_resort());
    }
    page(&visit, &attempt, Some(&unsaved)).await.map_err(|_| unsaved.last_resort())
}

/// Only a browser that holds a quiz can make the server keep a file.
async fn read_form(visit: &Visit, request: Request) -> Result<Upload, Problem> {
    let kind = request.headers().get(CONTENT_TYPE);
    let may_have_file = kind.is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/"));
    let takes_file = may_have_file && visit.held().await.is_ok_and(|attempt| attempt.is_some());
    Upload::read(
        request,
        &visit.app,
        if takes_file { SIZE_LIMIT } else { TEXT_LIMIT },
        TEXT_LIMIT as u64,
    )
    .await
}

pub async fn autosave(visit: Visit, form: Form<Written>) -> Response {
    let save = async |attempt: &Attempt| {
        save(&visit, attempt, &form, Move::Stay).await?;
        if engine::drafts::parted(&read_text(&form), |_| true).1.is_empty() {
            return Ok(String::new());
        }
        let Posed { result, saved, .. } =
            attempts::question(&visit.app.engine, attempt, visit.position).await?;
        Ok(result.map(|asked| result_field::reading(&asked, &saved.text)).unwrap_or_default())
    };
    writing::autosave(&visit, &form, save).await
}

async fn save(
    visit: &Visit,
    attempt: &Attempt,
    form: &Form<Written>,
    next: Move,
) -> engine::Result<()> {
    attempts::save_answer(
        &visit.app.engine,
        attempt,
        visit.position,
        &read_edit(form)?,
        writing::read_signals(form),
        next,
    )
    .await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<&Unsaved>) -> Reply {
    let (engine, position, count) = (&visit.app.engine, visit.position, attempt.question_count);
    let Posed { prompt, figure, input, saved, result, is_scored, drawings, signals } =
        attempts::question(engine, attempt, position).await?;
    let worked = attempts::worked_examples(engine, attempt).await?;
    let (action, title) =
        (&visit.question_path(attempt, position), format!("Question {position} of {count}"));
    let writing = Writing { visit, attempt, action, saved: &saved, unsaved, signals };
    let ends_section = position == *attempt.section().end();
    let (label, rows) = match (input, &result) {
        (Input::Code, _) => ("Your code", 9),
        (_, Some(asked)) if asked.kind.is_choice() || !is_scored => ("Your note", 3),
        (_, Some(_)) => ("Your working", 6),
        (_, None) if !is_scored => ("Your answer", 5),
        (_, None) => ("Your answer", 9),
    };
    let body = html! {
        <progress class="steps" value=position max=count aria-label="Progress"></progress>
        <h1>{title.as_str()}</h1>
        {worked.iter().map(|example| worked_example(example, position == 1)).collect_view()}
        <QuestionText prompt=&prompt figure=&figure />
        <form method="post" action=action autocomplete="off" class="question"
            enctype=drawings.is_some().then_some("multipart/form-data")>
            {writing.fields(Some(label), input == Input::Code, rows, result.as_ref())}
            {drawings.as_ref().map(|saved| drawings::fields(visit, &saved.0))}
            <Notice when=ends_section tone="warning" text="This is the last question of this part. Once you go on, you cannot come back." />
            <div class="actions">
                <button class="primary" name="go" value="forward" data-final=ends_section>"Continue"</button>
                {(position > *attempt.section().start()).then(|| html! { <button name="go" value="back">"Back"</button> })}
                {drawings.is_some().then(|| html! { <button name="go" value="stay">"Save pictures"</button> })}
                // Going on from an empty box skips it, so this can never throw text away.
                <button class="link skip" name="go" value="skip" data-final=ends_section>"Skip this question"</button>
            </div>
            {ways_out()}
        </form>
    };
    visit.show(attempt, Page::new(title, body).status_of(&writing.problem()))
}

fn worked_example(example: &Solved, is_open: bool) -> Html {
    html! {
        <details class="card worked" open=is_open>
            <summary>"A worked example, to read first"</summary>
            <QuestionText prompt=&example.prompt figure=&example.figure options=&example.options />
            <Reference title="Solution" text=&example.solution />
        </details>
    }
}
