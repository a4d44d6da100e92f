//! The researcher's pages.

mod agreement;
mod attempt_list;
mod batch;
mod collect;
mod home;
mod import;
mod judge;
mod model_choice;
mod planning;
mod records;
mod recruiting;
pub mod results;
mod run;
mod run_form;
mod run_progress;
mod transcript;
mod turnout;

use axum::Router;
use axum::routing::{get, post};
use axum_extra::routing::TypedPath;

use app::web::{App, paths};

pub fn routes() -> Router<App> {
    Router::new()
        .route(paths::HOME, get(home::show))
        .route(paths::DEMO, post(home::add_demo))
        .route(paths::StudyHome::PATH, get(home::enter_study))
        .route(paths::NEW_FROM_TABLE, get(import::show).post(import::submit))
        .route(paths::ImportTable::PATH, get(import::show).post(import::submit))
        .route(paths::Planning::PATH, get(planning::show))
        .route(paths::Collect::PATH, get(collect::show))
        .route(paths::Open::PATH, post(collect::open))
        .route(paths::Close::PATH, post(collect::close))
        .route(paths::OneAttempt::PATH, get(transcript::show))
        .route(paths::Exclude::PATH, post(transcript::set_exclusion))
        .route(paths::OneImport::PATH, get(batch::show_import))
        .route(paths::Rename::PATH, post(batch::rename))
        .route(paths::SetAside::PATH, post(batch::set_aside))
        .route(paths::Records::PATH, get(records::show))
        .route(paths::Retention::PATH, post(records::set_retention))
        .route(paths::Delete::PATH, post(records::delete))
        .route(paths::StartRun::PATH, post(collect::start_run))
        .route(paths::OneRun::PATH, get(run::show))
        .route(paths::RunProgress::PATH, get(run::live_progress))
        .route(paths::PauseRun::PATH, post(run::pause))
        .route(paths::ResumeRun::PATH, post(run::resume))
        .route(paths::UpdateRun::PATH, post(run::update))
        .route(paths::CancelRun::PATH, post(run::cancel))
        .route(paths::GradersAgreement::PATH, get(agreement::show))
        .route(paths::Judge::PATH, get(judge::show).post(judge::start))
        .route(paths::JudgeProgress::PATH, get(judge::live_progress))
        .route(paths::StopJudge::PATH, post(judge::stop))
        .route(paths::CountJudge::PATH, post(judge::set_counting))
        .merge(recruiting::routes())
        .merge(results::routes())
}
