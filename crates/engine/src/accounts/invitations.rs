//! Single-use links: the first admin's set-up link, and invitations to a study.

use super::{admin_exists, any_admin, members, password, sign_ins};
use crate::access::{Account, Caller, Role, authorize};
use crate::db::{Transaction, sql};
use crate::error::ensure;
use crate::time::DAY;
use crate::{Engine, Error, Result, studies, token};

pub const DAYS_VALID: i64 = 7;

pub struct Invitation {
    pub role: Role,
    pub study: Option<studies::Study>,
}

/// The token of a new set-up link, while there is no admin.
pub async fn set_up(engine: &Engine) -> Result<Option<String>> {
    if admin_exists(engine).await? {
        return Ok(None);
    }
    create(engine, Role::Admin, None).await.map(Some)
}

pub async fn invite(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    role: Role,
) -> Result<String> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    ensure(role != Role::Admin, "People join a study as graders or researchers.")?;
    create(engine, role, Some(study.id)).await
}

pub async fn find(engine: &Engine, token: &str) -> Result<Invitation> {
    let row = sql("SELECT role, name FROM invitations LEFT JOIN studies ON studies.id = study_id
                   WHERE token_hash = $1 AND expires_at > $2")
    .bind(token::hash(token))
    .bind(engine.now())
    .optional(&engine.db)
    .await?
    .ok_or_else(spent)?;
    let role = row.word("role")?;
    if role == Role::Admin && admin_exists(engine).await? {
        return Err(spent());
    }
    let study = match row.get::<Option<String>>("name")? {
        Some(name) => Some(studies::find(engine, &name).await?),
        None => None,
    };
    Ok(Invitation { role, study })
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
    let mut transaction = engine.db.begin().await?;
    transaction.lock("invitations").await?;
    if invitation.role == Role::Admin && any_admin().optional(&mut transaction).await?.is_some() {
        return Err(spent());
    }
    let account =
        super::insert(engine, &mut transaction, name, &password_hash, invitation.role).await?;
    spend(&mut transaction, token, &invitation, &account).await?;
    let sign_in = sign_ins::start(engine, &mut transaction, account.id).await?;
    transaction.commit().await?;
    Ok(sign_in)
}

pub async fn accept(engine: &Engine, token: &str, account: &Account) -> Result<()> {
    let invitation = find(engine, token).await?;
    ensure(
        invitation.study.is_some(),
        "The set-up link makes a new account. Give a name and a password.",
    )?;
    let mut transaction = engine.db.begin().await?;
    spend(&mut transaction, token, &invitation, account).await?;
    transaction.commit().await
}

async fn create(engine: &Engine, role: Role, study_id: Option<i64>) -> Result<String> {
    let token = token::new();
    sql("INSERT INTO invitations (token_hash, role, study_id, expires_at) VALUES ($1, $2, $3, $4)")
        .bind(token::hash(&token))
        .bind(role)
        .bind(study_id)
        .bind(engine.now() + DAYS_VALID * DAY)
        .commit(&engine.db)
        .await?;
    Ok(token)
}

async fn spend(
    transaction: &mut Transaction,
    token: &str,
    invitation: &Invitation,
    account: &Account,
) -> Result<()> {
    if sql("DELETE FROM invitations WHERE token_hash = $1")
        .bind(token::hash(token))
        .run(transaction)
        .await?
        == 0
    {
        return Err(spent());
    }
    match &invitation.study {
        Some(study) => members::grant(transaction, study.id, account.id, invitation.role).await,
        None => Ok(()),
    }
}

fn spent() -> Error {
    Error::NotFound("This link has been used or has expired. Sign in if you have an account, or ask for a new link.".into())
}
