//! Checks stored answers again once the checkers have changed, and says what came of that.

use quiz::checkers::VERSION;
use serde::Deserialize;

use crate::access::Permit;
use crate::db::sql;
use crate::{Engine, Result, time};

/// Counts of answers that an earlier version of the checkers had judged.
#[derive(Debug, Default, PartialEq, Deserialize)]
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
    const NOTE: &str =
        "INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING";
    const OUTDATED: &str = "
        SELECT id FROM answers WHERE pile IS NOT NULL AND check_due_at IS NULL
            AND id IN (SELECT answer_id FROM grades WHERE source = 'checker' AND grader NOT LIKE $1)";
    let name = format!("checked by version {VERSION}");
    if engine.db.has(sql!("SELECT 1 FROM settings WHERE name = $1", name)).await? {
        return Ok(());
    }
    super::queue(engine, engine.db.all(sql!(OUTDATED, own_grades())).await?).await?;
    engine.db.change(sql!(NOTE, name, time::iso_8601(engine.now()))).await.map(drop)
}

pub async fn upgrade(permit: &Permit) -> Result<Upgrade> {
    const COUNTS: &str = "
        SELECT COUNT(*) - COUNT(fresh.id) AS waiting, COUNT(fresh.id) AS checked,
            COUNT(*) FILTER (WHERE stale.is_certain AND NOT fresh.is_certain) AS doubted,
            COUNT(*) FILTER (WHERE fresh.is_certain AND NOT stale.is_certain) AS newly_settled,
            COUNT(*) FILTER (WHERE fresh.is_certain AND stale.is_certain
                AND fresh.score_numerator * stale.score_denominator
                    <> stale.score_numerator * fresh.score_denominator) AS rescored
        FROM answers
        JOIN grades AS stale ON stale.id = (SELECT MAX(id) FROM grades WHERE answer_id = answers.id
            AND answer_revision = revision AND source = 'checker' AND grader NOT LIKE $2)
        LEFT JOIN grades AS fresh ON fresh.id = (SELECT MIN(id) FROM grades WHERE answer_id = answers.id
            AND answer_revision = revision AND source = 'checker' AND grader LIKE $2)
        WHERE answers.study_id = $1 AND answers.pile IS NOT NULL
            AND answers.id IN (SELECT answer_id FROM grades WHERE pile IS NULL AND grader NOT LIKE $2)";
    permit.db().one(sql!(COUNTS, permit.study.id, own_grades())).await
}
