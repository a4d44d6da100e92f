//! The study as TOML.

use axum::extract::State;
use engine::access::{Account, Role, authorize};
use engine::{authoring, studies, token};
use leptos::prelude::*;

use super::part::versioning_note;
use crate::components::{Step, TextArea, hidden, once, study_page};
use crate::web::{App, Problem, Reply, Segments, Staff, Upload, attachment, go_to};

/// How many lines are quoted on each side of a faulty one.
const CONTEXT: usize = 2;
const LONGEST_QUOTE: usize = 200;

pub async fn download(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let source = studies::source(&app.engine, account.caller(), &study).await?;
    attachment(&format!("{study}.toml"), "application/toml", source)
}

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    page(&app, account, &study, None).await
}

pub async fn save(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Upload { fields, .. }: Upload,
) -> Reply {
    let source = fields.text("source");
    match authoring::save_file(&app.engine, account.caller(), &study, &source, &fields.text("base"))
        .await
    {
        Ok(_) => go_to(&format!("{}?saved", Step::Design.path(&study))),
        Err(error) => page(&app, account, &study, Some((source, error.into()))).await,
    }
}

async fn page(
    app: &App,
    account: Account,
    study: &str,
    refused: Option<(String, Problem)>,
) -> Reply {
    let stored = studies::source(&app.engine, account.caller(), study).await?;
    let study = authorize(&app.engine, account.caller(), study, Role::Researcher).await?;
    let (name, base) = (study.name.clone(), token::hash(&stored));
    let (source, problem) =
        refused.map_or((stored, None), |(source, problem)| (source, Some(problem)));
    let message = problem.as_ref().map(|problem| problem.message.clone());
    let body = move || {
        view! {
            <h2>"The study file"</h2>
            {message.map(|message| refusal(&source, message))}
            <form method="post" action=format!("/studies/{name}/file") enctype="multipart/form-data" class="source">
                {once()}
                {hidden("base", base)}
                <TextArea name="source" label="TOML" text=source is_code=true rows=32 hint="The manual’s page on writing a study describes each field." />
                <div class="actions">
                    <button class="primary">"Save"</button>
                    <a class="button" href=Step::Design.path(&name)>"Cancel"</a>
                    <a href=format!("/studies/{name}/study.toml")>"Download the saved file"</a>
                </div>
                {versioning_note()}
            </form>
        }
    };
    study_page(account, &study, Step::Design, body).status_of(problem.as_ref()).reply()
}

/// A text box has no line numbers, so the line is quoted.
fn refusal(source: &str, message: String) -> AnyView {
    let faulty = message
        .strip_prefix("line ")
        .and_then(|rest| rest.split(':').next()?.parse::<usize>().ok());
    let quote = faulty.map(|faulty| {
        let near = (1..)
            .zip(source.lines())
            .filter(|(number, _): &(usize, _)| number.abs_diff(faulty) <= CONTEXT);
        let line = |(number, line): (usize, &str)| {
            let text =
                format!("{number:>4}  {}\n", line.chars().take(LONGEST_QUOTE).collect::<String>());
            if number == faulty {
                view! { <strong>{text}</strong> }.into_any()
            } else {
                text.into_any()
            }
        };
        view! { <pre class="quoted" tabindex="0">{near.map(line).collect_view()}</pre> }
    });
    view! { <div class="notice error" role="alert"><p>{format!("Not saved: {message}")}</p>{quote}</div> }.into_any()
}
