use harness::{Browser, Grasp, Server, eventually};
use serde_json::{Value, json};

use crate::scripted::{model, reply};

pub async fn token_of(server: &Server, name: &str) -> (Browser, String) {
    let mut browser = Browser::signed_in(server, name).await;
    let page = browser.post("/tokens", &[("name", "notebook")]).await;
    let token =
        page.body.split(['<', '>']).find(|text| text.starts_with("grasp_")).unwrap().to_owned();
    assert!(!browser.get("/tokens").await.body.contains(&token));
    (browser, token)
}

/// `route` is a method and a path.
async fn call(server: &Server, token: &str, route: &str, body: Value) -> (u16, Value) {
    let (method, path) = route.split_once(' ').unwrap();
    let request = engine::llm::http_client()
        .no_proxy()
        .build()
        .unwrap()
        .request(method.parse().unwrap(), format!("{}{path}", server.url));
    let response = request.bearer_auth(token).body(body.to_string()).send().await.unwrap();
    (response.status().as_u16(), serde_json::from_str(&response.text().await.unwrap()).unwrap())
}

#[tokio::test]
async fn a_token_starts_a_run_and_reads_its_table_until_it_is_revoked() {
    let (grasp, model) = (Grasp::new(), model(reply("an answer")).await);
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let (mut browser, token) = token_of(&server, "admin").await;
    let get =
        async |path: &str| call(&server, &token, &format!("GET /api/v1{path}"), Value::Null).await;
    assert_eq!(get("/studies").await.1[0]["name"], "algorithms");

    let start =
        async |run| call(&server, &token, "POST /api/v1/studies/algorithms/runs", run).await;
    assert!(
        start(json!({"model": "m", "sesions": 2})).await.1["error"]
            .as_str()
            .unwrap()
            .contains("sesions")
    );
    assert_eq!(start(json!({"model": "m", "sessions": 2, "base_url": model.uri()})).await.0, 201);
    eventually(async || get("/runs/1").await.1["status"] == "finished").await;
    let (_, answers) = get("/studies/algorithms/tables/answers?where=algorithm%3Dflow").await;
    assert_eq!(answers.as_array().unwrap().len(), 5);
    let several = json!({"model": ["a", "b"], "temperature": [null, 0.5], "sessions": 1, "base_url": model.uri()});
    assert_eq!(start(several).await.1["together"], json!([2, 3]));
    assert_eq!(get("/runs/3").await.1["model"], "b");
    assert_eq!(start(json!({"model": ["a", "b", "c"], "temperature": [0, 1]})).await.0, 400);
    for (path, status) in [
        ("/studies/algorithms/tables/levels?intervall=t", 400),
        ("/runs/x", 404),
        ("/nowhere", 404),
    ] {
        assert_eq!(get(path).await.0, status, "{path}");
    }

    browser.post("/tokens/1/revoke", &[("confirmed", "yes")]).await;
    assert_eq!(get("/studies").await.0, 401);
}

#[tokio::test]
async fn every_documented_route_exists_and_checks_the_token_and_the_study() {
    let (grasp, model) = (Grasp::new(), model(reply("an answer")).await);
    grasp.ok(&format!("run algorithms --model m --sessions 1 --base-url {}", model.uri()));
    std::fs::write(
        grasp.folder().join("table.csv"),
        "respondent,population,level,score\nann,class,1,2",
    )
    .unwrap();
    grasp.ok("import algorithms table.csv");
    grasp.ok("user add owner --role researcher --study algorithms");
    grasp.ok("user add ta --role grader --study algorithms");
    let server = grasp.serve();
    let ((_, owner), (mut browser, grader)) =
        (token_of(&server, "owner").await, token_of(&server, "ta").await);
    browser.post("/tokens/1/revoke", &[("confirmed", "yes")]).await;

    let (_, document) = call(&server, "", "GET /api/v1/openapi.json", Value::Null).await;
    let paths = document["paths"].as_object().unwrap();
    insta::assert_snapshot!("openapi", format!("{document:#}"));
    for (path, methods) in paths.iter().filter(|(path, _)| path.contains('{')) {
        let path = path
            .replace("{study}", "algorithms")
            .replace("{table}", "levels")
            .replace("{respondent}", "1")
            .replace("{import}", "1")
            .replace("{run}", "1");
        for method in methods.as_object().unwrap().keys() {
            let route = format!("{} {path}", method.to_uppercase());
            // Only its owner gets far enough to be told that a run needs a session.
            let status = async |token: &str| {
                call(&server, token, &route, json!({"model": "m", "sessions": 0})).await.0
            };
            let allowed =
                if route.starts_with("POST") && route.ends_with("runs") { 400 } else { 200 };
            assert_eq!(
                [status("wrong").await, status(&grader).await, status(&owner).await],
                [401, 403, allowed],
                "{route}"
            );
        }
    }
    assert_eq!(call(&server, &grader, "GET /api/v1/studies", Value::Null).await.1, json!([]));
}

#[tokio::test]
async fn the_api_says_what_would_go_and_erases_it_only_when_told_to() {
    let (grasp, model) = (Grasp::new(), model(reply("an answer")).await);
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let (_, token) = token_of(&server, "admin").await;
    grasp.ok(&format!("run algorithms --model m --sessions 3 --base-url {}", model.uri()));
    let delete = async |path: &str| {
        call(&server, &token, &format!("DELETE /api/v1{path}"), Value::Null).await
    };
    let would_go = json!({"erased": false, "respondents": 3, "answers": 15, "grades": 0});
    assert_eq!(delete("/runs/1").await, (200, would_go));
    assert_eq!(delete("/studies/algorithms?run=1&yes=true").await.0, 400);
    assert_eq!(delete("/studies/algorithms/respondents/2?yes=true").await.1["answers"], 5);
    assert_eq!(delete("/runs/1?yes=true").await.1["respondents"], 2);
    assert_eq!(delete("/runs/1?yes=true").await.0, 404);
    assert_eq!(delete("/studies/algorithms?yes=true").await.1["erased"], true);
    assert_eq!(grasp.ok("study list"), "");
}
