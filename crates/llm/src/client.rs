//! One try at one call. What follows a failure is for `Service` to say.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use reqwest::header::CONTENT_TYPE;
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::manner::{Manner, blame_setting};
use crate::receiving::{Incoming, REPLY_LIMIT, silent, too_long};
use crate::{
    ApiKey, Billing, CallSettings, Endpoint, Failure, FailureKind, Message, Protocol, Reply,
    Service, Speaker, Usage, api, retry,
};

const LONGEST_MESSAGE: usize = 600;
/// A fault that takes longer may have come while the model was writing.
const QUICK_REFUSAL: Duration = Duration::from_secs(5);
const TESTING_TIME: Duration = Duration::from_secs(20);

/// For one model, since it learns how that must be asked.
pub struct Client {
    http: reqwest::Client,
    protocol: Protocol,
    endpoint: Endpoint,
    key: Option<ApiKey>,
    headers: Vec<(&'static str, String)>,
    manner: Mutex<Manner>,
    pub service: Service,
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
        if key
            .as_ref()
            .is_some_and(|key| !key.expose().bytes().all(|byte| (b' '..=b'~').contains(&byte)))
        {
            let message = "The key has a stray character in it. Set it again.";
            return Err(Failure::new(FailureKind::Misconfigured, message));
        }
        // A redirect could carry the key to another host.
        let mut builder = http_client().redirect(Policy::none());
        if endpoint.is_loopback() {
            builder = builder.no_proxy();
        }
        if !endpoint.is_secure() {
            // It would otherwise fail on a computer that has none.
            builder = builder.tls_certs_only([]);
        }
        Ok(Self {
            http: builder.build().map_err(Failure::from_transport)?,
            manner: Mutex::new(Manner::first(protocol, &endpoint)),
            service: Service::default(),
            headers: Vec::new(),
            protocol,
            endpoint,
            key,
        })
    }

    pub fn with_header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// The services that Grasp knows refuse a conversation that is too long, or are told to.
    pub fn may_drop_turns(&self) -> bool {
        self.protocol != Protocol::OpenRouter && Protocol::of(&self.endpoint).is_none()
    }

    /// Asks for the next turn of a conversation. It asks again only where that is free, and in another manner.
    pub async fn ask(
        &self,
        settings: &CallSettings,
        messages: &[Message],
        silence: Duration,
    ) -> Result<Reply, Failure> {
        loop {
            let manner = *self.manner();
            let sent = manner.applied(settings);
            let failure = match self.ask_in(manner, &sent, messages, silence).await {
                Ok(reply) => {
                    let has_instructions =
                        messages.first().is_some_and(|first| first.role == Speaker::System);
                    let were_instructions_folded = manner.folds_instructions && has_instructions;
                    return Ok(self.without_key(Reply { sent, were_instructions_folded, ..reply }));
                }
                Err(failure) => failure,
            };
            let next = manner.after(&failure, settings);
            if next == manner {
                // Once these settings have worked, a refusal that mentions one is about the prompt.
                let is_proven = failure.kind == FailureKind::Rejected && self.service.has_worked();
                let failure = if is_proven { failure } else { blame_setting(failure, &sent) };
                return Err(self.fit_to_show(failure));
            }
            // Another call may have learnt as much already, and more.
            let mut shared = self.manner();
            *shared = if *shared == manner { next } else { *shared };
            if failure.billing != Billing::Free {
                return Err(self.fit_to_show(Failure { kind: FailureKind::Broken, ..failure }));
            }
        }
    }

