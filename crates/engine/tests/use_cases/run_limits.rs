use std::time::Instant;

use engine::attempts::transcript;
use engine::calling::Tokens;
use engine::model::AttemptId;
use engine::model::Caller::Operator;
use engine::runs::{self, NewRun, Pace, Status};
use serde_json::json;
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::Lab;
use crate::mock_server::MockServer;
use crate::runs::{model, request, run, start};

/// Each call uses 100 tokens in and 50 out, and reasons before it answers.
pub async fn counting_model() -> MockServer {
    let server = MockServer::start().await;
    let message = json!({"content": "3", "reasoning_content": "hm"});
    let body = json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": 100, "completion_tokens": 50}});
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_json(body))
        .mount(&server)
        .await;
    server
}

/// Each call costs 1.
pub fn priced(server: &MockServer, sessions: u64) -> NewRun {
    NewRun {
        input_price: Some(0.0),
        output_price: Some(20_000.0),
        max_tokens: Some(50),
        ..request(server, sessions)
    }
}

#[tokio::test]
async fn concurrent_sessions_stop_under_the_cap_and_go_on_once_it_is_raised() {
    let (lab, server) = (Lab::with_one_question("", "").await, counting_model().await);
    let capped = |cap| Pace { spending_cap: Some(Some(cap)), ..Pace::default() };
    let paused = run(&lab, NewRun { spending_cap: Some(3.5), ..priced(&server, 10) }).await;
    assert_eq!((paused.status, paused.spent().cost), (Status::Paused, Some(3.0)));
    assert!(paused.pause_reason.unwrap().contains("spending cap"));
    assert_eq!(server.received_requests().await.unwrap().len(), 3);

    let resumed = runs::resume(&lab.engine, Operator, paused.id, capped(10.0), None).await.unwrap();
    let ended = runs::drive(&lab.engine, &resumed).await.unwrap();
    assert_eq!(
        (ended.status, ended.tokens),
        (Status::Finished, Tokens { input: 1000, output: 500 })
    );
    let turn = transcript::read(&lab.permit().await, AttemptId(1)).await.unwrap().turns.remove(0);
    assert_eq!((turn.text.as_str(), turn.samples[0].reasoning.as_deref()), ("3", Some("hm")));
}

#[tokio::test]
async fn an_estimate_calls_nobody_and_counts_the_history_of_every_turn() {
    let (lab, server) = (Lab::new().await, counting_model().await);
    let estimate = async |max_tokens| {
        runs::estimate(&lab.permit().await, vec![NewRun { max_tokens, ..priced(&server, 600) }])
            .await
            .unwrap()
    };
    let (short, long) = (estimate(Some(50)).await, estimate(Some(1050)).await);
    assert_eq!((short.calls, short.likely.cost.unwrap()), (3000, 3000.0));
    // In five turns, the replies are sent again 4 + 3 + 2 + 1 times.
    assert_eq!(long.most.unwrap().tokens.input - short.likely.tokens.input, 600 * 10 * 1000);
    assert!(
        estimate(None).await.most.is_none() && server.received_requests().await.unwrap().is_empty()
    );
}

#[tokio::test]
async fn calls_are_no_closer_than_the_rate_or_the_providers_retry_after_allows() {
    let limited = ResponseTemplate::new(429).insert_header("retry-after", "2");
    let lab = Lab::with_one_question("", "").await;
    for (first, calls_per_minute) in [(vec![limited], None), (vec![], Some(60))] {
        let (server, started) = (model(first).await, Instant::now());
        let ended = run(&lab, NewRun { calls_per_minute, ..request(&server, 3) }).await;
        // A lower bound, which no slow machine can fail.
        assert!(ended.status == Status::Finished && started.elapsed().as_secs() >= 2);
    }
}

#[tokio::test]
async fn a_refused_setting_pauses_the_run_and_a_cancelled_run_stays_so() {
    let refusal = ResponseTemplate::new(400)
        .set_body_json(json!({"error": {"code": "unsupported_value", "param": "temperature"}}));
    let (lab, server) = (Lab::new().await, model(vec![refusal]).await);
    let paused =
        run(&lab, NewRun { temperature: Some(0.0), concurrency: Some(1), ..request(&server, 2) })
            .await;
    assert!(paused.pause_reason.unwrap().contains("refused the setting temperature"));
    runs::cancel(&lab.engine, Operator, paused.id).await.unwrap();
    let refused =
        runs::resume(&lab.engine, Operator, paused.id, Pace::default(), None).await.unwrap_err();
    assert!(refused.to_string().contains("cancelled"));
    assert_eq!(server.received_requests().await.unwrap().len(), 1);
}

