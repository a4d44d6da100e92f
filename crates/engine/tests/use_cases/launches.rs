//! Several models that are started together.

use std::time::Duration;

use engine::export::TableName;
use engine::model::Caller::Operator;
use engine::runs::{self, NewRun, Pace, Run, Status};
use futures::future::try_join_all;
use serde_json::json;
use wiremock::ResponseTemplate;

use crate::lab::{Lab, assert_refused};
use crate::mock_server::MockServer;
use crate::run_limits::{counting_model, priced};
use crate::runs::model;

fn named(name: &str, server: &MockServer) -> NewRun {
    NewRun { model: Some(name.into()), forms: Some("random".into()), ..priced(server, 2) }
}

pub async fn drive(lab: &Lab, all: &[Run]) -> Vec<Status> {
    let ended = try_join_all(all.iter().map(|run| runs::drive(&lab.engine, run))).await.unwrap();
    ended.into_iter().map(|run| run.status).collect()
}

#[tokio::test]
async fn models_meet_the_same_items_under_one_estimate_and_one_cap_and_resume_together() {
    let (lab, servers) = (Lab::new().await, [counting_model().await, counting_model().await]);
    let capped = |name, server| NewRun { spending_cap: Some(12.5), ..named(name, server) };
    let (permit, requests) =
        (lab.permit().await, vec![capped("a", &servers[0]), capped("b", &servers[1])]);
    let estimate = runs::estimate(&permit, requests.clone()).await.unwrap();
    assert_eq!((estimate.sessions, estimate.calls, estimate.likely.cost), (4, 20, Some(20.0)));

    let all = runs::start(&permit, requests).await.unwrap();
    assert!(drive(&lab, &all).await.contains(&Status::Paused));
    assert_eq!(lab.table(TableName::Samples).await.len(), 12);

    let raised = Pace { spending_cap: Some(Some(20.0)), ..Pace::default() };
    runs::resume(&lab.engine, Operator, all[1].id, raised, None).await.unwrap();
    assert_eq!(drive(&lab, &all).await, [Status::Finished; 2]);
    let answers = lab.table(TableName::Answers).await;
    let [first, second] = ["a", "b"].map(|name| {
        let own = answers.iter().filter(|row| row["population"] == name);
        let mut prompts = Vec::from_iter(own.map(|row| row["prompt"].to_string()));
        prompts.sort();
        prompts
    });
    assert!(first.len() == 10 && first == second);
}

#[tokio::test]
async fn one_models_trouble_stops_no_other_and_a_faulty_request_starts_none() {
    let (lab, good) = (Lab::new().await, model(vec![]).await);
    let (permit, refusing) = (lab.permit().await, model(vec![ResponseTemplate::new(401)]).await);
    let too_hot = NewRun { temperature: Some(9.0), ..named("b", &good) };
    assert_refused(
        runs::start(&permit, vec![named("a", &good), too_hot]).await,
        "For b: The temperature",
    );
    assert_refused(runs::start(&permit, vec![named("a", &good); 2]).await, "Give each its own");
    assert!(runs::list(&permit).await.unwrap().is_empty());

    let all = runs::start(&permit, vec![named("a", &refusing), named("b", &good)]).await.unwrap();
    assert_eq!(drive(&lab, &all).await, [Status::Paused, Status::Finished]);
}

#[tokio::test]
async fn a_quick_model_leaves_room_for_a_slow_one_that_thinks_past_its_limit() {
    let usage = json!({"prompt_tokens": 8, "completion_tokens": 43, "total_tokens": 358});
    let body = json!({"choices": [{"message": {"content": "3"}, "finish_reason": "stop"}], "usage": usage});
    let thinking =
        ResponseTemplate::new(200).set_body_json(body).set_delay(Duration::from_millis(500));
    let (lab, servers) = (
        Lab::with_one_question("", "").await,
        [model(vec![thinking; 60]).await, counting_model().await],
    );
    let capped = |name: &str, server| NewRun {
        model: Some(name.into()),
        spending_cap: Some(50.0),
        ..priced(server, 60)
    };
    let all = runs::start(
        &lab.permit().await,
        vec![capped("slow", &servers[0]), capped("quick", &servers[1])],
    )
    .await
    .unwrap();
    drive(&lab, &all).await;
    let all = runs::together(&lab.engine, &all[0]).await.unwrap();
    let [slow, quick] = [0, 1].map(|run| all[run].spent().cost.unwrap());
    assert!(slow > 0.0 && quick > 0.0 && slow + quick <= 50.0, "{slow} and {quick}");
}
