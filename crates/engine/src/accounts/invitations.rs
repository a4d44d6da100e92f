//! Single-use links: the first admin's set-up link, and invitations to a study.

use serde::Deserialize;

use super::{ANY_ADMIN, admin_exists, members, password, sign_ins};
use crate::access::Permit;
use crate::db::{Statement, Transaction, sql};
use crate::error::ensure;
use crate::model::{Account, AccountId, Role, Study, StudyId};
use crate::time::{DAY, Millis};
use crate::{Engine, Error, Result, Word, activity, catalogue, token};

pub const DAYS_VALID: i64 = 7;

pub struct Invitation {
    pub role: Role,
    pub study: Option<Study>,
}

/// One that has not been used.
#[derive(Deserialize)]
pub struct OpenInvitation {
    /// It names the invitation, but does not let anyone in.
    pub token_hash: String,
    pub role: Role,
    pub made_by: Option<String>,
    pub expires_at: Millis,
}

/// The token of a new set-up link, while there is no admin.
pub async fn set_up(engine: &Engine) -> Result<Option<String>> {
    if admin_exists(engine).await? {
        return Ok(None);
    }
    let (token, add) = create(engine, Role::Admin, None, None);
    engine.db.change(add).await.map(|_| Some(token))
}

pub async fn invite(permit: &Permit, role: Role) -> Result<String> {
    ensure(role != Role::Admin, "People join a study as graders or researchers.")?;
    let maker = permit.account.as_ref().map(|account| account.id);
    let (token, add) = create(&permit.engine, role, Some(permit.study.id), maker);
    let note = activity::note(permit, format!("Invited a {}", role.word()));
    permit.db().change_all(vec![add, note]).await.map(|()| token)
}

pub async fn list(permit: &Permit) -> Result<Vec<OpenInvitation>> {
    const OPEN: &str = "
        SELECT token_hash, invitations.role, name AS made_by, expires_at
        FROM invitations LEFT JOIN accounts ON accounts.id = account_id
        WHERE study_id = $1 AND expires_at > $2 ORDER BY expires_at";
    permit.db().all(sql!(OPEN, permit.study.id, permit.engine.now())).await
}

pub async fn revoke(permit: &Permit, token_hash: &str) -> Result<()> {
    const REVOKE: &str = "DELETE FROM invitations WHERE token_hash = $1 AND study_id = $2";
    let revoking = permit.db().write(async |transaction| {
        if transaction.change(sql!(REVOKE, token_hash, permit.study.id)).await? == 0 {
            let gone = "That invitation has been used or revoked already. See who is in the team.";
            return Err(Error::Conflict(gone.into()));
        }
        transaction.change(activity::note(permit, "Revoked an invitation")).await.map(drop)
    });
    revoking.await
}

/// After someone has lost access: ends those whose maker could no longer make them, or is not known.
pub(super) fn end_orphaned() -> Statement {
    const END: &str = "
        DELETE FROM invitations WHERE study_id IS NOT NULL AND NOT EXISTS (
            SELECT 1 FROM accounts WHERE id = invitations.account_id AND NOT is_disabled
                AND (role = 'admin' OR id IN (SELECT account_id FROM memberships
                    WHERE study_id = invitations.study_id AND memberships.role = 'researcher')))";
    sql!(END)
}

pub async fn find(engine: &Engine, token: &str) -> Result<Invitation> {
    const FIND: &str = "
        SELECT role, name FROM invitations LEFT JOIN studies ON studies.id = study_id
        WHERE token_hash = $1 AND expires_at > $2";
    let found = engine.db.optional(sql!(FIND, token::hash(token), engine.now())).await?;
    let (role, study): (Role, Option<String>) = found.ok_or_else(spent)?;
    match study {
        Some(name) => Ok(Invitation { role, study: Some(catalogue::find(engine, &name).await?) }),
        None if admin_exists(engine).await? => Err(spent()),
        None => Ok(Invitation { role, study: None }),
    }
}

/// Makes an account and signs it in; returns the sign-in's token.
pub async fn accept_as_newcomer(
    engine: &Engine,
    token: &str,
    name: &str,
    password: &str,
) -> Result<String> {
    // Hashing is costly, so only a real link earns it.
    let invitation = find(engine, token).await?;
    let password_hash = password::hash(password).await?;
    engine
        .db
        .write(async |transaction| {
            transaction.lock("invitations");
            if invitation.role == Role::Admin && transaction.has(sql!(ANY_ADMIN)).await? {
                return Err(spent());
            }
            let account =
                super::insert(engine, transaction, name, &password_hash, invitation.role).await?;
            spend(transaction, token, &invitation, &account).await?;
            Ok(sign_ins::start(transaction, account.id, engine.now()))
        })
        .await
}

pub async fn accept(engine: &Engine, token: &str, account: &Account) -> Result<()> {
    let invitation = find(engine, token).await?;
    ensure(
        invitation.study.is_some(),
        "The set-up link makes a new account. Give a name and a password.",
    )?;
    engine.db.write(async |transaction| spend(transaction, token, &invitation, account).await).await
}

/// Gives its token, and the statement that stores it.
fn create(
    engine: &Engine,
    role: Role,
    study: Option<StudyId>,
    maker: Option<AccountId>,
) -> (String, Statement) {
    const ADD: &str = "
        INSERT INTO invitations (token_hash, role, study_id, account_id, expires_at)
        VALUES ($1, $2, $3, $4, $5)";
    let (token, expiry) = (token::new(), engine.now() + DAYS_VALID * DAY);
    let add = sql!(ADD, token::hash(&token), role.word(), study, maker, expiry);
    (token, add)
}

async fn spend(
    transaction: &mut Transaction,
    token: &str,
    invitation: &Invitation,
    account: &Account,
) -> Result<()> {
    const SPEND: &str = "DELETE FROM invitations WHERE token_hash = $1";
    const PROMOTE: &str = "UPDATE accounts SET role = $2 WHERE id = $1 AND role = 'grader'";
    if transaction.change(sql!(SPEND, token::hash(token))).await? == 0 {
        return Err(spent());
    }
    if let Some(study) = &invitation.study {
        transaction.queue(members::grant(study.id, account.id, invitation.role));
        transaction.queue(sql!(PROMOTE, account.id, invitation.role.word()));
        let what = format!("Joined as a {}", invitation.role.word());
        transaction.queue(activity::entry(study.id, &account.name, &what, study.as_of));
    }
    Ok(())
}

fn spent() -> Error {
    Error::NotFound(
        "This link has been used or has expired. Sign in if you have an account, or \
        ask for a new link."
            .into(),
    )
}
