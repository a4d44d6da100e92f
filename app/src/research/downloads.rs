use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use engine::export::{self, Format, TableName};
use engine::studies;
use leptos::prelude::*;

use crate::web::{App, Problem, Query, Reply, Segments, Staff};

/// `file` is such as `levels.csv`.
pub async fn table(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, file)): Segments<(String, String)>,
    Query(query): Query,
) -> Reply {
    let (table, format) = file.split_once('.').ok_or_else(Problem::no_such_page)?;
    let format = format.parse()?;
    let bytes = export::export(
        &app.engine,
        account.caller(),
        &study,
        table.parse()?,
        format,
        &query.all("by"),
    )
    .await?;
    let media_type = match format {
        Format::Csv => "text/csv; charset=utf-8",
        Format::Json => "application/json",
    };
    attachment(&format!("{study}-{file}"), media_type, bytes)
}

pub async fn study_file(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let source = studies::source(&app.engine, account.caller(), &study).await?;
    attachment(&format!("{study}.toml"), "application/toml", source.into_bytes())
}

/// By now the engine has recognised every part of `name`, so it holds only plain characters.
fn attachment(name: &str, media_type: &str, bytes: Vec<u8>) -> Reply {
    let disposition = format!("attachment; filename=\"{name}\"");
    Ok(([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response())
}

/// Links to these tables in every format. `query` is empty, or begins with `?`.
pub fn download_list(study: &str, tables: &[&str], query: &str) -> AnyView {
    let table_row = |name: &TableName| {
        let holds = match name {
            TableName::Levels => "Each population and level, with n, mean and interval",
            TableName::Comparisons => "Each difference, with its interval and p",
            TableName::Answers => "Each answer, with its prompt and final score",
            TableName::Grades => "Each grade, with its axes, tags and comment",
            TableName::Respondents => "Each respondent, with background, exclusion and feedback",
            TableName::Agreement => "How far graders agree, by level and axis",
            TableName::Graders => "Each grader’s leniency",
        };
        let file = |format: &Format| {
            let (table, extension) = (name.word(), format.word());
            let (href, text) = (
                format!("/studies/{study}/export/{table}.{extension}{query}"),
                extension.to_uppercase(),
            );
            let label = format!("{table} as {text}");
            view! { <a class="button small" href=href aria-label=label>{text}</a> }
        };
        view! {
            <li>
                <span><strong>{name.word()}</strong> <span class="muted">{format!(" {holds}")}</span></span>
                {Format::ALL.iter().map(file).collect_view()}
            </li>
        }
    };
    let wanted = TableName::ALL.iter().filter(|name| tables.contains(&name.word()));
    view! { <ul class="downloads">{wanted.map(table_row).collect_view()}</ul> }.into_any()
}
