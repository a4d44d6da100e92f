//! What a researcher decides about the grading.

use serde::Deserialize;

use crate::access::Permit;
use crate::db::sql;
use crate::error::ensure;
use crate::standing::{Piles, Task};
use crate::{Result, activity, standing};

/// Piles whose final score rests on a rubric, a key or notes that have since changed.
#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct OldRubrics {
    pub kept: usize,
    pub queued_again: usize,
}

pub async fn set_double_percent(permit: &Permit, percent: i64) -> Result<()> {
    const SET: &str =
        "UPDATE studies SET double_percent = $1 WHERE id = $2 AND double_percent <> $1";
    ensure((0..=100).contains(&percent), "The share that is marked twice is from 0 to 100%.")?;
    let study = permit.study.id;
    permit
        .db()
        .write(async |transaction| {
            standing::lock(transaction, study);
            if transaction.change(sql!(SET, percent, study)).await? == 0 {
                return Ok(());
            }
            Task::Refresh(Piles::GradedByPeople).leave(transaction, study)
        })
        .await?;
    standing::catch_up(permit.db(), study).await
}

/// Names the one model whose grades count where there is no other. With none, no judge's do.
pub async fn set_counted_judge(permit: &Permit, judge: Option<&str>) -> Result<()> {
    const SET: &str =
        "UPDATE studies SET counted_judge = $1 WHERE id = $2 AND counted_judge IS DISTINCT FROM $1";
    const TRIED: &str = "SELECT 1 FROM judgings WHERE study_id = $1 AND model = $2";
    let study = permit.study.id;
    permit
        .db()
        .write(async |transaction| {
            standing::lock(transaction, study);
            let is_known = judge.is_none() || transaction.has(sql!(TRIED, study, judge)).await?;
            ensure(is_known, "That model has not judged this study.")?;
            if transaction.change(sql!(SET, judge, study)).await? == 0 {
                return Ok(());
            }
            let what = format!("Set the judge that counts to {}", judge.unwrap_or("none"));
            transaction.queue(activity::note(permit, what));
            Task::Refresh(Piles::Judged).leave(transaction, study)
        })
        .await?;
    standing::catch_up(permit.db(), study).await
}

pub async fn old_rubrics(permit: &Permit) -> Result<OldRubrics> {
    const COUNTS: &str = "
        SELECT COUNT(DISTINCT pile) FILTER (WHERE NOT is_requeued) AS kept,
            COUNT(DISTINCT pile) FILTER (WHERE is_requeued) AS queued_again
        FROM answers JOIN standings USING (check_id, pile)
        WHERE study_id = $1 AND is_old_rubric AND source <> 'judge'
            AND EXISTS (SELECT 1 FROM study_versions WHERE study_id = $1 AND number > 1)";
    permit.db().one(sql!(COUNTS, permit.study.id)).await
}

/// Puts what was graded under an earlier rubric or notes back in the queue. Each old grade counts until it
/// is redone.
pub async fn requeue(permit: &Permit) -> Result<()> {
    const REQUEUE: &str = "
        UPDATE rubrics SET is_requeued = TRUE WHERE study_id = $1 AND version < (
            SELECT MAX(version) FROM rubrics AS others
            WHERE others.study_id = $1 AND others.name = rubrics.name)";
    permit
        .db()
        .write(async |transaction| {
            standing::lock(transaction, permit.study.id);
            transaction.queue(sql!(REQUEUE, permit.study.id));
            Task::RedoOutdated.leave(transaction, permit.study.id)?;
            Task::Refresh(Piles::GradedEarlier).leave(transaction, permit.study.id)
        })
        .await?;
    standing::catch_up(permit.db(), permit.study.id).await
}
