//! Signing in, joining by link, passwords, API tokens, and the admin's pages.

mod admin;
mod join;
mod manage;
mod password;
mod providers;
mod sign_in;
mod tokens;

use axum::Router;
use axum::routing::{get, post};
use axum_extra::routing::TypedPath;

use app::web::{App, paths};

pub fn routes() -> Router<App> {
    Router::new()
        .route(paths::SIGN_IN, get(sign_in::show).post(sign_in::submit))
        .route(paths::SIGN_OUT, post(sign_in::sign_out))
        .route(paths::SetUp::PATH, get(join::show).post(join::submit))
        .route(paths::Join::PATH, get(join::show).post(join::submit))
        .route(paths::PASSWORD, get(password::show).post(password::change))
        .route(paths::Reset::PATH, get(password::show_reset).post(password::reset))
        .route(paths::OneAccount::PATH, get(manage::show).post(manage::change))
        .route(paths::TOKENS, get(tokens::show).post(tokens::create))
        .route(paths::RevokeToken::PATH, post(tokens::revoke))
        .route(paths::ADMIN, get(admin::show))
        .route(paths::PROVIDERS, get(providers::show).post(providers::add))
        .route(paths::TestProvider::PATH, post(providers::test))
        .route(paths::RemoveProvider::PATH, post(providers::remove))
}
