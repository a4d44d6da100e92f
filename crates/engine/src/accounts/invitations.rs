//! Single-use links: the first admin's set-up link, and invitations to a study.

use super::{ANY_ADMIN, admin_exists, members, password, sign_ins};
use crate::access::Permit;
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::model::{Account, Role, Study, StudyId};
use crate::time::DAY;
use crate::{Engine, Error, Result, Word, catalogue, token};

pub const DAYS_VALID: i64 = 7;

pub struct Invitation {
    pub role: Role,
    pub study: Option<Study>,
}

/// The token of a new set-up link, while there is no admin.
pub async fn set_up(engine: &Engine) -> Result<Option<String>> {
    if admin_exists(engine).await? {
        return Ok(None);
    }
    create(engine, Role::Admin, None).await.map(Some)
}

pub async fn invite(permit: &Permit, role: Role) -> Result<String> {
    ensure(role != Role::Admin, "People join a study as graders or researchers.")?;
    create(&permit.engine, role, Some(permit.study.id)).await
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

async fn create(engine: &Engine, role: Role, study: Option<StudyId>) -> Result<String> {
    const ADD: &str =
        "INSERT INTO invitations (token_hash, role, study_id, expires_at) VALUES ($1, $2, $3, $4)";
    let (token, expiry) = (token::new(), engine.now() + DAYS_VALID * DAY);
    engine.db.change(sql!(ADD, token::hash(&token), role.word(), study, expiry)).await?;
    Ok(token)
}

async fn spend(
    transaction: &mut Transaction,
    token: &str,
    invitation: &Invitation,
    account: &Account,
) -> Result<()> {
    const SPEND: &str = "DELETE FROM invitations WHERE token_hash = $1";
    if transaction.change(sql!(SPEND, token::hash(token))).await? == 0 {
        return Err(spent());
    }
    if let Some(study) = &invitation.study {
        transaction.queue(members::grant(study.id, account.id, invitation.role));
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
