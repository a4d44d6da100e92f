//! A run that gives a model each person's exact items.

use std::collections::BTreeSet;

use quiz::{Conditions, Ticket};

use super::Plan;
use crate::attempts::store::{NewAttempt, Taker};
use crate::db::{Transaction, sql};
use crate::model::{AnswerId, RespondentKind, RunId, Study};
use crate::records::{self, AttemptRecord};
use crate::{Engine, Error, Result, token};

/// The attempts of those who are counted in a population or a group.
pub async fn people(
    engine: &Engine,
    study: &Study,
    population: &str,
    conditions: &Conditions,
) -> Result<Vec<AttemptRecord>> {
    let mut attempts = records::load(&mut engine.db.snapshot().await?, study).await?;
    attempts.retain(|attempt| {
        attempt.kind == RespondentKind::Person
            && attempt.exclusion.is_none()
            && !attempt.answers.is_empty()
            && conditions.iter().all(|(name, value)| attempt.conditions.get(name) == Some(value))
    });
    let known: BTreeSet<String> =
        attempts.iter().filter_map(|attempt| attempt.population.clone()).collect();
    attempts.retain(|attempt| attempt.is_in(study, population));
    match (attempts.is_empty(), known.is_empty()) {
        (false, _) => Ok(attempts),
        (_, true) => Err(Error::invalid(
            "Nobody who took this study in the browser is counted yet, so there is nothing to replay.",
        )),
        _ => Err(Error::Invalid(format!(
            "Nobody is counted under {population}. Replay “all people”, a group, or one of: {}.",
            Vec::from_iter(known).join(", ")
        ))),
    }
}

/// Adds the session that replays the plan's person at `index`.
pub async fn hand_out(
    transaction: &mut Transaction,
    study: &Study,
    run: RunId,
    plan: &Plan,
    index: usize,
) -> Result<()> {
    const THEIRS: &str = "SELECT study_version_id, seed FROM attempts WHERE id = $1";
    const SAME_FORM: &str = "
        UPDATE attempts SET replay_of = $2, stage = 'questions', (form_set, form, conditions, wave)
            = (SELECT form_set, form, conditions, wave FROM attempts AS replayed WHERE replayed.id = $2)
        WHERE id = $1";
    const SAME_EXAMPLES: &str = "
        INSERT INTO worked_items (attempt_id, position, item_id)
        SELECT $1, position, item_id FROM worked_items WHERE attempt_id = $2";
    const SAME_QUESTION: &str = "
        INSERT INTO answers (attempt_id, position, item_id, study_id, level, question, blind_id, state, text)
        SELECT $1, position, item_id, study_id, level, question, $2, 'not_reached', ''
        FROM answers WHERE id = $3";
    const ANSWERS: &str = "SELECT id FROM answers WHERE attempt_id = $1 ORDER BY position";
    let person = plan.replayed[index];
    let gone = || Error::Conflict("Someone withdrew just now. Start the run again.".into());
    let (version, seed) = transaction.optional(sql!(THEIRS, person)).await?.ok_or_else(gone)?;
    let session = NewAttempt {
        study: study.id,
        version,
        taker: Taker::Session { run, index: index as u64 },
        population: Some(&plan.population),
        ticket: Ticket::stored(seed, &[]),
        consent: None,
    };
    let id = session.insert(transaction, study.as_of).await?;
    transaction.queue(sql!(SAME_FORM, id, person));
    transaction.queue(sql!(SAME_EXAMPLES, id, person));
    for answer in transaction.all::<AnswerId>(sql!(ANSWERS, person)).await? {
        transaction.queue(sql!(SAME_QUESTION, id, token::random_id(), answer));
    }
    Ok(())
}
