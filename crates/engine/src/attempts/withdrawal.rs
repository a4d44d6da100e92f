use super::Attempt;
use crate::db::sql;
use crate::model::RespondentId;
use crate::{Engine, Result, standing};

/// A grade or a flag is for all identical answers, so it moves to another of those if there is one.
macro_rules! hand_over {
    ($table:literal) => {
        concat!(
            "UPDATE ",
            $table,
            " AS given
             SET answer_id = (SELECT MIN(id) FROM answers WHERE pile = given.pile AND attempt_id <> $1)
             WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)
                 AND EXISTS (SELECT 1 FROM answers WHERE pile = given.pile AND attempt_id <> $1)"
        )
    };
}

/// In an order that the foreign keys allow. Each takes the attempt's id.
const ERASURE: [&str; 10] = [
    "DELETE FROM standings WHERE check_id IN (
         SELECT id FROM grades WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1))",
    "DELETE FROM grades WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM flags WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM judge_calls WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = $1)",
    "DELETE FROM grading_leases WHERE pile IN (SELECT pile FROM answers WHERE attempt_id = $1)",
    "DELETE FROM answers WHERE attempt_id = $1",
    "DELETE FROM worked_items WHERE attempt_id = $1",
    "DELETE FROM prolific_visits WHERE attempt_id = $1",
    "UPDATE attempts SET replay_of = NULL WHERE replay_of = $1",
    "DELETE FROM attempts WHERE id = $1",
];

/// Erases the attempt with its answers, grades and background, whether the study is open or not.
pub async fn withdraw(engine: &Engine, attempt: &Attempt) -> Result<()> {
    // Changing a unique column would take a lock that a checker's foreign key waits for.
    const HOLD: &str = "UPDATE attempts SET stage = stage WHERE id = $1 RETURNING respondent_id";
    const FREE_PLACES: &str =
        "UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = $1";
    // This also waits for whoever is writing to these answers.
    const STOP_CHECKS: &str = "UPDATE answers SET check_due_at = NULL WHERE attempt_id = $1";
    const PILES_LOSING_GRADES: &str = "
        SELECT grades.pile FROM answers JOIN grades ON answer_id = answers.id
        WHERE attempt_id = $1 AND grades.pile IS NOT NULL
        UNION SELECT flags.pile FROM answers JOIN flags ON answer_id = answers.id WHERE attempt_id = $1";
    const COUNT: &str = "UPDATE studies SET withdrawn = withdrawn + $1 WHERE id = $2";
    engine
        .db
        .write(async |transaction| {
            let held = transaction.optional::<RespondentId>(sql!(HOLD, attempt.id)).await?;
            let Some(respondent) = held else { return Ok(()) };
            transaction.queue(sql!(FREE_PLACES, attempt.id));
            transaction.queue(sql!(STOP_CHECKS, attempt.id));
            standing::lock(transaction, attempt.study.id);
            transaction.queue(sql!(hand_over!("grades"), attempt.id));
            transaction.queue(sql!(hand_over!("flags"), attempt.id));
            let piles = transaction.all(sql!(PILES_LOSING_GRADES, attempt.id)).await?;
            for statement in ERASURE {
                transaction.queue(sql!(statement, attempt.id));
            }
            transaction.queue(sql!("DELETE FROM respondents WHERE id = $1", respondent));
            transaction.queue(sql!(COUNT, i64::from(!attempt.is_preview), attempt.study.id));
            standing::refresh(transaction, attempt.study.id, &piles).await
        })
        .await?;
    engine.db.forget_deleted().await
}
