use harness::{Browser, Grasp, PASSWORD, eventually};
use serde_json::Value;

#[tokio::test]
async fn a_json_log_names_routes_and_holds_no_answer_password_or_token() {
    let grasp = Grasp::new();
    let server = grasp.serve_with("--log-format json --log-requests");
    grasp.ok("user add admin --role admin");
    let (mut admin, token) = crate::api::token_of(&server, "admin").await;
    admin.extra_headers.push(("authorization", format!("Bearer {token}")));
    admin.get("/api/v1/studies?key=telltale").await;
    admin.get("/telltale").await;
    let link = grasp.ok("links algorithms --personal 1");
    let mut student = Browser::at_first_question(&server).await;
    student.0.submit(&student.1, &[("text", "telltale")]).await;
    student.0.get(link[link.find("/s/").unwrap()..].trim()).await;

    eventually(async || server.log.lock().unwrap().contains("/s/{study}/link/{link}")).await;
    let log = server.log.lock().unwrap().clone();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == "/s/{study}/q/{position}"
        && line["method"] == "POST"
        && line["status"] == 303));
    assert!(log.contains("no admin yet") && !log.contains("telltale") && !log.contains(PASSWORD));
    assert!(
        log.split(|letter: char| !letter.is_ascii_hexdigit()).all(|digits| digits.len() < 24),
        "{log}"
    );
}
