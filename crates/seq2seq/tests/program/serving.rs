use llm::{CallSettings, Client, Ending, Endpoint, Message, Protocol, Speaker};
use seq2seq::checkpoint::Checkpoint;
use serde_json::{Value, json};

async fn serve() -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}/v1", listener.local_addr().unwrap());
    let router = seq2seq::chat::router(Checkpoint::baseline().unwrap().model, "lstm-test".into());
    tokio::spawn(axum::serve(listener, router).into_future());
    address
}

#[tokio::test]
async fn grasps_client_gets_a_bare_answer_or_a_refusal() {
    let client =
        Client::new(Protocol::OpenAi, Endpoint::parse(&serve().await).unwrap(), None).unwrap();
    for (question, ending, text) in [
        ("Work this out exactly.\n\nCalculate 4/(-8).\n", Ending::Complete, "-1/2"),
        ("Be exact.\nCalculate 4/\n(-8).", Ending::Complete, "-1/2"),
        ("What is 2^2?", Ending::Refused, "This model has never seen the character '^'."),
        (
            &"1+".repeat(30_000),
            Ending::Refused,
            "The question has 60000 characters without spaces, and this model reads at most 30.",
        ),
        (" ", Ending::Refused, "There is no question."),
    ] {
        let turns = [
            (Speaker::System, "Be brief."),
            (Speaker::User, "1 + 1"),
            (Speaker::Assistant, "2"),
            (Speaker::User, question),
        ];
        let messages = turns.map(|(role, content)| Message::new(role, content));
        let reply = client
            .ask(
                &CallSettings { model: "any".into(), ..CallSettings::default() },
                &messages,
                std::time::Duration::from_secs(600),
            )
            .await
            .unwrap();
        assert_eq!(
            (reply.ending, &*reply.text, reply.model.as_deref()),
            (ending, text, Some("lstm-test"))
        );
    }
}

#[tokio::test]
async fn a_bad_request_gets_an_error_that_names_the_cause() {
    let (address, client) = (serve().await, llm::http_client().no_proxy().build().unwrap());
    let user =
        json!({ "role": "user", "content": [{ "type": "text", "text": "Calculate 4/(-8)." }] });
    for (body, status, part) in [
        ("{".to_owned(), 400, "no Chat Completions request"),
        (json!({ "messages": [] }).to_string(), 400, "no user message"),
        (json!({ "messages": [user], "stream": true }).to_string(), 400, "does not stream"),
        (json!({ "messages": [user] }).to_string(), 200, "-1/2"),
    ] {
        let response =
            client.post(format!("{address}/chat/completions")).body(body).send().await.unwrap();
        assert_eq!(response.status(), status);
        let reply: Value = serde_json::from_str(&response.text().await.unwrap()).unwrap();
        let text = reply["error"]["message"]
            .as_str()
            .or(reply["choices"][0]["message"]["content"].as_str());
        assert!(text.unwrap().contains(part), "{reply}");
    }
}
