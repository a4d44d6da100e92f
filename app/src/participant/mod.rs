//! What a student sees: consent, background, self-rating, questions, and thanks.
//! Each page has one form, whose first button goes forward.
//!
//! The steps of a quiz carry no `once`. Each names its attempt and the version that it changes, so a
//! repeat finds its work done, and a save waits for no commit but its own.

mod arrival;
mod background;
mod closing;
mod consent;
mod ending;
mod holding;
mod leaving;
mod question;
mod rating;
mod result_field;
mod visit;
mod writing;

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::{Next, from_fn_with_state};
use axum::routing::{get, post};
use engine::access::{Role, authorize};

use crate::web::{App, Reply, Staff};
use visit::Visit;

pub fn routes(app: &App, prefix: &str) -> Router<App> {
    let at = |page| format!("{prefix}/{{study}}{page}");
    let steps = Router::new()
        .route(&at("/resume"), get(arrival::resume).post(arrival::resume))
        .route(&at("/own-link"), get(leaving::own_link))
        .route(&at("/done"), get(ending::show))
        .route(&at("/background"), get(background::show).post(background::submit))
        .route(&at("/rating"), get(rating::show).post(rating::submit))
        .route(&at("/q/{position}"), get(question::show).post(question::submit))
        .route(&at("/q/{position}/save"), post(question::autosave))
        .route(&at("/finish"), get(closing::show).post(closing::submit))
        .route(&at("/finish/save"), post(closing::autosave))
        .route_layer(from_fn_with_state(app.clone(), holding::note_presence));
    steps
        .route(&at(""), get(arrival::arrive).post(consent::agree))
        .route(&at("/"), get(arrival::arrive))
        .route(&at("/link/{link}"), get(arrival::arrive).post(consent::agree))
        .route(&at("/begin"), get(arrival::begin))
        .route(&at("/new"), get(arrival::start_afresh).post(consent::agree_afresh))
        .route(&at("/leave"), get(leaving::offer).post(leaving::leave))
        .route(&at("/left"), get(leaving::left))
        .route(&at("/withdraw"), post(leaving::withdraw))
        .route(&at("/withdrawn"), get(leaving::withdrawn))
}

/// Guards previews.
pub async fn researchers_only(
    State(app): State<App>,
    Staff(account): Staff,
    visit: Visit,
    request: Request,
    next: Next,
) -> Reply {
    authorize(&app.engine, account.caller(), &visit.study, Role::Researcher).await?;
    Ok(next.run(request).await)
}
