use axum::response::Response;
use engine::attempts::{self, Attempt, Move, Posed, Solved, Stage};
use engine::quiz::Input;
use leptos::prelude::*;

use super::writing::{self, Unsaved, Writing, read_edit, read_move, read_text, ways_out};
use super::{Visit, result_field};
use crate::components::{posed, reference};
use crate::web::{Fields, Page, Problem, Reply, go_to};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, None).await,
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, fields: Fields) -> Reply {
    let text = read_text(&fields);
    let attempt =
        visit.sender(&fields).await.map_err(|error| Problem::from(error).keeping(text.clone()))?;
    let (next, onward) = read_move(&visit, &attempt, visit.position, &fields);
    match save(&visit, &attempt, &fields, next).await {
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
        save(&visit, attempt, &fields, Move::Stay).await?;
        if engine::drafts::parted(&read_text(&fields), |_| true).1.is_empty() {
            return Ok(String::new());
        }
        let posed = attempts::question(&visit.app.engine, attempt, visit.position).await?;
        Ok(posed
            .result
            .map(|asked| result_field::reading(&asked, &posed.saved.text))
            .unwrap_or_default())
    };
    writing::autosave(&visit, &fields, save).await
}

async fn save(visit: &Visit, attempt: &Attempt, fields: &Fields, next: Move) -> engine::Result<()> {
    attempts::save_answer(&visit.app.engine, attempt, visit.position, &read_edit(fields)?, next)
        .await
}

async fn page(visit: &Visit, attempt: &Attempt, unsaved: Option<Unsaved>) -> Reply {
    let (position, count) = (visit.position, attempt.question_count);
    let Posed { prompt, figure, input, saved, result } =
        attempts::question(&visit.app.engine, attempt, position).await?;
    let writing =
        Writing::new(visit, attempt, visit.question_path(attempt, position), saved, unsaved);
    let problem = writing.problem();
    let worked = attempts::worked_examples(&visit.app.engine, attempt).await?;
    let title = format!("Question {position} of {count}");
    let heading = title.clone();
    let body = move || {
        let is_code = input == Input::Code;
        let (label, rows) = match (is_code, &result) {
            (true, _) => ("Your code", 9),
            (false, Some(_)) => ("Your working", 6),
            (false, None) => ("Your answer", 9),
        };
        let action = writing.action.clone();
        view! {
            <progress class="steps" value=position max=count aria-label="Progress"></progress>
            <h1>{heading}</h1>
            {worked.iter().map(|example| worked_example(example, position == 1)).collect_view()}
            {posed(&prompt, figure.as_ref())}
            <form method="post" action=action autocomplete="off" class="question">
                {writing.fields(Some(label.into()), is_code, rows, result)}
                <div class="actions">
                    <button class="primary" name="go" value="forward">"Continue"</button>
                    {(position > 1).then(|| view! { <button name="go" value="back">"Back"</button> })}
                    // Going on from an empty box skips it, so this can never throw text away.
                    <button class="link skip" name="go" value="skip">"Skip this question"</button>
                </div>
                {ways_out()}
            </form>
        }
    };
    visit.show(attempt, Page::new(title, body).status_of(problem.as_ref()))
}

fn worked_example(example: &Solved, is_open: bool) -> AnyView {
    view! {
        <details class="card worked" open=is_open>
            <summary>"A worked example, to read first"</summary>
            {posed(&example.prompt, example.figure.as_ref())}
            {reference("Solution", &example.solution)}
        </details>
    }
    .into_any()
}
