use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use engine::export::{self, Format};
use engine::studies;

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
