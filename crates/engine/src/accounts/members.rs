//! Who works on a study.

use super::from_row;
use crate::access::{Account, Caller, Role, authorize};
use crate::db::{Transaction, sql};
use crate::{Engine, Result};

/// Each account's `role` is the one that it holds in this study.
pub async fn list(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Vec<Account>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    sql("SELECT id, name, memberships.role FROM memberships JOIN accounts ON accounts.id = account_id
         WHERE study_id = $1 ORDER BY name_key")
    .bind(study.id)
    .all(&engine.db)
    .await?
    .iter()
    .map(from_row)
    .collect()
}

pub async fn add(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    account: &Account,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut transaction = engine.db.begin().await?;
    grant(&mut transaction, study.id, account.id, account.role).await?;
    transaction.commit().await
}

/// Their grades stay.
pub async fn remove(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    account_id: i64,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    sql("DELETE FROM memberships WHERE study_id = $1 AND account_id = $2")
        .bind(study.id)
        .bind(account_id)
        .commit(&engine.db)
        .await
        .map(drop)
}

/// Never lowers a role: a researcher who opens a grader's link stays a researcher.
pub(crate) async fn grant(
    transaction: &mut Transaction,
    study_id: i64,
    account_id: i64,
    role: Role,
) -> Result<()> {
    sql("INSERT INTO memberships (study_id, account_id, role) VALUES ($1, $2, $3)
         ON CONFLICT (study_id, account_id) DO UPDATE SET role = excluded.role
         WHERE excluded.role = 'researcher'")
    .bind(study_id)
    .bind(account_id)
    .bind(role.min(Role::Researcher))
    .run(transaction)
    .await
    .map(drop)
}
