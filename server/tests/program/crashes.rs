//! A run goes on after its process is killed in the middle of a call.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use harness::{Browser, Grasp, Process, eventually};
use serde_json::Value;
use wiremock::{MockServer, Request};

use crate::scripted::{model, reply};

fn turn(request: &Request) -> usize {
    request.body_json::<Value>().unwrap()["messages"].as_array().unwrap().len() / 2
}

async fn model_that_hangs_once_in_turn_3() -> MockServer {
    let has_hung = AtomicBool::new(false);
    model(move |request: &Request| {
        let hangs = turn(request) == 3 && !has_hung.swap(true, Ordering::Relaxed);
        reply(&turn(request).to_string()).set_delay(Duration::from_secs(if hangs {
            600
        } else {
            0
        }))
    })
    .await
}

async fn turns_asked(model: &MockServer) -> Vec<usize> {
    model.received_requests().await.unwrap().iter().map(turn).collect()
}

fn answers(grasp: &Grasp) -> String {
    grasp.table("answers").iter().map(|row| row["answer"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn a_killed_command_is_resumed_twice_and_repeats_only_the_lost_turn() {
    let (grasp, model) = (Grasp::new(), model_that_hangs_once_in_turn_3().await);
    let run = Process(
        grasp
            .command(&format!("run algorithms --model m --sessions 1 --base-url {}", model.uri()))
            .spawn()
            .unwrap(),
    );
    eventually(async || turns_asked(&model).await.len() == 3).await;
    drop(run);
    assert_eq!(answers(&grasp), "12");

    grasp.ok("run --resume 1");
    grasp.ok("run --resume 1");
    assert_eq!(
        (answers(&grasp).as_str(), turns_asked(&model).await),
        ("12345", vec![1, 2, 3, 3, 4, 5])
    );
}

#[tokio::test]
async fn a_restarted_server_goes_on_with_its_run_unasked() {
    let (grasp, model) = (Grasp::new(), model_that_hangs_once_in_turn_3().await);
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let fields = [("model", "m"), ("sessions", "1"), ("base_url", &model.uri())];
    Browser::signed_in(&server, "admin").await.post("/studies/algorithms/runs", &fields).await;
    eventually(async || turns_asked(&model).await.len() == 3).await;
    drop(server);

    let _server = grasp.serve();
    eventually(async || answers(&grasp) == "12345").await;
    assert_eq!(turns_asked(&model).await, [1, 2, 3, 3, 4, 5]);
}
