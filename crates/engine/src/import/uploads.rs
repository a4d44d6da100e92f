//! A file between its preview and its import. It may hold names, so it is not kept for long.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::access::{Account, Role};
use crate::db::sql;
use crate::time::HOUR;
use crate::{Engine, Error, Result, token};

/// Gives the token that fetches it.
pub async fn keep(engine: &Engine, account: &Account, bytes: &[u8]) -> Result<String> {
    account.caller().require(Role::Researcher)?;
    let token = token::new();
    sql("INSERT INTO uploads (token_hash, account_id, data, expires_at) VALUES ($1, $2, $3, $4)")
        .bind(token::hash(&token))
        .bind(account.id)
        .bind(STANDARD.encode(bytes))
        .bind(engine.now() + HOUR)
        .commit(&engine.db)
        .await?;
    Ok(token)
}

pub async fn fetch(engine: &Engine, account: &Account, token: &str) -> Result<Vec<u8>> {
    let found = sql(
        "SELECT data FROM uploads WHERE token_hash = $1 AND account_id = $2 AND expires_at > $3",
    )
    .bind(token::hash(token))
    .bind(account.id)
    .bind(engine.now())
    .optional(&engine.db)
    .await?;
    let row = found.ok_or_else(|| Error::invalid("Choose the file. One that you chose earlier is kept for an hour, or until it is imported."))?;
    STANDARD.decode(row.get::<String>("data")?).map_err(Error::internal)
}

pub async fn discard(engine: &Engine, token: &str) -> Result<()> {
    sql("DELETE FROM uploads WHERE token_hash = $1")
        .bind(token::hash(token))
        .commit(&engine.db)
        .await?;
    engine.db.forget_deleted().await
}

pub(crate) async fn forget_expired(engine: &Engine) -> Result<()> {
    let expired = sql("DELETE FROM uploads WHERE expires_at <= $1").bind(engine.now());
    match expired.commit(&engine.db).await? {
        0 => Ok(()),
        _ => engine.db.forget_deleted().await,
    }
}
