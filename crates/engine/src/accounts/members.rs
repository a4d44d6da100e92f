//! Who works on a study.

use super::invitations;
use crate::access::Permit;
use crate::db::{Statement, sql};
use crate::model::{Account, AccountId, Role, StudyId};
use crate::{Result, Word, activity};

/// Each account's `role` is the one that it holds in this study.
pub async fn list(permit: &Permit) -> Result<Vec<Account>> {
    const MEMBERS: &str = "
        SELECT id, name, memberships.role FROM memberships JOIN accounts ON accounts.id = account_id
        WHERE study_id = $1 ORDER BY name_key";
    permit.db().all(sql!(MEMBERS, permit.study.id)).await
}

pub async fn add(permit: &Permit, account: &Account) -> Result<()> {
    let note = activity::note(permit, format!("Added {} to the team", account.name));
    permit.db().change_all(vec![grant(permit.study.id, account.id, account.role), note]).await
}

/// Their grades stay. The invitations that they made end.
pub async fn remove(permit: &Permit, account: AccountId) -> Result<()> {
    const REMOVE: &str = "DELETE FROM memberships WHERE study_id = $1 AND account_id = $2";
    const LET_GO: &str = "
        UPDATE flags SET held_until = 0
        WHERE account_id = $2 AND answer_id IN (SELECT id FROM answers WHERE study_id = $1)";
    let Some(member) = list(permit).await?.into_iter().find(|member| member.id == account) else {
        return Ok(());
    };
    let mut statements =
        vec![sql!(REMOVE, permit.study.id, account), sql!(LET_GO, permit.study.id, account)];
    statements.extend((member.role == Role::Researcher).then(invitations::end_orphaned));
    statements.push(activity::note(permit, format!("Removed {} from the team", member.name)));
    permit.db().change_all(statements).await
}

/// Never lowers a role: a researcher who opens a grader's link stays a researcher.
pub(crate) fn grant(study: StudyId, account: AccountId, role: Role) -> Statement {
    const GRANT: &str = "
        INSERT INTO memberships (study_id, account_id, role) VALUES ($1, $2, $3)
        ON CONFLICT (study_id, account_id) DO UPDATE SET role = excluded.role
        WHERE excluded.role = 'researcher'";
    sql!(GRANT, study, account, role.min(Role::Researcher).word())
}
