use std::fmt;

use url::{Host, Url};

use crate::Protocol;

const DEPLOYMENTS: &str = "/openai/deployments/";
const ROUTES: [&str; 3] = ["/chat/completions", "/responses", "/messages"];

/// A provider's base URL, known to be usable and to hold no password.
#[derive(Debug, Clone, PartialEq)]
pub struct Endpoint(Url);

impl Endpoint {
    pub fn parse(base_url: &str) -> Result<Self, String> {
        let mut url = Url::parse(base_url.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or("The base URL must be a web address, such as http://localhost:11434/v1.")?;
        let names_a_secret = |name: &str| {
            ["key", "token", "secret"].iter().any(|word| name.to_lowercase().contains(word))
        };
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query_pairs().any(|(name, _)| names_a_secret(&name))
        {
            return Err(
                "The base URL is stored and shown, so it may not hold a password or a key.".into(),
            );
        }
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(&path);
        url.set_fragment(None);
        Ok(Self(url))
    }

    pub(crate) fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default()
    }

    /// The deployment that one of Azure's classic addresses is for.
    pub(crate) fn deployment(&self) -> Option<&str> {
        self.0.path().split_once(DEPLOYMENTS)?.1.split('/').next()
    }

    pub(crate) fn is_for_responses(&self) -> bool {
        self.0.path().ends_with("/responses")
    }

    pub(crate) fn is_secure(&self) -> bool {
        self.0.scheme() == "https"
    }

    pub(crate) fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    /// Keeps the base's query, which Azure's classic addresses need.
    pub(crate) fn route(&self, protocol: Protocol, route: &str) -> Url {
        let (mut url, path) = (self.0.clone(), self.0.path().trim_end_matches('/'));
        // People paste the whole address that their provider shows them.
        let mut base =
            ROUTES.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path).to_owned();
        let is_azure = [Some(protocol), Protocol::of(self)].contains(&Some(Protocol::Azure));
        if route.starts_with("v1/") {
            // Anthropic's routes begin with the `/v1` that other providers' bases end with.
            base.truncate(base.strip_suffix("/v1").unwrap_or(&base).len());
        } else if let Some((resource, _)) =
            base.split_once(DEPLOYMENTS).filter(|_| route == "responses")
        {
            base = format!("{resource}/openai/v1");
            url.set_query(None);
        } else if is_azure && ["", "/openai"].contains(&path) {
            base = "/openai/v1".to_owned();
            url.set_query(None);
        }
        url.set_path(&format!("{base}/{route}"));
        url
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

/// A secret. It has no `Debug` or `Display`, so it cannot slip into a log.
#[derive(Clone)]
pub struct ApiKey(String);

impl ApiKey {
    pub fn new(key: &str) -> Option<Self> {
        Some(key.trim()).filter(|key| !key.is_empty()).map(|key| Self(key.to_owned()))
    }

    pub(crate) fn expose(&self) -> &str {
        &self.0
    }

    /// Some servers quote the key that they refuse. Placeholders such as `x` are left alone,
    /// since hiding those would garble the message.
    pub(crate) fn redact(&self, text: &str) -> String {
        if self.0.len() < 6 { text.to_owned() } else { text.replace(&self.0, "[key]") }
    }

    /// A placeholder such as `ollama` may well be a word of an answer, which must stay as it is.
    pub(crate) fn is_no_word(&self) -> bool {
        self.0.len() >= 16
    }
}
