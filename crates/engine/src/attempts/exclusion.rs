use crate::access::Permit;
use crate::db::sql;
use crate::error::ensure;
use crate::model::{AttemptId, RespondentId};
use crate::{Error, Result, activity};

/// Leaves an attempt out of the results for this reason, or with none counts it again.
pub async fn exclude_by_hand(
    permit: &Permit,
    attempt: AttemptId,
    reason: Option<&str>,
) -> Result<()> {
    const EXCLUDE: &str = "
        UPDATE attempts SET exclusion_reason = $1, excluded_by = $2 WHERE id = $3 AND study_id = $4
        RETURNING respondent_id";
    let reason = reason.map(str::trim);
    ensure(
        reason.is_none_or(|reason| (1..=500).contains(&reason.chars().count())),
        "Give the reason for excluding this attempt, in at most 500 characters.",
    )?;
    let (by, done) = match reason {
        Some(_) => (permit.caller().name(), "Excluded"),
        None => ("", "Counted again"),
    };
    let excluding = permit.db().write(async |transaction| {
        let found =
            transaction.optional(sql!(EXCLUDE, reason, by, attempt, permit.study.id)).await?;
        let missing = || Error::NotFound("This study has no such attempt.".into());
        let respondent: RespondentId = found.ok_or_else(missing)?;
        transaction.queue(activity::note(permit, format!("{done} respondent number {respondent}")));
        Ok(())
    });
    excluding.await
}
