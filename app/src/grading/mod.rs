//! The grader's pages. They are built from `engine::grading` alone, which never says who wrote an answer.

mod audit;
mod desk;
mod feed;
mod keys;
mod overview;
mod own_grades;
mod policy;
mod rubric_form;
mod sheet;
mod team;

use axum::routing::{get, post};
use axum::{Extension, Router};
use engine::grading::Duty;

use crate::web::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/studies/{study}/grade", get(overview::show))
        .route("/studies/{study}/recheck", post(overview::check_again))
        .route("/studies/{study}/double-marking", post(policy::set_double_marking))
        .route("/studies/{study}/requeue", post(policy::requeue))
        .route("/studies/{study}/invitations", post(team::invite))
        .route("/studies/{study}/members/{account}/remove", post(team::remove_member))
        .merge(queue_routes(Duty::Grade))
        .merge(queue_routes(Duty::Adjudicate))
}

fn queue_routes(duty: Duty) -> Router<App> {
    let at = |rest: &str| format!("{}/{rest}", queue_path("{study}", duty));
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

pub fn queue_path(study: &str, duty: Duty) -> String {
    format!("/studies/{study}/{}", duty.word())
}
