//! What the desk's island asks for in the background.

use axum::Extension;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use engine::grading::{self, Duty};
use leptos::prelude::RenderHtml;

use super::desk::Seat;
use super::sheet::sheet_view;
use crate::web::{App, Fields, Query, Reply, Segments, Staff};

/// Leases the next answer and gives its sheet, or 204 if there is none.
pub async fn next_sheet(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    let Some(id) =
        grading::next(&app.engine, &account, &study, duty, fields.number("after")?, &held(&fields))
            .await?
    else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let seat = Seat { app, account, study, duty };
    let sheet = seat.sheet(id).await?;
    Ok(Html(sheet_view(&sheet, seat.account.id, None, false).to_html()).into_response())
}

/// 204 once it is committed; otherwise the reason, as text.
pub async fn save(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments((study, id)): Segments<(String, i64)>,
    fields: Fields,
) -> Reply {
    Ok(match (Seat { app, account, study, duty }).act(id, &fields.text("stamp"), &fields).await {
        Ok(()) => StatusCode::NO_CONTENT.into_response(),
        Err(problem) => (problem.status, problem.message).into_response(),
    })
}

pub async fn left(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
) -> Reply {
    Ok(grading::workload(&app.engine, &account, &study, duty)
        .await?
        .left
        .to_string()
        .into_response())
}

pub async fn release(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    grading::release(&app.engine, &account, &study, duty, &held(&query)).await?;
    Ok(StatusCode::NO_CONTENT.into_response())
}

fn held(fields: &Fields) -> Vec<i64> {
    fields.all("held").iter().filter_map(|id| id.parse().ok()).collect()
}
