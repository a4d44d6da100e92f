//! The router, and the protections that every request passes through.

use app::web::{App, Problem, act_once, render_page};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;

use crate::{api, assets, logging};

pub fn router(app: App) -> Router {
    app::web::routes(&app)
        .layer(from_fn_with_state(app.clone(), guard_pages))
        .nest("/api/v1", api::routes())
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(3)))
        .route("/healthz", get(health))
        .route(&format!("{}/{{*name}}", assets::ROOT), get(assets::serve))
        .layer(CatchPanicLayer::new())
        .layer(from_fn(async |request, next| harden(logging::log_request(request, next).await)))
        .with_state(app)
}

async fn health(State(app): State<App>) -> (StatusCode, &'static str) {
    match app.engine.check_health().await {
        Ok(()) => (StatusCode::OK, "ok\n"),
        Err(_) => (StatusCode::SERVICE_UNAVAILABLE, "the database cannot be reached\n"),
    }
}

/// One layer, since each layer clones all those within it for every request.
async fn guard_pages(State(app): State<App>, request: Request, next: Next) -> Response {
    let origin = app.site.public_origin.as_deref();
    let reply = if request.method().is_safe() || is_from_here(request.headers(), origin) {
        act_once(&app, request, next).await
    } else {
        let message = "This form was sent from another site, so it was refused. If Grasp is \
            behind a proxy, start it with --public-url.";
        Err(Problem::new(StatusCode::FORBIDDEN, message))
    };
    render_page(app, reply.into_response()).await
}

/// Browsers say where a post comes from. One that does not is a script, which has no victim's cookies.
fn is_from_here(headers: &HeaderMap, public_origin: Option<&str>) -> bool {
    let header = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own = |origin: &str| {
        Some(origin) == public_origin
            || origin.split_once("://").is_some_and(|(_, host)| Some(host) == header(HOST.as_str()))
    };
    header("sec-fetch-site").is_none_or(|site| matches!(site, "same-origin" | "none"))
        && header(ORIGIN.as_str()).is_none_or(is_own)
}

/// Defaults: pages set their own policy, and assets their own caching.
fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
        (CACHE_CONTROL, "no-store"),
        (REFERRER_POLICY, "same-origin"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
