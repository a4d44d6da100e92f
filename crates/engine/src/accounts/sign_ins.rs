use super::{name_key, password};
use crate::db::{Statement, Transaction, sql};
use crate::error::{ensure, invalid};
use crate::model::{Account, AccountId};
use crate::time::{DAY, MINUTE, Millis};
use crate::{Engine, Error, Result, token};

pub const LIFETIME: Millis = 14 * DAY;
pub const BROWSER_LIFETIME: Millis = 365 * DAY;
const MOST_TRIES: usize = 5;
const TRY_WINDOW: Millis = 5 * MINUTE;

/// Returns the token that stands for the sign-in. `browser` is what `remember_browser` gave it.
pub async fn sign_in(
    engine: &Engine,
    name: &str,
    password: &str,
    browser: Option<&str>,
) -> Result<String> {
    const KNOWN: &str = "
        SELECT 1 FROM known_browsers JOIN accounts ON accounts.id = account_id
        WHERE token_hash = $1 AND name_key = $2 AND expires_at > $3";
    let (browser, mut tries) = (browser.map(token::hash), name_key(name));
    if let Some(browser) = browser
        && engine.db.has(sql!(KNOWN, browser, tries, engine.now())).await?
    {
        tries = format!("Browser {browser} {tries}");
    }
    match verify(engine, name, password, &tries).await? {
        Some(account) => {
            engine.db.write(async |transaction| Ok(start(transaction, account, engine.now()))).await
        }
        None => invalid("That name and password do not match."),
    }
}

/// `tries` says whose tries this is among. A name's own has no capitals, so any other has one.
pub(super) async fn verify(
    engine: &Engine,
    name: &str,
    password: &str,
    tries: &str,
) -> Result<Option<AccountId>> {
    const ACCOUNT: &str = "SELECT password_hash, id, is_disabled FROM accounts WHERE name_key = $1";
    let turn = password::turn(tries != name_key(name)).await?;
    count_try(engine, tries).await?;
    let found: Option<(String, AccountId, bool)> =
        engine.db.optional(sql!(ACCOUNT, name_key(name))).await?;
    let stored = found.as_ref().map(|(hash, ..)| hash.clone());
    let (true, Some((_, account, is_disabled))) =
        (password::verify(turn, password, stored).await?, found)
    else {
        return Ok(None);
    };
    engine.db.change(forget_tries(tries)).await?;
    ensure(!is_disabled, "This account has been disabled. Ask an admin.")?;
    Ok(Some(account))
}

/// For a browser that has just signed in. Gives its token, which is its old one if that is known.
pub async fn remember_browser(
    engine: &Engine,
    sign_in: &str,
    browser: Option<&str>,
) -> Result<String> {
    const KNOWN: &str = "SELECT 1 FROM known_browsers WHERE token_hash = $1";
    const FORGET_OLD: &str = "DELETE FROM known_browsers WHERE expires_at <= $1";
    const REMEMBER: &str = "
        INSERT INTO known_browsers (token_hash, account_id, expires_at)
        SELECT $1, account_id, $2 FROM sign_ins WHERE token_hash = $3
        ON CONFLICT (token_hash, account_id) DO UPDATE SET expires_at = $2";
    let browser = match browser {
        Some(browser) if engine.db.has(sql!(KNOWN, token::hash(browser))).await? => {
            browser.to_owned()
        }
        _ => token::new(),
    };
    let expiry = engine.now() + BROWSER_LIFETIME;
    let remember = sql!(REMEMBER, token::hash(&browser), expiry, token::hash(sign_in));
    engine.db.change_all(vec![sql!(FORGET_OLD, engine.now()), remember]).await.map(|()| browser)
}

/// All that lets someone in as the account, but its password.
pub(super) fn end_all(account: AccountId) -> [Statement; 4] {
    [
        sql!("DELETE FROM sign_ins WHERE account_id = $1", account),
        sql!("DELETE FROM api_tokens WHERE account_id = $1", account),
        sql!("DELETE FROM password_resets WHERE account_id = $1", account),
        sql!("DELETE FROM known_browsers WHERE account_id = $1", account),
    ]
}

pub async fn account(engine: &Engine, token: &str) -> Result<Option<Account>> {
    const SIGNED_IN: &str = "
        SELECT id, name, role FROM sign_ins JOIN accounts ON accounts.id = account_id
        WHERE token_hash = $1 AND expires_at > $2 AND NOT is_disabled";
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
async fn count_try(engine: &Engine, tries: &str) -> Result<()> {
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
                .change(sql!(COUNT, token::hash(tries), engine.now(), MOST_TRIES))
                .await?
            {
                0 => Err(Error::Throttled),
                _ => Ok(()),
            }
        })
        .await
}

pub(super) fn forget_tries(tries: &str) -> Statement {
    sql!("DELETE FROM sign_in_tries WHERE name_hash = $1", token::hash(tries))
}
