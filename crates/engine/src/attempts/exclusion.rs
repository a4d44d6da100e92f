use crate::access::Permit;
use crate::db::sql;
use crate::error::ensure;
use crate::model::AttemptId;
use crate::{Error, Result};

/// Leaves an attempt out of the results for this reason, or with none counts it again.
pub async fn exclude_by_hand(
    permit: &Permit,
    attempt: AttemptId,
    reason: Option<&str>,
) -> Result<()> {
    const EXCLUDE: &str =
        "UPDATE attempts SET exclusion_reason = $1 WHERE id = $2 AND study_id = $3";
    let reason = reason.map(str::trim);
    ensure(
        reason.is_none_or(|reason| (1..=500).contains(&reason.chars().count())),
        "Give the reason for excluding this attempt, in at most 500 characters.",
    )?;
    match permit.db().change(sql!(EXCLUDE, reason, attempt, permit.study.id)).await? {
        0 => Err(Error::NotFound("This study has no such attempt.".into())),
        _ => Ok(()),
    }
}
