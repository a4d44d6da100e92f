//! Personal tokens for the JSON API. One acts as its owner, until they revoke it.

use serde::Deserialize;

use crate::db::sql;
use crate::error::ensure;
use crate::model::{Account, ApiTokenId, is_name};
use crate::time::Millis;
use crate::{Engine, Result, token};

#[derive(Deserialize)]
pub struct ApiToken {
    pub id: ApiTokenId,
    pub name: String,
    pub created_at: Millis,
}

/// Gives the secret, which cannot be read again.
pub async fn create(engine: &Engine, account: &Account, name: &str) -> Result<String> {
    const ADD: &str =
        "INSERT INTO api_tokens (account_id, name, token_hash, created_at) VALUES ($1, $2, $3, $4)";
    let (name, secret) = (name.trim(), format!("grasp_{}", token::new()));
    ensure(is_name(name), "Name the token after what will use it, in at most 200 characters.")?;
    engine.db.change(sql!(ADD, account.id, name, token::hash(&secret), engine.now())).await?;
    Ok(secret)
}

pub async fn list(engine: &Engine, account: &Account) -> Result<Vec<ApiToken>> {
    const OWN: &str =
        "SELECT id, name, created_at FROM api_tokens WHERE account_id = $1 ORDER BY id";
    engine.db.all(sql!(OWN, account.id)).await
}

pub async fn revoke(engine: &Engine, account: &Account, id: ApiTokenId) -> Result<()> {
    const REVOKE: &str = "DELETE FROM api_tokens WHERE id = $1 AND account_id = $2";
    engine.db.change(sql!(REVOKE, id, account.id)).await.map(drop)
}

pub async fn account(engine: &Engine, secret: &str) -> Result<Option<Account>> {
    const OWNER: &str = "
        SELECT accounts.id, accounts.name, role FROM api_tokens JOIN accounts ON accounts.id = account_id
        WHERE token_hash = $1 AND NOT is_disabled";
    engine.db.optional(sql!(OWNER, token::hash(secret))).await
}
