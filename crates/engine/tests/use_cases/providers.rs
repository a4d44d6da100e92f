use engine::model::Caller::Operator;
use engine::model::Role;
use engine::providers::{self, NewProvider};
use engine::runs::{self, NewRun, Pace, Status};
use engine::{Engine, Error};
use serde_json::json;
use wiremock::matchers::path;
use wiremock::{Mock, ResponseTemplate};

use crate::lab::{Lab, assert_refused};
use crate::mock_server::MockServer;
use crate::runs::{model, request, run};

const SECRET: (&str, &str) = ("GRASP_SECRET_KEY", "thirty-two characters or more, as asked");

async fn add(lab: &Lab, protocol: &str, server: &MockServer, key: &str) {
    providers::add(
        &lab.engine,
        Operator,
        NewProvider {
            name: "ours".into(),
            protocol: protocol.into(),
            base_url: server.uri(),
            key: key.into(),
        },
    )
    .await
    .unwrap();
}

fn ours(server: &MockServer) -> NewRun {
    NewRun { provider: Some("ours".into()), base_url: None, ..request(server, 1) }
}

#[tokio::test]
async fn a_researcher_lists_and_runs_the_models_of_a_provider_that_an_admin_added() {
    let (lab, server) = (Lab::with_environment(&[SECRET]).await, MockServer::start().await);
    for (route, body) in [
        ("/v1/models", json!({"data": [{"id": "large"}]})),
        (
            "/v1/messages",
            json!({"content": [{"type": "text", "text": "3"}], "stop_reason": "end_turn"}),
        ),
    ] {
        Mock::given(path(route))
            .respond_with(ResponseTemplate::new(200).set_body_json(body))
            .mount(&server)
            .await;
    }
    let researcher = lab.member("lead", Role::Researcher).await;
    let new = NewProvider {
        name: "theirs".into(),
        protocol: "openai".into(),
        base_url: server.uri(),
        key: String::new(),
    };
    assert!(matches!(
        providers::add(&lab.engine, researcher.caller(), new).await,
        Err(Error::Forbidden)
    ));
    add(&lab, "anthropic", &server, "sk-ant-secret").await;

    providers::test(&lab.engine, researcher.caller(), "ours").await.unwrap();
    let listed = providers::list(&lab.engine, researcher.caller()).await.unwrap();
    assert_eq!((listed.len(), listed[0].models[0].id.as_str()), (1, "large"));
    let started =
        crate::runs::start(&lab.permit_of(&researcher).await, ours(&server)).await.unwrap();
    assert_eq!(started.plan.settings.max_tokens, Some(32_000));
    assert_eq!(runs::drive(&lab.engine, &started).await.unwrap().status, Status::Finished);
    let calls = server.received_requests().await.unwrap();
    assert!(
        calls.len() == 6 && calls.iter().all(|call| call.headers["x-api-key"] == "sk-ant-secret")
    );
}

#[tokio::test]
async fn a_stored_key_opens_only_under_its_secret_and_a_new_one_never_goes_to_the_old_address() {
    let lab = Lab::with_environment(&[SECRET]).await;
    let (old, new) = (model(vec![ResponseTemplate::new(401)]).await, model(vec![]).await);
    add(&lab, "openai", &old, "old-secret").await;
    let paused = run(&lab, ours(&old)).await;
    assert!(paused.pause_reason.unwrap().contains("adding it again"));

    let other_secret = [(SECRET.0.to_owned(), "x".repeat(32))].into();
    let other_server = Engine::open(&lab.location, other_secret).await.unwrap();
    assert!(
        providers::test(&other_server, Operator, "ours")
            .await
            .unwrap_err()
            .to_string()
            .contains("another secret")
    );

    add(&lab, "openai", &new, "new-secret").await;
    let refusal =
        runs::resume(&lab.engine, Operator, paused.id, Pace::default(), None).await.unwrap_err();
    assert!(refusal.to_string().contains("no longer at"));
    let elsewhere = NewRun { base_url: Some(old.uri()), ..ours(&old) };
    assert_refused(crate::runs::start(&lab.permit().await, elsewhere).await, "base URL of its own");
    assert_eq!(old.received_requests().await.unwrap().len(), 1);
}

#[tokio::test]
async fn each_key_of_the_environment_goes_only_to_its_own_provider() {
    let (openai, azure) = (model(vec![]).await, model(vec![]).await);
    let (openai_url, azure_url) = (openai.uri(), azure.uri());
    let lab = Lab::with_environment(&[
        ("OPENAI_API_KEY", "one"),
        ("OPENAI_BASE_URL", &openai_url),
        ("OPENAI_ORG_ID", "org"),
        ("AZURE_OPENAI_API_KEY", "two"),
        ("AZURE_OPENAI_BASE_URL", &azure_url),
    ])
    .await;
    for (provider, base_url, server, expected) in [
        (None, None, &openai, json!(["Bearer one", null, "org"])),
        (Some("azure".into()), None, &azure, json!([null, "two", null])),
        (Some("azure".into()), Some(openai.uri()), &openai, json!([null, null, null])),
    ] {
        run(&lab, NewRun { provider, base_url, ..request(server, 1) }).await;
        let headers = server.received_requests().await.unwrap().pop().unwrap().headers;
        let sent = ["authorization", "api-key", "openai-organization"]
            .map(|name| headers.get(name).map(|value| value.to_str().unwrap()));
        assert_eq!(json!(sent), expected);
    }
}
