use super::Attempt;
use crate::db::sql;
use crate::{Engine, Result};

/// A grade or a flag is for all identical answers, so it moves to another of those if there is one.
macro_rules! hand_over {
    ($table:literal) => {
        concat!(
            "UPDATE ",
            $table,
            " SET answer_id = (SELECT MIN(id) FROM answers WHERE pile = ",
            $table,
            ".pile AND attempt_id <> $1)
             WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)
                 AND EXISTS (SELECT 1 FROM answers WHERE pile = ",
            $table,
            ".pile AND attempt_id <> $1)"
        )
    };
}

/// In an order that the foreign keys allow. Each takes the attempt's id.
const ERASURE: [&str; 12] = [
    // This also waits for whoever is writing to these answers.
    "UPDATE answers SET check_due_at = NULL WHERE attempt_id = $1",
    hand_over!("grades"),
    hand_over!("flags"),
    "DELETE FROM grades WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM flags WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM judge_calls WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM grading_leases WHERE pile IN (SELECT pile FROM answers WHERE attempt_id = $1)",
    "DELETE FROM answers WHERE attempt_id = $1",
    "DELETE FROM worked_items WHERE attempt_id = $1",
    "DELETE FROM prolific_visits WHERE attempt_id = $1",
    "UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = $1",
    "UPDATE attempts SET replay_of = NULL WHERE replay_of = $1",
];

/// Erases the attempt with its answers, grades and background, whether the study is open or not.
pub async fn withdraw(engine: &Engine, attempt: &Attempt) -> Result<()> {
    let mut transaction = engine.db.begin().await?;
    let held = sql("UPDATE attempts SET token_hash = NULL WHERE id = $1 RETURNING respondent_id");
    let Some(row) = held.bind(attempt.id).optional(&mut transaction).await? else {
        return transaction.abandon().await;
    };
    for statement in ERASURE.into_iter().chain(["DELETE FROM attempts WHERE id = $1"]) {
        sql(statement).bind(attempt.id).run(&mut transaction).await?;
    }
    sql("DELETE FROM respondents WHERE id = $1")
        .bind(row.get::<i64>("respondent_id")?)
        .run(&mut transaction)
        .await?;
    sql("UPDATE studies SET withdrawn = withdrawn + $1 WHERE id = $2")
        .bind(i64::from(!attempt.is_preview))
        .bind(attempt.study.id)
        .run(&mut transaction)
        .await?;
    transaction.commit().await?;
    engine.db.forget_deleted().await
}
