use super::{name_key, password};
use crate::db::{Statement, Transaction, sql};
use crate::error::invalid;
use crate::model::{Account, AccountId};
use crate::time::{DAY, MINUTE, Millis};
use crate::{Engine, Error, Result, token};

pub const LIFETIME: Millis = 14 * DAY;
const MOST_TRIES: usize = 5;
const TRY_WINDOW: Millis = 5 * MINUTE;

/// Returns the token that stands for the sign-in.
pub async fn sign_in(engine: &Engine, name: &str, password: &str) -> Result<String> {
    const ACCOUNT: &str = "SELECT id, password_hash FROM accounts WHERE name_key = $1";
    count_try(engine, name).await?;
    let (account, stored) = engine.db.optional(sql!(ACCOUNT, name_key(name))).await?.unzip();
    let (true, Some(account)) = (password::verify(password, stored).await?, account) else {
        return invalid("That name and password do not match.");
    };
    engine
        .db
        .write(async |transaction| {
            transaction.queue(forget_tries(name));
            Ok(start(transaction, account, engine.now()))
        })
        .await
}

pub async fn account(engine: &Engine, token: &str) -> Result<Option<Account>> {
    const SIGNED_IN: &str = "
        SELECT id, name, role FROM sign_ins JOIN accounts ON accounts.id = account_id
        WHERE token_hash = $1 AND expires_at > $2";
    engine.db.optional(sql!(SIGNED_IN, token::hash(token), engine.now())).await
}

pub async fn sign_out(engine: &Engine, token: &str) -> Result<()> {
    const END: &str = "DELETE FROM sign_ins WHERE token_hash = $1";
    engine.db.change(sql!(END, token::hash(token))).await.map(drop)
}

pub(super) fn start(transaction: &mut Transaction, account: AccountId, now: Millis) -> String {
    const START: &str =
        "INSERT INTO sign_ins (token_hash, account_id, expires_at) VALUES ($1, $2, $3)";
    let token = token::new();
    transaction.queue(sql!("DELETE FROM sign_ins WHERE expires_at <= $1", now));
    transaction.queue(sql!(START, token::hash(&token), account, now + LIFETIME));
    token
}

/// A try is counted before its password is checked, so guesses sent together are all counted.
async fn count_try(engine: &Engine, name: &str) -> Result<()> {
    const FORGET_OLD: &str = "DELETE FROM sign_in_tries WHERE tried_at <= $1";
    const COUNT: &str = "
        INSERT INTO sign_in_tries (name_hash, tried_at) SELECT $1, $2
        WHERE (SELECT COUNT(*) FROM sign_in_tries WHERE name_hash = $1) < $3";
    engine
        .db
        .write(async |transaction| {
            transaction.lock("sign-in tries");
            transaction.queue(sql!(FORGET_OLD, engine.now() - TRY_WINDOW));
            match transaction
                .change(sql!(COUNT, token::hash(name_key(name)), engine.now(), MOST_TRIES))
                .await?
            {
                0 => Err(Error::Throttled),
                _ => Ok(()),
            }
        })
        .await
}

pub(super) fn forget_tries(name: &str) -> Statement {
    sql!("DELETE FROM sign_in_tries WHERE name_hash = $1", token::hash(name_key(name)))
}
