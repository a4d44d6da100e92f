//! The researcher's pages.

mod agreement;
mod attempt_list;
mod collect;
mod home;
mod import;
mod judge;
mod planning;
mod recruiting;
pub mod results;
mod run;
mod run_form;
mod transcript;
mod turnout;

use axum::Router;
use axum::routing::{get, post};

use crate::web::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/", get(home::show))
        .route("/demo", post(home::add_demo))
        .route("/studies/{study}", get(home::enter_study))
        .route("/import", get(import::show).post(import::submit))
        .route("/studies/{study}/import", get(import::show).post(import::submit))
        .merge(recruiting::routes())
        .route("/studies/{study}/collect", get(collect::show))
        .route("/studies/{study}/open", post(collect::open))
        .route("/studies/{study}/close", post(collect::close))
        .route("/studies/{study}/runs", post(collect::start_run))
        .route("/studies/{study}/attempts/{attempt}", get(transcript::show))
        .route("/studies/{study}/agreement", get(agreement::show))
        .route("/studies/{study}/judge", get(judge::show).post(judge::start))
        .route("/studies/{study}/judge/progress", get(judge::live_progress))
        .route("/studies/{study}/judge/stop", post(judge::stop))
        .route("/studies/{study}/judge/counting", post(judge::set_counting))
        .route("/studies/{study}/attempts/{attempt}/exclusion", post(transcript::set_exclusion))
        .route("/studies/{study}/plan", get(planning::show))
        .merge(results::routes())
        .route("/runs/{run}", get(run::show))
        .route("/runs/{run}/progress", get(run::live_progress))
        .route("/runs/{run}/pause", post(run::pause))
        .route("/runs/{run}/resume", post(run::resume))
        .route("/runs/{run}/cancel", post(run::cancel))
}
