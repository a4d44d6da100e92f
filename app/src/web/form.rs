//! Forms and queries as types. What was typed is kept too, to show again if it is refused.

use std::error::Error as _;

use axum::body::Body;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use engine::Error;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};

use super::{App, Problem, Upload};

const URL_ENCODED: &str = "application/x-www-form-urlencoded";
/// Far above any field's own limit, so that an overlong text can be handed back to its author.
pub(super) const BODY_LIMIT: usize = 4 * 1024 * 1024;

pub struct Form<T> {
    pub value: engine::Result<T>,
    pub typed: Fields,
}

pub struct Query<T>(pub T);

/// The query of a list that comes in pages.
#[derive(Deserialize)]
pub struct Older<Id> {
    pub before: Option<Id>,
}

/// A form's fields as they were sent.
#[derive(Default, Clone, PartialEq, Deserialize)]
#[serde(transparent)]
pub struct Fields(pub(super) Vec<(String, String)>);

/// A checkbox or a button, which says all by being sent. It needs `#[serde(default)]`.
#[derive(Default, Clone, Copy)]
pub struct Sent(pub bool);

impl<'de> Deserialize<'de> for Sent {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        IgnoredAny::deserialize(field).map(|_| Self(true))
    }
}

impl Fields {
    pub fn parse(encoded: &[u8]) -> Self {
        Self(form_urlencoded::parse(encoded).into_owned().collect())
    }

    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a str, impl Into<String>)>) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect())
    }

    pub fn encoded(&self) -> String {
        form_urlencoded::Serializer::new(String::new()).extend_pairs(self.pairs()).finish()
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.pairs().find(|(field, _)| *field == name).map(|(_, value)| value)
    }

    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    pub fn set(&mut self, name: &str, value: impl Into<String>) {
        self.0.retain(|(field, _)| field != name);
        self.0.push((name.to_owned(), value.into()));
    }

    pub fn without(&self, names: &[&str]) -> Self {
        Self::of(self.pairs().filter(|(name, _)| !names.contains(name)))
    }

    /// For settings, where space round a value means nothing and a blank one is left out.
    pub fn tidied(&self) -> Self {
        let trimmed = self.pairs().map(|(name, value)| (name, value.trim()));
        Self::of(trimmed.filter(|(_, value)| !value.is_empty()))
    }

    pub async fn read<T: DeserializeOwned>(&self) -> engine::Result<T> {
        let request =
            Request::post("/").header(CONTENT_TYPE, URL_ENCODED).body(Body::from(self.encoded()));
        let mut request = request.map_err(|cause| Error::Internal(cause.to_string()))?;
        axum::extract::DefaultBodyLimit::disable().apply(&mut request);
        let form = axum_extra::extract::Form::from_request(request, &()).await;
        form.map(|form| form.0).map_err(|rejection| self.fault(&rejection))
    }

    /// Only a number can be unreadable, since other fields are taken as text.
    fn fault(&self, rejection: &axum_extra::extract::FormRejection) -> Error {
        let mut causes = std::iter::successors(rejection.source(), |cause| (*cause).source());
        let fault = causes.find_map(|cause| {
            cause.downcast_ref::<serde_path_to_error::Error<serde::de::value::Error>>()
        });
        let Some(fault) = fault else { return Error::Invalid(rejection.body_text()) };
        let field = fault.path().to_string();
        let values = Vec::from_iter(self.pairs().filter(|(name, _)| *name == field));
        Error::Invalid(match values[..] {
            [(_, value)] => {
                format!("“{value}” is not a number that {} can take.", field.replace('_', " "))
            }
            [_, ..] => format!("The form arrived with its {field} field twice."),
            [] => {
                format!("The form arrived incomplete ({}), so nothing was changed.", fault.inner())
            }
        })
    }
}

impl FromRequest<App> for Fields {
    type Rejection = Problem;

    async fn from_request(mut request: Request, _: &App) -> Result<Self, Problem> {
        let kind = request.headers().get(CONTENT_TYPE);
        if kind.is_some_and(|kind| !kind.as_bytes().starts_with(URL_ENCODED.as_bytes())) {
            let message = "This address takes a URL-encoded form.";
            return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
        if let Some(read_already) = request.extensions_mut().remove::<Upload>() {
            return Ok(read_already.fields);
        }
        let body = axum::body::to_bytes(request.into_body(), BODY_LIMIT).await.map_err(|cause| {
            if !cause.into_inner().is::<http_body_util::LengthLimitError>() {
                return Problem::incomplete_form();
            }
            let message = "That was too much to take in: an answer may be at most 64 KB. Go back and shorten it.";
            Problem::new(StatusCode::PAYLOAD_TOO_LARGE, message)
        })?;
        Ok(Self::parse(&body))
    }
}

impl<T: DeserializeOwned> FromRequest<App> for Form<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &App) -> Result<Self, Problem> {
        let typed = Fields::from_request(request, app).await?;
        Ok(Self { value: typed.read().await, typed })
    }
}

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Self, Problem> {
        let fields = Fields::parse(parts.uri.query().unwrap_or_default().as_bytes());
        Ok(Self(fields.read().await?))
    }
}
