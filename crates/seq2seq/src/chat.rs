//! The model behind the Chat Completions protocol.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Model;
use crate::codec::letters;

struct Served {
    model: Model,
    name: String,
    replies: AtomicU64,
}

#[derive(Deserialize)]
struct Request {
    messages: Vec<Message>,
    stream: Option<bool>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    /// Text, or a list of parts.
    #[serde(default)]
    content: Value,
}

/// `name` is the model id in replies, whichever one a request asks for.
pub fn router(model: Model, name: String) -> Router {
    let routes =
        Router::new().route("/chat/completions", post(complete)).route("/models", get(list));
    Router::new()
        .nest("/v1", routes.clone())
        .merge(routes)
        .fallback(async || {
            fault(
                StatusCode::NOT_FOUND,
                "This server answers POST /v1/chat/completions and GET /v1/models.",
            )
        })
        .with_state(Arc::new(Served { model, name, replies: AtomicU64::new(0) }))
}

async fn list(State(served): State<Arc<Served>>) -> Response {
    let model = json!({ "id": served.name, "object": "model", "created": 0, "owned_by": "grasp" });
    reply(StatusCode::OK, json!({ "object": "list", "data": [model] }))
}

async fn complete(
    State(served): State<Arc<Served>>,
    body: Result<Bytes, BytesRejection>,
) -> Response {
    let question = match body.map(|body| question_in(&body)) {
        Ok(Ok(question)) => question,
        Ok(Err(problem)) => return fault(StatusCode::BAD_REQUEST, &problem),
        Err(rejection) => {
            return fault(
                rejection.status(),
                "A request may be at most 2 MB, and must arrive whole.",
            );
        }
    };
    let completion = tokio::task::spawn_blocking(move || served.completion(&question)).await;
    match completion.unwrap_or_else(|cause| Err(cause.into())) {
        Ok(completion) => reply(StatusCode::OK, completion),
        Err(cause) => fault(StatusCode::INTERNAL_SERVER_ERROR, &cause.to_string()),
    }
}

/// The last paragraph of the last user message, without any opening lines of instructions, which this model cannot read.
fn question_in(body: &[u8]) -> Result<String, String> {
    let request: Request = serde_json::from_slice(body)
        .map_err(|cause| format!("This is no Chat Completions request: {cause}."))?;
    if request.stream == Some(true) {
        return Err("This server does not stream. Leave out `stream`.".into());
    }
    let message = request.messages.iter().rfind(|message| message.role == "user");
    let text = match &message.ok_or("There is no user message.")?.content {
        Value::String(text) => text.clone(),
        Value::Array(parts) => {
            parts.iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        _ => String::new(),
    };
    let lines: Vec<&str> = quiz::without_instruction(&text).trim_end().lines().collect();
    let paragraph = lines.rsplit(|line| line.trim().is_empty()).next().unwrap_or_default();
    let is_arithmetic =
        |line: &&str| line.contains(|letter: char| letter.is_numeric() || "(-−".contains(letter));
    let start = paragraph.iter().position(is_arithmetic).unwrap_or(0);
    Ok(paragraph[start..].join(" "))
}

impl Served {
    fn completion(&self, question: &str) -> anyhow::Result<Value> {
        let (content, refusal, finish) = match self.model.answer(question)? {
            Ok(output) => {
                (Some(output.text), None, if output.has_ended { "stop" } else { "length" })
            }
            Err(unfit) => (None, Some(unfit.to_string()), "stop"),
        };
        let (read, written) =
            (letters(question).count(), content.as_ref().map_or(0, |text| text.chars().count()));
        let message = json!({ "role": "assistant", "content": content, "refusal": refusal });
        Ok(json!({
            "id": format!("chatcmpl-{}", self.replies.fetch_add(1, Ordering::Relaxed) + 1),
            "object": "chat.completion",
            "created": SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            "model": self.name,
            "choices": [{ "index": 0, "message": message, "finish_reason": finish }],
            "usage": { "prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written },
        }))
    }
}

fn fault(status: StatusCode, message: &str) -> Response {
    let kind = if status.is_server_error() { "server_error" } else { "invalid_request_error" };
    reply(status, json!({ "error": { "message": message, "type": kind } }))
}

fn reply(status: StatusCode, body: Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}
