//! What a researcher decides about the grading.

use super::pile;
use super::{Ledger, final_score};
use crate::access::{Caller, Role, authorize};
use crate::db::sql;
use crate::error::ensure;
use crate::{Engine, Result};

/// Piles whose final score rests on a rubric that has since changed.
#[derive(Debug, Default, PartialEq)]
pub struct OldRubrics {
    pub kept: usize,
    pub queued_again: usize,
}

pub async fn set_double_percent(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    percent: i64,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    ensure((0..=100).contains(&percent), "The share that is marked twice is from 0 to 100%.")?;
    let update = sql("UPDATE studies SET double_percent = $1 WHERE id = $2");
    update.bind(percent).bind(study.id).commit(&engine.db).await.map(drop)
}

pub async fn set_counts_judge(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    counts_judge: bool,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let update = sql("UPDATE studies SET counts_judge = $1 WHERE id = $2");
    update.bind(counts_judge).bind(study.id).commit(&engine.db).await.map(drop)
}

pub async fn old_rubrics(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<OldRubrics> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let mut counts = OldRubrics::default();
    let changed = sql("SELECT id FROM rubrics WHERE study_id = $1 AND version > 1 LIMIT 1");
    if changed.bind(study.id).optional(&engine.db).await?.is_none() {
        return Ok(counts);
    }
    let mut snapshot = engine.db.snapshot().await?;
    let ledger = Ledger::of_study(&mut snapshot, study.id).await?;
    let piles = sql("SELECT DISTINCT pile FROM answers WHERE study_id = $1 AND pile IS NOT NULL");
    for row in piles.bind(study.id).all(&mut snapshot).await? {
        let grades = ledger.of_pile(pile::Key::of(row.get("pile")?));
        if final_score(&grades, false).is_some_and(|score| score.is_old_rubric) {
            let is_queued = super::counting(&grades)
                .iter()
                .any(|grade| grade.is_requeued && grade.is_by_person());
            *if is_queued { &mut counts.queued_again } else { &mut counts.kept } += 1;
        }
    }
    Ok(counts)
}

/// Puts what was graded under an earlier rubric back in the queue. Each old grade counts until it is redone.
pub async fn requeue(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    sql("UPDATE rubrics SET is_requeued = TRUE WHERE study_id = $1 AND version < (
             SELECT MAX(version) FROM rubrics AS others WHERE others.study_id = $1 AND others.name = rubrics.name)")
    .bind(study.id)
    .commit(&engine.db)
    .await
    .map(drop)
}
