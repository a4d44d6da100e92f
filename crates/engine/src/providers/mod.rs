//! The services that models are called through: those of the environment, and those an admin adds.

mod connection;
mod sealing;

use llm::{Endpoint, Model, Protocol};

pub use connection::{Choice, Route};
pub(crate) use connection::{Connection, connect, route};

use crate::access::{Caller, Role};
use crate::db::{json, sql};
use crate::error::ensure;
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

pub struct NewProvider<'a> {
    pub name: &'a str,
    pub protocol: &'a str,
    /// Empty for the protocol's own service.
    pub base_url: &'a str,
    pub key: &'a str,
}

/// Those that are set up, or failing any OpenAI, with what it lacks.
pub async fn list(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Provider>> {
    caller.require(Role::Grader)?;
    let stored = sql("SELECT * FROM providers ORDER BY name").all(&engine.db).await?;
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
    for row in stored {
        let (name, protocol) =
            (row.get::<String>("name")?, protocol_named(&row.get::<String>("protocol")?)?);
        let has_key = row.get::<Option<String>>("sealed_key")?.is_some();
        providers.push(described(engine, &name, protocol, row.get("base_url")?, has_key).await?);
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
    let listing =
        sql("SELECT models, listed_at FROM model_lists WHERE provider = $1 AND base_url = $2");
    let listing = listing.bind(name).bind(&base_url).optional(&engine.db).await?;
    let usable = async {
        connection::key_for(engine, &route(engine, Caller::Operator, Choice::named(name)).await?)
            .await
    };
    Ok(Provider {
        name: name.to_owned(),
        protocol,
        base_url,
        has_key,
        problem: usable.await.err().map(|error| error.to_string()),
        is_stored: Protocol::named(name).is_none(),
        models: listing.as_ref().map(|row| row.json("models")).transpose()?.unwrap_or_default(),
        listed_at: listing.map(|row| row.get("listed_at")).transpose()?,
    })
}

/// Replaces one of the same name, key and all: an old key never follows a new address.
pub async fn add(engine: &Engine, caller: Caller<'_>, new: NewProvider<'_>) -> Result<()> {
    caller.require(Role::Admin)?;
    let (name, protocol) = (new.name.trim(), protocol_named(new.protocol)?);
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
    sql("INSERT INTO providers (name, protocol, base_url, sealed_key) VALUES ($1, $2, $3, $4)
         ON CONFLICT (name) DO UPDATE SET protocol = $2, base_url = $3, sealed_key = $4")
    .bind(name)
    .bind(protocol.word())
    .bind(endpoint.to_string())
    .bind(sealed.as_deref())
    .commit(&engine.db)
    .await
    .map(drop)
}

pub async fn remove(engine: &Engine, caller: Caller<'_>, name: &str) -> Result<()> {
    caller.require(Role::Admin)?;
    match sql("DELETE FROM providers WHERE name = $1").bind(name).commit(&engine.db).await? {
        0 => Err(Error::NotFound(format!("No provider named {name} has been added."))),
        _ => engine.db.forget_deleted().await,
    }
}

/// Asks the provider for its models, which costs nothing, and keeps the list for researchers.
pub async fn test(engine: &Engine, caller: Caller<'_>, name: &str) -> Result<Vec<Model>> {
    caller.require(Role::Researcher)?;
    let route = route(engine, caller, Choice::named(name)).await?;
    let connection = connect(engine, &route).await?;
    let models = connection.client.models().await.map_err(|failure| {
        Error::Invalid(connection.reason_to_pause(&failure).unwrap_or(failure.message))
    })?;
    sql("INSERT INTO model_lists (provider, base_url, models, listed_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (provider, base_url) DO UPDATE SET models = $3, listed_at = $4")
    .bind(name)
    .bind(route.base_url)
    .bind(json(&models)?)
    .bind(engine.now())
    .commit(&engine.db)
    .await?;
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
