use llm::{CallSettings, Ending, Failure, FailureKind, Protocol, Reply, Usage};
use serde_json::{Value, json};
use wiremock::{Request, ResponseTemplate};

use crate::{KEY, body, converse, response};

fn message(content: Value, stop_reason: &str) -> ResponseTemplate {
    let usage = json!({"input_tokens": 2, "cache_read_input_tokens": 4, "cache_creation_input_tokens": 3, "output_tokens": 7, "output_tokens_details": {"thinking_tokens": 5}});
    response(200, json!({"content": content, "stop_reason": stop_reason, "usage": usage}))
}

fn good() -> ResponseTemplate {
    message(json!([{"type": "text", "text": "3"}]), "end_turn")
}

async fn call(script: Vec<ResponseTemplate>) -> (Result<Reply, Failure>, Vec<Request>) {
    let settings = CallSettings {
        model: "m".into(),
        temperature: Some(1.0),
        reasoning_effort: Some("high".into()),
        ..Default::default()
    };
    let settings = Protocol::Anthropic.complete(settings).unwrap();
    converse(Protocol::Anthropic, settings, &["Be brief.", "one?", "", "two?"], script).await
}

#[tokio::test]
async fn a_request_has_its_own_route_headers_and_shape() {
    let (reply, requests) = call(vec![good()]).await;
    let (request, turn) = (&requests[0], |role, content| json!({"role": role, "content": content}));
    assert_eq!(request.url.path(), "/v1/messages");
    assert!(
        request.headers["x-api-key"] == KEY && request.headers["anthropic-version"] == "2023-06-01"
    );
    assert!(!request.headers.contains_key("authorization"));
    let messages = [turn("user", "one?"), turn("assistant", "(no answer)"), turn("user", "two?")];
    assert_eq!(
        body(request),
        json!({"model": "m", "system": "Be brief.", "messages": messages, "max_tokens": 32000, "temperature": 1.0,
            "output_config": {"effort": "high"}, "stream": true})
    );
    assert_eq!(
        reply.unwrap().usage,
        Usage { input: Some(9), cached: Some(4), output: Some(7), reasoning: Some(5) }
    );
    let too_warm = CallSettings { temperature: Some(1.5), ..Default::default() };
    assert!(
        Protocol::Anthropic.complete(too_warm).unwrap_err().to_string().contains("temperature")
    );
}

#[tokio::test]
async fn each_stop_reason_gives_its_ending_and_thinking_is_kept_apart() {
    let blocks = json!([{"type": "thinking", "thinking": "hm"}, {"type": "text", "text": "It is "}, {"type": "tool_use"}, {"type": "text", "text": "3"}]);
    for (stop_reason, ending) in [
        ("end_turn", Ending::Complete),
        ("stop_sequence", Ending::Complete),
        ("tool_use", Ending::Unclear),
        ("max_tokens", Ending::Truncated),
        ("pause_turn", Ending::Truncated),
        ("model_context_window_exceeded", Ending::Truncated),
        ("refusal", Ending::Refused),
    ] {
        let reply = call(vec![message(blocks.clone(), stop_reason)]).await.0.unwrap();
        assert_eq!(
            (reply.text.as_str(), reply.reasoning.as_deref(), reply.ending),
            ("It is 3", Some("hm"), ending)
        );
    }
    assert_eq!(
        call(vec![message(json!([]), "max_tokens")]).await.0.unwrap().ending,
        Ending::Truncated
    );
}

#[tokio::test]
async fn overload_and_an_empty_reply_are_retried() {
    for fault in [
        response(529, json!({"error": {"type": "overloaded_error"}})),
        message(json!([]), "end_turn"),
    ] {
        let (reply, requests) = call(vec![fault, good()]).await;
        assert_eq!((reply.unwrap().text.as_str(), requests.len()), ("3", 2));
    }
}

#[tokio::test]
async fn lasting_faults_are_named() {
    for (status, error, kind) in [
        (
            429,
            json!({"details": {"error_code": "enforced_spend_limit_reached"}}),
            FailureKind::QuotaSpent,
        ),
        (
            400,
            json!({"message": "You have reached your specified API usage limits."}),
            FailureKind::QuotaSpent,
        ),
        (402, json!({"type": "billing_error"}), FailureKind::QuotaSpent),
        (
            400,
            json!({"message": "prompt is too long: 9 tokens > 8 maximum"}),
            FailureKind::ContextOverflow,
        ),
        (
            400,
            json!({"message": "`temperature` is deprecated for this model."}),
            FailureKind::Misconfigured,
        ),
        (401, json!({"type": "authentication_error"}), FailureKind::KeyRefused),
    ] {
        let (outcome, requests) =
            call(vec![response(status, json!({"type": "error", "error": error}))]).await;
        assert_eq!((outcome.unwrap_err().kind, requests.len()), (kind, 1), "{error}");
    }
}
