//! Makes a form safe to send twice: a repeat does nothing, and gets the first reply again.

use axum::body::{Body, to_bytes};
use axum::extract::{FromRequest, Request};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use engine::model::Account;
use engine::submissions::{self, FormSecret, Sending, Submission};
use engine::work::off_thread;
use engine::{Error, token};

use super::page::render_page;
use super::{App, Fields, Problem, Reply, Upload, paths, signed_in_account};

/// The hidden field that is new each time a form is shown.
pub const ONCE: &str = "once";

pub async fn act_once(app: &App, request: Request, next: Next) -> Reply {
    if request.method() != Method::POST {
        return Ok(next.run(request).await);
    }
    let sender = signed_in_account(&app.engine, request.headers()).await.ok().flatten();
    let kind = request.headers().get(CONTENT_TYPE).map_or(&[][..], |kind| kind.as_bytes());
    // Nobody but staff may make the server take in a file.
    let is_form = kind.starts_with(b"application/x-www-form-urlencoded")
        || kind.starts_with(b"multipart/form-data") && sender.is_some();
    if !is_form {
        return Ok(next.run(request).await);
    }
    // Whoever signs out is nobody by their second click.
    let sender = sender.filter(|_| request.uri().path() != paths::SIGN_OUT);
    let (mut parts, body) = request.into_parts();
    let form = Upload::from_request(Request::from_parts(parts.clone(), body), app).await?;
    let (file, form) = match form.file {
        Some(_) => off_thread(|| (form.file.as_ref().map(token::hash), form)).await?,
        None => (None, form),
    };
    // A form that was changed, or sent by another of its buttons, is no repeat.
    let key = form
        .fields
        .get(ONCE)
        .map(|_| format!("{} {} {}", parts.uri, form.fields.encoded(), file.unwrap_or_default()));
    parts.extensions.insert(form);
    let request = Request::from_parts(parts, Body::empty());
    let Some(key) = key else { return Ok(next.run(request).await) };
    // A second click cuts the first one's connection, which must not cut its work short.
    let task = tokio::spawn(guard(app.clone(), key, sender, request, next));
    task.await.map_err(|cause| Error::Internal(cause.to_string()))?
}

async fn guard(
    app: App,
    key: String,
    sender: Option<Account>,
    request: Request,
    next: Next,
) -> Reply {
    let submission = Submission { key: &key, sender: sender.as_ref() };
    let acting = |secret| act(&app, request, next, secret);
    match submissions::once(&app.engine, submission, acting).await {
        Ok(Sending::Done(reply)) => reply,
        Ok(Sending::Repeated(stored)) => read_reply(&stored)
            .ok_or_else(|| Error::Internal("A form's stored reply is unreadable.".into()).into()),
        Err(error) => Err(Problem::from(error)),
    }
}

/// Gives the reply, and the bytes to store if the handler has acted.
async fn act(
    app: &App,
    mut request: Request,
    next: Next,
    secret: FormSecret,
) -> (Reply, Option<Vec<u8>>) {
    request.extensions_mut().insert(secret);
    let response = next.run(request).await;
    let (head, body) = render_page(app.clone(), response).await.into_parts();
    let body = match to_bytes(body, usize::MAX).await {
        Ok(body) => body,
        Err(cause) => return (Err(Error::Internal(cause.to_string()).into()), None),
    };
    let has_acted = head.status < StatusCode::BAD_REQUEST;
    let stored = has_acted.then(|| [write_head(&head).as_bytes(), b"\n", &body].concat());
    (Ok(Response::from_parts(head, body.into())), stored)
}

fn write_head(head: &axum::http::response::Parts) -> String {
    let mut line = form_urlencoded::Serializer::new(String::new());
    line.append_pair("status", head.status.as_str());
    for (name, value) in &head.headers {
        line.append_pair(name.as_str(), &String::from_utf8_lossy(value.as_bytes()));
    }
    line.finish()
}

fn read_reply(stored: &[u8]) -> Option<Response> {
    let end = stored.iter().position(|&byte| byte == b'\n')?;
    let head = Fields::parse(&stored[..end]);
    let mut reply = Response::builder().status(head.get("status")?);
    for (name, value) in head.pairs().skip(1) {
        reply = reply.header(name, value);
    }
    reply.body(stored[end + 1..].to_vec().into()).ok()
}
