//! The grader's pages. They are built from `engine::grading` alone, which never says who wrote an answer.

mod audit;
mod desk;
mod feed;
mod keys;
mod overview;
mod own_grades;
mod policy;
mod rubric_form;
mod settled;
mod sheet;
mod team;

use axum::routing::{get, post};
use axum::{Extension, Router};
use axum_extra::routing::TypedPath;
use engine::Word;
use engine::model::{Duty, Study};

use app::web::{App, paths};

pub use sheet::drawn;

pub fn routes() -> Router<App> {
    let settled = Router::new()
        .route(paths::Settled::PATH, get(settled::show))
        .route(paths::Overrule::PATH, post(settled::overrule))
        .route_layer(Extension(Duty::Adjudicate));
    Router::new()
        .route(paths::Grading::PATH, get(overview::show))
        .route(paths::Drawing::PATH, get(sheet::drawing))
        .route(paths::Recheck::PATH, post(overview::check_again))
        .route(paths::DoubleMarking::PATH, post(policy::set_double_marking))
        .route(paths::Requeue::PATH, post(policy::requeue))
        .route(paths::Invite::PATH, post(team::invite))
        .route(paths::RemoveMember::PATH, post(team::remove_member))
        .route(paths::RevokeInvitation::PATH, post(team::revoke))
        .merge(settled)
        .merge(queue_routes(Duty::Grade))
        .merge(queue_routes(Duty::Adjudicate))
}

/// The desk's island is given the queue's address, and adds these endings itself.
fn queue_routes(duty: Duty) -> Router<App> {
    let at = |rest: &str| format!("{}/{rest}", paths::Queue::PATH.replace("{duty}", duty.word()));
    Router::new()
        .route(&at("next"), get(desk::next))
        .route(&at("undo"), post(desk::undo))
        .route(&at("mine"), get(own_grades::show))
        .route(&at("{answer}"), get(desk::show).post(desk::submit))
        .route(&at("sheet"), post(feed::next_sheet))
        .route(&at("left"), get(feed::left))
        .route(&at("release"), post(feed::release))
        .route(&at("{answer}/save"), post(feed::save))
        .route_layer(Extension(duty))
}

pub fn queue_path(study: &Study, duty: Duty) -> String {
    paths::Queue::to(&study.name, duty.word())
}
