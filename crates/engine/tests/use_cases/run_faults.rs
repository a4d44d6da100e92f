//! What a run makes of each way in which a provider fails.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use engine::checking;
use engine::export::TableName::{Answers, Samples};
use engine::model::Caller::Operator;
use engine::runs::{self, NewRun, Pace, Run, Status};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, Request, Respond, ResponseTemplate};

use crate::lab::{Lab, eventually};
use crate::mock_server::MockServer;
use crate::runs::{messages, model, reply, request, resume, run, start};

const CHECKED: &str = "checker = 'number'\nparams = { expected = 3 }";

pub async fn scripted(responder: impl Respond + 'static) -> MockServer {
    let server = MockServer::start().await;
    Mock::given(any()).respond_with(responder).mount(&server).await;
    server
}

async fn says(lab: &Lab, run: &Run, words: &str) {
    let waiting = async || runs::find(&lab.engine, Operator, run.id).await.unwrap().0.waiting;
    eventually(async || waiting().await.is_some_and(|said| said.contains(words))).await;
}

#[tokio::test]
async fn only_a_reply_that_is_known_to_be_whole_is_scored_by_machine() {
    let four = |reason| reply(json!("4"), reason);
    let flagged = json!({"error": {"code": 403, "message": "Your input was flagged"}});
    let flagged = ResponseTemplate::new(403).set_body_json(flagged);
    let server =
        model(vec![four("abort"), four("stop"), four("new_reason"), flagged, four("stop")]).await;
    let lab = Lab::with_one_question("", CHECKED).await;
    let ended = run(&lab, NewRun { concurrency: Some(1), ..request(&server, 4) }).await;
    checking::check_due(&lab.engine).await.unwrap();
    assert_eq!(
        lab.columns(Answers, &["state", "score"]).await,
        json!([["answered", 0.0], ["truncated", null], ["failed", null], ["answered", 0.0]])
    );
    assert!(ended.status == Status::Finished && ended.notice.unwrap().contains("did not say"));
}

#[tokio::test]
async fn an_outage_and_a_rate_limit_hold_every_session_back_and_the_run_says_so() {
    let (status, lab) = (Arc::new(AtomicUsize::new(529)), Lab::with_one_question("", "").await);
    let shared = status.clone();
    let server = scripted(move |_: &Request| match shared.load(Ordering::Relaxed) {
        200 => reply(json!("3"), "stop"),
        status => ResponseTemplate::new(status as u16).insert_header("retry-after", "1"),
    })
    .await;
    let started = start(&lab.permit().await, request(&server, 12)).await.unwrap();
    let recover = async {
        says(&lab, &started, "Waiting out an outage, for 3 s").await;
        status.store(429, Ordering::Relaxed);
        says(&lab, &started, "s more for the provider's rate limit").await;
        status.store(200, Ordering::Relaxed);
    };
    let ended = tokio::join!(runs::drive(&lab.engine, &started), recover).0.unwrap();
    let progress = runs::progress(&lab.engine, &ended).await.unwrap();
    assert_eq!(
        (ended.status, ended.waiting, progress.finished_sessions),
        (Status::Finished, None, 12)
    );
}

#[tokio::test]
async fn a_call_that_hangs_through_a_pause_holds_up_no_other_session() {
    let hanging = reply(json!("3"), "stop").set_delay(Duration::from_secs(600));
    let (lab, server) = (Lab::with_one_question("", "").await, model(vec![hanging]).await);
    let engine = &lab.engine;
    let started =
        start(&lab.permit().await, NewRun { concurrency: Some(1), ..request(&server, 4) })
            .await
            .unwrap();
    let steer = async {
        eventually(async || server.received_requests().await.unwrap().len() == 1).await;
        runs::pause(engine, Operator, started.id).await.unwrap();
        says(&lab, &started, "Waiting for 1 slow call").await;
        runs::resume(engine, Operator, started.id, Pace::default(), None).await.unwrap();
        eventually(async || runs::progress(engine, &started).await.unwrap().finished_sessions == 3)
            .await;
    };
    tokio::select! {
        _ = runs::drive(engine, &started) => panic!("the call ended"),
        () = steer => assert_eq!(server.received_requests().await.unwrap().len(), 4),
    }
}

#[tokio::test]
async fn a_temperature_that_samples_added_is_left_out_if_refused_and_that_is_recorded() {
    let refusal = json!({"error": {"code": "unsupported_value", "param": "temperature"}});
    let server = model(vec![ResponseTemplate::new(400).set_body_json(refusal)]).await;
    let lab = Lab::with_one_question("", CHECKED).await;
    let ended = run(&lab, NewRun { samples: Some(2), ..request(&server, 1) }).await;
    let sent = runs::calls(&lab.engine, &ended).await.unwrap().sent.unwrap();
    assert_eq!(
        (ended.status, sent.temperature, lab.table(Samples).await.len()),
        (Status::Finished, None, 2)
    );
    let methods = lab.results("").await.methods(&lab.permit().await).await.unwrap();
    assert!(methods.contains("refused a temperature") && !methods.contains("0.7"), "{methods}");
}

#[tokio::test]
async fn a_turn_for_which_the_server_dropped_earlier_ones_is_not_answered() {
    let (is_small, lab) = (Arc::new(AtomicBool::new(true)), Lab::new().await);
    let shared = is_small.clone();
    let server = scripted(move |request: &Request| {
        let sizes =
            messages(request).into_iter().map(|turn| turn["content"].as_str().unwrap().len() / 4);
        let mut sizes = Vec::from_iter(sizes);
        while sizes.iter().sum::<usize>() > 500 && shared.load(Ordering::Relaxed) {
            sizes.remove(1);
        }
        let message = json!({"content": "Divide, keep the remainder, and repeat. ".repeat(10)});
        let usage = json!({"prompt_tokens": sizes.iter().sum::<usize>(), "completion_tokens": 100});
        ResponseTemplate::new(200).set_body_json(
            json!({"choices": [{"message": message, "finish_reason": "stop"}], "usage": usage}),
        )
    })
    .await;
    let flow = [("algorithm".into(), "flow".into())].into();
    let ended = run(&lab, NewRun { conditions: flow, ..request(&server, 1) }).await;
    let counts =
        Vec::from_iter(lab.table(Samples).await.iter().map(|row| row["input_tokens"].as_i64()));
    assert!(counts.len() == 3 && counts.is_sorted(), "{counts:?}");
    let states = async || {
        Vec::from_iter(lab.table(Answers).await.into_iter().map(|row| row["state"].clone()))
    };
    resume(&lab, &ended).await;
    assert_eq!(states().await[1..4], ["answered", "failed", "not_reached"]);
    assert!(
        runs::progress(&lab.engine, &ended).await.unwrap().last_error.unwrap().contains("dropped")
    );

    is_small.store(false, Ordering::Relaxed);
    resume(&lab, &ended).await;
    assert_eq!(states().await, vec![Value::from("answered"); 5]);
}
