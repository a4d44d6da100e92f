use axum::response::Response;
use engine::attempts::{self, Attempt, Move, Posed, Solved};
use engine::model::Stage;
use engine::quiz::Input;
use leptos::prelude::*;

use super::result_field;
use super::visit::Visit;
use super::writing::{self, Unsaved, Writing, Written, read_edit, read_move, read_text, ways_out};
use crate::components::{QuestionText, Reference};
use crate::web::{Form, Html, Page, Reply, go_to, html};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, None).await,
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, form: Form<Written>) -> Reply {
    let attempt = writing::author(&visit, &form).await?;
    let (next, onward) = read_move(&visit, &attempt, visit.position, &form);
    let Err(error) = save(&visit, &attempt, &form, next).await else { return go_to(&onward) };
    let unsaved = Unsaved::new(&form, error);
    page(&visit, &attempt, Some(&unsaved)).await.map_err(|_| unsaved.last_resort())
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
    attempts::save_answer(&visit.app.engine, attempt, visit.position, &read_edit(form)?, next).await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<&Unsaved>) -> Reply {
    let (engine, position, count) = (&visit.app.engine, visit.position, attempt.question_count);
    let Posed { prompt, figure, input, saved, result } =
        attempts::question(engine, attempt, position).await?;
    let worked = attempts::worked_examples(engine, attempt).await?;
    let (action, title) =
        (&visit.question_path(attempt, position), format!("Question {position} of {count}"));
    let writing = Writing { visit, attempt, action, saved: &saved, unsaved };
    let (label, rows) = match (input, &result) {
        (Input::Code, _) => ("Your code", 9),
        (_, Some(_)) => ("Your working", 6),
        (_, None) => ("Your answer", 9),
    };
    let body = html! {
        <progress class="steps" value=position max=count aria-label="Progress"></progress>
        <h1>{title.as_str()}</h1>
        {worked.iter().map(|example| worked_example(example, position == 1)).collect_view()}
        <QuestionText prompt=&prompt figure=&figure />
        <form method="post" action=action autocomplete="off" class="question">
            {writing.fields(Some(label), input == Input::Code, rows, result.as_ref())}
            <div class="actions">
                <button class="primary" name="go" value="forward">"Continue"</button>
                {(position > 1).then(|| html! { <button name="go" value="back">"Back"</button> })}
                // Going on from an empty box skips it, so this can never throw text away.
                <button class="link skip" name="go" value="skip">"Skip this question"</button>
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
            <QuestionText prompt=&example.prompt figure=&example.figure />
            <Reference title="Solution" text=&example.solution />
        </details>
    }
}
