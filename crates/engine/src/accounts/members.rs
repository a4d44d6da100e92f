//! Who works on a study.

use crate::access::Permit;
use crate::db::{Statement, sql};
use crate::model::{Account, AccountId, Role, StudyId};
use crate::{Result, Word};

/// Each account's `role` is the one that it holds in this study.
pub async fn list(permit: &Permit) -> Result<Vec<Account>> {
    const MEMBERS: &str = "
        SELECT id, name, memberships.role FROM memberships JOIN accounts ON accounts.id = account_id
        WHERE study_id = $1 ORDER BY name_key";
    permit.db().all(sql!(MEMBERS, permit.study.id)).await
}

pub async fn add(permit: &Permit, account: &Account) -> Result<()> {
    permit.db().change(grant(permit.study.id, account.id, account.role)).await.map(drop)
}

/// Their grades stay.
pub async fn remove(permit: &Permit, account: AccountId) -> Result<()> {
    const REMOVE: &str = "DELETE FROM memberships WHERE study_id = $1 AND account_id = $2";
    permit.db().change(sql!(REMOVE, permit.study.id, account)).await.map(drop)
}

/// Never lowers a role: a researcher who opens a grader's link stays a researcher.
pub(crate) fn grant(study: StudyId, account: AccountId, role: Role) -> Statement {
    const GRANT: &str = "
        INSERT INTO memberships (study_id, account_id, role) VALUES ($1, $2, $3)
        ON CONFLICT (study_id, account_id) DO UPDATE SET role = excluded.role
        WHERE excluded.role = 'researcher'";
    sql!(GRANT, study, account, role.min(Role::Researcher).word())
}
