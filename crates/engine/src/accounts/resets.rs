//! New passwords: one's own, by an admin's link, or at the command line.

use super::{administering, name_key, password, sign_ins};
use crate::db::{Statement, sql};
use crate::error::ensure;
use crate::model::{Account, AccountId, Caller, Role};
use crate::time::DAY;
use crate::{Engine, Error, Result, token};

const SET: &str = "UPDATE accounts SET password_hash = $1 WHERE id = $2";

/// Signs the account out everywhere, revokes its tokens, and gives the token of a new sign-in.
pub async fn change_own(
    engine: &Engine,
    account: &Account,
    present: &str,
    new: &str,
) -> Result<String> {
    // Whoever is signed in has tries of their own, which a stranger's guesses cannot use up.
    let tries = format!("Account {}", account.id);
    let is_right = sign_ins::verify(engine, &account.name, present, &tries);
    ensure(is_right.await?.is_some(), "That is not your present password.")?;
    let replacing = replace(account, new).await?;
    let changing = engine.db.write(async |transaction| {
        replacing.into_iter().for_each(|statement| transaction.queue(statement));
        Ok(sign_ins::start(transaction, account.id, engine.now()))
    });
    changing.await
}

/// Also signs the account out everywhere, revokes its tokens, and lifts a throttle on it.
pub async fn reset_password(
    engine: &Engine,
    caller: Caller<'_>,
    name: &str,
    password: &str,
) -> Result<()> {
    const NAMED: &str = "SELECT id, name, role FROM accounts WHERE name_key = $1";
    caller.require(Role::Admin)?;
    let missing = || Error::NotFound(format!("There is no account named {name}."));
    let account = engine.db.optional(sql!(NAMED, name_key(name))).await?.ok_or_else(missing)?;
    engine.db.change_all(replace(&account, password).await?).await
}

/// The token of a link that works once, for a day. It replaces any earlier one.
pub async fn make_link(engine: &Engine, caller: Caller<'_>, id: AccountId) -> Result<String> {
    const ADD: &str = "
        INSERT INTO password_resets (account_id, token_hash, expires_at, made_by) VALUES ($1, $2, $3, $4)
        ON CONFLICT (account_id) DO UPDATE SET token_hash = $2, expires_at = $3, made_by = $4";
    let is_disabled = administering::find(engine, caller, id).await?.is_disabled;
    ensure(!is_disabled, "This account is disabled. Enable it first.")?;
    let (token, maker) = (token::new(), caller.account().map(|admin| admin.id));
    engine.db.change(sql!(ADD, id, token::hash(&token), engine.now() + DAY, maker)).await?;
    Ok(token)
}

/// Whose link it is.
pub async fn find(engine: &Engine, token: &str) -> Result<Account> {
    const OWNER: &str = "
        SELECT id, name, role FROM password_resets JOIN accounts ON accounts.id = account_id
        WHERE token_hash = $1 AND expires_at > $2";
    engine.db.optional(sql!(OWNER, token::hash(token), engine.now())).await?.ok_or_else(spent)
}

/// Gives the token of a new sign-in.
pub async fn use_link(engine: &Engine, token: &str, password: &str) -> Result<String> {
    const SPEND: &str = "DELETE FROM password_resets WHERE token_hash = $1";
    let account = find(engine, token).await?;
    let replacing = replace(&account, password).await?;
    let resetting = engine.db.write(async |transaction| {
        if transaction.change(sql!(SPEND, token::hash(token))).await? == 0 {
            return Err(spent());
        }
        replacing.into_iter().for_each(|statement| transaction.queue(statement));
        Ok(sign_ins::start(transaction, account.id, engine.now()))
    });
    resetting.await
}

async fn replace(account: &Account, password: &str) -> Result<Vec<Statement>> {
    let set = sql!(SET, password::hash(password).await?, account.id);
    let forget = sign_ins::forget_tries(&name_key(&account.name));
    Ok([set, forget].into_iter().chain(sign_ins::end_all(account.id)).collect())
}

fn spent() -> Error {
    Error::NotFound("This link has been used or has expired. Ask an admin for a new one.".into())
}
