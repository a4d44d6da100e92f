//! Several models at once, from the command line and the form.

use harness::{Browser, Grasp, eventually};
use serde_json::{Value, json};

use crate::scripted::{model, reply};

#[tokio::test]
async fn one_command_runs_models_of_several_providers_even_with_no_ca_certificates() {
    let (grasp, servers) = (Grasp::new(), [model(reply("3")).await, model(reply("4")).await]);
    let [first, second] = servers.each_ref().map(|server| server.uri());
    let line = format!(
        "run algorithms --sessions 2 --model a --base-url {first} --model b --base-url {second}"
    );
    let estimate: Value = serde_json::from_str(&grasp.ok(&format!("{line} --dry-run"))).unwrap();
    assert_eq!(json!([estimate["sessions"], estimate["calls"]]), json!([4, 20]));
    assert!(grasp.fails(&format!("{line} --model c")).contains("--base-url is given 2 times"));

    let without_certificates = |line: &str| {
        let mut command = grasp.command(line);
        command
            .env("SSL_CERT_FILE", grasp.folder().join("none"))
            .env("SSL_CERT_DIR", grasp.folder().join("none"));
        command.output().unwrap()
    };
    assert!(
        without_certificates(&format!("{line} --temperature= --temperature 0.5")).status.success()
    );
    for (server, temperature) in servers.iter().zip([Value::Null, json!(0.5)]) {
        let calls = server.received_requests().await.unwrap();
        assert_eq!(
            (calls.len(), &calls[0].body_json::<Value>().unwrap()["temperature"]),
            (10, &temperature)
        );
    }
    let said =
        String::from_utf8(without_certificates(&line.replace("http:", "https:")).stderr).unwrap();
    assert!(said.contains("CA certificates") && !said.contains("key"), "{said}");
}

#[tokio::test]
async fn the_form_starts_several_and_an_emptied_cap_is_lifted_for_all() {
    let (grasp, model) = (Grasp::new(), model(reply("3")).await);
    grasp.ok("user add admin --role admin");
    let (server, address) = (grasp.serve(), model.uri());
    let mut browser = Browser::signed_in(&server, "admin").await;
    let fields = [
        ("model", "a"),
        ("model", ""),
        ("model", "b"),
        ("base_url", &address),
        ("sessions", "1"),
        ("max_tokens", "50"),
        ("input_price", "0"),
        ("output_price", "20000"),
        ("spending_cap", "0.5"),
    ];
    browser.post("/studies/algorithms/runs", &fields).await;
    let states = || Vec::from_iter(grasp.table("runs").into_iter().map(|run| run["state"].clone()));
    eventually(async || states() == ["paused"; 2]).await;
    browser.post("/runs/1/resume", &[("spending_cap", ""), ("concurrency", "")]).await;
    eventually(async || states() == ["finished"; 2]).await;
}
