//! Which key goes to which address.

use llm::{ApiKey, Client, Endpoint, Failure, FailureKind, Protocol};
use serde::{Deserialize, Serialize};

use super::{StoredProvider, protocol_named, sealing};
use crate::db::sql;
use crate::error::ensure;
use crate::model::{Caller, Role};
use crate::{Engine, Error, Result};

const OPENAI_HEADERS: [(&str, &str); 2] =
    [("OPENAI_ORG_ID", "openai-organization"), ("OPENAI_PROJECT_ID", "openai-project")];

/// A provider as someone asks for it. With nothing set, it is the environment's `openai`.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct ProviderChoice {
    pub provider: Option<String>,
    pub base_url: Option<String>,
    #[serde(skip)]
    pub api_key_env: Option<String>,
}

impl ProviderChoice {
    pub fn named(provider: &str) -> Self {
        Self { provider: Some(provider.to_owned()), ..Self::default() }
    }
}

/// Where calls go, and where their key is found. It never holds the key.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Route {
    pub provider: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub api_key_env: Option<String>,
}

pub struct ProviderConnection {
    pub client: Client,
    /// What to do if the provider refuses access.
    key_remedy: String,
}

impl ProviderConnection {
    pub fn with_remedy(&self, failure: &Failure) -> String {
        let remedy = match failure.kind {
            FailureKind::KeyRefused => &self.key_remedy,
            FailureKind::RateLimited => "Wait a while, or allow fewer calls a minute.",
            FailureKind::Unavailable => "Wait until it is back.",
            _ => return failure.to_string(),
        };
        let advised =
            failure.retry_after.map(|wait| wait.as_secs() / 60).filter(|minutes| *minutes > 1);
        let advised = advised.map(|minutes| format!(" It asks for a wait of {minutes} minutes."));
        format!("{failure}{} {remedy}", advised.unwrap_or_default())
    }
}

pub async fn route(engine: &Engine, caller: Caller<'_>, choice: ProviderChoice) -> Result<Route> {
    let ProviderChoice { provider, base_url, api_key_env } = choice;
    // Only an admin decides where the server connects to, and which of its secrets is sent.
    if base_url.is_some() || api_key_env.is_some() {
        caller.require(Role::Admin)?;
    }
    let given = base_url.as_deref().map(Endpoint::parse).transpose().map_err(Error::Invalid)?;
    let provider = provider.unwrap_or_else(|| {
        given.as_ref().and_then(Protocol::of).unwrap_or_default().word().to_owned()
    });
    let (protocol, endpoint) = match (Protocol::named(&provider), given) {
        (Some(protocol), Some(endpoint)) => (protocol, endpoint),
        (Some(protocol), None) => (protocol, environment_endpoint(engine, protocol)?),
        (None, given) => {
            let stored = stored(engine, &provider).await?;
            ensure(
                given.is_none(),
                "That provider has a base URL of its own. Leave this one empty.",
            )?;
            let endpoint = Endpoint::parse(&stored.base_url).map_err(Error::Internal)?;
            (protocol_named(&stored.protocol)?, endpoint)
        }
    };
    // Unless it is told not to, OpenRouter drops settings and history in silence.
    let is_openrouter =
        protocol == Protocol::OpenAi && Protocol::of(&endpoint) == Some(Protocol::OpenRouter);
    let protocol = if is_openrouter { Protocol::OpenRouter } else { protocol };
    Ok(Route { provider, protocol, base_url: endpoint.to_string(), api_key_env })
}

pub async fn connect(engine: &Engine, route: &Route) -> Result<ProviderConnection> {
    let (key, key_remedy) = key_for(engine, route).await?;
    let endpoint = Endpoint::parse(&route.base_url).map_err(Error::Invalid)?;
    let is_own = route.provider == Protocol::OpenAi.word()
        && is_home_of(engine, Protocol::OpenAi, &endpoint);
    let mut client = Client::new(route.protocol, endpoint, key)
        .map_err(|failure| Error::Invalid(failure.message))?;
    for (name, header) in OPENAI_HEADERS.into_iter().filter(|_| is_own) {
        if let Some(value) = variable(engine, name) {
            client = client.with_header(header, value);
        }
    }
    Ok(ProviderConnection { client, key_remedy })
}

