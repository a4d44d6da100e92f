use llm::{CallSettings, Ending, Failure, FailureKind, Protocol, Reply, Usage};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::{KEY, body, choice, client, converse, good, response};

async fn call(
    settings: CallSettings,
    script: Vec<ResponseTemplate>,
) -> (Result<Reply, Failure>, Vec<Request>) {
    converse(Protocol::OpenAi, settings, &["gcd?"], script).await
}

#[tokio::test]
async fn a_request_has_the_key_and_only_the_settings_that_are_set() {
    let (reply, requests) =
        call(CallSettings { model: "m".into(), ..Default::default() }, vec![good()]).await;
    assert_eq!(
        requests[0].body_json::<Value>().unwrap(),
        json!({"model": "m", "messages": [{"role": "user", "content": "gcd?"}],
            "stream": true, "stream_options": {"include_usage": true}})
    );
    assert_eq!(requests[0].headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(
        (requests[0].url.path(), requests[0].url.query()),
        ("/v1/chat/completions", Some("api-version=1"))
    );
    assert_eq!(reply.unwrap().usage, Usage::default());
}

#[tokio::test]
async fn a_server_that_refuses_max_tokens_gets_the_limit_under_its_new_name() {
    let refusal =
        response(400, json!({"error": {"code": "unsupported_parameter", "param": "max_tokens"}}));
    let (reply, requests) =
        call(CallSettings { max_tokens: Some(50), ..Default::default() }, vec![refusal, good()])
            .await;
    assert_eq!(reply.unwrap().text, "3");
    assert_eq!(requests[0].body_json::<Value>().unwrap()["max_tokens"], 50);
    assert_eq!(requests[1].body_json::<Value>().unwrap()["max_completion_tokens"], 50);
}

#[tokio::test]
async fn each_shape_of_reply_gives_its_text_reasoning_and_ending() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}, {"type": "text", "text": "3"}]);
    for (message, finish, text, reasoning, ending) in [
        (json!({"content": "\n 3 "}), "new_reason", "\n 3 ", None, Ending::Unclear),
        (json!({}), "content_filter: RECITATION", "", None, Ending::Refused),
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
        (json!({"content": "3", "reasoning": "hm"}), "stop", "3", Some("hm"), Ending::Complete),
        (json!({"content": "3"}), "tool_calls", "3", None, Ending::Unclear),
        (json!({"content": "3"}), "STOP", "3", None, Ending::Complete),
        (json!({"content": KEY}), "stop", "[key]", None, Ending::Complete),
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
        let reply = call(CallSettings::default(), vec![choice(message, finish)]).await.0.unwrap();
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
        response(409, json!({})),
        response(429, json!({"error": {"code": "slow_down"}})),
        response(400, json!({})).insert_header("x-should-retry", "true"),
        response(200, json!({})),
        response(200, json!({"choices": null})),
        choice(json!({"content": "par"}), "error"),
        choice(json!({"content": "par"}), "abort"),
        choice(json!({"content": "par"}), "insufficient_system_resource"),
        response(
            200,
            json!({"choices": [{"message": {"content": "par"}, "finish_reason": "stop", "native_finish_reason": "abort"}]}),
        ),
        response(200, json!({"choices": []})),
        response(200, json!({"error": {"code": 502, "message": "upstream"}})),
        response(
            200,
            json!({"choices": [{"message": {"content": "par"}, "error": {"code": 502}}]}),
        ),
        choice(json!({"content": ""}), "stop"),
        ResponseTemplate::new(200).set_body_string("\n\n"),
    ] {
        let (reply, requests) = call(CallSettings::default(), vec![fault, good()]).await;
        assert_eq!((reply.unwrap().text.as_str(), requests.len()), ("3", 2));
    }
}