#[tokio::test]
async fn input_that_does_not_grow_with_the_conversation_is_reported() {
    let (lab, flat, silent) = (Lab::new().await, counting_model().await, model(vec![]).await);
    assert!(run(&lab, request(&flat, 1)).await.notice.unwrap().contains("dropping earlier turns"));
    let unreported = run(&lab, request(&silent, 1)).await;
    assert_eq!((unreported.notice, unreported.estimated_calls), (None, 5));
}

#[tokio::test]
async fn empty_replies_that_are_billed_count_towards_the_cap() {
    let body = json!({"choices": [{"message": {"content": ""}}], "usage": {"prompt_tokens": 9, "completion_tokens": 50}});
    let server = model(vec![
        ResponseTemplate::new(200)
            .set_body_json(body)
            .insert_header("retry-after-ms", "1");
        30
    ])
    .await;
    let capped = NewRun { spending_cap: Some(3.5), ..priced(&server, 10) };
    let paused = run(&Lab::with_one_question("", "").await, capped).await;
    assert_eq!((paused.status, paused.spent().cost), (Status::Paused, Some(3.0)));
    assert_eq!(server.received_requests().await.unwrap().len(), 3);
}

#[tokio::test]
async fn a_run_that_is_cancelled_while_it_waits_out_a_limit_calls_no_more() {
    let server = model(vec![ResponseTemplate::new(429).insert_header("retry-after", "60")]).await;
    let lab = Lab::with_one_question("", "").await;
    let started = start(&lab.permit().await, request(&server, 1)).await.unwrap();
    let cancel = async {
        while server.received_requests().await.unwrap().is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(10)).await;
        }
        runs::cancel(&lab.engine, Operator, started.id).await.unwrap();
    };
    let (ended, ()) = tokio::join!(runs::drive(&lab.engine, &started), cancel);
    assert_eq!(
        (ended.unwrap().status, server.received_requests().await.unwrap().len()),
        (Status::Cancelled, 1)
    );
}

#[tokio::test]
async fn thinking_past_the_limit_that_only_the_total_shows_stays_under_the_cap() {
    let usage = json!({"prompt_tokens": 8, "completion_tokens": 43, "total_tokens": 501});
    let body = json!({"choices": [{"message": {"content": "3"}, "finish_reason": "stop"}], "usage": usage});
    let server = model(vec![ResponseTemplate::new(200).set_body_json(body); 30]).await;
    let lab = Lab::with_one_question("", "").await;
    let paused = run(&lab, NewRun { spending_cap: Some(25.0), ..priced(&server, 20) }).await;
    assert_eq!(crate::runs::resume(&lab, &paused).await.spent().cost, Some(2.0 * 9.86));
    assert_eq!(server.received_requests().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_call_that_is_lost_to_silence_or_a_crash_counts_at_its_worst() {
    let hanging = ResponseTemplate::new(200).set_delay(std::time::Duration::from_secs(600));
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![hanging; 9]).await);
    let capped = NewRun { spending_cap: Some(2.5), silence_limit: Some(1), ..priced(&server, 1) };
    let started = start(&lab.permit().await, capped).await.unwrap();
    let calls = async || server.received_requests().await.unwrap().len();
    tokio::select! {
        _ = runs::drive(&lab.engine, &started) => panic!("the call ended"),
        () = crate::lab::eventually(async || calls().await == 1) => {}
    }
    let later = lab.engine.later_by(std::time::Duration::from_secs(10));
    let paused = runs::drive(&later, &started).await.unwrap();
    assert_eq!((paused.status, calls().await), (Status::Paused, 2));
    assert!(paused.pause_reason.unwrap().contains("0.5000 is left"));

    let lifted = Pace { spending_cap: Some(None), ..Pace::default() };
    let resumed = runs::resume(&later, Operator, started.id, lifted, None).await.unwrap();
    assert_eq!(
        (resumed.plan.limits.spending_cap, resumed.plan.limits.silence_limit),
        (None, Some(1))
    );
}
