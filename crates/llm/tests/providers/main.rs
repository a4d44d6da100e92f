//! The client against a mock of each provider's replies and errors.

mod anthropic;
mod chat;
mod manners;
mod pictures;
mod responses;
mod streams;

use std::time::Duration;

use llm::{
    ApiKey, CallSettings, Client, Endpoint, Failure, Message, Next, Protocol, Reply, Speaker, Tries,
};
use serde_json::{Value, json};
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

const KEY: &str = "sk-test-0123456789";

fn response(status: u16, body: Value) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(body).insert_header("retry-after-ms", "1")
}

fn choice(message: Value, finish_reason: &str) -> ResponseTemplate {
    response(200, json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

fn good() -> ResponseTemplate {
    choice(json!({"content": "3"}), "stop")
}

fn body(request: &Request) -> Value {
    request.body_json().unwrap()
}

fn client(protocol: Protocol, base_url: &str) -> Client {
    Client::new(protocol, Endpoint::parse(base_url).unwrap(), ApiKey::new(KEY)).unwrap()
}

/// With every try that the call deserves, but no waits, and no more than ten.
async fn complete(
    client: &Client,
    settings: &CallSettings,
    messages: &[Message],
) -> Result<Reply, Failure> {
    let (mut tries, mut left) = (Tries::default(), 10);
    loop {
        let outcome = client.ask(settings, messages, Duration::from_secs(60)).await;
        left -= 1;
        match outcome.as_ref().map_err(|failure| client.service.after(failure, &mut tries)) {
            Err(Next::Retry(_)) if left > 0 => {}
            _ => return outcome,
        }
    }
}

/// Makes one call to a server that gives these responses in order, then repeats the last.
/// The turns end with the user's; in an even number of them, the first is the system prompt.
async fn converse(
    protocol: Protocol,
    settings: CallSettings,
    turns: &[&str],
    script: Vec<ResponseTemplate>,
) -> (Result<Reply, Failure>, Vec<Request>) {
    let server = MockServer::start().await;
    let last = script.len() - 1;
    for (index, response) in script.into_iter().enumerate() {
        let mock = Mock::given(any()).respond_with(response);
        if index < last { mock.up_to_n_times(1) } else { mock }.mount(&server).await;
    }
    let role = |index: usize| match (index, (turns.len() - index) % 2) {
        (_, 1) => Speaker::User,
        (0, _) => Speaker::System,
        _ => Speaker::Assistant,
    };
    let messages: Vec<_> =
        turns.iter().enumerate().map(|(index, &text)| Message::new(role(index), text)).collect();
    let client = client(protocol, &format!("{}/v1/?api-version=1", server.uri()));
    let outcome = complete(&client, &settings, &messages).await;
    (outcome, server.received_requests().await.unwrap())
}
