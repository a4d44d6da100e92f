use engine::Error;
use engine::access::Permit;
use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::model::Role;
use engine::runs::{self, NewRun, Pace, Run, Status};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::Lab;
use crate::mock_server::MockServer;

pub fn reply(content: Value, finish_reason: &str) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(
        json!({"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}),
    )
}

pub fn messages(request: &wiremock::Request) -> Vec<Value> {
    request.body_json::<Value>().unwrap()["messages"].as_array().unwrap().clone()
}

/// A model that answers rightly, after giving each of `first` once.
pub async fn model(first: Vec<ResponseTemplate>) -> MockServer {
    let server = MockServer::start().await;
    for response in first {
        Mock::given(any()).respond_with(response).up_to_n_times(1).mount(&server).await;
    }
    let numbered = |request: &wiremock::Request| {
        reply(json!(format!("right {}", messages(request).len() / 2)), "stop")
    };
    Mock::given(any()).respond_with(numbered).mount(&server).await;
    server
}

pub fn request(server: &MockServer, sessions: u64) -> NewRun {
    NewRun {
        model: Some("mock".into()),
        sessions: Some(sessions),
        base_url: Some(server.uri()),
        ..NewRun::default()
    }
}

pub async fn start(permit: &Permit, request: NewRun) -> engine::Result<Run> {
    Ok(runs::start(permit, vec![request]).await?.remove(0))
}

pub async fn run(lab: &Lab, request: NewRun) -> Run {
    runs::drive(&lab.engine, &start(&lab.permit().await, request).await.unwrap()).await.unwrap()
}

pub async fn resume(lab: &Lab, run: &Run) -> Run {
    runs::drive(
        &lab.engine,
        &runs::resume(&lab.engine, Operator, run.id, Pace::default(), None).await.unwrap(),
    )
    .await
    .unwrap()
}

#[tokio::test]
async fn each_turn_is_its_own_call_and_carries_the_history() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    let conditions = [("algorithm".into(), "flow".into())].into();
    assert_eq!(
        run(&lab, NewRun { conditions, ..request(&server, 5) }).await.status,
        Status::Finished
    );

    let calls: Vec<_> = server.received_requests().await.unwrap().iter().map(messages).collect();
    let openings: Vec<_> = calls.iter().filter(|call| call.len() == 2).collect();
    assert_eq!((calls.len(), openings.len()), (25, 5));
    assert!(openings.iter().all(|call| *call == openings[0]));
    let last = calls.iter().find(|call| call.len() == 10).unwrap();
    assert!(
        last[0]["role"] == "system"
            && last[0]["content"].as_str().unwrap().contains("Ford-Fulkerson")
    );
    assert!(
        last[1]["content"]
            .as_str()
            .unwrap()
            .contains("- A -> B, capacity 10\n- B -> A, capacity 10\n\nClose with a line")
    );
    assert_eq!(last[8], json!({"role": "assistant", "content": "right 4"}));
}

#[tokio::test]
async fn the_same_seed_asks_the_same_questions_whatever_the_concurrency() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    for (population, seed, concurrency) in [("a", 1, 1), ("b", 1, 4), ("c", 2, 4)] {
        let (population, forms) = (Some(population.into()), Some("random-both-tracks".into()));
        run(
            &lab,
            NewRun {
                population,
                forms,
                seed: Some(seed),
                concurrency: Some(concurrency),
                ..request(&server, 4)
            },
        )
        .await;
    }
    let answers = lab.table(TableName::Answers).await;
    let prompts = |population: &str| {
        let mut prompts: Vec<_> = answers
            .iter()
            .filter(|row| row["population"] == population)
            .map(|row| row["prompt"].to_string())
            .collect();
        prompts.sort();
        prompts
    };
    assert_eq!(prompts("a").len(), 28);
    assert_eq!(prompts("a"), prompts("b"));
    assert_ne!(prompts("a"), prompts("c"));
}

#[tokio::test]
async fn failed_sessions_are_counted_beside_the_mean_until_they_are_retried() {
    let rejected = ResponseTemplate::new(400)
        .set_body_json(json!({"error": {"code": "context_length_exceeded"}}));
    let (lab, server) = (Lab::new().await, model(vec![rejected.clone(), rejected]).await);
    let run = run(&lab, NewRun { concurrency: Some(1), ..request(&server, 8) }).await;
    let progress = runs::progress(&lab.engine, &run).await.unwrap();
    assert_eq!(
        (run.status, progress.finished_sessions, progress.failed_sessions, progress.stored_turns),
        (Status::Finished, 6, 2, 30)
    );
    assert!(progress.last_error.unwrap().contains("context"));
    lab.grade_all(&lab.member("ta", Role::Grader).await).await;
    let (first, second) = (lab.cell("mock", "1").await, lab.cell("mock", "2").await);
    assert_eq!(
        json!([first["n"], first["mean"], first["failed"], second["not_reached"]]),
        json!([6, 2.0, 2, 2])
    );

    resume(&lab, &run).await;
    assert_eq!(runs::progress(&lab.engine, &run).await.unwrap().finished_sessions, 8);
    assert_eq!(server.received_requests().await.unwrap().len(), 42);
}

