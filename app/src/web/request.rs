//! Extractors. Each refuses bad input with a page that names the cause.

use std::str::FromStr;

use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::header::{CONTENT_TYPE, HOST};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use engine::Error;
use engine::access::Account;
use engine::accounts::sign_ins;
use serde::de::DeserializeOwned;

use super::{App, Problem, Upload, cookies};

/// Far above any field's own limit, so that an overlong text can be handed back to its author.
const BODY_LIMIT: usize = 4 * 1024 * 1024;

/// The fields of a posted form.
#[derive(Default, Clone, PartialEq)]
pub struct Fields(pub(super) Vec<(String, String)>);

impl Fields {
    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.0.retain(|(field, _)| field != name);
        self.0.push((name.to_owned(), value.into()));
    }

    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn encoded(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs()).finish()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn text(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    pub fn all(&self, name: &str) -> Vec<String> {
        self.0.iter().filter(|(field, _)| field == name).map(|(_, value)| value.clone()).collect()
    }

    /// `None` if the field is missing or blank.
    pub fn optional(&self, name: &str) -> Option<String> {
        self.get(name).map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> engine::Result<Option<T>> {
        let unreadable = |value: &str| {
            Error::Invalid(format!(
                "“{value}” is not a number that {} can take.",
                name.replace('_', " ")
            ))
        };
        self.optional(name).map(|value| value.parse().map_err(|_| unreadable(&value))).transpose()
    }

    pub fn required_number<T: FromStr>(&self, name: &str) -> engine::Result<T> {
        self.number(name)?.ok_or_else(|| {
            Error::Invalid(format!(
                "The form arrived without its {} field.",
                name.replace('_', " ")
            ))
        })
    }
}

impl FromRequest<App> for Fields {
    type Rejection = Problem;

    async fn from_request(mut request: Request, _: &App) -> Result<Self, Problem> {
        let kind = request.headers().get(CONTENT_TYPE);
        if kind
            .is_some_and(|kind| !kind.as_bytes().starts_with(b"application/x-www-form-urlencoded"))
        {
            return Err(Problem::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "This address takes a URL-encoded form.",
            ));
        }
        if let Some(read_already) = request.extensions_mut().remove::<Upload>() {
            return Ok(read_already.fields);
        }
        let body = axum::body::to_bytes(request.into_body(), BODY_LIMIT).await.map_err(|_| {
            let message = "That was too much to take in: an answer may be at most 64 KB. Go back and shorten it.";
            Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        })?;
        Ok(Self::parse(&body))
    }
}

/// The fields of the URL's query.
pub struct Query(pub Fields);

impl FromRequestParts<App> for Query {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Problem> {
        Ok(Self(Fields::parse(parts.uri.query().unwrap_or_default().as_bytes())))
    }
}

/// The variable parts of the path.
pub struct Segments<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<App> for Segments<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Problem> {
        let Path(segments) =
            Path::from_request_parts(parts, app).await.map_err(|_| Problem::no_such_page())?;
        Ok(Self(segments))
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

/// The signed-in account. Anyone else is sent to sign in.
pub struct Staff(pub Account);

impl Staff {
    pub async fn find(
        app: &App,
        headers: &axum::http::HeaderMap,
    ) -> engine::Result<Option<Account>> {
        match cookies::read(headers, cookies::SIGN_IN) {
            Some(token) => sign_ins::account(&app.engine, &token).await,
            None => Ok(None),
        }
    }
}

impl FromRequestParts<App> for Staff {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Self, Response> {
        match Self::find(app, &parts.headers).await {
            Ok(Some(account)) => Ok(Self(account)),
            Ok(None) if parts.method == Method::GET => {
                let here = parts.uri.path_and_query().map_or("/", |here| here.as_str());
                let next: String = form_urlencoded::byte_serialize(here.as_bytes()).collect();
                Err(Redirect::to(&format!("/sign-in?next={next}")).into_response())
            }
            Ok(None) => {
                let message = "You are not signed in, so nothing was saved. Sign in from another tab, then reload this one.";
                Err(Problem::new(StatusCode::UNAUTHORIZED, message).into_response())
            }
            Err(error) => Err(Problem::from(error).into_response()),
        }
    }
}
