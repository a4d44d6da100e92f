//! Why a call gave no reply, and whom that concerns.

mod complaint;

use std::error::Error as _;
use std::time::Duration;

use serde_json::Value;

pub(crate) use complaint::Complaint;

use crate::{Usage, retry};

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub billing: Billing,
    pub(crate) complaint: Box<Complaint>,
    pub(crate) should_retry: Option<bool>,
    pub retry_after: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Billing {
    /// It was turned away before the model began.
    Free,
    /// The model may have written up to its limit, where these counts do not say otherwise.
    Used(Box<Usage>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// The server had a fault, or the connection did.
    Transient,
    /// The reply began, but is no answer.
    Broken,
    Silent,
    ContextOverflow,
    /// The provider's content filter blocked the prompt.
    Filtered,
    /// This request was refused, though others may succeed.
    Rejected,
    KeyRefused,
    QuotaSpent,
    /// The model, the address or a setting is wrong, so no call can succeed.
    Misconfigured,
    RateLimited,
    /// The service says that it is down or overloaded.
    Unavailable,
    Unreachable,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Concern {
    /// The same call may well succeed.
    Call,
    /// It will not, but others may.
    Prompt,
    /// None will until someone changes something.
    Setting,
    /// None will for a while.
    Service,
}

impl FailureKind {
    pub fn concern(self) -> Concern {
        match self {
            Self::Transient | Self::Broken | Self::Silent => Concern::Call,
            Self::ContextOverflow | Self::Filtered | Self::Rejected => Concern::Prompt,
            Self::KeyRefused | Self::QuotaSpent | Self::Misconfigured => Concern::Setting,
            Self::RateLimited | Self::Unavailable | Self::Unreachable => Concern::Service,
        }
    }
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            billing: Billing::Free,
            complaint: Box::default(),
            should_retry: None,
            retry_after: None,
        }
    }

    pub(crate) fn after_using(self, usage: Usage) -> Self {
        Self { billing: Billing::Used(usage.into()), ..self }
    }

    /// For a call that the model may have worked on.
    pub(crate) fn lost(kind: FailureKind, message: impl Into<String>) -> Self {
        Self::new(kind, message).after_using(Usage::default())
    }

    pub(crate) fn from_response(status: u16, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let complaint = Complaint::read(status, body);
        let (kind, meaning) = complaint.meaning();
        let quoted = match complaint.said.as_str() {
            "" => String::new(),
            said => format!(": {said}"),
        };
        let message = format!("{meaning} (HTTP {}{quoted}).", complaint.status);
        // A gateway that gives up waiting does not stop the model.
        let is_lost = matches!(status, 408 | 504 | 524);
        let mut details = body["error"]["details"].as_array().into_iter().flatten();
        Self {
            retry_after: details.find_map(|detail| retry::span(detail["retryDelay"].as_str()?)),
            complaint: complaint.into(),
            ..if is_lost { Self::lost(kind, message) } else { Self::new(kind, message) }
        }
    }

    pub(crate) fn from_transport(error: reqwest::Error) -> Self {
        let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
        let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
        if cause.to_lowercase().contains("certificate") {
            let message = format!(
                "No secure connection could be made ({cause}). Install this computer's CA \
                 certificates, or name a file of them in SSL_CERT_FILE."
            );
            Self::new(FailureKind::Misconfigured, message)
        } else if error.is_connect() {
            let message = format!(
                "The provider could not be reached ({cause}). Check the base URL, and that the server is running."
            );
            Self::new(FailureKind::Unreachable, message)
        } else if error.is_builder() {
            Self::new(
                FailureKind::Misconfigured,
                format!("The request could not be made ({cause})."),
            )
        } else {
            Self::lost(FailureKind::Transient, format!("The call broke off ({cause})."))
        }
    }
}
