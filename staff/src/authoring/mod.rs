//! Writing a study: its overview, a form for each part, the whole file, and previews.

mod data;
mod earlier;
mod fields;
mod file;
mod model_preview;
mod new_study;
mod overview;
mod part;
mod question_fields;
mod sample;

use axum::Router;
use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum_extra::routing::TypedPath;
use engine::Engine;
use engine::model::Study;
use leptos::prelude::*;

use crate::components::Step;
use app::web::{App, Html, Reply, go_to, html, paths};

pub fn routes() -> Router<App> {
    Router::new()
        .route(paths::NEW_STUDY, get(new_study::show).post(new_study::copy))
        .route(paths::NEW_FROM_FILE, post(new_study::upload))
        .route(paths::Design::PATH, get(overview::show))
        .route(paths::TakeNewer::PATH, post(overview::take_newer))
        .route(paths::TakeDirections::PATH, post(overview::take_directions))
        .route(paths::Decide::PATH, post(earlier::decide))
        .route(paths::DownloadFile::PATH, get(file::download))
        .route(paths::EditFile::PATH, get(file::show).post(file::save))
        .route(paths::EditPart::PATH, get(part::show).post(part::save))
        .route(paths::RemovePart::PATH, post(part::remove))
        .route(paths::AsModel::PATH, get(model_preview::show))
        .route(paths::Data::PATH, get(data::show).post(data::load))
        .route(paths::Image::PATH, get(image))
}

async fn image(State(engine): State<Engine>, path: paths::Image) -> Reply {
    let (media_type, bytes) = engine::authoring::image(&engine, &path.hash).await?;
    let headers = [
        (CONTENT_TYPE, media_type.as_str()),
        (CACHE_CONTROL, "private, max-age=31536000, immutable"),
    ];
    Ok((headers, bytes).into_response())
}

fn saved(study: &Study) -> Reply {
    go_to(&(Step::Design.path(study) + "?saved"))
}

#[component]
fn VersioningNote() -> Html {
    html! {
        <p class="hint">
            "Once a study has attempts, saving makes a new version. Earlier answers keep the wording that was shown."
        </p>
    }
}
