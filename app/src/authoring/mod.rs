//! Writing a study: its overview, a form for each part, the whole file, and previews.

mod data;
mod fields;
mod file;
mod model_preview;
mod new_study;
mod overview;
mod part;

use axum::Router;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{get, post};

use crate::web::{App, Reply, Segments};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/new", get(new_study::show).post(new_study::copy))
        .route("/new/file", post(new_study::upload))
        .route("/studies/{study}/design", get(overview::show))
        .route("/studies/{study}/design/update", post(overview::take_newer))
        .route("/studies/{study}/study.toml", get(file::download))
        .route("/studies/{study}/file", get(file::show).post(file::save))
        .route("/studies/{study}/edit/{kind}", get(part::show).post(part::save))
        .route("/studies/{study}/edit/{kind}/remove", post(part::remove))
        .route("/studies/{study}/forms/{form}", get(model_preview::show))
        .route("/studies/{study}/data", get(data::show).post(data::load))
        .route("/images/{hash}", get(image))
}

async fn image(State(app): State<App>, Segments(hash): Segments<String>) -> Reply {
    let (media_type, bytes) = engine::authoring::image(&app.engine, &hash).await?;
    let headers = [
        (CONTENT_TYPE, media_type.as_str()),
        (CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, bytes).into_response())
}