    /// In name order. One of Azure's deployments has no list, and is asked for a few tokens instead.
    pub async fn models(&self) -> Result<Vec<Model>, Failure> {
        if let Some(deployment) = self.endpoint.deployment() {
            let (model, max_tokens) = (deployment.to_owned(), Some(16));
            let settings = CallSettings { model, max_tokens, ..CallSettings::default() };
            let greeting = [Message::new(Speaker::User, "Say hello.")];
            return match self.ask(&settings, &greeting, TESTING_TIME).await {
                Err(failure) if failure.kind != FailureKind::Broken => Err(failure),
                _ => Ok(vec![Model { id: settings.model, shutdown_date: None }]),
            };
        }
        let is_anthropic = self.protocol == Protocol::Anthropic;
        let mut url =
            self.endpoint.route(self.protocol, if is_anthropic { "v1/models" } else { "models" });
        if is_anthropic {
            url.query_pairs_mut().append_pair("limit", "1000");
        }
        let listing = async {
            let response =
                self.send(self.http.get(url).timeout(TESTING_TIME), TESTING_TIME).await?;
            Incoming::new(response, TESTING_TIME).plain().await
        };
        let body = listing.await.map_err(|failure| self.fit_to_show(failure))?;
        let listed = body["data"].as_array().ok_or_else(|| {
            Failure::new(
                FailureKind::Misconfigured,
                "The address answers, but not with a list of \
                models. Check the base URL, which usually ends in /v1.",
            )
        })?;
        let text = |value: &Value| value.as_str().map(|text| self.hidden(text));
        let model = |entry: &Value| {
            Some(Model { id: text(&entry["id"])?, shutdown_date: text(&entry["shutdown_date"]) })
        };
        let mut models: Vec<Model> = listed.iter().filter_map(model).collect();
        models.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(models)
    }

    async fn ask_in(
        &self,
        manner: Manner,
        sent: &CallSettings,
        messages: &[Message],
        silence: Duration,
    ) -> Result<Reply, Failure> {
        let url = self.endpoint.route(self.protocol, manner.api.route());
        let body = api::request(self.protocol, manner, sent, messages).to_string();
        let request = self.http.post(url).header(CONTENT_TYPE, "application/json").body(body);
        let mut wait = None;
        let outcome = async {
            let mut response = self.send(request, silence).await?;
            let headers = std::mem::take(response.headers_mut());
            wait = retry::until_limit_resets(&headers);
            let body = Incoming::new(response, silence).reply(manner.api).await;
            let reply = body.and_then(|body| manner.api.read(&body, sent));
            reply.map_err(|failure| retry::advised(failure, &headers))
        };
        let reply = match outcome.await {
            Ok(reply) if reply.text.len() > REPLY_LIMIT => {
                return Err(too_long().after_using(reply.usage));
            }
            Err(failure) if failure.complaint.is_of_a_reply_cut_short() => {
                Reply::of("", String::new(), String::new(), "length")
            }
            outcome => outcome?,
        };
        self.service.note_success(wait);
        Ok(reply)
    }

    /// Gives a response whose status is a success.
    async fn send(&self, request: RequestBuilder, silence: Duration) -> Result<Response, Failure> {
        let began = std::time::Instant::now();
        let sending = tokio::time::timeout(silence, self.signed(request).send());
        let response =
            sending.await.map_err(|_| silent(silence))?.map_err(Failure::from_transport)?;
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = Incoming::new(response, silence).plain().await.unwrap_or_default();
        let failure = retry::advised(Failure::from_response(status, &body), &headers);
        let was_at_work = status >= 500 && began.elapsed() > QUICK_REFUSAL;
        Err(if was_at_work { failure.after_using(Usage::default()) } else { failure })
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

    fn manner(&self) -> MutexGuard<'_, Manner> {
        self.manner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn without_key(&self, mut reply: Reply) -> Reply {
        let others = [&mut reply.reasoning, &mut reply.model, &mut reply.finish_reason];
        for text in others.into_iter().flatten().chain([&mut reply.text]) {
            *text = self.hidden(text);
        }
        reply
    }

    fn hidden(&self, text: &str) -> String {
        let key = self.key.as_ref().filter(|key| key.is_no_word());
        key.map_or_else(|| text.to_owned(), |key| key.redact(text))
    }

    fn fit_to_show(&self, mut failure: Failure) -> Failure {
        if let Some(key) = &self.key {
            failure.message = key.redact(&failure.message);
        }
        if let Some((end, _)) = failure.message.char_indices().nth(LONGEST_MESSAGE) {
            failure.message.replace_range(end.., "…");
        }
        failure.complaint = Box::default();
        failure
    }
}
