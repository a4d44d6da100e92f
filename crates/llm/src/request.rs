//! The body of a call.

use serde_json::{Value, json};

use crate::{CallSettings, Failure, FailureKind, Message, Protocol, Speaker};

/// Anthropic refuses an empty turn, which a reply that was all reasoning leaves behind.
const EMPTY_TURN: &str = "(no answer)";

/// What a model turns out to need. Neither changes a setting.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Manner {
    /// OpenAI renamed `max_tokens`, and most other servers know only the old name.
    pub has_new_limit_name: bool,
    /// It has no system role, so the instructions open the first turn.
    pub folds_instructions: bool,
}

impl Manner {
    /// The manner that a refusal asks for, which may be the same.
    pub fn after(self, failure: &Failure) -> Self {
        let is_refusal = matches!(failure.kind, FailureKind::Misconfigured | FailureKind::Rejected);
        let parameter = failure.parameter.as_deref().filter(|_| is_refusal);
        let is_old_name =
            parameter == Some("max_tokens") && failure.kind == FailureKind::Misconfigured;
        Self {
            has_new_limit_name: self.has_new_limit_name || is_old_name,
            folds_instructions: self.folds_instructions || parameter == Some("messages[0].role"),
        }
    }
}

pub fn body(
    protocol: Protocol,
    manner: Manner,
    settings: &CallSettings,
    messages: &[Message],
) -> Value {
    let (instructions, mut turns) = match messages {
        [Message { role: Speaker::System, content }, rest @ ..]
            if manner.folds_instructions || protocol == Protocol::Anthropic =>
        {
            (Some(content), rest.to_vec())
        }
        _ => (None, messages.to_vec()),
    };
    let mut body = json!({ "model": settings.model });
    if protocol == Protocol::Anthropic {
        for turn in turns.iter_mut().filter(|turn| turn.content.trim().is_empty()) {
            turn.content = EMPTY_TURN.into();
        }
        if let Some(instructions) = instructions {
            body["system"] = json!(instructions);
        }
    } else if let (Some(instructions), Some(first)) = (instructions, turns.first_mut()) {
        first.content = format!("{instructions}\n\n{}", first.content);
    }
    body["messages"] = json!(turns);
    if protocol == Protocol::OpenRouter {
        body["provider"] = json!({ "require_parameters": true });
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
    }
    let is_renamed = manner.has_new_limit_name && protocol != Protocol::Anthropic;
    for (name, value) in set(settings) {
        body[if name == "max_tokens" && is_renamed { "max_completion_tokens" } else { name }] =
            value;
    }
    body
}

fn set(settings: &CallSettings) -> impl Iterator<Item = (&'static str, Value)> {
    let all = [
        ("temperature", json!(settings.temperature)),
        ("max_tokens", json!(settings.max_tokens)),
        ("reasoning_effort", json!(settings.reasoning_effort)),
    ];
    all.into_iter().filter(|(_, value)| !value.is_null())
}

/// A refusal that names a setting would meet every other call too, whatever its code.
pub fn blame_setting(failure: Failure, settings: &CallSettings) -> Failure {
    let is_named = |name: &str| {
        let named = failure.parameter.as_deref().unwrap_or(&failure.message);
        named.replace("max_completion_tokens", "max_tokens").contains(name)
    };
    match set(settings).map(|(name, _)| name).find(|name| is_named(name)) {
        Some(name)
            if matches!(failure.kind, FailureKind::Misconfigured | FailureKind::Rejected) =>
        {
            Failure {
                kind: FailureKind::Misconfigured,
                message: format!(
                    "The model refused the setting {name}, so start again without it or with another value. {failure}"
                ),
                ..failure
            }
        }
        _ => failure,
    }
}
