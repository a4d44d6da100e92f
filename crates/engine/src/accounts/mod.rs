//! Staff accounts. Participants have none.

pub mod api_tokens;
pub mod invitations;
pub mod members;
mod password;
pub mod sign_ins;

use crate::access::{Account, Caller, Role};
use crate::db::{Row, Transaction, sql};
use crate::error::ensure;
use crate::{Engine, Error, Result};

pub use password::SHORTEST_PASSWORD;

pub async fn add(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    password: &str,
    role: Role,
) -> Result<Account> {
    caller.require(Role::Admin)?;
    let password_hash = password::hash(password).await?;
    let mut transaction = engine.db.begin().await?;
    let account = insert(engine, &mut transaction, name, &password_hash, role).await?;
    transaction.commit().await?;
    Ok(account)
}

pub async fn list(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Account>> {
    caller.require(Role::Admin)?;
    sql("SELECT id, name, role FROM accounts ORDER BY name_key")
        .all(&engine.db)
        .await?
        .iter()
        .map(from_row)
        .collect()
}

pub async fn admin_exists(engine: &Engine) -> Result<bool> {
    Ok(any_admin().optional(&engine.db).await?.is_some())
}

/// Also signs the account out everywhere, revokes its tokens, and lifts a throttle on it.
pub async fn reset_password(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    password: &str,
) -> Result<()> {
    caller.require(Role::Admin)?;
    let password_hash = password::hash(password).await?;
    let mut transaction = engine.db.begin().await?;
    let account = sql("UPDATE accounts SET password_hash = $1 WHERE name_key = $2 RETURNING id")
        .bind(password_hash)
        .bind(name_key(name))
        .optional(&mut transaction)
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no account named {name}.")))?;
    for delete in [
        "DELETE FROM sign_ins WHERE account_id = $1",
        "DELETE FROM api_tokens WHERE account_id = $1",
    ] {
        sql(delete).bind(account.get::<i64>("id")?).run(&mut transaction).await?;
    }
    sign_ins::forget_tries(&mut transaction, name).await?;
    transaction.commit().await
}

fn any_admin() -> crate::db::Query {
    sql("SELECT id FROM accounts WHERE role = 'admin' LIMIT 1")
}

async fn insert(
    engine: &Engine,
    transaction: &mut Transaction,
    name: &str,
    password_hash: &str,
    role: Role,
) -> Result<Account> {
    let name = name.trim();
    ensure(
        (1..=64).contains(&name.chars().count()) && !name.contains(char::is_control),
        "A name needs 1 to 64 characters, on one line.",
    )?;
    let row = sql("INSERT INTO accounts (name, name_key, password_hash, role, created_at)
                   VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name_key) DO NOTHING RETURNING id, name, role")
        .bind(name)
        .bind(name_key(name))
        .bind(password_hash)
        .bind(role)
        .bind(engine.now())
        .optional(transaction)
        .await?
        .ok_or_else(|| Error::Conflict(format!("The name {name} is taken. Choose another.")))?;
    from_row(&row)
}

fn name_key(name: &str) -> String {
    name.trim().to_lowercase()
}

fn from_row(row: &Row) -> Result<Account> {
    Ok(Account { id: row.get("id")?, name: row.get("name")?, role: row.word("role")? })
}
