//! Checks stored answers again once the checkers have changed, and says what came of that.

use quiz::checkers::VERSION;

use crate::access::{Caller, Role, authorize};
use crate::db::sql;
use crate::{Engine, Result};

/// Counts of answers that an earlier version of the checkers had judged.
#[derive(Debug, Default, PartialEq)]
pub struct Upgrade {
    pub waiting: i64,
    pub checked: i64,
    /// These were settled, and are no longer.
    pub doubted: i64,
    pub newly_settled: i64,
    /// Settled both times, with different scores.
    pub rescored: i64,
}

/// How the name in this version's grades ends.
fn own_grades() -> String {
    format!("% v{VERSION}")
}

/// Once for each version. People's grades stand.
pub(super) async fn queue_outdated(engine: &Engine) -> Result<()> {
    let (name, noted) =
        (format!("checked by version {VERSION}"), sql("SELECT 1 FROM settings WHERE name = $1"));
    if noted.bind(&name).optional(&engine.db).await?.is_some() {
        return Ok(());
    }
    let mut transaction = engine.db.begin().await?;
    sql("INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING")
        .bind(&name)
        .bind(crate::time::iso_8601(engine.now()))
        .run(&mut transaction)
        .await?;
    sql("UPDATE answers SET check_due_at = $1 WHERE pile IS NOT NULL AND check_due_at IS NULL
         AND id IN (SELECT answer_id FROM grades WHERE source = 'checker' AND grader NOT LIKE $2)")
    .bind(engine.now())
    .bind(own_grades())
    .run(&mut transaction)
    .await?;
    transaction.commit().await
}

pub async fn upgrade(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Upgrade> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let row = sql(
        "SELECT COUNT(*) - COUNT(fresh.id) AS waiting, COUNT(fresh.id) AS checked,
                COUNT(*) FILTER (WHERE stale.is_certain AND NOT fresh.is_certain) AS doubted,
                COUNT(*) FILTER (WHERE fresh.is_certain AND NOT stale.is_certain) AS newly_settled,
                COUNT(*) FILTER (WHERE fresh.is_certain AND stale.is_certain
                    AND fresh.score_numerator * stale.score_denominator <> stale.score_numerator * fresh.score_denominator) AS rescored
         FROM answers
         JOIN grades AS stale ON stale.id = (SELECT MAX(id) FROM grades WHERE answer_id = answers.id
             AND answer_revision = revision AND source = 'checker' AND grader NOT LIKE $2)
         LEFT JOIN grades AS fresh ON fresh.id = (SELECT MIN(id) FROM grades WHERE answer_id = answers.id
             AND answer_revision = revision AND source = 'checker' AND grader LIKE $2)
         WHERE answers.study_id = $1 AND answers.pile IS NOT NULL",
    )
    .bind(study.id)
    .bind(own_grades())
    .one(&engine.db)
    .await?;
    Ok(Upgrade {
        waiting: row.get("waiting")?,
        checked: row.get("checked")?,
        doubted: row.get("doubted")?,
        newly_settled: row.get("newly_settled")?,
        rescored: row.get("rescored")?,
    })
}
