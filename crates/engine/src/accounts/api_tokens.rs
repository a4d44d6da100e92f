//! Personal tokens for the JSON API. One acts as its owner, until they revoke it.

use super::from_row;
use crate::access::Account;
use crate::db::{Row, sql};
use crate::error::ensure;
use crate::runs::is_name;
use crate::time::Millis;
use crate::{Engine, Result, token};

pub struct ApiToken {
    pub id: i64,
    pub name: String,
    pub created_at: Millis,
}

/// Gives the secret, which cannot be read again.
pub async fn create(engine: &Engine, account: &Account, name: &str) -> Result<String> {
    ensure(
        is_name(name.trim()),
        "Name the token after what will use it, in at most 200 characters.",
    )?;
    let secret = format!("grasp_{}", token::new());
    sql(
        "INSERT INTO api_tokens (account_id, name, token_hash, created_at) VALUES ($1, $2, $3, $4)",
    )
    .bind(account.id)
    .bind(name.trim())
    .bind(token::hash(&secret))
    .bind(engine.now())
    .commit(&engine.db)
    .await?;
    Ok(secret)
}

pub async fn list(engine: &Engine, account: &Account) -> Result<Vec<ApiToken>> {
    let read = |row: &Row| {
        Ok(ApiToken {
            id: row.get("id")?,
            name: row.get("name")?,
            created_at: row.get("created_at")?,
        })
    };
    let query =
        sql("SELECT id, name, created_at FROM api_tokens WHERE account_id = $1 ORDER BY id")
            .bind(account.id);
    query.all(&engine.db).await?.iter().map(read).collect()
}

pub async fn revoke(engine: &Engine, account: &Account, id: i64) -> Result<()> {
    let delete = sql("DELETE FROM api_tokens WHERE id = $1 AND account_id = $2");
    delete.bind(id).bind(account.id).commit(&engine.db).await.map(drop)
}

pub async fn account(engine: &Engine, secret: &str) -> Result<Option<Account>> {
    sql("SELECT accounts.id, accounts.name, role FROM api_tokens JOIN accounts ON accounts.id = account_id WHERE token_hash = $1")
        .bind(token::hash(secret))
        .optional(&engine.db)
        .await?
        .as_ref()
        .map(from_row)
        .transpose()
}
