//! A refusal of how a call was made leads to another manner, and never drops a user's setting.

use llm::{CallSettings, Protocol, Setting};
use serde_json::{Value, json};

use crate::{body, converse, good, response};

const TURNS: [&str; 4] = ["Be brief.", "one?", " ", "two?"];

async fn body_after(status: u16, refusal: Value, settings: CallSettings) -> (Value, llm::Reply) {
    let script = vec![response(status, refusal), good()];
    let (reply, requests) = converse(Protocol::OpenAi, settings, &TURNS, script).await;
    assert_eq!(requests.len(), 2);
    (body(&requests[1]), reply.unwrap())
}

#[tokio::test]
async fn a_server_that_refuses_streaming_or_its_options_is_asked_without() {
    let unverified = "Your organization must be verified to stream this model.";
    for (status, refusal, streams) in [
        (
            400,
            json!({"error": {"message": unverified, "param": "stream", "code": "unsupported_value"}}),
            false,
        ),
        (400, json!({"error": {"message": "This server does not stream."}}), false),
        (501, json!({"error": "Streaming is not supported"}), false),
        (
            400,
            json!({"error": {"message": "Unrecognized request argument supplied: stream_options"}}),
            true,
        ),
        (
            422,
            json!({"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}),
            true,
        ),
    ] {
        let (sent, _) = body_after(status, refusal, CallSettings::default()).await;
        assert_eq!((sent["stream"] == true, sent.get("stream_options")), (streams, None));
    }
}

#[tokio::test]
async fn instructions_open_the_first_turn_however_the_role_is_refused_and_no_turn_is_empty() {
    for (status, said) in [
        (400, "System role not supported"),
        (400, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        (500, "System role not supported"),
    ] {
        let refusal = json!({"object": "error", "message": said, "param": null, "code": status});
        let (sent, reply) = body_after(status, refusal, CallSettings::default()).await;
        let texts = [0, 1, 2].map(|turn| &sent["messages"][turn]["content"]);
        assert_eq!(json!(texts), json!(["Be brief.\n\none?", "(no answer)", "two?"]));
        assert!(reply.were_instructions_folded);
    }
}

#[tokio::test]
async fn only_a_setting_that_grasp_chose_gives_way() {
    let warm = CallSettings {
        temperature: Some(0.7),
        unasked: vec![Setting::Temperature],
        ..Default::default()
    };
    let refusal = json!({"error": {"message": "`temperature` is deprecated for this model."}});
    let (sent, reply) = body_after(400, refusal, warm).await;
    assert_eq!((sent.get("temperature"), reply.sent.temperature), (None, None));

    for said in [
        "max_tokens: 32000 > 16384, which is the maximum allowed",
        "Request too large on tokens per min: Limit 30000, Requested 32100",
        "This model's maximum context length is 20000 tokens. You requested 32000 in the completion.",
    ] {
        let refusal = json!({"error": {"message": said}});
        let (sent, reply) =
            body_after(400, refusal.clone(), CallSettings::default().with_a_limit()).await;
        assert_eq!((&sent["max_tokens"], reply.sent.max_tokens), (&json!(16000), Some(16000)));

        let own = CallSettings { max_tokens: Some(32000), ..Default::default() };
        let (outcome, _) =
            converse(Protocol::OpenAi, own, &TURNS, vec![response(400, refusal), good()]).await;
        assert!(outcome.unwrap_err().message.contains(said));
    }
}
