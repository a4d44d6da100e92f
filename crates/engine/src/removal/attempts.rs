//! Removes attempts with all that hangs on them.

use crate::db::{Transaction, sql};
use crate::model::{AttemptId, Pile, RespondentId, StudyId};
use crate::{Busy, standing};

const ATTEMPTS_AT_ONCE: usize = 500;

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
