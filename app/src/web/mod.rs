//! What every handler uses: shared state, requests, pages and errors.

mod confirming;
mod connections;
pub mod cookies;
mod form;
mod html;
mod intake;
mod once;
mod page;
pub mod paths;
mod problem;
mod request;
mod serving;
mod upload;

pub use confirming::{CONFIRMED, Confirmation};
pub use connections::serve;
pub use form::{Fields, Form, Older, Query, Sent};
pub use html::{Html, island, rendered};
pub use once::ONCE;
pub use page::Page;
pub use problem::Problem;
pub use request::{Origin, refusal, signed_in_account};
pub use serving::{OtherRoutes, return_freed_memory_at_once, router};
pub use upload::Upload;

pub use crate::html;

use std::sync::Arc;

use axum::response::{IntoResponse, Redirect, Response};
use engine::Engine;
use leptos::config::LeptosOptions;

/// Each layer of the router clones it for every request.
#[derive(Clone)]
pub struct App(Arc<Served>);

pub struct Served {
    pub engine: Engine,
    pub site: Site,
}

impl App {
    pub fn new(engine: Engine, site: Site) -> Self {
        Self(Arc::new(Served { engine, site }))
    }
}

impl std::ops::Deref for App {
    type Target = Served;

    fn deref(&self) -> &Served {
        &self.0
    }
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

pub type Reply = Result<Response, Problem>;

pub fn go_to(path: &str) -> Reply {
    Ok(Redirect::to(path).into_response())
}

pub fn jpeg(bytes: Vec<u8>) -> Reply {
    Ok(([(axum::http::header::CONTENT_TYPE, "image/jpeg")], bytes).into_response())
}

/// Part of a page, for an island to swap in.
pub fn fragment(html: Html) -> Reply {
    Ok(axum::response::Html(leptos::prelude::RenderHtml::to_html(html)).into_response())
}
