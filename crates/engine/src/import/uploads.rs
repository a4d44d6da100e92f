//! A file between its preview and its import. It may hold names, so it is not kept for long.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::db::sql;
use crate::error::invalid;
use crate::model::{Account, Role};
use crate::time::HOUR;
use crate::{Engine, Error, Result, token};

/// Gives the token that fetches it.
pub async fn keep(engine: &Engine, account: &Account, bytes: &[u8]) -> Result<String> {
    const KEEP: &str =
        "INSERT INTO uploads (token_hash, account_id, data, expires_at) VALUES ($1, $2, $3, $4)";
    account.caller().require(Role::Researcher)?;
    let (token, data) = (token::new(), STANDARD.encode(bytes));
    engine
        .db
        .change(sql!(KEEP, token::hash(&token), account.id, data, engine.now() + HOUR))
        .await?;
    Ok(token)
}

pub async fn fetch(engine: &Engine, account: &Account, token: &str) -> Result<Vec<u8>> {
    const FETCH: &str =
        "SELECT data FROM uploads WHERE token_hash = $1 AND account_id = $2 AND expires_at > $3";
    match engine
        .db
        .optional::<String>(sql!(FETCH, token::hash(token), account.id, engine.now()))
        .await?
    {
        Some(data) => STANDARD.decode(data).map_err(Error::internal),
        None => invalid(
            "Choose the file. One that you chose earlier is kept for an hour, or until it is imported.",
        ),
    }
}

pub async fn discard(engine: &Engine, token: &str) -> Result<()> {
    engine.db.change(sql!("DELETE FROM uploads WHERE token_hash = $1", token::hash(token))).await?;
    engine.db.forget_deleted().await.map(drop)
}

pub(crate) async fn forget_expired(engine: &Engine) -> Result<()> {
    match engine.db.change(sql!("DELETE FROM uploads WHERE expires_at <= $1", engine.now())).await?
    {
        0 => Ok(()),
        _ => engine.db.forget_deleted().await.map(drop),
    }
}