#[tokio::test]
async fn an_empty_truncated_reply_goes_to_a_grader() {
    let (lab, server) = (Lab::new().await, model(vec![reply(Value::Null, "length")]).await);
    run(&lab, request(&server, 1)).await;
    let answer = &lab.table(TableName::Answers).await[0];
    assert_eq!(json!([answer["state"], answer["score"]]), json!(["truncated", null]));
    assert_eq!(lab.progress().await[0].waiting, 1);
}

#[tokio::test]
async fn spent_quota_pauses_the_run_and_two_resumers_send_no_turn_twice() {
    let spent =
        ResponseTemplate::new(429).set_body_json(json!({"error": {"code": "insufficient_quota"}}));
    let (lab, server) = (Lab::new().await, model(vec![reply(json!("one"), "stop"), spent]).await);
    let paused = run(&lab, NewRun { concurrency: Some(1), ..request(&server, 2) }).await;
    assert_eq!(paused.status, Status::Paused);
    assert!(paused.pause_reason.as_ref().unwrap().contains("quota"));

    let (first, second) = tokio::join!(resume(&lab, &paused), resume(&lab, &paused));
    assert_eq!((first.status, second.status), (Status::Finished, Status::Finished));
    let calls = server.received_requests().await.unwrap();
    assert_eq!((calls.len(), &messages(&calls[2])[2]["content"]), (11, &json!("one")));
}

#[tokio::test]
async fn the_key_goes_only_to_its_own_address_and_a_refusal_says_what_to_set() {
    let refusal =
        || vec![ResponseTemplate::new(401).set_body_json(json!({"error": "bad key sk-secret"}))];
    let (own, other) = (model(refusal()).await, model(refusal()).await);
    let lab =
        Lab::with_environment(&[("OPENAI_API_KEY", "sk-secret"), ("OPENAI_BASE_URL", &own.uri())])
            .await;

    let reason =
        run(&lab, NewRun { base_url: None, ..request(&own, 1) }).await.pause_reason.unwrap();
    assert!(reason.contains("Set OPENAI_API_KEY") && !reason.contains("sk-secret"), "{reason}");
    assert_eq!(
        own.received_requests().await.unwrap()[0].headers["authorization"],
        "Bearer sk-secret"
    );
    assert!(run(&lab, request(&other, 1)).await.pause_reason.unwrap().contains("--api-key-env"));
    assert!(!other.received_requests().await.unwrap()[0].headers.contains_key("authorization"));
    assert!(lab.table(TableName::Levels).await.is_empty());

    let researcher = lab.member("researcher", Role::Researcher).await;
    assert!(matches!(
        start(&lab.permit_of(&researcher).await, request(&other, 1)).await,
        Err(Error::Forbidden)
    ));
}

#[tokio::test]
async fn a_request_that_cannot_work_is_refused_before_it_is_stored() {
    let (lab, server) = (Lab::new().await, model(vec![]).await);
    let good = || request(&server, 1);
    let keyed = |variable: &str| NewRun { api_key_env: Some(variable.into()), ..good() };
    for (request, message) in [
        (NewRun { base_url: None, ..good() }, "Set OPENAI_API_KEY"),
        (keyed("UNSET_KEY"), "Set UNSET_KEY"),
        (NewRun { base_url: Some("localhost:8080".into()), ..good() }, "web address"),
        (keyed("gsk_thekey"), "not the key itself"),
        (
            NewRun { base_url: Some(format!("{}?api-key=k", server.uri())), ..good() },
            "may not hold",
        ),
        (NewRun { sessions: Some(1_000_001), ..good() }, "1,000,000"),
        (NewRun { forms: Some("exam".into()), ..good() }, "survey, random"),
        (NewRun { population: Some("doctoral".into()), ..good() }, "population of people"),
        (
            NewRun { provider: Some("acme".into()), base_url: None, ..good() },
            "no provider named acme",
        ),
        (NewRun { input_price: Some(1.0), ..good() }, "both prices"),
        (NewRun { spending_cap: Some(1.0), ..good() }, "needs both prices and a token limit"),
        (NewRun { replay: Some("doctoral".into()), ..good() }, "nothing to replay"),
        (NewRun { temperature: Some(f64::NAN), ..good() }, "temperature"),
    ] {
        let error = start(&lab.permit().await, request).await.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(runs::list(&lab.permit().await).await.unwrap().is_empty());
}
