use std::time::Duration;

use serde_json::Value;

use crate::{Usage, retry};

/// Why a call gave no reply.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    /// What the provider counted, though it gave no answer.
    pub usage: Option<Box<Usage>>,
    /// The request field that the provider objected to.
    pub(crate) parameter: Option<String>,
    pub(crate) should_retry: Option<bool>,
    pub(crate) retry_after: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// A fault that may pass, such as a time-out or an overloaded server.
    Transient,
    RateLimited,
    Unreachable,
    KeyRefused,
    QuotaSpent,
    /// The model, the address or a setting is wrong, so no call can succeed.
    Misconfigured,
    ContextOverflow,
    /// The provider's content filter blocked the prompt.
    Filtered,
    /// This request was refused, though others may succeed.
    Rejected,
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            usage: None,
            parameter: None,
            should_retry: None,
            retry_after: None,
        }
    }

    /// Reads an error body in any of the shapes that providers send.
    pub(crate) fn from_response(status: u16, body: &Value) -> Self {
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").unwrap_or(body);
        let said = error
            .as_str()
            .or(error["message"].as_str())
            .or(error["detail"].as_str())
            .unwrap_or_default();
        let labels = [
            &error["code"],
            &error["type"],
            &error["metadata"]["error_type"],
            &error["details"]["error_code"],
        ];
        let labelled = |names: &[&str]| {
            labels.iter().filter_map(|label| label.as_str()).any(|label| names.contains(&label))
        };
        // An error inside a 200 carries its real status as its code.
        let status = match error["code"].as_u64() {
            Some(code @ 400..600) if status == 200 => code as u16,
            _ => status,
        };

        let (kind, meaning) = if status == 402
            || labelled(&QUOTA_CODES)
            || status == 400 && QUOTA_PHRASES.iter().any(|phrase| said.contains(phrase))
        {
            (FailureKind::QuotaSpent, "The account has run out of quota or credit")
        } else if labelled(&["context_length_exceeded", "exceed_context_size_error"])
            || ["maximum context length", "prompt is too long"]
                .iter()
                .any(|phrase| said.contains(phrase))
        {
            (FailureKind::ContextOverflow, "The conversation is longer than the model's context")
        } else if labelled(&["content_filter"]) {
            (FailureKind::Filtered, "The provider's content filter blocked the prompt")
        } else if labelled(&["unsupported_parameter", "unsupported_value"]) {
            (FailureKind::Misconfigured, "The model does not accept one of the settings")
        } else {
            // Gemini and OpenRouter say these with a plain 400.
            let lower = said.to_lowercase();
            let meant = match status {
                400 if lower.contains("api key") => 401,
                400 if lower.contains("not a valid model") || labelled(&["model_not_found"]) => 404,
                _ => status,
            };
            match meant {
                401 | 403 => (FailureKind::KeyRefused, "The provider refused access"),
                429 => (FailureKind::RateLimited, "The provider is limiting the rate of calls"),
                200 | 408 | 409 | 500.. => (FailureKind::Transient, "The provider had a fault"),
                300..=399 => (
                    FailureKind::Misconfigured,
                    "The base URL redirects elsewhere; give the final address",
                ),
                404 | 405 => (
                    FailureKind::Misconfigured,
                    "The model or the address was not found; check the model's name and the base \
                     URL, which usually ends in /v1",
                ),
                _ => (FailureKind::Rejected, "The provider rejected the request"),
            }
        };
        let quoted = if said.is_empty() { String::new() } else { format!(": {said}") };
        Self {
            parameter: error["param"].as_str().map(str::to_owned),
            retry_after: error["details"]
                .as_array()
                .into_iter()
                .flatten()
                .find_map(|detail| retry::span(detail["retryDelay"].as_str()?)),
            ..Self::new(kind, format!("{meaning} (HTTP {status}{quoted})."))
        }
    }
}

const QUOTA_CODES: [&str; 4] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "project_spend_limit_exceeded",
    "enforced_spend_limit_reached",
];

/// Anthropic says with a plain 400 that credit or a limit of one's own has run out.
const QUOTA_PHRASES: [&str; 2] = ["credit balance", "usage limit"];
