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
    pub usage: Usage,
    /// The model has no system role, so the instructions were put before the first question.
    pub were_instructions_folded: bool,
}

/// Counts of tokens. Each is unknown, not zero, when the provider does not report it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    /// With the cached ones.
    pub input: Option<i64>,
    pub cached: Option<i64>,
    /// With those of reasoning.
    pub output: Option<i64>,
    pub reasoning: Option<i64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    Complete,
    Truncated,
    Refused,
}

impl Reply {
    /// Reads the body of a successful response, which may still hold an error.
    pub(crate) fn from_completion(body: &Value) -> Result<Self, Failure> {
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

        let usage = &body["usage"];
        Self {
            text,
            reasoning: text_of(&message["reasoning_content"])
                .or(text_of(&message["reasoning"]))
                .or(thinking_parts.filter(|thinking| !thinking.is_empty()))
                .or(inline_thinking.map(str::to_owned)),
            ending,
            finish_reason: finish_reason.map(str::to_owned),
            model: text_of(&body["model"]),
            usage: Usage {
                input: tokens(&usage["prompt_tokens"]),
                cached: tokens(&usage["prompt_tokens_details"]["cached_tokens"])
                    .or(tokens(&usage["prompt_cache_hit_tokens"])),
                output: tokens(&usage["completion_tokens"]),
                reasoning: tokens(&usage["completion_tokens_details"]["reasoning_tokens"]),
            },
            were_instructions_folded: false,
        }
        .unless_empty()
    }

    /// The same, for Anthropic.
    pub(crate) fn from_message(body: &Value) -> Result<Self, Failure> {
        if !body["error"].is_null() {
            return Err(Failure::from_response(200, body));
        }
        let (blocks, usage) =
            (body["content"].as_array().map_or(&[][..], Vec::as_slice), &body["usage"]);
        let cached = tokens(&usage["cache_read_input_tokens"]);
        let beside_input =
            cached.unwrap_or(0) + tokens(&usage["cache_creation_input_tokens"]).unwrap_or(0);
        Self {
            text: join_parts(blocks, "text"),
            reasoning: Some(join_parts(blocks, "thinking")).filter(|thinking| !thinking.is_empty()),
            ending: match body["stop_reason"].as_str() {
                Some("refusal") => Ending::Refused,
                Some("max_tokens" | "model_context_window_exceeded" | "pause_turn") => {
                    Ending::Truncated
                }
                _ => Ending::Complete,
            },
            finish_reason: text_of(&body["stop_reason"]),
            model: text_of(&body["model"]),
            usage: Usage {
                input: tokens(&usage["input_tokens"]).map(|input| input + beside_input),
                cached,
                output: tokens(&usage["output_tokens"]),
                reasoning: tokens(&usage["output_tokens_details"]["thinking_tokens"]),
            },
            were_instructions_folded: false,
        }
        .unless_empty()
    }

    /// An empty reply with no stated cause is the provider's fault, not an answer worth 0.
    fn unless_empty(self) -> Result<Self, Failure> {
        if self.ending == Ending::Complete && self.text.trim().is_empty()
            || self.finish_reason.as_deref() == Some("error")
        {
            Err(Failure {
                usage: (self.usage != Usage::default()).then(|| self.usage.into()),
                ..Failure::new(FailureKind::Transient, "The provider's reply held no answer.")
            })
        } else {
            Ok(self)
        }
    }
}

fn tokens(count: &Value) -> Option<i64> {
    u32::try_from(count.as_u64()?).ok().map(i64::from)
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
