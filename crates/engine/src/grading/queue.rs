//! Which answer a grader gets next.

use quiz::Score;

use super::Grade;
use crate::access::{Account, Caller, Role, authorize};
use crate::attempts::ABANDONED_AFTER;
use crate::db::{Query, sql};
use crate::studies::Study;
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result};

const LEASE: Millis = 10 * MINUTE;

/// The answers of study `$1` that graders may see. One is written when its author has stopped: a
/// model at once, a person on finishing or when last active before `$2`. An audited one is not settled.
macro_rules! with_gradable {
    ($query:literal) => {
        concat!(
            "WITH gradable AS (
                 SELECT answers.id, blind_id, level, question, item_id,
                        run_id IS NOT NULL OR stage = 'finished' OR last_active_at < $2 AS is_written,
                        check_due_at IS NULL AS is_checked,
                        EXISTS (SELECT 1 FROM grades WHERE answer_id = answers.id AND answer_revision = revision
                                AND source IN ('person', 'adjudication')) AS is_graded,
                        NOT COALESCE(is_audited, FALSE) AND COALESCE((
                            SELECT is_certain FROM grades WHERE answer_id = answers.id AND answer_revision = revision
                            AND source = 'checker' ORDER BY grades.id DESC LIMIT 1), FALSE) AS is_settled
                 FROM answers JOIN attempts ON attempts.id = attempt_id JOIN items ON items.id = item_id
                 WHERE attempts.study_id = $1 AND NOT is_preview AND state IN ('answered', 'truncated', 'refused')
             ) ",
            $query
        )
    };
}

#[derive(Debug, PartialEq)]
pub struct LevelProgress {
    pub level: String,
    pub graded: i64,
    /// By a checker, with no person needed.
    pub settled: i64,
    pub waiting: i64,
    pub checking: i64,
    /// Answers of people who are still taking the quiz.
    pub in_progress: i64,
}

pub async fn progress(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
) -> Result<Vec<LevelProgress>> {
    let study = authorize(engine, caller, study, Role::Grader).await?;
    let query = with_gradable!(
        "SELECT level, COUNT(*) FILTER (WHERE is_graded) AS graded,
                COUNT(*) FILTER (WHERE NOT is_graded AND is_written AND is_checked AND is_settled) AS settled,
                COUNT(*) FILTER (WHERE NOT is_graded AND is_written AND is_checked AND NOT is_settled) AS waiting,
                COUNT(*) FILTER (WHERE NOT is_graded AND is_written AND NOT is_checked) AS checking,
                COUNT(*) FILTER (WHERE NOT is_graded AND NOT is_written) AS in_progress
         FROM gradable GROUP BY level ORDER BY level"
    );
    let rows = over(engine, &study, query).all(&engine.db).await?;
    rows.iter()
        .map(|row| {
            Ok(LevelProgress {
                level: row.get("level")?,
                graded: row.get("graded")?,
                settled: row.get("settled")?,
                waiting: row.get("waiting")?,
                checking: row.get("checking")?,
                in_progress: row.get("in_progress")?,
            })
        })
        .collect()
}

/// Leases the next ungraded answer, so that two graders do not meet, and gives its blind id.
///
/// The order is question by question and then by blind id, which mixes the populations. It goes on
/// from `after` and wraps round, so an answer that was passed over comes back at the end.
pub async fn next(
    engine: &Engine,
    grader: &Account,
    study: &str,
    after: Option<i64>,
) -> Result<Option<i64>> {
    let study = authorize(engine, grader.caller(), study, Role::Grader).await?;
    let query = with_gradable!(
        "SELECT id, blind_id FROM gradable
         WHERE is_written AND is_checked AND NOT is_graded AND NOT is_settled
           AND id NOT IN (SELECT answer_id FROM grading_leases WHERE study_id = $1 AND account_id <> $3 AND expires_at > $4)
         ORDER BY COALESCE((level, question, blind_id) <= (
                      SELECT level, question, blind_id FROM answers JOIN items ON items.id = item_id WHERE blind_id = $5
                  ), FALSE), level, question, blind_id
         LIMIT 1"
    );
    // The search reads the whole queue, so it stays outside the write that students wait behind.
    loop {
        let search = over(engine, &study, query).bind(grader.id).bind(engine.now()).bind(after);
        let Some(answer) = search.optional(&engine.db).await? else { return Ok(None) };
        if lease(engine, &study, grader, answer.get("id")?).await? {
            return answer.get("blind_id").map(Some);
        }
    }
}

/// The blind id of the answer that this grader scored last, and the score.
pub async fn last_graded(
    engine: &Engine,
    grader: &Account,
    study: &str,
) -> Result<Option<(i64, Score)>> {
    let study = authorize(engine, grader.caller(), study, Role::Grader).await?;
    sql("SELECT blind_id, grades.* FROM grades JOIN answers ON answers.id = answer_id JOIN items ON items.id = item_id
         WHERE account_id = $1 AND study_id = $2 ORDER BY grades.id DESC LIMIT 1")
    .bind(grader.id)
    .bind(study.id)
    .optional(&engine.db)
    .await?
    .map(|row| Ok((row.get("blind_id")?, Grade::from_row(&row)?.score.unwrap_or_default())))
    .transpose()
}

async fn lease(engine: &Engine, study: &Study, grader: &Account, answer_id: i64) -> Result<bool> {
    let mut transaction = engine.db.begin().await?;
    transaction.lock(&format!("grading of study {}", study.id)).await?;
    let taken = sql("INSERT INTO grading_leases (study_id, account_id, answer_id, expires_at)
                     SELECT $1, $2, $3, $4 WHERE NOT EXISTS
                         (SELECT 1 FROM grading_leases WHERE answer_id = $3 AND account_id <> $2 AND expires_at > $5)
                     ON CONFLICT (study_id, account_id)
                     DO UPDATE SET answer_id = excluded.answer_id, expires_at = excluded.expires_at")
    .bind(study.id)
    .bind(grader.id)
    .bind(answer_id)
    .bind(engine.now() + LEASE)
    .bind(engine.now())
    .run(&mut transaction)
    .await?;
    transaction.commit().await?;
    Ok(taken == 1)
}

fn over(engine: &Engine, study: &Study, query: &'static str) -> Query {
    let idle_since = if study.is_open { engine.now() - ABANDONED_AFTER } else { Millis::MAX };
    sql(query).bind(study.id).bind(idle_since)
}
