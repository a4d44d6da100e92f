use crate::{CallSettings, Failure, FailureKind};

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
    /// Without what gave way to the model's refusal.
    pub sent: CallSettings,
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
    /// The provider gave no reason, or one that Grasp does not know, so it may not be whole.
    Unclear,
    /// By the server, for reasons of its own. A caller gets a `Failure` in its place.
    BrokenOff,
}

impl Ending {
    /// Gemini adds a cause, as in `content_filter: RECITATION`.
    pub(crate) fn of(reason: &str) -> Self {
        match reason.split(':').next().unwrap_or_default().trim().to_lowercase().as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "completed" => {
                Self::Complete
            }
            "length"
            | "model_length"
            | "max_tokens"
            | "max_output_tokens"
            | "pause_turn"
            | "model_context_window_exceeded" => Self::Truncated,
            "content_filter" | "refusal" | "safety" | "recitation" | "blocklist"
            | "prohibited_content" | "spii" => Self::Refused,
            "error"
            | "abort"
            | "aborted"
            | "cancelled"
            | "failed"
            | "network_error"
            | "insufficient_system_resource" => Self::BrokenOff,
            _ => Self::Unclear,
        }
    }
}

impl Reply {
    /// Each text may be empty.
    pub(crate) fn of(content: &str, reasoning: String, refusal: String, reason: &str) -> Self {
        let (inline_thinking, text) = split_thinking(content);
        Self {
            ending: if refusal.is_empty() { Ending::of(reason) } else { Ending::Refused },
            text: if text.is_empty() { refusal } else { text.to_owned() },
            reasoning: Some(reasoning)
                .filter(|reasoning| !reasoning.is_empty())
                .or(inline_thinking.map(str::to_owned)),
            finish_reason: (!reason.is_empty()).then(|| reason.to_owned()),
            model: None,
            usage: Usage::default(),
            sent: CallSettings::default(),
            were_instructions_folded: false,
        }
    }

    /// An empty reply with no stated cause is the provider's fault, not an answer worth 0.
    pub(crate) fn unless_broken(self) -> Result<Self, Failure> {
        let message = match self.ending {
            Ending::BrokenOff => format!(
                "The provider broke the reply off ({}).",
                self.finish_reason.as_deref().unwrap_or_default()
            ),
            Ending::Complete | Ending::Unclear if self.text.trim().is_empty() => {
                "The provider's reply held no answer.".to_owned()
            }
            _ => return Ok(self),
        };
        Err(Failure::new(FailureKind::Broken, message).after_using(self.usage))
    }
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
