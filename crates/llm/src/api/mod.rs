//! The three shapes of request and reply. A stream is put together into the body that a plain reply would have.

mod chat;
mod messages;
mod responses;

use serde_json::{Value, json};

use crate::manner::Manner;
use crate::{CallSettings, Concern, Failure, Message, Protocol, Reply, Speaker, Usage};

/// Some servers refuse an empty turn, which a reply that was all reasoning leaves behind.
const EMPTY_TURN: &str = "(no answer)";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Api {
    Chat,
    Responses,
    Messages,
}

/// What a stream has brought so far.
#[derive(Default)]
pub struct Streamed {
    pub text: String,
    pub reasoning: String,
    refusal: String,
    /// All else, where a plain reply would have it.
    rest: Value,
    /// The server has said why the reply ended.
    has_ending: bool,
    /// It went on after that, as some gateways do, so its word is not enough.
    went_on: bool,
    /// It has sent its last event.
    pub is_over: bool,
}

impl Api {
    pub fn route(self) -> &'static str {
        match self {
            Self::Chat => "chat/completions",
            Self::Responses => "responses",
            Self::Messages => "v1/messages",
        }
    }

    /// False if the event must go to `add`.
    pub fn add_quickly(self, streamed: &mut Streamed, event: &str) -> bool {
        self == Self::Chat && chat::add_plain(streamed, event)
    }

    pub fn add(self, streamed: &mut Streamed, event: Value) {
        let length_at_ending = streamed.has_ending.then(|| streamed.length());
        match self {
            Self::Chat => chat::add(streamed, event),
            Self::Responses => responses::add(streamed, event),
            Self::Messages => messages::add(streamed, event),
        }
        streamed.went_on |= length_at_ending.is_some_and(|length| streamed.length() > length);
    }

    fn content(self, Message { content, picture, .. }: &Message) -> Value {
        let Some(picture) = picture else { return content.as_str().into() };
        match self {
            Self::Chat => json!([
                { "type": "image_url", "image_url": { "url": picture.as_url() } },
                { "type": "text", "text": content },
            ]),
            Self::Responses => json!([
                { "type": "input_image", "image_url": picture.as_url(), "detail": "auto" },
                { "type": "input_text", "text": content },
            ]),
            Self::Messages => json!([
                { "type": "image", "source": { "type": "base64", "media_type": picture.media_type, "data": *picture.base64 } },
                { "type": "text", "text": content },
            ]),
        }
    }

    fn turns(self, turns: &[Message]) -> Vec<Value> {
        turns
            .iter()
            .map(|turn| json!({ "role": turn.role, "content": self.content(turn) }))
            .collect()
    }

    pub fn whole(self, streamed: Streamed) -> Value {
        match self {
            Self::Chat => chat::whole(streamed),
            Self::Responses => responses::whole(streamed),
            Self::Messages => messages::whole(streamed),
        }
    }

    /// Reads the body of a successful response, which may still hold an error.
    pub fn read(self, body: &Value, sent: &CallSettings) -> Result<Reply, Failure> {
        let (reply, holders) = match self {
            Self::Chat => (chat::read(body), [body, &body["choices"][0]]),
            Self::Responses => (responses::read(body, sent), [body; 2]),
            Self::Messages => (messages::read(body), [body; 2]),
        };
        match holders.into_iter().find(|holder| !holder["error"].is_null()) {
            Some(holder) => Err(billed(Failure::from_response(200, holder), &reply)),
            None => reply.unless_broken(),
        }
    }
}

/// A 200 can turn a call away too, before the model has written anything.
fn billed(failure: Failure, Reply { text, reasoning, usage, .. }: &Reply) -> Failure {
    let has_written = !text.is_empty() || reasoning.is_some() || usage.output > Some(0);
    match usage.input {
        _ if has_written || failure.kind.concern() == Concern::Call => failure.after_using(*usage),
        Some(1..) => failure.after_using(Usage { output: Some(0), ..*usage }),
        _ => failure,
    }
}

pub fn request(
    protocol: Protocol,
    manner: Manner,
    settings: &CallSettings,
    messages: &[Message],
) -> Value {
    let mut turns = messages.to_vec();
    let replies = turns.iter_mut().filter(|turn| turn.role == Speaker::Assistant);
    for turn in replies.filter(|turn| turn.content.trim().is_empty()) {
        turn.content = EMPTY_TURN.into();
    }
    if let [Message { role: Speaker::System, content, .. }, first, ..] = &mut turns[..]
        && manner.folds_instructions
    {
        first.content = format!("{content}\n\n{}", first.content);
        turns.remove(0);
    }
    let mut body = match manner.api {
        Api::Chat => chat::request(manner, settings, &turns),
        Api::Responses => responses::request(settings, &turns),
        Api::Messages => messages::request(settings, &turns),
    };
    body["model"] = settings.model.as_str().into();
    body["temperature"] = settings.temperature.into();
    body["stream"] = manner.streams.then_some(true).into();
    if protocol == Protocol::OpenRouter {
        body["provider"]["require_parameters"] = true.into();
        body["plugins"] = json!([{ "id": "context-compression", "enabled": false }]);
    }
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    body
}

impl Streamed {
    pub fn length(&self) -> usize {
        self.text.len() + self.reasoning.len() + self.refusal.len()
    }

    /// Some servers send no last event.
    pub fn may_end_here(&self) -> bool {
        self.has_ending && !self.went_on
    }

    /// Of a later word on the same thing, the later stands.
    fn keep(&mut self, field: &str, value: &Value) {
        if !value.is_null() && value != "" && self.rest[field] != *value {
            self.rest[field] = value.clone();
        }
    }

    fn fail(&mut self, error: &Value) {
        self.rest["error"] = error.clone();
        self.is_over = true;
    }
}

fn tokens(count: &Value) -> Option<i64> {
    u32::try_from(count.as_u64()?).ok().map(i64::from)
}

/// Gemini leaves its thinking out of the output, but not out of the total.
fn output_tokens(input: Option<i64>, output: &Value, total: &Value) -> Option<i64> {
    let rest = tokens(total).zip(input).map(|(total, input)| total - input);
    tokens(output).max(rest.filter(|rest| *rest > 0))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn text_of(value: &Value) -> Option<String> {
    Some(text(value)).filter(|text| !text.is_empty()).map(str::to_owned)
}

/// The `field` of each part of that kind.
fn join_parts(parts: &Value, kind: &str, field: &str) -> String {
    let of_kind = parts.as_array().into_iter().flatten().filter(|part| part["type"] == kind);
    of_kind
        .map(|part| match &part[field] {
            nested @ Value::Array(_) => join_parts(nested, "text", "text"),
            plain => text(plain).to_owned(),
        })
        .collect()
}
