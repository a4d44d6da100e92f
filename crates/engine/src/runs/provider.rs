//! Which key goes to which address.

use llm::{ApiKey, Client, Endpoint, Failure, FailureKind, OPENAI_BASE_URL};

use crate::access::{Caller, Role};
use crate::{Engine, Error, Result};

const KEY_VARIABLE: &str = "OPENAI_API_KEY";
const BASE_URL_VARIABLE: &str = "OPENAI_BASE_URL";

/// The provider that this process's environment sets up.
pub struct DefaultProvider {
    pub base_url: String,
    pub has_key: bool,
    pub needs_key: bool,
}

pub struct Connection {
    pub client: Client,
    /// What to do if the provider refuses access.
    key_remedy: String,
}

impl Connection {
    /// Faults that would fail every other call too, and say nothing about the model.
    pub fn reason_to_pause(&self, failure: &Failure) -> Option<String> {
        match failure.kind {
            FailureKind::KeyRefused => Some(format!("{failure} {}", self.key_remedy)),
            FailureKind::RateLimited => Some(format!("{failure} Wait a while before resuming.")),
            FailureKind::QuotaSpent | FailureKind::Misconfigured | FailureKind::Unreachable => {
                Some(failure.to_string())
            }
            FailureKind::Transient
            | FailureKind::ContextOverflow
            | FailureKind::Filtered
            | FailureKind::Rejected => None,
        }
    }
}

/// Where the server connects to is the admin's business. Others get the default.
pub fn chosen_endpoint(
    engine: &Engine,
    caller: Caller<'_>,
    base_url: Option<&str>,
) -> Result<Endpoint> {
    let Some(base_url) = base_url else { return default_endpoint(engine) };
    caller.require(Role::Admin)?;
    Endpoint::parse(base_url).map_err(Error::Invalid)
}

pub fn default_provider(engine: &Engine) -> Result<DefaultProvider> {
    let endpoint = default_endpoint(engine)?;
    Ok(DefaultProvider {
        base_url: endpoint.to_string(),
        has_key: key(engine, KEY_VARIABLE).is_some(),
        needs_key: endpoint.is_openai(),
    })
}

fn default_endpoint(engine: &Engine) -> Result<Endpoint> {
    let base_url = engine.environment.get(BASE_URL_VARIABLE).filter(|url| !url.trim().is_empty());
    Endpoint::parse(base_url.map_or(OPENAI_BASE_URL, |url| url))
        .map_err(|problem| Error::Invalid(format!("{BASE_URL_VARIABLE} is wrong. {problem}")))
}

/// `OPENAI_API_KEY` goes only to the base URL that it was set with, unless the run names it.
pub fn connect(engine: &Engine, base_url: &str, api_key_env: Option<&str>) -> Result<Connection> {
    let endpoint = Endpoint::parse(base_url).map_err(Error::Invalid)?;
    let is_default = default_endpoint(engine).is_ok_and(|default| default == endpoint);
    let variable = api_key_env.or(is_default.then_some(KEY_VARIABLE));
    let key = variable.and_then(|variable| key(engine, variable));
    // Someone who passes the key itself must not find it in a message.
    if key.is_none()
        && variable.is_some_and(|name| {
            name.contains(|letter: char| letter.is_lowercase() || letter == '-')
        })
    {
        return Err(Error::invalid(
            "No variable of that name is set. --api-key-env takes a variable's name, not the key itself.",
        ));
    }
    let key_remedy = match (variable, &key) {
        (Some(variable), Some(_)) => format!(
            "Set {variable} to a key that is valid there, in the environment that starts Grasp."
        ),
        (Some(variable), None) => {
            format!("No API key is set. Set {variable} in the environment that starts Grasp.")
        }
        (None, _) => format!(
            "No key was sent, because {KEY_VARIABLE} goes only to {BASE_URL_VARIABLE}. Set both for this \
             provider, or name the variable that holds its key with --api-key-env."
        ),
    };
    if key.is_none() && (endpoint.is_openai() || api_key_env.is_some()) {
        return Err(Error::Invalid(key_remedy));
    }
    let client = Client::new(endpoint, key).map_err(|failure| Error::Invalid(failure.message))?;
    Ok(Connection { client, key_remedy })
}

fn key(engine: &Engine, variable: &str) -> Option<ApiKey> {
    ApiKey::new(engine.environment.get(variable)?)
}
