//! The grader's pages. They are built from `engine::grading` alone, which never says who wrote an answer.

mod audit;
mod desk;
mod overview;
mod rubric_form;

use axum::Router;
use axum::routing::{get, post};

use crate::web::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/studies/{study}/grade", get(overview::show))
        .route("/studies/{study}/grade/next", get(desk::next))
        .route("/studies/{study}/grade/{answer}", get(desk::show).post(desk::submit))
        .route("/studies/{study}/recheck", post(overview::check_again))
        .route("/studies/{study}/invitations", post(overview::invite))
        .route("/studies/{study}/members/{account}/remove", post(overview::remove_member))
}
