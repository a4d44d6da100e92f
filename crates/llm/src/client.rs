use std::error::Error as _;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use serde_json::{Value, json};

use crate::{ApiKey, Endpoint, Failure, FailureKind, Message, Reply, Settings, retry};

const REPLY_LIMIT: usize = 1024 * 1024;
/// JSON can spend six bytes on one byte of text.
const BODY_LIMIT: usize = 8 * REPLY_LIMIT;
const LONGEST_MESSAGE: usize = 600;

pub struct Client {
    http: reqwest::Client,
    endpoint: Endpoint,
    key: Option<ApiKey>,
    /// OpenAI renamed `max_tokens`, and most other servers know only the old name.
    uses_new_limit_name: AtomicBool,
}

impl Client {
    pub fn new(endpoint: Endpoint, key: Option<ApiKey>) -> Result<Self, Failure> {
        // This fails only when a provider is installed already.
        #[expect(deprecated, reason = "the alternative, aws-lc, adds minutes to a first build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::Client::builder()
            // A redirect could carry the key to another host.
            .redirect(Policy::none())
            .connect_timeout(Duration::from_secs(5))
            .timeout(Duration::from_secs(600));
        if endpoint.is_loopback() {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(transport_failure)?;
        Ok(Self { http, uses_new_limit_name: endpoint.is_openai().into(), endpoint, key })
    }

    /// Asks for the next turn of a conversation, retrying faults that may pass.
    pub async fn complete(
        &self,
        settings: &Settings,
        messages: &[Message],
    ) -> Result<Reply, Failure> {
        let mut retries = 0;
        loop {
            let new_name = self.uses_new_limit_name.load(Ordering::Relaxed);
            let failure = match self.send(request_body(settings, messages, new_name)).await {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if !new_name
                && failure.kind == FailureKind::Misconfigured
                && failure.parameter.as_deref() == Some("max_tokens")
            {
                self.uses_new_limit_name.store(true, Ordering::Relaxed);
                continue;
            }
            match retry::delay(&failure, retries) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(self.fit_to_show(failure)),
            }
            retries += 1;
        }
    }

    async fn send(&self, body: Value) -> Result<Reply, Failure> {
        let mut request = self.http.post(self.endpoint.route("chat/completions"));
        if let Some(key) = &self.key {
            request = request.bearer_auth(key.expose());
        }
        request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
        let mut response = request.send().await.map_err(transport_failure)?;
        let too_long = || {
            Failure::new(
                FailureKind::Rejected,
                "The reply is over the limit of 1 MB; set a lower maximum of tokens.",
            )
        };

        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_failure)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > BODY_LIMIT {
                return Err(too_long());
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        let body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.trim()));
        let outcome = if response.status().is_success() {
            Reply::from_body(&body)
        } else {
            Err(Failure::from_response(response.status().as_u16(), &body))
        };
        match outcome {
            Ok(reply) if reply.text.len() > REPLY_LIMIT => Err(too_long()),
            outcome => outcome.map_err(|failure| retry::advised(failure, response.headers())),
        }
    }

    fn fit_to_show(&self, mut failure: Failure) -> Failure {
        if let Some(key) = &self.key {
            failure.message = key.redact(&failure.message);
        }
        if let Some((end, _)) = failure.message.char_indices().nth(LONGEST_MESSAGE) {
            failure.message.replace_range(end.., "…");
        }
        failure
    }
}

fn request_body(settings: &Settings, messages: &[Message], new_limit_name: bool) -> Value {
    let mut body = json!({ "model": settings.model, "messages": messages });
    if let Some(temperature) = settings.temperature {
        body["temperature"] = temperature.into();
    }
    if let Some(limit) = settings.max_tokens {
        body[if new_limit_name { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
    }
    body
}

fn transport_failure(error: reqwest::Error) -> Failure {
    let root = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = root.map_or_else(|| error.to_string(), ToString::to_string);
    if error.is_connect() {
        let message = format!(
            "The provider could not be reached ({cause}). Check the base URL, and that the server is running."
        );
        Failure::new(FailureKind::Unreachable, message)
    } else if error.is_builder() {
        Failure::new(
            FailureKind::Misconfigured,
            format!("The request could not be made ({cause}). Check the key for stray characters."),
        )
    } else {
        Failure::new(FailureKind::Transient, format!("The call broke off ({cause})."))
    }
}
