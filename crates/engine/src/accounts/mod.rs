//! Staff accounts. Participants have none.

pub mod administering;
pub mod api_tokens;
pub mod invitations;
pub mod members;
mod password;
pub mod resets;
pub mod sign_ins;

pub use password::SHORTEST_PASSWORD;

use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::model::{Account, Caller, Role, is_name};
use crate::{Engine, Error, Result, Word};

const ANY_ADMIN: &str = "SELECT 1 FROM accounts WHERE role = 'admin' LIMIT 1";

pub async fn add(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    password: &str,
    role: Role,
) -> Result<Account> {
    caller.require(Role::Admin)?;
    let hash = password::hash(password).await?;
    engine.db.write(async |transaction| insert(engine, transaction, name, &hash, role).await).await
}

pub async fn admin_exists(engine: &Engine) -> Result<bool> {
    engine.db.has(sql!(ANY_ADMIN)).await
}

async fn insert(
    engine: &Engine,
    transaction: &mut Transaction,
    name: &str,
    password_hash: &str,
    role: Role,
) -> Result<Account> {
    const ADD: &str = "
        INSERT INTO accounts (name, name_key, password_hash, role, created_at)
        VALUES ($1, $2, $3, $4, $5) ON CONFLICT (name_key) DO NOTHING RETURNING id, name, role";
    let name = name.trim();
    ensure(
        is_name(name) && name.chars().count() <= 64,
        "A name needs 1 to 64 characters, on one line.",
    )?;
    let added = transaction.optional(sql!(
        ADD,
        name,
        name_key(name),
        password_hash,
        role.word(),
        engine.now()
    ));
    added
        .await?
        .ok_or_else(|| Error::Conflict(format!("The name {name} is taken. Choose another.")))
}

fn name_key(name: &str) -> String {
    name.trim().to_lowercase()
}
