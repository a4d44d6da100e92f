//! What an admin does to an account.

use serde::Deserialize;

use super::{invitations, sign_ins};
use crate::db::{Statement, sql};
use crate::error::ensure;
use crate::model::{Account, AccountId, Caller, Role};
use crate::{Engine, Error, Result, Word};

#[derive(Deserialize)]
pub struct ListedAccount {
    pub account: Account,
    pub is_disabled: bool,
}

pub async fn list(engine: &Engine, caller: Caller<'_>) -> Result<Vec<ListedAccount>> {
    caller.require(Role::Admin)?;
    engine.db.all(sql!("SELECT id, name, role, is_disabled FROM accounts ORDER BY name_key")).await
}

pub async fn find(engine: &Engine, caller: Caller<'_>, id: AccountId) -> Result<ListedAccount> {
    let found = list(engine, caller).await?.into_iter().find(|listed| listed.account.id == id);
    found.ok_or_else(|| Error::NotFound("There is no such account.".into()))
}

/// A grader is one in every study. A higher role changes nothing within the studies.
pub async fn set_role(
    engine: &Engine,
    caller: Caller<'_>,
    id: AccountId,
    role: Role,
) -> Result<()> {
    const SET: &str = "UPDATE accounts SET role = $1 WHERE id = $2";
    const IN_STUDIES: &str = "UPDATE memberships SET role = 'grader' WHERE account_id = $1";
    let mut statements = vec![sql!(SET, role.word(), id)];
    statements.extend((role == Role::Grader).then(|| sql!(IN_STUDIES, id)));
    change(engine, caller, id, statements).await
}

/// Disabling ends its sign-ins, tokens and links, and stops the calls that it was having made.
pub async fn set_disabled(
    engine: &Engine,
    caller: Caller<'_>,
    id: AccountId,
    is_disabled: bool,
) -> Result<()> {
    const SET: &str = "UPDATE accounts SET is_disabled = $1 WHERE id = $2";
    const STOPPING: [&str; 4] = [
        "UPDATE runs SET status = 'paused', pause_reason = 'The account that started it was disabled.'
         WHERE status = 'running' AND driver = 'server' AND made_by = (SELECT name FROM accounts WHERE id = $1)",
        "UPDATE judgings SET stop_reason = 'The account that started it was disabled.'
         WHERE account_id = $1 AND id IN (SELECT judging_id FROM judge_calls WHERE due_at IS NOT NULL)",
        "DELETE FROM judge_calls
         WHERE due_at IS NOT NULL AND judging_id IN (SELECT id FROM judgings WHERE account_id = $1)",
        "UPDATE flags SET held_until = 0 WHERE account_id = $1",
    ];
    let mut statements = vec![sql!(SET, is_disabled, id)];
    if is_disabled {
        statements.extend(sign_ins::end_all(id));
        statements.extend(STOPPING.map(|statement| sql!(statement, id)));
    }
    change(engine, caller, id, statements).await
}

async fn change(
    engine: &Engine,
    caller: Caller<'_>,
    id: AccountId,
    statements: Vec<Statement>,
) -> Result<()> {
    const END_RESET_LINKS: &str = "
        DELETE FROM password_resets
        WHERE made_by IN (SELECT id FROM accounts WHERE role <> 'admin' OR is_disabled)";
    const AN_ADMIN: &str =
        "SELECT 1 FROM accounts WHERE role = 'admin' AND NOT is_disabled LIMIT 1";
    find(engine, caller, id).await?;
    let is_own = caller.account().is_some_and(|own| own.id == id);
    ensure(!is_own, "You cannot change or disable your own account. Ask another admin.")?;
    let changing = engine.db.write(async |transaction| {
        transaction.lock("accounts");
        let had_admin = transaction.has(sql!(AN_ADMIN)).await?;
        statements.into_iter().for_each(|statement| transaction.queue(statement));
        transaction.queue(invitations::end_orphaned());
        transaction.queue(sql!(END_RESET_LINKS));
        ensure(transaction.has(sql!(AN_ADMIN)).await? || !had_admin, "That would leave no admin.")
    });
    changing.await
}
