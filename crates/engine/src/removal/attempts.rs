//! Removes attempts with all that hangs on them.

use crate::db::{Transaction, sql};
use crate::model::{AnswerId, AttemptId, ItemId, Pile, RespondentId, StudyId};
use crate::{Busy, Result, standing};

const AT_ONCE: usize = 2000;

/// A grade or a flag is for all identical answers, so it moves to another of those if there is one.
macro_rules! hand_over {
    ($table:literal) => {
        concat!(
            "UPDATE ",
            $table,
            " AS given SET answer_id = (SELECT MIN(id) FROM answers WHERE pile = given.pile AND NOT id = ANY($1))
             WHERE answer_id = ANY($1) AND EXISTS (SELECT 1 FROM answers WHERE pile = given.pile AND NOT id = ANY($1))"
        )
    };
}

/// In an order that the foreign keys allow, here and below.
const OF_ANSWERS: [&str; 8] = [
    "DELETE FROM standings WHERE check_id IN (SELECT id FROM grades WHERE answer_id = ANY($1))",
    "DELETE FROM grades WHERE answer_id = ANY($1)",
    "DELETE FROM flags WHERE answer_id = ANY($1)",
    "DELETE FROM judge_calls WHERE answer_id = ANY($1)",
    "DELETE FROM samples WHERE answer_id = ANY($1)",
    "DELETE FROM drawings WHERE answer_id = ANY($1)",
    "DELETE FROM grading_leases WHERE pile IN (SELECT pile FROM answers WHERE id = ANY($1))",
    "DELETE FROM answers WHERE id = ANY($1)",
];
const OF_ATTEMPTS: [&str; 4] = [
    "DELETE FROM worked_items WHERE attempt_id = ANY($1)",
    "DELETE FROM prolific_visits WHERE attempt_id = ANY($1)",
    "UPDATE attempts SET replay_of = NULL WHERE replay_of = ANY($1)",
    "DELETE FROM attempts WHERE id = ANY($1)",
];

/// For draws, corrections of a population, removals and a first wave, which hold many attempts or places.
/// It comes after `removal::lock`, and before any row of `attempts`.
pub fn lock_attempts(transaction: &mut Transaction, study: StudyId) {
    transaction.lock(&format!("attempts of study {study}"));
}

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
    const THEIRS: &str = "SELECT id FROM answers WHERE attempt_id = ANY($1)";
    Box::pin(async move {
        lock_attempts(transaction, study);
        let respondents: Vec<RespondentId> = transaction.all(sql!(HOLD, *attempts)).await?;
        transaction.queue(sql!(FREE_PLACES, *attempts));
        let theirs: Vec<AnswerId> = transaction.all(sql!(THEIRS, *attempts)).await?;
        answers(transaction, study, &theirs).await?;
        OF_ATTEMPTS.into_iter().for_each(|statement| transaction.queue(sql!(statement, *attempts)));
        transaction.queue(sql!("DELETE FROM respondents WHERE id = ANY($1)", respondents[..]));
        Ok(respondents.len())
    })
}

pub async fn answers(
    transaction: &mut Transaction,
    study: StudyId,
    answers: &[AnswerId],
) -> Result<()> {
    // This also waits for whoever is writing to these answers.
    const STOP_CHECKS: &str = "UPDATE answers SET check_due_at = NULL WHERE id = ANY($1)";
    const PILES_TO_REFRESH: &str = "
        SELECT pile FROM grades WHERE answer_id = ANY($1) AND pile IS NOT NULL
        UNION SELECT pile FROM flags WHERE answer_id = ANY($1)
        UNION SELECT pile FROM answers JOIN items ON items.id = item_id
            WHERE answers.id = ANY($1) AND is_in_doubt AND pile IS NOT NULL";
    // Those in a table's own words, whose keys end in a long hash. Nobody can draw one meanwhile.
    const IMPORTED_ITEMS: &str = "
        SELECT DISTINCT item_id FROM answers JOIN attempts ON attempt_id = attempts.id JOIN items ON items.id = item_id
        WHERE answers.id = ANY($1) AND form IS NULL AND length(pairing_key) > 64";
    const UNUSED_ITEMS: &str = "
        DELETE FROM items WHERE id = ANY($1) AND NOT EXISTS (SELECT 1 FROM answers WHERE item_id = items.id)
            AND NOT EXISTS (SELECT 1 FROM worked_items WHERE item_id = items.id)";
    transaction.queue(sql!(STOP_CHECKS, *answers));
    standing::lock(transaction, study);
    for part in answers.chunks(AT_ONCE) {
        transaction.queue(sql!(hand_over!("grades"), *part));
        transaction.queue(sql!(hand_over!("flags"), *part));
        let piles: Vec<Pile> = transaction.all(sql!(PILES_TO_REFRESH, *part)).await?;
        let items: Vec<ItemId> = transaction.all(sql!(IMPORTED_ITEMS, *part)).await?;
        OF_ANSWERS.into_iter().for_each(|statement| transaction.queue(sql!(statement, *part)));
        transaction.queue(sql!(UNUSED_ITEMS, items[..]));
        standing::refresh(transaction, study, &piles).await?;
    }
    Ok(())
}
