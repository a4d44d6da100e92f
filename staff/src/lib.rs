//! The pages that need an account. Few people use them at once, so they are built without
//! optimisation: anything slow belongs in the engine.
#![recursion_limit = "256"]

mod account;
mod authoring;
mod components;
mod files;
mod grading;
mod research;

pub use files::streamed;
pub use research::results::report::report;

use app::web::App;
use axum::Router;

pub fn routes() -> Router<App> {
    account::routes().merge(authoring::routes()).merge(research::routes()).merge(grading::routes())
}
