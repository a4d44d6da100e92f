//! A mock provider that is cheap enough to benchmark against. No two of its replies are the same.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::body::Bytes;
use axum::serve::ListenerExt;
use serde_json::{Value, json};
use tokio::net::TcpSocket;

use crate::Grasp;

pub struct Model {
    pub url: String,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    calls: AtomicUsize,
    /// The replies that have come back as earlier turns, which Grasp sends only once they are stored.
    quoted: Mutex<HashSet<String>>,
}

impl Model {
    pub fn start(latency: Duration) -> Self {
        Self::saying(latency, |call| {
            format!(
                "Simulated reply {call}. {}",
                "Divide, keep the remainder, and repeat. ".repeat(10)
            )
        })
    }

    pub fn writing_programs(latency: Duration) -> Self {
        Self::saying(latency, |call| format!("ans = {call} % 3 + 1"))
    }

    /// `reply` takes the number of the call, and gives no line break or quote.
    fn saying(latency: Duration, reply: fn(usize) -> String) -> Self {
        let state = Arc::new(State::default());
        let own = state.clone();
        let complete = async move |body: Bytes| {
            let call = own.calls.fetch_add(1, Ordering::Relaxed);
            let request: Value = serde_json::from_slice(&body).unwrap();
            let earlier = request["messages"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|turn| turn["role"] == "assistant");
            own.quoted
                .lock()
                .unwrap()
                .extend(earlier.map(|turn| turn["content"].as_str().unwrap().to_owned()));
            tokio::time::sleep(latency).await;
            let content = reply(call);
            let usage = json!({ "prompt_tokens": body.len() / 4, "completion_tokens": 100 });
            if request["stream"] == true {
                return streamed(&content, &usage);
            }
            json!({ "choices": [{ "message": { "content": content }, "finish_reason": "stop" }], "usage": usage }).to_string()
        };
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let url = format!("http://{}/v1", socket.local_addr().unwrap());
        let listener =
            socket.listen(4096).unwrap().tap_io(|connection| connection.set_nodelay(true).unwrap());
        let router = Router::new().route("/v1/chat/completions", axum::routing::post(complete));
        tokio::spawn(axum::serve(listener, router.into_make_service()).into_future());
        Self { url, state }
    }

    pub fn calls(&self) -> usize {
        self.state.calls.load(Ordering::Relaxed)
    }

    /// Panics unless each of the sessions has five turns of one sample each, and every reply that was built on is kept.
    pub fn check_stored(&self, grasp: &Grasp, sessions: usize) {
        let (answers, samples) = (grasp.table("answers"), grasp.table("samples"));
        let replies = answers
            .iter()
            .filter_map(|row| row["answer"].as_str())
            .filter(|text| text.starts_with("Simulated reply"));
        let replies: HashSet<String> = replies.map(str::to_owned).collect();
        assert_eq!((replies.len(), samples.len()), (5 * sessions, 5 * sessions));
        let quoted = self.state.quoted.lock().unwrap();
        assert!(quoted.len() == 4 * sessions && quoted.is_subset(&replies));
    }
}

/// An event for each word.
fn streamed(content: &str, usage: &Value) -> String {
    let event = |delta: &str, reason: &str| {
        format!(
            r#"data: {{"model":"simulated","choices":[{{"index":0,"delta":{delta},"finish_reason":{reason}}}]}}"#
        ) + "\n\n"
    };
    let words = content
        .split_inclusive(' ')
        .map(|word| event(&format!(r#"{{"content":"{word}"}}"#), "null"));
    let ending = event("{}", r#""stop""#);
    format!(
        "{}{ending}data: {{\"choices\":[],\"usage\":{usage}}}\n\ndata: [DONE]\n\n",
        String::from_iter(words)
    )
}
