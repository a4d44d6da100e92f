use super::{from_row, name_key, password};
use crate::access::Account;
use crate::db::{Transaction, quick};
use crate::time::{DAY, MINUTE, Millis};
use crate::{Engine, Error, Result, token};

pub const LIFETIME: Millis = 14 * DAY;
const MOST_TRIES: usize = 5;
const TRY_WINDOW: Millis = 5 * MINUTE;

/// Returns the token that stands for the sign-in.
pub async fn sign_in(engine: &Engine, name: &str, password: &str) -> Result<String> {
    count_try(engine, name).await?;
    let row = quick("SELECT id, password_hash FROM accounts WHERE name_key = $1")
        .bind(name_key(name))
        .optional(&engine.db)
        .await?;
    let stored = row.as_ref().map(|row| row.get("password_hash")).transpose()?;
    let (true, Some(row)) = (password::verify(password, stored).await?, row) else {
        return Err(Error::invalid("That name and password do not match."));
    };
    let mut transaction = engine.db.begin().await?;
    forget_tries(&mut transaction, name).await?;
    let token = start(engine, &mut transaction, row.get("id")?).await?;
    transaction.commit().await?;
    Ok(token)
}

pub async fn account(engine: &Engine, token: &str) -> Result<Option<Account>> {
    quick(
        "SELECT id, name, role FROM sign_ins JOIN accounts ON accounts.id = account_id
         WHERE token_hash = $1 AND expires_at > $2",
    )
    .bind(token::hash(token))
    .bind(engine.now())
    .optional(&engine.db)
    .await?
    .as_ref()
    .map(from_row)
    .transpose()
}

pub async fn sign_out(engine: &Engine, token: &str) -> Result<()> {
    quick("DELETE FROM sign_ins WHERE token_hash = $1")
        .bind(token::hash(token))
        .commit(&engine.db)
        .await
        .map(drop)
}

pub(super) async fn start(
    engine: &Engine,
    transaction: &mut Transaction,
    account_id: i64,
) -> Result<String> {
    let token = token::new();
    quick("DELETE FROM sign_ins WHERE expires_at <= $1")
        .bind(engine.now())
        .run(transaction)
        .await?;
    quick("INSERT INTO sign_ins (token_hash, account_id, expires_at) VALUES ($1, $2, $3)")
        .bind(token::hash(&token))
        .bind(account_id)
        .bind(engine.now() + LIFETIME)
        .run(transaction)
        .await?;
    Ok(token)
}

/// A try is counted before its password is checked, so guesses sent together are all counted.
async fn count_try(engine: &Engine, name: &str) -> Result<()> {
    let name_hash = token::hash(name_key(name));
    let mut transaction = engine.db.begin().await?;
    transaction.lock("sign-in tries").await?;
    quick("DELETE FROM sign_in_tries WHERE tried_at <= $1")
        .bind(engine.now() - TRY_WINDOW)
        .run(&mut transaction)
        .await?;
    let tries = quick("SELECT tried_at FROM sign_in_tries WHERE name_hash = $1")
        .bind(&name_hash)
        .all(&mut transaction)
        .await?;
    if tries.len() >= MOST_TRIES {
        return Err(Error::Throttled);
    }
    quick("INSERT INTO sign_in_tries (name_hash, tried_at) VALUES ($1, $2)")
        .bind(name_hash)
        .bind(engine.now())
        .run(&mut transaction)
        .await?;
    transaction.commit().await
}

pub(super) async fn forget_tries(transaction: &mut Transaction, name: &str) -> Result<()> {
    quick("DELETE FROM sign_in_tries WHERE name_hash = $1")
        .bind(token::hash(name_key(name)))
        .run(transaction)
        .await
        .map(drop)
}
