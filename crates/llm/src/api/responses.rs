//! OpenAI's Responses.

use serde_json::{Value, json};

use super::{Api, Streamed, join_parts, output_tokens, text, text_of, tokens};
use crate::{CallSettings, Ending, Message, Reply, Usage};

pub fn request(settings: &CallSettings, turns: &[Message]) -> Value {
    let item = |turn: &Message| json!({ "type": "message", "role": turn.role, "content": Api::Responses.content(turn) });
    json!({
        "input": Vec::from_iter(turns.iter().map(item)),
        "max_output_tokens": settings.max_tokens,
        "reasoning": settings.reasoning_effort.as_ref().map(|effort| json!({ "effort": effort })),
        // Or else the provider keeps each conversation, with any student's answer in it.
        "store": false,
    })
}

pub fn add(streamed: &mut Streamed, mut event: Value) {
    match text(&event["type"]) {
        "response.output_text.delta" => streamed.text += text(&event["delta"]),
        "response.refusal.delta" => streamed.refusal += text(&event["delta"]),
        "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
            streamed.reasoning += text(&event["delta"]);
        }
        "response.completed" | "response.incomplete" | "response.failed"
            if event["response"].is_object() =>
        {
            streamed.rest = event["response"].take();
            (streamed.has_ending, streamed.is_over) = (true, true);
        }
        _ if !event["error"].is_null() => streamed.fail(&event["error"]),
        "error" => streamed.fail(&event),
        _ => {}
    }
}

/// The last event has the whole reply, except from some gateways.
pub fn whole(Streamed { text, reasoning, refusal, mut rest, .. }: Streamed) -> Value {
    if rest["output"][0].is_null() {
        rest["output"] = json!([{ "content": [
            { "type": "reasoning_text", "text": reasoning },
            { "type": "output_text", "text": text },
            { "type": "refusal", "refusal": refusal },
        ] }]);
    }
    rest
}

pub fn read(body: &Value, sent: &CallSettings) -> Reply {
    let joined = |list: &str, kind: &str, field: &str| -> String {
        let items = body["output"].as_array().into_iter().flatten();
        items.map(|item| join_parts(&item[list], kind, field)).collect()
    };
    let reasoning =
        joined("content", "reasoning_text", "text") + &joined("summary", "summary_text", "text");
    let reason = body["incomplete_details"]["reason"].as_str().unwrap_or(text(&body["status"]));
    let (answer, refusal) =
        (joined("content", "output_text", "text"), joined("content", "refusal", "refusal"));
    let mut reply = Reply::of(&answer, reasoning, refusal, reason);
    let (usage, input) = (&body["usage"], tokens(&body["usage"]["input_tokens"]));
    let output = output_tokens(input, &usage["output_tokens"], &usage["total_tokens"]);
    // llama.cpp calls a reply completed although it ran into the limit.
    let is_at_limit = output.zip(sent.max_tokens).is_some_and(|(used, most)| used >= most.into());
    if reply.ending == Ending::Complete && is_at_limit {
        reply.ending = Ending::Truncated;
    }
    Reply {
        model: text_of(&body["model"]),
        usage: Usage {
            input,
            cached: tokens(&usage["input_tokens_details"]["cached_tokens"]),
            output,
            reasoning: tokens(&usage["output_tokens_details"]["reasoning_tokens"]),
        },
        ..reply
    }
}
