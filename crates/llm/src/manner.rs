//! What a model turns out to need. None of it changes a setting that the user made.

use crate::api::Api;
use crate::failure::Complaint;
use crate::{CallSettings, Endpoint, Failure, FailureKind, Protocol, Setting};

/// A limit that Grasp chose is halved down to this, which every model takes.
const LOWEST_LIMIT: u32 = 4000;
const UNSUPPORTED: [&str; 6] =
    ["not support", "unsupported", "not enabled", "not implemented", "not allowed", "only user"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Manner {
    pub api: Api,
    pub streams: bool,
    /// A stream of Chat Completions has no counts unless it is asked for them.
    pub asks_for_usage: bool,
    /// OpenAI renamed `max_tokens`, and most other servers know only the old name.
    pub has_new_limit_name: bool,
    /// It has no system role, so the instructions open the first turn.
    pub folds_instructions: bool,
    takes_temperature: bool,
    highest_limit: u32,
}

impl Manner {
    pub fn first(protocol: Protocol, endpoint: &Endpoint) -> Self {
        Self {
            api: match protocol {
                Protocol::Anthropic => Api::Messages,
                _ if endpoint.is_for_responses() => Api::Responses,
                _ => Api::Chat,
            },
            streams: true,
            asks_for_usage: true,
            has_new_limit_name: Protocol::of(endpoint) == Some(Protocol::OpenAi),
            folds_instructions: false,
            takes_temperature: true,
            highest_limit: u32::MAX,
        }
    }

    /// The settings as they are sent.
    pub fn applied(self, settings: &CallSettings) -> CallSettings {
        let mut sent = CallSettings { unasked: Vec::new(), ..settings.clone() };
        sent.temperature = sent.temperature.filter(|_| self.takes_temperature);
        sent.max_tokens = sent.max_tokens.map(|limit| limit.min(self.highest_limit));
        sent
    }

    /// The manner that a failure in this one asks for, which may be the same. No step can be taken back, so they end.
    pub fn after(mut self, failure: &Failure, settings: &CallSettings) -> Self {
        let complaint = &*failure.complaint;
        let is_refusal = matches!(failure.kind, FailureKind::Misconfigured | FailureKind::Rejected)
            || matches!(complaint.status, 403 | 500 | 501) && complaint.says(&UNSUPPORTED);
        let gives_way = |setting, phrase| {
            settings.unasked.contains(&setting)
                && (complaint.is_about(setting) || complaint.says(&[phrase]))
        };
        let lower_limit =
            self.applied(settings).max_tokens.map(|limit| limit / 2).filter(|lower| {
                *lower >= LOWEST_LIMIT && settings.unasked.contains(&Setting::MaxTokens)
            });
        if !is_refusal {
            // Some servers hold the limit against their context before they write anything.
            let is_of_the_limit = failure.kind == FailureKind::ContextOverflow
                && complaint.says(&["completion", "max_tokens", "output"]);
            self.highest_limit =
                lower_limit.filter(|_| is_of_the_limit).unwrap_or(self.highest_limit);
        } else if self.api == Api::Chat && wants_responses(complaint) {
            self.api = Api::Responses;
        } else if self.api == Api::Chat
            && self.asks_for_usage
            && complaint.names(&["stream_options", "include_usage"])
        {
            self.asks_for_usage = false;
        } else if self.streams && complaint.names(&["stream", "streaming", "streamed"]) {
            self.streams = false;
        } else if has_no_system_role(complaint) {
            self.folds_instructions = true;
        } else if self.api == Api::Chat
            && !self.has_new_limit_name
            && wants_new_limit_name(complaint)
        {
            self.has_new_limit_name = true;
        } else if gives_way(Setting::Temperature, "can handle the requested parameters") {
            self.takes_temperature = false;
        } else if let Some(lower) =
            lower_limit.filter(|_| gives_way(Setting::MaxTokens, "request too large"))
        {
            self.highest_limit = lower;
        }
        self
    }
}

fn wants_responses(complaint: &Complaint) -> bool {
    complaint.says(&["/responses", "responses api", "not a chat model", "chatcompletion operation"])
        || complaint.says(&["requested operation is unsupported"])
        || complaint.is_labelled(&["unsupported_api_for_model", "OperationNotSupported"])
}

fn has_no_system_role(complaint: &Complaint) -> bool {
    let is_named = complaint.says(&["system role", "system message", "system prompt", "'system'"])
        || complaint.says(&["developer instruction"]);
    complaint.parameter.as_deref() == Some("messages[0].role")
        || complaint.says(&["roles must alternate"])
        || is_named && complaint.says(&UNSUPPORTED)
}

fn wants_new_limit_name(complaint: &Complaint) -> bool {
    complaint.names(&["max_tokens"])
        && (complaint.is_labelled(&["unsupported_parameter"])
            || complaint.says(&["max_completion_tokens"]))
}

/// A refusal that names a setting would meet every other call too, whatever its code.
pub fn blame_setting(failure: Failure, sent: &CallSettings) -> Failure {
    let settings = [
        (Setting::Temperature, "temperature", sent.temperature.is_some()),
        (Setting::MaxTokens, "max_tokens", sent.max_tokens.is_some()),
        (Setting::ReasoningEffort, "reasoning_effort", sent.reasoning_effort.is_some()),
    ];
    let is_refusal = matches!(failure.kind, FailureKind::Misconfigured | FailureKind::Rejected);
    match settings
        .into_iter()
        .find(|&(setting, _, is_set)| is_set && failure.complaint.is_about(setting))
    {
        Some((_, name, _)) if is_refusal => Failure {
            kind: FailureKind::Misconfigured,
            message: format!(
                "The model refused the setting {name}, so start again without it or with another value. {failure}"
            ),
            ..failure
        },
        _ => failure,
    }
}
