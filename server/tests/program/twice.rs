//! Forms that are sent twice, and those that ask first.

use std::time::Duration;

use harness::{Browser, Grasp, Method, Model, Page};

/// At once from two connections, and then again. Gives the reply, which all three must get.
async fn send_thrice(browser: &mut Browser, path: &str, fields: &[(&str, &str)]) -> Page {
    let (fields, mut twin) = ([fields, &[("once", "the same")]].concat(), browser.clone());
    let (first, second) = tokio::join!(
        browser.send(Method::POST, path, &fields),
        twin.send(Method::POST, path, &fields)
    );
    let third = browser.send(Method::POST, path, &fields).await;
    assert!(first.status < 400, "{path}: {}", first.body);
    for other in [second, third] {
        assert_eq!((other.status, other.location()), (first.status, first.location()), "{path}");
        assert_eq!(other.body, first.body, "{path}");
    }
    first
}

#[tokio::test]
async fn a_form_that_is_sent_again_does_nothing_more_and_gets_the_same_reply() {
    let (grasp, model) = (Grasp::new(), Model::start(Duration::ZERO));
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    let mut admin = Browser::signed_in(&server, "admin").await;

    let run = [("model", "m"), ("sessions", "1"), ("base_url", &model.url)];
    send_thrice(&mut admin, "/studies/algorithms/runs", &run).await;
    assert_eq!(admin.get("/runs/2").await.status, 404);

    let shown = send_thrice(&mut admin, "/tokens", &[("name", "notebook")]).await;
    assert_eq!(admin.get("/tokens").await.body.matches("Revoke").count(), 1);
    let secret = &shown.body.split_once("grasp_").unwrap().1[..48];
    let file =
        send_thrice(&mut admin, "/studies/algorithms/links/personal", &[("count", "2")]).await;
    assert_eq!(admin.get("/studies/algorithms/recruiting").await.body.matches("Revoke").count(), 1);
    let stored = grasp.stored();
    assert!(
        !stored.contains(secret) && !stored.contains(file.body.trim().rsplit('/').next().unwrap())
    );

    let invited = send_thrice(&mut admin, "/studies/algorithms/invitations", &[]).await;
    let join = format!("/join/{}", &invited.body.split_once("/join/").unwrap().1[..48]);
    let newcomer = [("name", "ta"), ("password", harness::PASSWORD)];
    send_thrice(&mut Browser::new(&server), &join, &newcomer).await;

    send_thrice(&mut Browser::new(&server), "/s/algorithms/new", &[("consent", "on")]).await;
    assert_eq!(grasp.table("respondents").iter().filter(|row| row["kind"] == "person").count(), 1);

    send_thrice(&mut admin, "/sign-out", &[]).await;
    let reloaded = admin.post("/tokens", &[("name", "notebook"), ("once", "the same")]).await;
    assert!(reloaded.status == 409 && !reloaded.body.contains(secret));
}

#[tokio::test]
async fn what_cannot_be_undone_asks_first() {
    let grasp = Grasp::new();
    grasp.ok("user add admin --role admin");
    let server = grasp.serve();
    grasp.ok("user add ta --role grader --study algorithms");
    grasp.ok("links algorithms --population evening");
    Browser::at_first_question(&server).await;
    let mut admin = Browser::signed_in(&server, "admin").await;
    admin.post("/tokens", &[("name", "notebook")]).await;
    let provider = [("name", "ours"), ("protocol", "openai"), ("base_url", &server.url)];
    admin.post("/admin/providers", &provider).await;

    for (action, page, sign) in [
        ("/tokens/1/revoke", "/tokens", "notebook"),
        ("/admin/providers/ours/remove", "/admin/providers", "Test ours"),
        ("/studies/algorithms/links/1/revoke", "/studies/algorithms/recruiting", "Shared link for"),
        ("/studies/algorithms/members/2/remove", "/studies/algorithms/grade", "members/2"),
        ("/studies/algorithms/close", "/studies/algorithms/collect", "Close the study"),
    ] {
        let question = admin.post(action, &[]).await;
        assert!(admin.get(page).await.body.contains(sign), "{action}");
        admin.submit(&question, &[]).await;
        assert!(!admin.get(page).await.body.contains(sign), "{action}");
    }
}
