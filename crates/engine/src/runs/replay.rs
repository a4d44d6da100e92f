//! A run that gives a model each person's exact items.

use std::collections::BTreeSet;

use quiz::Conditions;

use super::Plan;
use crate::attempts::RespondentKind;
use crate::attempts::store::{self, NewAttempt, Origin};
use crate::db::{Transaction, sql};
use crate::results::records::{self, AttemptRecord};
use crate::studies::Study;
use crate::time::Millis;
use crate::{Engine, Error, Result};

/// The attempts of those who are counted in a population or a group.
pub async fn people(
    engine: &Engine,
    study: &Study,
    population: &str,
    conditions: &Conditions,
) -> Result<Vec<AttemptRecord>> {
    let (mut attempts, _) = records::load(&mut engine.db.snapshot().await?, None, study).await?;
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

/// All at the start, so that a person who withdraws later leaves no gap in the run.
pub async fn hand_out(
    transaction: &mut Transaction,
    study: &Study,
    run_id: i64,
    plan: &Plan,
    now: Millis,
) -> Result<()> {
    for (index, &person) in (0..).zip(&plan.replayed) {
        let found = sql(
            "SELECT study_version_id, seed, form_set, form, conditions FROM attempts WHERE id = $1",
        );
        let theirs = found.bind(person).optional(&mut *transaction).await?;
        let theirs = theirs.ok_or_else(|| {
            Error::Conflict("Someone withdrew just now. Start the run again.".into())
        })?;
        let session = NewAttempt {
            study_id: study.id,
            version_id: theirs.get("study_version_id")?,
            origin: Origin::Session { run_id, index },
            population: Some(&plan.population),
            seed: theirs.get::<i64>("seed")? as u64,
        };
        let id = store::insert(transaction, session, now).await?;
        sql("UPDATE attempts SET form_set = $1, form = $2, conditions = $3, replay_of = $4, stage = 'questions' WHERE id = $5")
            .bind(theirs.get::<String>("form_set")?).bind(theirs.get::<String>("form")?).bind(theirs.get::<String>("conditions")?)
            .bind(person).bind(id).run(transaction).await?;
        sql("INSERT INTO worked_items (attempt_id, position, item_id) SELECT $1, position, item_id FROM worked_items WHERE attempt_id = $2")
            .bind(id).bind(person).run(transaction).await?;
        for answer in sql("SELECT position, item_id FROM answers WHERE attempt_id = $1")
            .bind(person)
            .all(&mut *transaction)
            .await?
        {
            store::pose(transaction, id, answer.get("position")?, answer.get("item_id")?).await?;
        }
    }
    Ok(())
}
