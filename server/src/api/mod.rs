//! The JSON API. It takes personal tokens and never cookies, so another site cannot call it as a user.

mod erasing;
mod runs;
mod studies;

use app::web::{App, Problem};
use axum::Router;
use axum::extract::{FromRequestParts, Path};
use axum::http::header::{AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, post};
use engine::Engine;
use engine::access::{self, Permit};
use engine::accounts::api_tokens;
use engine::model::Account;
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::{OpenApi, ToSchema};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Grasp",
        description = "Studies, their tables and their runs. A failure has a 4xx or 5xx status and an `ErrorBody`."
    ),
    paths(
        studies::list, studies::show, studies::table,
        runs::list, runs::start, runs::show, runs::pause, runs::cancel, runs::resume,
        erasing::study, erasing::run, erasing::import, erasing::respondent
    ),
    components(schemas(ErrorBody)),
    security(("token" = []))
)]
struct Document;

pub fn routes() -> Router<App> {
    Router::new()
        .route("/openapi.json", get(document))
        .route("/studies", get(studies::list))
        .route("/studies/{study}", get(studies::show).delete(erasing::study))
        .route("/studies/{study}/imports/{import}", delete(erasing::import))
        .route("/studies/{study}/respondents/{respondent}", delete(erasing::respondent))
        .route("/studies/{study}/tables/{table}", get(studies::table))
        .route("/studies/{study}/runs", get(runs::list).post(runs::start))
        .route("/runs/{run}", get(runs::show).delete(erasing::run))
        .route("/runs/{run}/pause", post(runs::pause))
        .route("/runs/{run}/cancel", post(runs::cancel))
        .route("/runs/{run}/resume", post(runs::resume))
        .fallback(async || no_such_route())
        .method_not_allowed_fallback(async || {
            Failure(Problem::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This route takes another method.",
            ))
        })
}

async fn document() -> Reply {
    let mut document = Document::openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("token", bearer);
    json(StatusCode::OK, &document)
}

type Reply = Result<Response, Failure>;

fn json(status: StatusCode, body: &impl Serialize) -> Reply {
    let body = serde_json::to_vec(body).map_err(engine::Error::from)?;
    Ok((status, [(CONTENT_TYPE, "application/json")], body).into_response())
}

#[derive(Serialize, ToSchema)]
struct ErrorBody {
    /// The cause and, where there is one, the remedy.
    error: String,
}

struct Failure(Problem);

fn no_such_route() -> Failure {
    Failure(Problem::new(
        StatusCode::NOT_FOUND,
        "There is no such route. See /api/v1/openapi.json.",
    ))
}

impl From<engine::Error> for Failure {
    fn from(error: engine::Error) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Problem { status, message, .. } = self.0;
        let mut response =
            json(status, &ErrorBody { error: message }).unwrap_or_else(|_| status.into_response());
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// The token's owner.
struct Bearer {
    engine: Engine,
    account: Account,
}

impl Bearer {
    async fn permit(&self, study: &str) -> engine::Result<Permit> {
        access::permit(&self.engine, self.account.caller(), study).await
    }
}

impl FromRequestParts<App> for Bearer {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Failure> {
        let header =
            parts.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let secret = header
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map_or("", |(_, secret)| secret.trim());
        let message = "Send a token that has not been revoked, as `Authorization: Bearer TOKEN`. Make one at /tokens.";
        api_tokens::account(&app.engine, secret)
            .await?
            .map(|account| Self { engine: app.engine.clone(), account })
            .ok_or(Failure(Problem::new(StatusCode::UNAUTHORIZED, message)))
    }
}

/// The variable parts of the path.
struct Segments<T>(T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Segments<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Failure> {
        Path::from_request_parts(parts, app)
            .await
            .map(|Path(segments)| Self(segments))
            .map_err(|_| no_such_route())
    }
}
