//! The one place where failures become responses.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use engine::Error;
use leptos::prelude::*;

use super::{Page, html, paths};
use crate::components::TextArea;

#[derive(Debug, Clone)]
pub struct Problem {
    pub status: StatusCode,
    pub message: String,
    typed: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), typed: None }
    }

    /// For a fault of the server's, whose details are no visitor's business.
    fn logged(error: &Error, status: StatusCode, message: &str) -> Self {
        tracing::error!(%error, "a request failed");
        Self::new(status, message)
    }

    pub fn no_such_page() -> Self {
        Self::new(
            StatusCode::NOT_FOUND,
            "There is no page at this address. Check the link that you were given.",
        )
    }

    pub(super) fn incomplete_form() -> Self {
        Self::new(
            StatusCode::BAD_REQUEST,
            "The form arrived incomplete. Go back, and send it again.",
        )
    }

    /// Hands back what the person typed, for when their own page cannot be shown again.
    pub fn keeping(self, typed: String) -> Self {
        Self { typed: Some(typed).filter(|typed| !typed.is_empty()), ..self }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Invalid(_) | Error::InStudyFile { .. } => StatusCode::BAD_REQUEST,
            Error::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Error::NotFound(_) | Error::NoSuchStudy(_) => StatusCode::NOT_FOUND,
            Error::Conflict(_)
            | Error::EditedElsewhere { .. }
            | Error::StudyExists(_)
            | Error::WouldPool { .. }
            | Error::Withdrawn
            | Error::RubricChanged => StatusCode::CONFLICT,
            Error::SomeoneElse => StatusCode::UNAUTHORIZED,
            Error::Forbidden => StatusCode::FORBIDDEN,
            Error::Throttled | Error::Crowded => StatusCode::TOO_MANY_REQUESTS,
            Error::DiskFull => {
                let message = "The server’s disk is full, so this was not saved. Tell whoever runs it, then try again.";
                return Self::logged(&error, StatusCode::INSUFFICIENT_STORAGE, message);
            }
            Error::Busy | Error::Database(_) => {
                let message = "The server cannot use its database just now, so this may not be \
                    saved. Try again in a moment; its log has the cause.";
                return Self::logged(&error, StatusCode::SERVICE_UNAVAILABLE, message);
            }
            Error::Internal(_) => {
                let message = "The server has a problem, and nothing was saved. Try again in a \
                    moment; its log has the cause.";
                return Self::logged(&error, StatusCode::INTERNAL_SERVER_ERROR, message);
            }
        };
        Self::new(status, error.to_string())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let title = match self.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::FORBIDDEN | StatusCode::UNAUTHORIZED => "No access",
            _ => "That did not work",
        };
        let Self { status, message, typed } = self;
        let sign_in = || html! { <p><a href=paths::SIGN_IN target="_blank">"Sign in"</a></p> };
        let body = html! {
            <h1>{title}</h1>
            <p>{message}</p>
            {typed.map(|text| html! { <TextArea name="typed" label="Here is your text, to copy" text=&text /> })}
            {(status == StatusCode::UNAUTHORIZED).then(sign_in)}
        };
        Page::new(title, body).status(status).into_response()
    }
}
