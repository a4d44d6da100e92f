//! An error body, in any of the shapes that providers send, and what it means.

use serde_json::Value;

use super::FailureKind;
use crate::Setting;

const QUOTA_CODES: [&str; 4] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "project_spend_limit_exceeded",
    "enforced_spend_limit_reached",
];
/// Anthropic says with a plain 400 that credit or a limit of one's own has run out.
const QUOTA_PHRASES: [&str; 2] = ["credit balance", "usage limit"];
const OVERFLOW_CODES: [&str; 2] = ["context_length_exceeded", "exceed_context_size_error"];
const OVERFLOW_PHRASES: [&str; 6] = [
    "maximum context length",
    "prompt is too long",
    "exceed context limit",
    "exceeds the context",
    "context window",
    "input token count",
];
const UNKNOWN_MODEL: [&str; 5] =
    ["not a valid model", "invalid model", "unknown model", "model not exist", "model not found"];
/// Some say this with a 500 or a 404.
const NO_PICTURES: [&str; 8] = [
    "image input",
    "image_url is only supported",
    "not support image",
    "not support vision",
    "not support multimodal",
    "not a multimodal model",
    "unknown variant `image_url`",
    "content must be a string",
];
const FILTER_CODES: [&str; 3] = ["content_filter", "content_policy_violation", "invalid_prompt"];
const FILTER_PHRASES: [&str; 3] = ["flagged", "moderation", "content filtering"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Complaint {
    pub status: u16,
    pub said: String,
    /// Its codes and types.
    labels: Vec<String>,
    /// The request field that it objects to.
    pub parameter: Option<String>,
    /// It is no JSON, and so from a proxy and not from the provider.
    is_plain_text: bool,
}

impl Complaint {
    pub fn read(status: u16, body: &Value) -> Self {
        let mut complaint = Self { status, is_plain_text: body.is_string(), ..Self::default() };
        let error = body.get("error").unwrap_or(body);
        complaint.add(error);
        // OpenRouter passes on what the model's own server said.
        let raw = &error["metadata"]["raw"];
        let parsed = raw.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
        let inner = parsed.as_ref().unwrap_or(raw);
        let inner = inner.get(0).unwrap_or(inner);
        complaint.add(inner.get("error").unwrap_or(inner));
        if !error["metadata"]["flagged_input"].is_null() {
            complaint.labels.push(FILTER_CODES[0].to_owned());
        }
        if status == 200 {
            complaint.status = complaint.status_within(error);
        }
        complaint
    }

    fn add(&mut self, error: &Value) {
        let said = [error, &error["message"], &error["detail"], &error["detail"][0]["msg"]];
        if let Some(said) = said.into_iter().find_map(Value::as_str) {
            self.said += if self.said.is_empty() { "" } else { ": " };
            self.said += said;
        }
        let labels = [
            &error["code"],
            &error["type"],
            &error["metadata"]["error_type"],
            &error["details"]["error_code"],
        ];
        self.labels.extend(labels.into_iter().filter_map(Value::as_str).map(str::to_owned));
        let mut fields = [&error["param"], &error["detail"][0]["loc"][1]].into_iter();
        let field = fields.find_map(Value::as_str).filter(|name| !name.is_empty());
        self.parameter = field.map(str::to_owned).or(self.parameter.take());
    }

    /// An error inside a 200 has its real status as its code, or a name for it.
    fn status_within(&self, error: &Value) -> u16 {
        match error["code"].as_u64() {
            Some(code @ 400..600) => code as u16,
            _ if self.is_labelled(&["overloaded_error", "server_is_overloaded"]) => 529,
            _ if self.is_labelled(&["rate_limit_error", "rate_limit_exceeded"]) => 429,
            _ if self.is_labelled(&["invalid_request_error"]) => 400,
            _ => 200,
        }
    }

    pub fn is_labelled(&self, names: &[&str]) -> bool {
        self.labels.iter().any(|label| names.contains(&label.as_str()))
    }

    /// The phrases are in lower case.
    pub fn says(&self, phrases: &[&str]) -> bool {
        let said = self.said.to_lowercase();
        phrases.iter().any(|phrase| said.contains(phrase))
    }

    /// As its field, or failing one as a whole word.
    pub fn names(&self, names: &[&str]) -> bool {
        let named = self.parameter.as_deref().unwrap_or(&self.said).to_lowercase();
        let mut words = named.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        words.any(|word| names.contains(&word))
    }

    pub fn is_about(&self, setting: Setting) -> bool {
        self.names(match setting {
            Setting::Temperature => &["temperature"],
            Setting::MaxTokens => &["max_tokens", "max_completion_tokens", "max_output_tokens"],
            Setting::ReasoningEffort => &["reasoning_effort", "effort", "output_config"],
        })
    }

    /// OpenAI's reasoning models say with a 400 that their thinking used the whole limit.
    pub fn is_of_a_reply_cut_short(&self) -> bool {
        self.status == 400
            && self.says(&["output limit was reached", "could not finish the message"])
    }

    pub fn meaning(&self) -> (FailureKind, &'static str) {
        let status = self.status;
        if status == 402
            || self.is_labelled(&QUOTA_CODES)
            || status == 400 && self.says(&QUOTA_PHRASES)
        {
            return (FailureKind::QuotaSpent, "The account has run out of quota or credit");
        }
        if self.is_labelled(&OVERFLOW_CODES) || status != 429 && self.says(&OVERFLOW_PHRASES) {
            return (
                FailureKind::ContextOverflow,
                "The conversation is longer than the model's context",
            );
        }
        if self.is_labelled(&FILTER_CODES)
            || matches!(status, 400 | 403) && self.says(&FILTER_PHRASES)
        {
            return (FailureKind::Filtered, "The provider's content filter blocked the prompt");
        }
        if self.says(&NO_PICTURES) {
            return (
                FailureKind::Misconfigured,
                "The model does not take pictures; run it with figures as text",
            );
        }
        if self.is_labelled(&["unsupported_parameter", "unsupported_value"]) {
            return (FailureKind::Misconfigured, "The model does not accept one of the settings");
        }
        match self.status_meant() {
            401 | 403 => (FailureKind::KeyRefused, "The provider refused access"),
            429 => (FailureKind::RateLimited, "The provider is limiting the rate of calls"),
            503 | 529 | 520..=523 => {
                (FailureKind::Unavailable, "The provider is down or overloaded")
            }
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
    }

    fn status_meant(&self) -> u16 {
        match self.status {
            // Some say these two with a plain 400.
            400 if self.says(&["api key"]) => 401,
            400 if self.says(&UNKNOWN_MODEL) || self.is_labelled(&["model_not_found"]) => 404,
            // This one request is over the limit for a whole minute, so waiting cannot help.
            429 if self.says(&["request too large"]) => 413,
            502 if self.is_plain_text => 503,
            status => status,
        }
    }
}
