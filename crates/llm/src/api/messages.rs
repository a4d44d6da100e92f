//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{Api, Streamed, join_parts, text, text_of, tokens};
use crate::{CallSettings, Message, Reply, Speaker, Usage};

pub fn request(settings: &CallSettings, turns: &[Message]) -> Value {
    let (system, turns) = match turns {
        [Message { role: Speaker::System, content, .. }, rest @ ..] => (Some(content), rest),
        all => (None, all),
    };
    json!({
        "system": system,
        "messages": Api::Messages.turns(turns),
        "max_tokens": settings.max_tokens,
        "output_config": settings.reasoning_effort.as_ref().map(|effort| json!({ "effort": effort })),
    })
}

pub fn add(streamed: &mut Streamed, event: Value) {
    for piece in [&event["content_block"], &event["delta"]] {
        streamed.text += text(&piece["text"]);
        streamed.reasoning += text(&piece["thinking"]);
    }
    streamed.keep("model", &event["message"]["model"]);
    streamed.keep("stop_reason", &event["delta"]["stop_reason"]);
    streamed.has_ending |= !text(&event["delta"]["stop_reason"]).is_empty();
    // The opening event's count of output is not the last word, though a stream may end without another.
    let opening = event["message"]["usage"].as_object().into_iter().flatten();
    let opening = opening.filter(|(name, _)| !name.starts_with("output"));
    for (name, count) in opening.chain(event["usage"].as_object().into_iter().flatten()) {
        if !count.is_null() {
            streamed.rest["usage"][name] = count.clone();
        }
    }
    streamed.is_over |= event["type"] == "message_stop";
    if !event["error"].is_null() {
        streamed.fail(&event["error"]);
    }
}

pub fn whole(Streamed { text, reasoning, mut rest, .. }: Streamed) -> Value {
    rest["content"] =
        json!([{ "type": "thinking", "thinking": reasoning }, { "type": "text", "text": text }]);
    rest
}

pub fn read(body: &Value) -> Reply {
    let (blocks, usage) = (&body["content"], &body["usage"]);
    let cached = tokens(&usage["cache_read_input_tokens"]);
    let beside_input =
        cached.unwrap_or(0) + tokens(&usage["cache_creation_input_tokens"]).unwrap_or(0);
    let (answer, thinking) =
        (join_parts(blocks, "text", "text"), join_parts(blocks, "thinking", "thinking"));
    Reply {
        model: text_of(&body["model"]),
        usage: Usage {
            input: tokens(&usage["input_tokens"]).map(|input| input + beside_input),
            cached,
            output: tokens(&usage["output_tokens"]),
            reasoning: tokens(&usage["output_tokens_details"]["thinking_tokens"]),
        },
        ..Reply::of(&answer, thinking, String::new(), text(&body["stop_reason"]))
    }
}