#[tokio::test]
async fn lasting_faults_are_named_and_never_quote_the_key() {
    for (status, error, kind, calls) in [
        (500, json!({"message": "oops"}), FailureKind::Transient, 8),
        (503, json!({}), FailureKind::Unavailable, 10),
        (
            403,
            json!({"message": "Input was flagged", "metadata": {"flagged_input": "gcd?"}}),
            FailureKind::Filtered,
            1,
        ),
        (400, json!({"code": "invalid_prompt"}), FailureKind::Filtered, 1),
        (
            429,
            json!({"message": "Request too large for m on tokens per min"}),
            FailureKind::Rejected,
            1,
        ),
        (400, json!({"message": "The upstream server refused"}), FailureKind::Rejected, 1),
        (401, json!({"message": format!("Bad key {KEY}")}), FailureKind::KeyRefused, 1),
        (429, json!({"type": "insufficient_quota"}), FailureKind::QuotaSpent, 1),
        (429, json!({"code": "credit_balance_exhausted"}), FailureKind::QuotaSpent, 1),
        (400, json!({"message": "API key not valid."}), FailureKind::KeyRefused, 1),
        (400, json!({"message": "typo is not a valid model ID"}), FailureKind::Misconfigured, 1),
        (402, json!({}), FailureKind::QuotaSpent, 1),
        (429, json!({"code": "insufficient_quota"}), FailureKind::QuotaSpent, 1),
        (429, json!({"code": "project_spend_limit_exceeded"}), FailureKind::QuotaSpent, 1),
        (429, json!({"code": null}), FailureKind::RateLimited, 10),
        (400, json!({"code": "context_length_exceeded"}), FailureKind::ContextOverflow, 1),
        (
            400,
            json!({"code": 400, "metadata": {"error_type": "context_length_exceeded"}}),
            FailureKind::ContextOverflow,
            1,
        ),
        (
            400,
            json!({"message": "This model's maximum context length is 8"}),
            FailureKind::ContextOverflow,
            1,
        ),
        (404, json!("model 'x' not found"), FailureKind::Misconfigured, 1),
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
            call(CallSettings::default(), vec![response(status, json!({"error": error}))]).await;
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
        call(CallSettings::default(), vec![redirect]).await.0.unwrap_err().kind,
        FailureKind::Misconfigured
    );
}

#[tokio::test]
async fn a_reply_over_the_limit_is_refused_by_name() {
    let huge = choice(json!({"content": "x".repeat(1024 * 1024 + 1)}), "stop");
    assert!(
        call(CallSettings::default(), vec![huge]).await.0.unwrap_err().message.contains("1 MB")
    );
}

#[tokio::test]
async fn usage_is_read_past_keep_alive_lines_and_a_null_finish_reason() {
    let usage = json!({"prompt_tokens": 9, "prompt_tokens_details": {"cached_tokens": 4}, "completion_tokens": 7, "completion_tokens_details": {"reasoning_tokens": 5}});
    let sent =
        json!({"choices": [{"message": {"content": "3"}, "finish_reason": null}], "usage": usage});
    let padded = ResponseTemplate::new(200).set_body_string(format!("\n\n \n{sent}"));
    let reply = call(CallSettings::default(), vec![padded]).await.0.unwrap();
    assert_eq!(reply.ending, Ending::Unclear);
    assert_eq!(
        reply.usage,
        Usage { input: Some(9), cached: Some(4), output: Some(7), reasoning: Some(5) }
    );
}

#[tokio::test]
async fn a_refused_setting_is_reported_by_name_and_never_dropped() {
    let settings = || CallSettings {
        temperature: Some(0.5),
        reasoning_effort: Some("low".into()),
        ..Default::default()
    };
    for (error, name) in [
        (json!({"error": {"code": "unsupported_value", "param": "temperature"}}), "temperature"),
        (json!([{"error": {"message": "Unknown name \"reasoning_effort\""}}]), "reasoning_effort"),
    ] {
        let (outcome, requests) = call(settings(), vec![response(400, error), good()]).await;
        let failure = outcome.unwrap_err();
        assert_eq!((failure.kind, requests.len()), (FailureKind::Misconfigured, 1));
        assert!(failure.message.contains(&format!("refused the setting {name}")), "{failure}");
        assert_eq!(body(&requests[0])["reasoning_effort"], "low");
    }
}

#[tokio::test]
async fn a_model_without_a_system_role_gets_the_instructions_in_its_first_turn_and_says_so() {
    let refusal =
        response(400, json!({"error": {"code": "unsupported_value", "param": "messages[0].role"}}));
    let (reply, requests) = converse(
        Protocol::OpenAi,
        CallSettings::default(),
        &["Be brief.", "gcd?"],
        vec![refusal, good()],
    )
    .await;
    assert!(reply.unwrap().were_instructions_folded);
    assert_eq!(
        body(&requests[1])["messages"],
        json!([{"role": "user", "content": "Be brief.\n\ngcd?"}])
    );
}

