use std::error::Error as _;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::RequestBuilder;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::redirect::Policy;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::Instant;

use crate::request::{self, Manner};
use crate::{
    ApiKey, CallSettings, Endpoint, Failure, FailureKind, Message, Protocol, Reply, Speaker, Usage,
    retry,
};

const REPLY_LIMIT: usize = 1024 * 1024;
/// JSON can spend six bytes on one byte of text.
const BODY_LIMIT: usize = 8 * REPLY_LIMIT;
const LONGEST_MESSAGE: usize = 600;
const LISTING_TIME: Duration = Duration::from_secs(20);
const LONGEST_NAP: Duration = Duration::from_millis(250);

pub struct Client {
    http: reqwest::Client,
    protocol: Protocol,
    endpoint: Endpoint,
    key: Option<ApiKey>,
    headers: Vec<(&'static str, String)>,
    learnt: Mutex<Learnt>,
}

pub struct Call {
    pub outcome: Result<Reply, Failure>,
    /// What each try that gave no answer used.
    pub wasted: Vec<Usage>,
}

/// What earlier calls have shown, which concurrent ones share.
struct Learnt {
    manner: Manner,
    /// The provider has said that its rate limit is used up until then.
    limited_until: Instant,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub id: String,
    pub shutdown_date: Option<String>,
}

/// With TLS set up.
pub fn http_client() -> reqwest::ClientBuilder {
    // This fails only when a provider is installed already.
    #[expect(deprecated, reason = "the alternative, aws-lc, adds minutes to a first build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().connect_timeout(Duration::from_secs(5))
}

impl Client {
    pub fn new(
        protocol: Protocol,
        endpoint: Endpoint,
        key: Option<ApiKey>,
    ) -> Result<Self, Failure> {
        let mut builder = http_client()
            // A redirect could carry the key to another host.
            .redirect(Policy::none())
            .timeout(Duration::from_secs(600));
        if endpoint.is_loopback() {
            builder = builder.no_proxy();
        }
        let http = builder.build().map_err(transport_failure)?;
        let has_new_limit_name = Protocol::of(&endpoint) == Some(Protocol::OpenAi);
        let manner = Manner { has_new_limit_name, ..Manner::default() };
        let learnt = Mutex::new(Learnt { manner, limited_until: Instant::now() });
        Ok(Self { http, protocol, endpoint, key, headers: Vec::new(), learnt })
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// How long until the provider takes calls again, by its own word.
    pub fn time_to_wait(&self) -> Duration {
        self.learnt().limited_until.saturating_duration_since(Instant::now())
    }

    /// Asks for the next turn of a conversation, retrying faults that may pass.
    pub async fn complete(
        &self,
        settings: &CallSettings,
        messages: &[Message],
    ) -> Result<Reply, Failure> {
        self.complete_while(settings, messages, |_| true).await.outcome
    }

    /// The same, but a fault is waited out only while `is_patient` says so.
    pub async fn complete_while(
        &self,
        settings: &CallSettings,
        messages: &[Message],
        is_patient: impl Fn(&Failure) -> bool,
    ) -> Call {
        let (mut retries, mut wasted) = (0, Vec::new());
        let outcome = loop {
            let manner = self.learnt().manner;
            let failure =
                match self.ask(&request::body(self.protocol, manner, settings, messages)).await {
                    Ok(reply) => {
                        let has_instructions =
                            messages.first().is_some_and(|first| first.role == Speaker::System);
                        break Ok(Reply {
                            were_instructions_folded: manner.folds_instructions && has_instructions,
                            ..reply
                        });
                    }
                    Err(failure) => failure,
                };
            wasted.extend(failure.usage.as_deref());
            if manner.after(&failure) != manner {
                let mut learnt = self.learnt();
                learnt.manner = learnt.manner.after(&failure);
                continue;
            }
            let wait = retry::delay(&failure, retries);
            if let (Some(wait), FailureKind::RateLimited) = (wait, failure.kind) {
                self.hold_back(wait);
            }
            let until = Instant::now() + wait.unwrap_or_default();
            while Instant::now() < until && is_patient(&failure) {
                tokio::time::sleep_until(until.min(Instant::now() + LONGEST_NAP)).await;
            }
            if wait.is_none() || !is_patient(&failure) {
                break Err(self.fit_to_show(request::blame_setting(failure, settings)));
            }
            retries += 1;
        };
        Call { outcome, wasted }
    }

    /// In name order.
    pub async fn models(&self) -> Result<Vec<Model>, Failure> {
        if let Some(deployment) = self.endpoint.deployment() {
            return Ok(vec![Model { id: deployment.to_owned(), shutdown_date: None }]);
        }
        let is_anthropic = self.protocol == Protocol::Anthropic;
        let mut url = self.endpoint.route(if is_anthropic { "v1/models" } else { "models" });
        if is_anthropic {
            url.query_pairs_mut().append_pair("limit", "1000");
        }
        let listing = self.send(self.http.get(url).timeout(LISTING_TIME)).await;
        let (body, _) = listing.map_err(|failure| self.fit_to_show(failure))?;
        let listed = body["data"].as_array().ok_or_else(|| {
            Failure::new(
                FailureKind::Misconfigured,
                "The address answers, but not with a list of \
                models. Check the base URL, which usually ends in /v1.",
            )
        })?;
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let model = |entry: &Value| {
            Some(Model { id: text(&entry["id"])?, shutdown_date: text(&entry["shutdown_date"]) })
        };
        let mut models: Vec<Model> = listed.iter().filter_map(model).collect();
        models.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(models)
    }

    async fn ask(&self, body: &Value) -> Result<Reply, Failure> {
        let is_anthropic = self.protocol == Protocol::Anthropic;
        let url =
            self.endpoint.route(if is_anthropic { "v1/messages" } else { "chat/completions" });
        let request =
            self.http.post(url).header(CONTENT_TYPE, "application/json").body(body.to_string());
        let (body, headers) = self.send(request).await?;
        if let Some(wait) = retry::until_limit_resets(&headers) {
            self.hold_back(wait);
        }
        match if is_anthropic { Reply::from_message(&body) } else { Reply::from_completion(&body) }
        {
            Ok(reply) if reply.text.len() > REPLY_LIMIT => Err(too_long()),
            outcome => outcome.map_err(|failure| retry::advised(failure, &headers)),
        }
    }

    /// The body and headers of a response whose status is a success.
    async fn send(&self, request: RequestBuilder) -> Result<(Value, HeaderMap), Failure> {
        let mut response = self.signed(request).send().await.map_err(transport_failure)?;
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(transport_failure)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > BODY_LIMIT {
                return Err(too_long());
            }
        }
        let mut text = String::from_utf8_lossy(&bytes);
        if let Some(key) = self.key.as_ref().filter(|key| key.is_no_word()) {
            text = key.redact(&text).into();
        }
        let body = serde_json::from_str(&text).unwrap_or_else(|_| Value::from(text.trim()));
        match response.status() {
            status if status.is_success() => Ok((body, response.headers().clone())),
            status => Err(retry::advised(
                Failure::from_response(status.as_u16(), &body),
                response.headers(),
            )),
        }
    }

    fn signed(&self, mut request: RequestBuilder) -> RequestBuilder {
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        if self.protocol == Protocol::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        match (self.key.as_ref().map(ApiKey::expose), self.protocol) {
            (None, _) => request,
            (Some(key), Protocol::Anthropic) => request.header("x-api-key", key),
            (Some(key), Protocol::Azure) => request.header("api-key", key),
            (Some(key), Protocol::OpenAi | Protocol::OpenRouter) => request.bearer_auth(key),
        }
    }

    fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hold_back(&self, wait: Duration) {
        let mut learnt = self.learnt();
        learnt.limited_until = learnt.limited_until.max(Instant::now() + wait);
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

fn too_long() -> Failure {
    Failure::new(
        FailureKind::Rejected,
        "The reply is over the limit of 1 MB; set a lower maximum of tokens.",
    )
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
