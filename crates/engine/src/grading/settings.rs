//! What a researcher decides about the grading.

use serde::Deserialize;

use crate::access::Permit;
use crate::db::sql;
use crate::error::ensure;
use crate::model::Pile;
use crate::{Result, standing};

/// Piles whose final score rests on a rubric that has since changed.
#[derive(Debug, Default, PartialEq, Deserialize)]
pub struct OldRubrics {
    pub kept: usize,
    pub queued_again: usize,
}

pub async fn set_double_percent(permit: &Permit, percent: i64) -> Result<()> {
    const BEFORE: &str = "SELECT double_percent FROM studies WHERE id = $1";
    const SET: &str = "UPDATE studies SET double_percent = $1 WHERE id = $2";
    const GRADED: &str = "
        SELECT DISTINCT pile FROM grades
        WHERE source = 'person' AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)";
    ensure((0..=100).contains(&percent), "The share that is marked twice is from 0 to 100%.")?;
    let study = permit.study.id;
    permit
        .db()
        .write(async |transaction| {
            standing::lock(transaction, study);
            let before = transaction.one(sql!(BEFORE, study)).await?;
            transaction.queue(sql!(SET, percent, study));
            let mut piles: Vec<Pile> = transaction.all(sql!(GRADED, study)).await?;
            piles.retain(|pile| pile.is_marked_twice(before) != pile.is_marked_twice(percent));
            standing::refresh(transaction, study, &piles).await
        })
        .await
}

pub async fn set_counts_judge(permit: &Permit, counts_judge: bool) -> Result<()> {
    const SET: &str = "UPDATE studies SET counts_judge = $1 WHERE id = $2 AND counts_judge <> $1";
    const JUDGED: &str = "
        SELECT DISTINCT pile FROM grades
        WHERE source = 'judge' AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)";
    let study = permit.study.id;
    permit
        .db()
        .write(async |transaction| {
            standing::lock(transaction, study);
            if transaction.change(sql!(SET, counts_judge, study)).await? == 0 {
                return Ok(());
            }
            standing::refresh_found(transaction, study, sql!(JUDGED, study)).await
        })
        .await
}

pub async fn old_rubrics(permit: &Permit) -> Result<OldRubrics> {
    const COUNTS: &str = "
        SELECT COUNT(DISTINCT pile) FILTER (WHERE NOT is_requeued) AS kept,
            COUNT(DISTINCT pile) FILTER (WHERE is_requeued) AS queued_again
        FROM answers JOIN standings USING (check_id, pile)
        WHERE study_id = $1 AND is_old_rubric AND source <> 'judge'
            AND EXISTS (SELECT 1 FROM rubrics WHERE study_id = $1 AND version > 1)";
    permit.db().one(sql!(COUNTS, permit.study.id)).await
}

/// Puts what was graded under an earlier rubric back in the queue. Each old grade counts until it
/// is redone.
pub async fn requeue(permit: &Permit) -> Result<()> {
    const REQUEUE: &str = "
        UPDATE rubrics SET is_requeued = TRUE WHERE study_id = $1 AND version < (
            SELECT MAX(version) FROM rubrics AS others
            WHERE others.study_id = $1 AND others.name = rubrics.name)";
    permit
        .db()
        .write(async |transaction| {
            transaction.queue(sql!(REQUEUE, permit.study.id));
            standing::refresh_old_rubrics(transaction, permit.study.id).await
        })
        .await
}
