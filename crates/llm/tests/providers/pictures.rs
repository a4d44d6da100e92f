use llm::{CallSettings, Concern, Message, Picture, Protocol, Speaker};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer};

use crate::{body, client, complete, response};

async fn refused(protocol: Protocol, path: &str) -> (llm::Failure, Value) {
    let server = MockServer::start().await;
    let refusal = response(500, json!({"error": {"message": "image input is not supported"}}));
    Mock::given(any()).respond_with(refusal).mount(&server).await;
    let picture = Some(Picture { media_type: "image/png".into(), base64: "QUJD".into() });
    let turns = [Message { picture, ..Message::new(Speaker::User, "Which?") }];
    let outcome =
        complete(&client(protocol, &(server.uri() + path)), &CallSettings::default(), &turns).await;
    (outcome.unwrap_err(), body(&server.received_requests().await.unwrap()[0]))
}

#[tokio::test]
async fn each_protocol_has_its_own_form_for_a_picture() {
    let url = "data:image/png;base64,QUJD";
    assert_eq!(
        refused(Protocol::OpenAi, "").await.1["messages"][0]["content"],
        json!([{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": "Which?"}])
    );
    assert_eq!(
        refused(Protocol::OpenAi, "/responses").await.1["input"][0]["content"][0],
        json!({"type": "input_image", "image_url": url, "detail": "auto"})
    );
    assert_eq!(
        refused(Protocol::Anthropic, "").await.1["messages"][0]["content"][0],
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "QUJD"}})
    );
}

#[tokio::test]
async fn a_model_that_cannot_see_is_a_fault_of_the_setting_and_no_outage() {
    let (failure, _) = refused(Protocol::OpenAi, "").await;
    assert_eq!(failure.kind.concern(), Concern::Setting);
    assert!(failure.to_string().contains("does not take pictures"), "{failure}");
}