#[tokio::test]
async fn azure_gets_its_own_header_and_openrouter_is_told_to_drop_nothing() {
    let (_, requests) =
        converse(Protocol::Azure, CallSettings::default(), &["gcd?"], vec![good()]).await;
    assert!(
        requests[0].headers["api-key"] == KEY && !requests[0].headers.contains_key("authorization")
    );
    let (_, requests) =
        converse(Protocol::OpenRouter, CallSettings::default(), &["gcd?"], vec![good()]).await;
    let sent = body(&requests[0]);
    assert_eq!(
        (&sent["provider"]["require_parameters"], &sent["plugins"][0]["enabled"]),
        (&json!(true), &json!(false))
    );
}

#[tokio::test]
async fn models_are_listed_with_their_shutdown_dates() {
    let server = MockServer::start().await;
    let listing = json!({"data": [{"id": "b"}, {"id": "a", "shutdown_date": "2027-01-01"}]});
    Mock::given(any()).respond_with(response(200, listing)).expect(1).mount(&server).await;
    let models = client(Protocol::OpenAi, &server.uri()).models().await.unwrap();
    assert_eq!(
        json!(models),
        json!([{"id": "a", "shutdown_date": "2027-01-01"}, {"id": "b", "shutdown_date": null}])
    );
}

#[tokio::test]
async fn thinking_that_only_the_total_shows_is_output() {
    let usage = json!({"prompt_tokens": 8, "completion_tokens": 43, "total_tokens": 501});
    let sent = json!({"choices": [{"message": {"content": "3"}, "finish_reason": "stop"}], "usage": usage});
    let usage = call(CallSettings::default(), vec![response(200, sent)]).await.0.unwrap().usage;
    assert_eq!((usage.output, usage.reasoning), (Some(493), Some(450)));
}

#[tokio::test]
async fn a_400_for_a_reply_that_reached_the_limit_is_a_truncated_answer() {
    let said = "Could not finish the message because max_tokens or model output limit was reached.";
    let settings = CallSettings { max_tokens: Some(5), ..Default::default() };
    let (reply, requests) =
        call(settings, vec![response(400, json!({"error": {"message": said}}))]).await;
    assert_eq!((reply.unwrap().ending, requests.len()), (Ending::Truncated, 1));
}

#[tokio::test]
async fn a_cause_that_a_gateway_passes_on_is_quoted_and_classified() {
    let inner = json!({"error": {"message": "prompt is too long: 9 > 8"}});
    for raw in [json!(inner.to_string()), inner, json!("prompt is too long: 9 > 8")] {
        let error = json!({"error": {"message": "Provider returned error", "code": 400, "metadata": {"raw": raw}}});
        let failure =
            call(CallSettings::default(), vec![response(400, error)]).await.0.unwrap_err();
        assert!(
            failure.kind == FailureKind::ContextOverflow && failure.message.contains("9 > 8"),
            "{failure}"
        );
    }
}

#[tokio::test]
async fn azure_is_tested_by_a_real_call_at_whichever_of_its_addresses_was_pasted() {
    let classic = "/openai/deployments/mine/chat/completions?api-version=1";
    for (given, called) in [
        ("/openai/deployments/mine?api-version=1", classic),
        (classic, classic),
        ("/", "/openai/v1/models"),
        ("/openai/v1/chat/completions", "/openai/v1/models"),
    ] {
        let server = MockServer::start().await;
        let both = json!({"data": [{"id": "mine"}], "choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]});
        Mock::given(any()).respond_with(response(200, both)).mount(&server).await;
        let models = client(Protocol::Azure, &(server.uri() + given)).models().await.unwrap();
        let address = server.received_requests().await.unwrap()[0].url.to_string();
        assert!(models[0].id == "mine" && address.ends_with(called), "{address}");
    }
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let failure =
        client(Protocol::Azure, &format!("http://{closed}{classic}")).models().await.unwrap_err();
    assert_eq!(failure.kind, FailureKind::Unreachable);
}
