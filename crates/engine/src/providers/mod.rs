//! The services that models are called through: those of the environment, and those an admin adds.

mod connection;
mod sealing;

pub use connection::{ProviderChoice, Route};
pub(crate) use connection::{ProviderConnection, connect, route};

use llm::{Endpoint, Model, Protocol};
use serde::Deserialize;

use crate::db::{json, sql};
use crate::error::ensure;
use crate::model::{Caller, Role};
use crate::time::Millis;
use crate::{Engine, Error, Result};
use connection::{environment_endpoint, environment_key};

#[derive(Debug, Clone)]
pub struct Provider {
    pub name: String,
    pub protocol: Protocol,
    pub base_url: String,
    pub has_key: bool,
    /// Why it cannot be used as it stands.
    pub problem: Option<String>,
    /// False of one that comes from the environment.
    pub is_stored: bool,
    /// As of its last test.
    pub models: Vec<Model>,
    pub listed_at: Option<Millis>,
}

#[derive(Deserialize)]
struct StoredProvider {
    name: String,
    protocol: String,
    base_url: String,
    sealed_key: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NewProvider {
    pub name: String,
    pub protocol: String,
    /// Empty for the protocol's own service.
    pub base_url: String,
    pub key: String,
}

/// Those that are set up, or failing any OpenAI, with what it lacks.
pub async fn list(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Provider>> {
    caller.require(Role::Grader)?;
    let stored =
        engine.db.all::<StoredProvider>(sql!("SELECT * FROM providers ORDER BY name")).await?;
    let mut protocols = Protocol::ALL.to_vec();
    protocols.retain(|&protocol| connection::is_in_environment(engine, protocol));
    if protocols.is_empty() && stored.is_empty() {
        protocols.push(Protocol::OpenAi);
    }
    let mut providers = Vec::new();
    for protocol in protocols {
        let base_url = environment_endpoint(engine, protocol).map(|endpoint| endpoint.to_string());
        let has_key = environment_key(engine, protocol).is_some();
        providers.push(
            described(engine, protocol.word(), protocol, base_url.unwrap_or_default(), has_key)
                .await?,
        );
    }
    for StoredProvider { name, protocol, base_url, sealed_key } in stored {
        providers.push(
            described(engine, &name, protocol_named(&protocol)?, base_url, sealed_key.is_some())
                .await?,
        );
    }
    Ok(providers)
}

async fn described(
    engine: &Engine,
    name: &str,
    protocol: Protocol,
    base_url: String,
    has_key: bool,
) -> Result<Provider> {
    const LISTING: &str =
        "SELECT models, listed_at FROM model_lists WHERE provider = $1 AND base_url = $2";
    let (models, listed_at) = engine.db.optional(sql!(LISTING, name, base_url)).await?.unzip();
    let usable = async {
        connection::key_for(
            engine,
            &route(engine, Caller::Operator, ProviderChoice::named(name)).await?,
        )
        .await
    };
    Ok(Provider {
        name: name.to_owned(),
        protocol,
        base_url,
        has_key,
        problem: usable.await.err().map(|error| error.to_string()),
        is_stored: Protocol::named(name).is_none(),
        models: models.unwrap_or_default(),
        listed_at,
    })
}

/// Replaces one of the same name, key and all: an old key never follows a new address.
pub async fn add(engine: &Engine, caller: Caller<'_>, new: NewProvider) -> Result<()> {
    caller.require(Role::Admin)?;
    let (name, protocol) = (new.name.trim(), protocol_named(&new.protocol)?);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    ensure(
        is_plain && (1..=64).contains(&name.len()),
        "A provider's name is 1 to 64 letters, digits, - or _.",
    )?;
    if Protocol::named(name).is_some() {
        return Err(Error::Invalid(format!(
            "{name} names the provider that the environment sets up. Choose another name, such as our-{name}."
        )));
    }
    let base_url = Some(new.base_url.trim()).filter(|url| !url.is_empty()).or(protocol.home());
    let base_url = base_url.ok_or_else(|| {
        Error::invalid("Give the base URL, such as https://RESOURCE.openai.azure.com/openai/v1.")
    })?;
    let endpoint = Endpoint::parse(base_url).map_err(Error::Invalid)?;
    let key = Some(new.key.trim()).filter(|key| !key.is_empty());
    ensure(key.is_some() || Protocol::of(&endpoint).is_none(), "This provider needs an API key.")?;
    ensure(
        key.is_none_or(|key| key.bytes().all(|byte| byte.is_ascii_graphic())),
        "The key has a space or a stray character in it. Paste it again.",
    )?;
    let sealed = key.map(|key| sealing::seal(engine, key, &endpoint.to_string())).transpose()?;
    const ADD: &str = "
        INSERT INTO providers (name, protocol, base_url, sealed_key) VALUES ($1, $2, $3, $4)
        ON CONFLICT (name) DO UPDATE SET protocol = $2, base_url = $3, sealed_key = $4";
    engine.db.change(sql!(ADD, name, protocol.word(), endpoint.to_string(), sealed)).await.map(drop)
}

pub async fn remove(engine: &Engine, caller: Caller<'_>, name: &str) -> Result<()> {
    caller.require(Role::Admin)?;
    match engine.db.change(sql!("DELETE FROM providers WHERE name = $1", name)).await? {
        0 => Err(Error::NotFound(format!("No provider named {name} has been added."))),
        _ => engine.db.forget_deleted().await.map(drop),
    }
}

/// Asks the provider for its models, and keeps the list for researchers.
pub async fn test(engine: &Engine, caller: Caller<'_>, name: &str) -> Result<Vec<Model>> {
    caller.require(Role::Researcher)?;
    let route = route(engine, caller, ProviderChoice::named(name)).await?;
    let connection = connect(engine, &route).await?;
    let models = connection
        .client
        .models()
        .await
        .map_err(|failure| Error::Invalid(connection.with_remedy(&failure)))?;
    const KEEP: &str = "
        INSERT INTO model_lists (provider, base_url, models, listed_at) VALUES ($1, $2, $3, $4)
        ON CONFLICT (provider, base_url) DO UPDATE SET models = $3, listed_at = $4";
    engine.db.change(sql!(KEEP, name, route.base_url, json(&models)?, engine.now())).await?;
    Ok(models)
}

fn protocol_named(word: &str) -> Result<Protocol> {
    Protocol::named(word).ok_or_else(|| {
        Error::Invalid(format!(
            "`{word}` is not one of: {}.",
            Protocol::ALL.map(Protocol::word).join(", ")
        ))
    })
}
