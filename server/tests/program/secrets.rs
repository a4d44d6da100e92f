use harness::{Browser, Grasp, eventually};
use serde_json::json;
use wiremock::{Request, ResponseTemplate};

use crate::scripted::{model, reply};

const KEY: &str = "sk-telltale-0123456789";

#[tokio::test]
async fn a_key_reaches_no_other_address_page_log_or_export_even_if_its_provider_quotes_it() {
    let elsewhere = model(reply("answer")).await;
    let redirect = elsewhere.uri();
    let quoting = model(move |request: &Request| {
        let (key, body) = (
            request.headers["authorization"].to_str().unwrap(),
            String::from_utf8_lossy(&request.body),
        );
        match () {
            () if body.is_empty() => {
                ResponseTemplate::new(200).set_body_json(json!({"data": [{"id": key}]}))
            }
            () if body.contains("model-refusing") => {
                ResponseTemplate::new(401).set_body_json(json!({"error": key}))
            }
            () if body.contains("model-failing") => ResponseTemplate::new(400).set_body_string(key),
            () if body.contains("model-moving") => {
                ResponseTemplate::new(307).insert_header("location", &redirect)
            }
            () => reply(key),
        }
    })
    .await;
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;
    for name in ["not a name", "ours"] {
        admin
            .post(
                "/admin/providers",
                &[
                    ("name", name),
                    ("protocol", "openai"),
                    ("base_url", &quoting.uri()),
                    ("key", KEY),
                ],
            )
            .await;
    }
    admin.post("/admin/providers/ours/test", &[]).await;
    admin
        .post(
            "/studies/algorithms/runs",
            &[("provider", "ours"), ("model", "quoting"), ("sessions", "1")],
        )
        .await;
    eventually(async || admin.get("/runs/1").await.body.contains("Grade the answers")).await;
    let mut printed = grasp.ok("provider list") + &grasp.ok("provider test ours");
    for model in ["refusing", "failing", "moving"] {
        printed += &grasp
            .fails(&format!("run algorithms --provider ours --model model-{model} --sessions 1"));
    }
    printed += &grasp.fails(&format!(
        "run algorithms --provider ours --model m --sessions 1 --base-url {}",
        elsewhere.uri()
    ));
    for table in ["answers", "grades", "respondents"] {
        printed += &grasp.ok(&format!("export algorithms --table {table}"));
    }
    for page in ["collect", "judge", "attempts/1", "attempts/3", "report.html"] {
        assert_eq!(admin.get(&format!("/studies/algorithms/{page}")).await.status, 200);
    }
    for page in ["/admin/providers", "/runs/2", "/runs/3", "/runs/4"] {
        assert_eq!(admin.get(page).await.status, 200);
    }

    assert!(printed.contains("Bearer [key]") && admin.seen.contains("Bearer [key]"));
    for place in [&printed, &admin.seen, &grasp.stored(), &server.log.lock().unwrap().clone()] {
        assert!(!place.contains("telltale"));
    }
    assert!(elsewhere.received_requests().await.unwrap().is_empty());
}
