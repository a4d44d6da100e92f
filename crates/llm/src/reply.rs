use serde_json::Value;

use crate::{Failure, FailureKind};

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub text: String,
    /// Thinking that the model set apart from its answer.
    pub reasoning: Option<String>,
    pub ending: Ending,
    pub finish_reason: Option<String>,
    /// The model that the provider says it used.
    pub model: Option<String>,
    /// Unknown, not zero, when the provider reports no usage.
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    Truncated,
    Refused,
}

impl Reply {
    /// Reads the body of a successful response, which may still hold an error.
    pub(crate) fn from_body(body: &Value) -> Result<Self, Failure> {
        let choice = &body["choices"][0];
        if let Some(holder) = [body, choice].into_iter().find(|holder| !holder["error"].is_null()) {
            return Err(Failure::from_response(200, holder));
        }
        let message = &choice["message"];
        let finish_reason = choice["finish_reason"].as_str();
        let refusal = text_of(&message["refusal"]);
        let ending = match finish_reason {
            _ if refusal.is_some() => Ending::Refused,
            Some("content_filter") => Ending::Refused,
            Some("length") => Ending::Truncated,
            _ => Ending::Complete,
        };
        let (content, thinking_parts) = match &message["content"] {
            Value::Array(parts) => (join_parts(parts, "text"), Some(join_parts(parts, "thinking"))),
            content => (text_of(content).unwrap_or_default(), None),
        };
        let (inline_thinking, text) = split_thinking(&content);
        let text = if text.is_empty() { refusal.unwrap_or_default() } else { text.to_owned() };
        // An empty reply with no stated cause is the provider's fault, not an answer worth 0.
        if finish_reason == Some("error") || (ending == Ending::Complete && text.trim().is_empty())
        {
            return Err(Failure::new(
                FailureKind::Transient,
                "The provider's reply held no answer.",
            ));
        }
        Ok(Self {
            text,
            reasoning: text_of(&message["reasoning_content"])
                .or(text_of(&message["reasoning"]))
                .or(thinking_parts.filter(|thinking| !thinking.is_empty()))
                .or(inline_thinking.map(str::to_owned)),
            ending,
            finish_reason: finish_reason.map(str::to_owned),
            model: text_of(&body["model"]),
            input_tokens: body["usage"]["prompt_tokens"].as_i64(),
            output_tokens: body["usage"]["completion_tokens"].as_i64(),
        })
    }
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

fn join_parts(parts: &[Value], kind: &str) -> String {
    let of_kind = parts.iter().filter(|part| part["type"] == kind);
    of_kind
        .map(|part| match &part[kind] {
            Value::Array(nested) => join_parts(nested, "text"),
            text => text_of(text).unwrap_or_default(),
        })
        .collect()
}

/// Separates leading `<think>` text, either of whose tags may be missing, from the answer.
fn split_thinking(content: &str) -> (Option<&str>, &str) {
    let opened = content.trim_start().strip_prefix("<think>");
    match opened.unwrap_or(content).split_once("</think>") {
        // A pair of tags further in is part of the answer.
        Some((thinking, _)) if thinking.contains("<think>") => (None, content),
        Some((thinking, answer)) => (Some(thinking.trim()), answer.trim_start()),
        None => opened.map_or((None, content), |thinking| (Some(thinking.trim()), "")),
    }
}
