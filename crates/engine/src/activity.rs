//! Who did what to a study, and when. An entry never holds an answer, or a respondent's own name.

use serde::Deserialize;

use crate::access::Permit;
use crate::db::{Statement, sql};
use crate::model::{ActivityId, StudyId};
use crate::time::Millis;
use crate::{Error, Result};

pub const PAGE_SIZE: usize = 50;

#[derive(Debug, Deserialize)]
pub struct Activity {
    pub id: ActivityId,
    pub actor: String,
    pub what: String,
    pub created_at: Millis,
}

/// For the transaction that does it.
pub(crate) fn note(permit: &Permit, what: impl AsRef<str>) -> Statement {
    entry(permit.study.id, permit.caller().name(), what.as_ref(), permit.engine.now())
}

pub(crate) fn entry(study: StudyId, actor: &str, what: &str, now: Millis) -> Statement {
    const ADD: &str =
        "INSERT INTO activity (study_id, actor, what, created_at) VALUES ($1, $2, $3, $4)";
    sql!(ADD, study, actor, what, now)
}

/// A full or busy database must not keep anyone from saving their data elsewhere.
pub async fn note_export(permit: &Permit, what: &str) -> Result<()> {
    match permit.db().change(note(permit, format!("Exported {what}"))).await {
        Err(error @ (Error::DiskFull | Error::Busy)) => {
            let (study, actor) = (&permit.study.name, permit.caller().name());
            tracing::warn!(study, actor, %error, "an export is missing from the activity log");
            Ok(())
        }
        outcome => outcome.map(drop),
    }
}

/// A page, newest first.
pub async fn list(permit: &Permit, before: Option<ActivityId>) -> Result<Vec<Activity>> {
    const PAGE: &str = "
        SELECT id, actor, what, created_at FROM activity
        WHERE study_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
    let before = before.unwrap_or(ActivityId(i64::MAX));
    permit.db().all(sql!(PAGE, permit.study.id, before, PAGE_SIZE)).await
}
