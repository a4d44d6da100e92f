//! Extractors for who is asking. A handler that takes one runs only for those who may ask.

use axum::extract::{FromRef, FromRequestParts, Path};
use axum::http::header::HOST;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use engine::Engine;
use engine::access::{self, Permit, Seat};
use engine::accounts::sign_ins;
use engine::model::{Account, Duty};

use super::{App, Problem, cookies, paths};

impl FromRef<App> for Engine {
    fn from_ref(app: &App) -> Self {
        app.engine.clone()
    }
}

/// Where links to this server begin, such as `https://quiz.example.edu`.
pub struct Origin(pub String);

impl FromRequestParts<App> for Origin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let host =
            parts.headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or("localhost");
        Ok(Self(app.site.public_origin.clone().unwrap_or_else(|| format!("http://{host}"))))
    }
}

pub async fn signed_in_account(
    engine: &Engine,
    headers: &HeaderMap,
) -> engine::Result<Option<Account>> {
    match cookies::read(headers, cookies::SIGN_IN) {
        Some(token) => sign_ins::account(engine, &token).await,
        None => Ok(None),
    }
}

/// Whoever is signed in. Anyone else is sent to sign in.
impl FromRequestParts<App> for Account {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        match signed_in_account(&app.engine, &parts.headers).await.map_err(refusal)? {
            Some(account) => Ok(account),
            None if parts.method == Method::GET => {
                let here = parts.uri.path_and_query().map_or(paths::HOME, |here| here.as_str());
                Err(Redirect::to(&paths::with_query(paths::SIGN_IN.into(), [("next", here)]))
                    .into_response())
            }
            None => {
                let message = "You are not signed in, so nothing was saved. Sign in from another \
                    tab, then reload this one.";
                Err(refusal(Problem::new(StatusCode::UNAUTHORIZED, message)))
            }
        }
    }
}

/// For the study that the path names.
impl FromRequestParts<App> for Permit {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let (account, study) = account_and_study(parts, app).await?;
        access::permit(&app.engine, account.caller(), &study).await.map_err(refusal)
    }
}

/// For grading, unless the route names another `Duty`.
impl FromRequestParts<App> for Seat {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        let (account, study) = account_and_study(parts, app).await?;
        let duty = parts.extensions.get().copied().unwrap_or(Duty::Grade);
        access::seat(&app.engine, &account, &study, duty).await.map_err(refusal)
    }
}

async fn account_and_study(parts: &mut Parts, app: &App) -> Result<(Account, String), Response> {
    let account = Account::from_request_parts(parts, app).await?;
    let Path(paths::StudyHome { study }) =
        Path::from_request_parts(parts, app).await.map_err(refusal)?;
    Ok((account, study))
}

pub fn refusal(cause: impl Into<Problem>) -> Response {
    cause.into().into_response()
}