/// A key goes only to the base URL that it was set with, unless the route names its variable.
/// With it comes the remedy, should it be refused.
pub(super) async fn key_for(engine: &Engine, route: &Route) -> Result<(Option<ApiKey>, String)> {
    let endpoint = Endpoint::parse(&route.base_url).map_err(Error::Invalid)?;
    let (key, remedy) = match (&route.api_key_env, Protocol::named(&route.provider)) {
        (Some(name), _) => {
            // Someone who passes the key itself must not find it in a message.
            let is_name = name.len() <= 64
                && name.starts_with(|first: char| !first.is_ascii_digit())
                && !name.contains(|letter: char| letter.is_lowercase() || letter == '-');
            ensure(
                is_name || variable(engine, name).is_some(),
                "No variable of that name is set. --api-key-env takes a variable's name, not the key itself.",
            )?;
            from_variable(engine, name)
        }
        (None, Some(protocol)) if is_home_of(engine, protocol, &endpoint) => {
            from_variable(engine, &variable_name(protocol, "API_KEY"))
        }
        (None, Some(protocol)) => (
            None,
            format!(
                "No key was sent, because {} goes only to {}. Set both for this provider, add it \
                 as a provider, or name the variable that holds its key with --api-key-env.",
                variable_name(protocol, "API_KEY"),
                variable_name(protocol, "BASE_URL")
            ),
        ),
        (None, None) => (
            stored_key(engine, route).await?,
            format!("An admin can give {} a valid key by adding it again.", route.provider),
        ),
    };
    if key.is_none() && (Protocol::of(&endpoint).is_some() || route.api_key_env.is_some()) {
        return Err(Error::Invalid(remedy));
    }
    Ok((key, remedy))
}

fn from_variable(engine: &Engine, name: &str) -> (Option<ApiKey>, String) {
    let key = variable(engine, name).and_then(ApiKey::new);
    let remedy = match key {
        Some(_) => format!(
            "Set {name} to a key that is valid there, in the environment that starts Grasp."
        ),
        None => format!(
            "No API key is set. Set {name} in the environment that starts Grasp, or have an admin add a provider."
        ),
    };
    (key, remedy)
}

async fn stored(engine: &Engine, name: &str) -> Result<StoredProvider> {
    let found = engine.db.optional(sql!("SELECT * FROM providers WHERE name = $1", name)).await?;
    found.ok_or_else(|| {
        let built_in = Protocol::ALL.map(Protocol::word).join(", ");
        Error::Invalid(format!(
            "There is no provider named {name}. Use {built_in}, or one that an admin has added."
        ))
    })
}

async fn stored_key(engine: &Engine, route: &Route) -> Result<Option<ApiKey>> {
    let stored = stored(engine, &route.provider).await?;
    if stored.base_url != route.base_url {
        return Err(Error::Invalid(format!(
            "The provider {} is no longer at {}, so this cannot go on. Start anew.",
            route.provider, route.base_url
        )));
    }
    let Some(sealed) = stored.sealed_key else { return Ok(None) };
    Ok(ApiKey::new(&sealing::unseal(engine, &sealed, &route.base_url)?))
}

fn variable<'a>(engine: &'a Engine, name: &str) -> Option<&'a str> {
    engine.environment.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
}

fn variable_name(protocol: Protocol, what: &str) -> String {
    let prefix = if protocol == Protocol::Azure {
        "AZURE_OPENAI".to_owned()
    } else {
        protocol.word().to_uppercase()
    };
    format!("{prefix}_{what}")
}

pub(super) fn is_in_environment(engine: &Engine, protocol: Protocol) -> bool {
    ["API_KEY", "BASE_URL"]
        .iter()
        .any(|what| variable(engine, &variable_name(protocol, what)).is_some())
}

pub(super) fn environment_key(engine: &Engine, protocol: Protocol) -> Option<ApiKey> {
    from_variable(engine, &variable_name(protocol, "API_KEY")).0
}

pub(super) fn environment_endpoint(engine: &Engine, protocol: Protocol) -> Result<Endpoint> {
    let name = variable_name(protocol, "BASE_URL");
    let base_url = variable(engine, &name).or(protocol.home());
    let base_url = base_url.ok_or_else(|| {
        Error::Invalid(format!("Set {name} to your resource's address, or give a base URL."))
    })?;
    Endpoint::parse(base_url)
        .map_err(|problem| Error::Invalid(format!("{name} is wrong. {problem}")))
}

fn is_home_of(engine: &Engine, protocol: Protocol, endpoint: &Endpoint) -> bool {
    environment_endpoint(engine, protocol).is_ok_and(|home| home == *endpoint)
}
