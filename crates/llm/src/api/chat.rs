//! Chat Completions.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, Streamed, join_parts, output_tokens, text, text_of, tokens};
use crate::manner::Manner;
use crate::{CallSettings, Ending, Message, Reply, Usage};

pub fn request(manner: Manner, settings: &CallSettings, turns: &[Message]) -> Value {
    let limit = if manner.has_new_limit_name { "max_completion_tokens" } else { "max_tokens" };
    let options =
        (manner.streams && manner.asks_for_usage).then(|| json!({ "include_usage": true }));
    json!({
        "messages": Api::Chat.turns(turns),
        limit: settings.max_tokens,
        "reasoning_effort": settings.reasoning_effort,
        "stream_options": options,
    })
}

/// An event with text and nothing else, as most are. Each `()` must be null.
#[derive(Deserialize)]
struct Plain {
    choices: [PlainChoice; 1],
    #[serde(rename = "usage")]
    _usage: Option<()>,
    #[serde(rename = "error")]
    _error: Option<()>,
}

#[derive(Deserialize)]
struct PlainChoice {
    delta: PlainDelta,
    #[serde(rename = "finish_reason")]
    _finish_reason: Option<()>,
    #[serde(rename = "error")]
    _error: Option<()>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PlainDelta {
    content: String,
}

/// Several times as fast as `add`. False if the event needs that.
pub fn add_plain(streamed: &mut Streamed, event: &str) -> bool {
    let is_midway = !streamed.text.is_empty() && !streamed.has_ending;
    let plain = is_midway.then(|| serde_json::from_str::<Plain>(event).ok()).flatten();
    plain.map(|plain| streamed.text += &plain.choices[0].delta.content).is_some()
}

pub fn add(streamed: &mut Streamed, event: Value) {
    let choice = &event["choices"][0];
    let before = streamed.length();
    take(streamed, &choice["delta"]);
    if streamed.has_ending && streamed.length() > before {
        streamed.rest["finish_reason"].take();
    }
    streamed.keep("model", &event["model"]);
    streamed.keep("usage", &event["usage"]);
    streamed.keep("finish_reason", &choice["finish_reason"]);
    streamed.keep("native_finish_reason", &choice["native_finish_reason"]);
    streamed.has_ending |= !text(&choice["finish_reason"]).is_empty();
    if let Some(error) = [&event["error"], &choice["error"]].into_iter().find(|one| !one.is_null())
    {
        streamed.fail(error);
    } else if event["object"] == "error" {
        streamed.fail(&event);
    }
}

/// A whole message has the same fields as a piece of one.
fn take(streamed: &mut Streamed, message: &Value) {
    let content = &message["content"];
    streamed.text += text(content);
    streamed.text += &join_parts(content, "text", "text");
    streamed.reasoning += &join_parts(content, "thinking", "thinking");
    // Some servers send the same under both names.
    let mut reasoning =
        ["reasoning_content", "reasoning"].map(|name| text(&message[name])).into_iter();
    streamed.reasoning += reasoning.find(|text| !text.is_empty()).unwrap_or_default();
    streamed.refusal += text(&message["refusal"]);
}

pub fn whole(Streamed { text, reasoning, refusal, mut rest, .. }: Streamed) -> Value {
    rest["choices"] = json!([{
        "message": { "content": text, "reasoning": reasoning, "refusal": refusal },
        "finish_reason": rest["finish_reason"],
        "native_finish_reason": rest["native_finish_reason"],
    }]);
    rest
}

pub fn read(body: &Value) -> Reply {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let mut said = Streamed::default();
    take(&mut said, &choice["message"]);
    // OpenRouter calls some endings a stop that the model's own server did not.
    let reason = match Ending::of(text(&choice["native_finish_reason"])) {
        Ending::Complete | Ending::Unclear => &choice["finish_reason"],
        _ => &choice["native_finish_reason"],
    };
    let input = tokens(&usage["prompt_tokens"]);
    let output = output_tokens(input, &usage["completion_tokens"], &usage["total_tokens"]);
    let unnamed = output.zip(tokens(&usage["completion_tokens"])).map(|(all, named)| all - named);
    Reply {
        model: text_of(&body["model"]),
        usage: Usage {
            input,
            cached: tokens(&usage["prompt_tokens_details"]["cached_tokens"])
                .or(tokens(&usage["prompt_cache_hit_tokens"])),
            output,
            reasoning: tokens(&usage["completion_tokens_details"]["reasoning_tokens"])
                .max(unnamed.filter(|count| *count > 0)),
        },
        ..Reply::of(&said.text, said.reasoning, said.refusal, text(reason))
    }
}
