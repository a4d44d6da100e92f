//! Signing in, joining by link, API tokens, and the admin's page.

mod admin;
mod join;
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
        .route(paths::TOKENS, get(tokens::show).post(tokens::create))
        .route(paths::RevokeToken::PATH, post(tokens::revoke))
        .route(paths::ADMIN, get(admin::show))
        .route(paths::PROVIDERS, get(providers::show).post(providers::add))
        .route(paths::TestProvider::PATH, post(providers::test))
        .route(paths::RemoveProvider::PATH, post(providers::remove))
}
