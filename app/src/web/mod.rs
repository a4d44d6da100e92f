//! What every handler uses: shared state, requests, pages and errors.

mod confirming;
pub(crate) mod cookies;
mod files;
mod form;
mod html;
mod once;
mod page;
pub mod paths;
mod problem;
mod request;
mod upload;

pub(crate) use confirming::Confirmation;
pub(crate) use files::attachment;
pub use files::streamed;
pub(crate) use form::{Fields, Form, Older, Query, Sent};
pub(crate) use html::{Html, html, island, rendered};
pub(crate) use once::ONCE;
pub use once::act_once;
pub(crate) use page::Page;
pub use page::render_page;
pub use problem::Problem;
pub(crate) use request::{Origin, refusal, signed_in_account};
pub(crate) use upload::Upload;

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use axum::{Router, middleware};
use engine::Engine;
use leptos::config::LeptosOptions;

use crate::{account, authoring, grading, participant, research};

#[derive(Clone)]
pub struct App {
    pub engine: Engine,
    pub site: Arc<Site>,
}

pub struct Site {
    pub leptos: LeptosOptions,
    /// The path that static files are served under. It changes with their content.
    pub asset_root: String,
    /// Why this build has no islands, and the remedy.
    pub missing_browser_half: Option<&'static str>,
    /// The origin that people use, when a proxy stands in front.
    pub public_origin: Option<String>,
}

pub(crate) type Reply = Result<Response, Problem>;

/// Every page and form. Requests must go through `act_once`, and its replies through `render_page`.
pub fn routes(app: &App) -> Router<App> {
    Router::new()
        .merge(participant::routes(app, "/s"))
        .merge(participant::routes(app, "/preview").route_layer(middleware::from_fn_with_state(
            app.clone(),
            participant::researchers_only,
        )))
        .merge(account::routes())
        .merge(authoring::routes())
        .merge(research::routes())
        .merge(grading::routes())
        .fallback(async || Problem::no_such_page())
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This address cannot be opened that way. Go back, and use the page's own buttons.",
            )
        })
}

pub(crate) fn go_to(path: &str) -> Reply {
    Ok(Redirect::to(path).into_response())
}

/// Part of a page, for an island to swap in.
pub(crate) fn fragment(html: Html) -> Reply {
    Ok(axum::response::Html(leptos::prelude::RenderHtml::to_html(html)).into_response())
}
