//! Removes attempts with all that hangs on them, and then every trace in the data folder.

use std::time::Duration;

use crate::db::{Statement, Transaction, sql};
use crate::model::{AttemptId, Pile, RespondentId, StudyId};
use crate::time::{MINUTE, Millis};
use crate::{Busy, Engine, Result, standing, token};

const ATTEMPTS_AT_ONCE: usize = 500;
const TRIES: usize = 10;
/// Rewriting a large file holds up every save, so it waits until nobody has answered for this long.
const QUIET_FOR: Millis = 5 * MINUTE;

/// A grade or a flag is for all identical answers, so it moves to another of those if there is one.
macro_rules! hand_over {
    ($table:literal) => {
        concat!(
            "UPDATE ",
            $table,
            " AS given SET answer_id = (SELECT MIN(id) FROM answers
                 WHERE pile = given.pile AND NOT attempt_id = ANY($1))
             WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = ANY($1)) AND EXISTS (
                 SELECT 1 FROM answers WHERE pile = given.pile AND NOT attempt_id = ANY($1))"
        )
    };
}

macro_rules! of_their_answers {
    ($table:literal) => {
        concat!(
            "DELETE FROM ",
            $table,
            " WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = ANY($1))"
        )
    };
}

/// In an order that the foreign keys allow.
const REMOVAL: [&str; 12] = [
    "DELETE FROM standings WHERE check_id IN (SELECT id FROM grades
         WHERE answer_id IN (SELECT id FROM answers WHERE attempt_id = ANY($1)))",
    of_their_answers!("grades"),
    of_their_answers!("flags"),
    of_their_answers!("judge_calls"),
    of_their_answers!("samples"),
    of_their_answers!("drawings"),
    "DELETE FROM grading_leases WHERE pile IN (SELECT pile FROM answers WHERE attempt_id = ANY($1))",
    "DELETE FROM answers WHERE attempt_id = ANY($1)",
    "DELETE FROM worked_items WHERE attempt_id = ANY($1)",
    "DELETE FROM prolific_visits WHERE attempt_id = ANY($1)",
    "UPDATE attempts SET replay_of = NULL WHERE replay_of = ANY($1)",
    "DELETE FROM attempts WHERE id = ANY($1)",
];

/// Gives the number that were still there.
pub fn attempts<'a>(
    transaction: &'a mut Transaction,
    study: StudyId,
    attempts: &'a [AttemptId],
) -> Busy<'a, usize> {
    // Changing a unique column would take a lock that a checker's foreign key waits for.
    const HOLD: &str =
        "UPDATE attempts SET stage = stage WHERE id = ANY($1) RETURNING respondent_id";
    const FREE_PLACES: &str =
        "UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = ANY($1)";
    // This also waits for whoever is writing to these answers.
    const STOP_CHECKS: &str = "UPDATE answers SET check_due_at = NULL WHERE attempt_id = ANY($1)";
    const PILES_TO_REFRESH: &str = "
        SELECT grades.pile FROM answers JOIN grades ON answer_id = answers.id
            WHERE attempt_id = ANY($1) AND grades.pile IS NOT NULL
        UNION SELECT flags.pile FROM answers JOIN flags ON answer_id = answers.id
            WHERE attempt_id = ANY($1)
        UNION SELECT pile FROM answers JOIN items ON items.id = item_id
            WHERE attempt_id = ANY($1) AND is_in_doubt AND pile IS NOT NULL";
    Box::pin(async move {
        let mut respondents = Vec::<RespondentId>::new();
        for part in attempts.chunks(ATTEMPTS_AT_ONCE) {
            respondents.extend(transaction.all::<RespondentId>(sql!(HOLD, *part)).await?);
            transaction.queue(sql!(FREE_PLACES, *part));
            transaction.queue(sql!(STOP_CHECKS, *part));
        }
        standing::lock(transaction, study);
        for part in attempts.chunks(ATTEMPTS_AT_ONCE) {
            transaction.queue(sql!(hand_over!("grades"), *part));
            transaction.queue(sql!(hand_over!("flags"), *part));
            let piles: Vec<Pile> = transaction.all(sql!(PILES_TO_REFRESH, *part)).await?;
            REMOVAL.into_iter().for_each(|statement| transaction.queue(sql!(statement, *part)));
            standing::refresh(transaction, study, &piles).await?;
        }
        for part in respondents.chunks(ATTEMPTS_AT_ONCE) {
            transaction.queue(sql!("DELETE FROM respondents WHERE id = ANY($1)", *part));
        }
        Ok(respondents.len())
    })
}

/// For the transaction that erases, so that the sweep is made even if this process dies.
pub fn ask_for_sweep() -> Statement {
    const ASK: &str = "
        INSERT INTO settings (name, value) VALUES ('unswept', $1)
        ON CONFLICT (name) DO UPDATE SET value = $1";
    sql!(ASK, token::new())
}

/// After erasing. If it is not done in a moment, a server or the next command will do it.
pub async fn sweep_soon(engine: &Engine) -> bool {
    for _ in 0..TRIES {
        match sweep(engine).await {
            Ok(true) => return true,
            Ok(false) => tokio::time::sleep(Duration::from_millis(100)).await,
            Err(error) => {
                tracing::error!(%error, "what was erased could not yet be cleared from the files");
                break;
            }
        }
    }
    false
}

/// False while an export is still reading what was erased, or a large database is in use.
pub async fn sweep(engine: &Engine) -> Result<bool> {
    const ASKED: &str = "SELECT value FROM settings WHERE name = 'unswept'";
    const IN_USE: &str =
        "SELECT 1 FROM attempts WHERE last_active_at > $1 AND stage <> 'finished' LIMIT 1";
    const DONE: &str = "DELETE FROM settings WHERE name = 'unswept' AND value = $1";
    let db = &engine.db;
    let Some(asked) = db.optional::<String>(sql!(ASKED)).await? else { return Ok(true) };
    db.remove_old_copies()?;
    if db.is_slow_to_rewrite() && db.has(sql!(IN_USE, engine.now() - QUIET_FOR)).await? {
        return db.forget_deleted().await.map(|_| false);
    }
    let is_swept = db.forget_deleted().await? && db.rewrite().await? && db.forget_deleted().await?;
    if is_swept {
        db.change(sql!(DONE, asked)).await?;
    }
    Ok(is_swept)
}
