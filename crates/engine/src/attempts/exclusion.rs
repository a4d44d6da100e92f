use crate::access::{Caller, Role, authorize};
use crate::db::sql;
use crate::error::ensure;
use crate::{Engine, Error, Result};

/// Leaves an attempt out of the results for this reason, or with none counts it again. Nothing is deleted.
pub async fn exclude_by_hand(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    attempt_id: i64,
    reason: Option<&str>,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let reason = reason.map(str::trim);
    ensure(
        reason.is_none_or(|reason| (1..=500).contains(&reason.chars().count())),
        "Give the reason for excluding this attempt, in at most 500 characters.",
    )?;
    let update = sql("UPDATE attempts SET exclusion_reason = $1 WHERE id = $2 AND study_id = $3");
    match update.bind(reason).bind(attempt_id).bind(study.id).commit(&engine.db).await? {
        0 => Err(Error::NotFound("This study has no such attempt.".into())),
        _ => Ok(()),
    }
}
