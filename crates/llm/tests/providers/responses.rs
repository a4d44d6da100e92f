use llm::{CallSettings, Ending, Failure, FailureKind, Protocol, Reply, Usage};
use serde_json::{Value, json};
use wiremock::Request;

use crate::{body, converse, response};

async fn call(mut reply: Value, content: Value) -> (Result<Reply, Failure>, Vec<Request>) {
    let said = "This model is only supported in v1/responses and not in v1/chat/completions.";
    let refusal = response(404, json!({"error": {"message": said, "param": "model"}}));
    let thought = json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": "hm"}]});
    reply["output"] = json!([thought, {"type": "message", "content": [content]}]);
    let settings = CallSettings {
        model: "pro".into(),
        max_tokens: Some(50),
        reasoning_effort: Some("high".into()),
        ..Default::default()
    };
    converse(
        Protocol::OpenAi,
        settings,
        &["Be brief.", "gcd?"],
        vec![refusal, response(200, reply)],
    )
    .await
}

fn three() -> Value {
    json!({"type": "output_text", "text": "3"})
}

#[tokio::test]
async fn a_model_that_has_only_responses_is_asked_there() {
    let usage = json!({"input_tokens": 9, "input_tokens_details": {"cached_tokens": 4},
        "output_tokens": 7, "output_tokens_details": {"reasoning_tokens": 5}});
    let (reply, requests) =
        call(json!({"status": "completed", "error": null, "usage": usage}), three()).await;
    let item = |role, content| json!({"type": "message", "role": role, "content": content});
    assert_eq!(requests[1].url.path(), "/v1/responses");
    assert_eq!(
        body(&requests[1]),
        json!({"model": "pro", "input": [item("system", "Be brief."), item("user", "gcd?")],
            "max_output_tokens": 50, "reasoning": {"effort": "high"}, "store": false, "stream": true})
    );
    let Reply { text, reasoning, ending, usage, .. } = reply.unwrap();
    assert_eq!((&*text, reasoning.as_deref(), ending), ("3", Some("hm"), Ending::Complete));
    assert_eq!(
        usage,
        Usage { input: Some(9), cached: Some(4), output: Some(7), reasoning: Some(5) }
    );
}

#[tokio::test]
async fn only_a_completed_response_within_its_limit_is_whole() {
    let incomplete =
        |reason| json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
    for (reply, content, expected) in [
        (incomplete("max_output_tokens"), three(), Ok(Ending::Truncated)),
        (incomplete("content_filter"), three(), Ok(Ending::Refused)),
        (
            json!({"status": "completed"}),
            json!({"type": "refusal", "refusal": "No."}),
            Ok(Ending::Refused),
        ),
        (
            json!({"status": "completed", "usage": {"output_tokens": 50}}),
            three(),
            Ok(Ending::Truncated),
        ),
        (json!({"status": "in_progress"}), three(), Ok(Ending::Unclear)),
        (json!({"status": "cancelled"}), three(), Err(FailureKind::Broken)),
        (
            json!({"status": "failed", "error": {"code": "server_error"}}),
            three(),
            Err(FailureKind::Transient),
        ),
    ] {
        let outcome = call(reply, content).await.0;
        assert_eq!(outcome.map(|reply| reply.ending).map_err(|failure| failure.kind), expected);
    }
}
