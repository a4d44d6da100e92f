//! The router, and the protections that every request passes through.

use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use engine::work::on_own_thread;
use tokio::sync::Semaphore;
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;

use super::once::act_once;
use super::page::render_page;
use super::{App, Problem, intake, paths};
use crate::participant;

/// Pages and tables are many small allocations, which the system's allocator serves more slowly.
/// It is named here because the program's own crate is not optimised.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For a command that frees much and then needs little of it. The allocator would keep it for a second.
pub fn return_freed_memory_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}

/// What the crates above this one serve.
pub struct OtherRoutes {
    pub pages: Router<App>,
    pub api: Router<App>,
    /// Compressed already.
    pub assets: Router<App>,
}

pub fn router(app: App, others: OtherRoutes) -> Router {
    let researchers_only = from_fn_with_state(app.clone(), participant::researchers_only);
    participant::routes(&app, "/s")
        .merge(participant::routes(&app, "/preview").route_layer(researchers_only))
        .merge(others.pages.route_layer(from_fn(keep_apart)))
        .fallback(async || Problem::no_such_page())
        .method_not_allowed_fallback(async || {
            Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This address cannot be opened that way. Go back, and use the page's own buttons.",
            )
        })
        .layer(from_fn_with_state(app.clone(), guard_pages))
        .nest("/api/v1", others.api.route_layer(from_fn(keep_apart)))
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(1)))
        .route("/healthz", get(health))
        .merge(others.assets)
        .layer(CatchPanicLayer::new())
        .layer(from_fn(take_request))
        .with_state(app)
}

/// Whatever a staff page computes, the threads that serve students do not.
async fn keep_apart(request: Request, next: Next) -> Response {
    static THREADS: Semaphore = Semaphore::const_new(100);
    // Anyone can ask for this one, and it waits in a queue of its own.
    if request.uri().path() == paths::SIGN_IN {
        return next.run(request).await;
    }
    let _thread = THREADS.acquire().await;
    on_own_thread(next.run(request)).await.map_err(Problem::from).into_response()
}

async fn take_request(request: Request, next: Next) -> Response {
    let Some((request, _room)) = intake::admit(request).await else {
        let message = "The server is taking in too much just now, so this was not saved. Go back, and send it again.\n";
        return harden((StatusCode::SERVICE_UNAVAILABLE, message).into_response());
    };
    harden(log_request(request, next).await)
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

/// It names a route by its pattern and never by its address, which may hold a token.
async fn log_request(request: Request, next: Next) -> Response {
    let (start, method) = (Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let response = next.run(request).await;
    let (route, ms) =
        (route.as_ref().map_or("unknown", MatchedPath::as_str), start.elapsed().as_millis() as u64);
    tracing::info!(target: "request", %method, route, status = response.status().as_u16(), ms, "request");
    response
}
