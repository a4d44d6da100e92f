use llm::{ApiKey, Client, Ending, Endpoint, Failure, FailureKind, Message, Reply, Role, Settings};
use serde_json::{Value, json};
use wiremock::matchers::{any, path};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

const KEY: &str = "sk-test-secret";

fn response(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body).insert_header("retry-after-ms", "1")
}

fn choice(message: Value, finish_reason: &str) -> ResponseTemplate {
    response(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

fn good() -> ResponseTemplate {
    choice(json!({"content": "3"}), "stop")
}

/// Makes one call to a server that gives these responses in order, then repeats the last.
async fn call(
    settings: Settings,
    script: Vec<ResponseTemplate>,
) -> (Result<Reply, Failure>, Vec<Request>) {
    let server = MockServer::start().await;
    let last = script.len() - 1;
    for (index, response) in script.into_iter().enumerate() {
        let mock = Mock::given(path("/v1/chat/completions")).respond_with(response);
        if index < last { mock.up_to_n_times(1) } else { mock }.mount(&server).await;
    }
    let endpoint = Endpoint::parse(&format!("{}/v1/?api-version=1", server.uri())).unwrap();
    let messages = [Message { role: Role::User, content: "gcd?".into() }];
    let outcome =
        Client::new(endpoint, ApiKey::new(KEY)).unwrap().complete(&settings, &messages).await;
    (outcome, server.received_requests().await.unwrap())
}

#[tokio::test]
async fn a_request_has_the_key_and_only_the_settings_that_are_set() {
    let (reply, requests) =
        call(Settings { model: "m".into(), ..Default::default() }, vec![good()]).await;
    assert_eq!(
        requests[0].body_json::<Value>().unwrap(),
        json!({"model": "m", "messages": [{"role": "user", "content": "gcd?"}]})
    );
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(requests[0].url.query(), Some("api-version=1"));
    assert_eq!(reply.unwrap().input_tokens, None);
}

#[tokio::test]
async fn a_server_that_refuses_max_tokens_gets_the_limit_under_its_new_name() {
    let refusal =
        response(400, json!({"error": {"code": "unsupported_parameter", "param": "max_tokens"}}));
    let (reply, requests) =
        call(Settings { max_tokens: Some(50), ..Default::default() }, vec![refusal, good()]).await;
    assert_eq!(reply.unwrap().text, "3");
    assert_eq!(requests[0].body_json::<Value>().unwrap()["max_tokens"], 50);
    assert_eq!(requests[1].body_json::<Value>().unwrap()["max_completion_tokens"], 50);
}

#[tokio::test]
async fn each_shape_of_reply_gives_its_text_reasoning_and_ending() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "3"}]);
    for (message, finish, text, reasoning, ending) in [
        (json!({"content": "\n 3 "}), "new_reason", "\n 3 ", None, Ending::Complete),
        (json!({"content": null}), "length", "", None, Ending::Truncated),
        (json!({"content": null, "refusal": "No."}), "stop", "No.", None, Ending::Refused),
        (json!({}), "content_filter", "", None, Ending::Refused),
        (json!({"content": parts}), "stop", "3", Some("hm"), Ending::Complete),
        (
            json!({"content": "3", "reasoning_content": "hm"}),
            "stop",
            "3",
            Some("hm"),
            Ending::Complete,
        ),
        (json!({"content": "<think>hm</think>\n3"}), "stop", "3", Some("hm"), Ending::Complete),
        (json!({"content": "hm</think>3"}), "stop", "3", Some("hm"), Ending::Complete),
        (json!({"content": "<think>hm"}), "length", "", Some("hm"), Ending::Truncated),
        (
            json!({"content": "3 <think>a</think>"}),
            "stop",
            "3 <think>a</think>",
            None,
            Ending::Complete,
        ),
    ] {
        let reply = call(Settings::default(), vec![choice(message, finish)]).await.0.unwrap();
        assert_eq!(
            (reply.text.as_str(), reply.reasoning.as_deref(), reply.ending),
            (text, reasoning, ending)
        );
    }
}

#[tokio::test]
async fn passing_faults_are_retried() {
    for fault in [
        response(429, json!({"error": {"code": "rate_limit_exceeded"}})),
        response(529, json!([{"error": {"message": "busy"}}])),
        response(408, json!({"error": "slow"})),
        response(200, json!({"choices": []})),
        response(200, json!({"error": {"code": 502, "message": "upstream"}})),
        response(
            200,
            json!({"choices": [{"message": {"content": "par"}, "error": {"code": 502}}]}),
        ),
        choice(json!({"content": ""}), "stop"),
        ResponseTemplate::new(200).set_body_string("\n\n"),
    ] {
        let (reply, requests) = call(Settings::default(), vec![fault, good()]).await;
        assert_eq!((reply.unwrap().text.as_str(), requests.len()), ("3", 2));
    }
}

#[tokio::test]
async fn lasting_faults_are_named_and_never_quote_the_key() {
    for (status, error, kind, calls) in [
        (500, json!({"message": "oops"}), FailureKind::Transient, 3),
        (401, json!({"message": format!("Bad key {KEY}")}), FailureKind::KeyRefused, 1),
        (429, json!({"type": "insufficient_quota"}), FailureKind::QuotaSpent, 1),
        (429, json!({"code": "credit_balance_exhausted"}), FailureKind::QuotaSpent, 1),
        (400, json!({"message": "API key not valid."}), FailureKind::KeyRefused, 1),
        (400, json!({"message": "typo is not a valid model ID"}), FailureKind::Misconfigured, 1),
        (402, json!({}), FailureKind::QuotaSpent, 1),
        (404, json!({"code": "model_not_found"}), FailureKind::Misconfigured, 1),
        (
            400,
            json!({"code": "unsupported_value", "param": "temperature"}),
            FailureKind::Misconfigured,
            1,
        ),
        (
            400,
            json!({"code": 400, "type": "exceed_context_size_error"}),
            FailureKind::ContextOverflow,
            1,
        ),
        (400, json!({"code": "content_filter"}), FailureKind::Filtered, 1),
    ] {
        let (outcome, requests) =
            call(Settings::default(), vec![response(status, json!({"error": error}))]).await;
        let failure = outcome.unwrap_err();
        assert_eq!((failure.kind, requests.len()), (kind, calls), "{failure}");
        assert!(!failure.message.contains(KEY));
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = MockServer::start().await;
    Mock::given(any()).respond_with(good()).expect(0).mount(&elsewhere).await;
    let redirect = ResponseTemplate::new(307).insert_header("location", elsewhere.uri());
    assert_eq!(
        call(Settings::default(), vec![redirect]).await.0.unwrap_err().kind,
        FailureKind::Misconfigured
    );
}

#[tokio::test]
async fn a_reply_over_the_limit_is_refused_by_name() {
    let huge = choice(json!({"content": "x".repeat(1024 * 1024 + 1)}), "stop");
    assert!(call(Settings::default(), vec![huge]).await.0.unwrap_err().message.contains("1 MB"));
}
