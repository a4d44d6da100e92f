//! Signing in, joining by link, API tokens, and the admin's page.

mod admin;
mod join;
mod providers;
mod sign_in;
mod tokens;

use axum::Router;
use axum::routing::{get, post};

use crate::web::App;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/setup/{token}", get(join::show).post(join::submit))
        .route("/join/{token}", get(join::show).post(join::submit))
        .route("/tokens", get(tokens::show).post(tokens::create))
        .route("/tokens/{token}/revoke", post(tokens::revoke))
        .route("/admin", get(admin::show))
        .route("/admin/providers", get(providers::show).post(providers::add))
        .route("/admin/providers/{provider}/test", post(providers::test))
        .route("/admin/providers/{provider}/remove", post(providers::remove))
}
