//! What a student sees: consent, background, self-rating, questions, and thanks.
//! Each page has one form, whose first button goes forward.

mod background;
mod closing;
mod consent;
mod ending;
mod own_link;
mod question;
mod rating;
mod visit;
mod writing;

use axum::Router;
use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::routing::{get, post};
use engine::access::{Role, authorize};

use crate::web::{App, Reply, Staff};
use visit::Visit;

pub fn routes(prefix: &str) -> Router<App> {
    let at = |page| format!("{prefix}/{{study}}{page}");
    Router::new()
        .route(&at(""), get(consent::arrive).post(consent::agree))
        .route(&at("/"), get(consent::arrive))
        .route(&at("/new"), get(consent::start_afresh).post(consent::agree_afresh))
        .route(&at("/link/{link}"), get(consent::arrive).post(consent::agree))
        .route(&at("/own-link"), get(own_link::show))
        .route(&at("/withdraw"), post(own_link::withdraw))
        .route(&at("/withdrawn"), get(own_link::withdrawn))
        .route(&at("/background"), get(background::show).post(background::submit))
        .route(&at("/rating"), get(rating::show).post(rating::submit))
        .route(&at("/q/{position}"), get(question::show).post(question::submit))
        .route(&at("/q/{position}/save"), post(question::autosave))
        .route(&at("/finish"), get(closing::show).post(closing::submit))
        .route(&at("/finish/save"), post(closing::autosave))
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
