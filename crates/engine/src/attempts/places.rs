//! Random assignment in shuffled blocks, which keeps each population balanced, however small.
//!
//! A place is open while `held_until` is 0, and freed once any other such time has passed and
//! its holder is idle.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::PoisonError;

use quiz::Random;
use tokio::sync::oneshot;

use super::Attempt;
use super::urn::{StoredPlace, Urn};
use crate::context::Draw;
use crate::db::{Statement, Transaction, sql, values};
use crate::model::{ABANDONED_AFTER, AttemptId, PlaceId, VersionId};
use crate::time::Millis;
use crate::{Engine, Error, Result, removal, token};

const DRAWS_AT_ONCE: usize = 100;

/// The condition that a place is open or freed, at the time `$1` and with its holder idle since `$2`.
macro_rules! is_unheld {
    () => {
        "held_until <= $1
         AND NOT EXISTS (SELECT 1 FROM attempts WHERE attempts.id = attempt_id AND last_active_at > $2)"
    };
}

/// Gives the attempt one of the open places at random. Previews draw freely and take no place.
/// False if nothing was stored, because the attempt has changed or the draw was broken off.
///
/// Draws must take turns, so those that wait together share one transaction.
pub async fn draw(engine: &Engine, attempt: &Attempt, draw: Draw) -> Result<bool> {
    let any = Random::new(token::random_seed()).choose(&draw.outcomes);
    let (_, guard) = any.ok_or_else(|| Error::internal("There is nothing to assign."))?;
    if attempt.is_preview {
        return engine.db.change_if(guard.clone(), draw.rest).await;
    }
    let (version, (reply, mut told)) = (attempt.study_version_id, oneshot::channel());
    let line = engine
        .draws
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(version)
        .or_default()
        .clone();
    let waiting = || line.waiting.lock().unwrap_or_else(PoisonError::into_inner);
    waiting().push((draw, reply));
    loop {
        let _turn = tokio::select! {
            biased;
            is_stored = &mut told => return is_stored.unwrap_or(Ok(false)),
            turn = line.turn.lock() => turn,
        };
        let taken = {
            let mut waiting = waiting();
            let count = waiting.len().min(DRAWS_AT_ONCE);
            Vec::from_iter(waiting.drain(..count))
        };
        let (draws, replies): (Vec<Draw>, Vec<_>) = taken.into_iter().unzip();
        let drawing = engine.db.write(async |transaction| {
            removal::lock_attempts(transaction, attempt.study.id);
            draw_all(transaction, version, draws, engine.now()).await
        });
        let stored = drawing.await;
        for (place, reply) in replies.into_iter().enumerate() {
            // Someone who has gone needs no answer.
            let _ = reply.send(stored.as_ref().map(|stored| stored[place]).map_err(Error::clone));
        }
    }
}

/// Says of each whether it was stored.
async fn draw_all(
    transaction: &mut Transaction,
    version: VersionId,
    draws: Vec<Draw>,
    now: Millis,
) -> Result<Vec<bool>> {
    const UNHELD: &str = concat!(
        "SELECT id, outcome, held_until = 0 AS is_open FROM places
         WHERE study_version_id = $3 AND population = $4 AND lottery = $5 AND ",
        is_unheld!(),
        " ORDER BY held_until LIMIT 1000"
    );
    const REMOVE: &str = "DELETE FROM places WHERE id = ANY($1)";
    const ADD: &str = "
        INSERT INTO places (study_version_id, population, lottery, outcome, attempt_id, held_until) VALUES ...";
    let (mut urns, mut stored) = (BTreeMap::new(), Vec::new());
    for Draw { attempt, population, lottery, outcomes, rest } in draws {
        let urn = match urns.entry((population, lottery)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (population, lottery) = new.key();
                let unheld = sql!(UNHELD, now, now - ABANDONED_AFTER, version, population, lottery);
                let unheld: Vec<StoredPlace> = transaction.all(unheld).await?;
                new.insert(Urn::new(unheld, Random::new(token::random_seed())))
            }
        };
        let next = urn.next(&Vec::from_iter(outcomes.iter().map(|(outcome, _)| outcome)));
        let guard = outcomes.into_iter().find(|(outcome, _)| Some(outcome) == next);
        let (_, guard) =
            guard.ok_or_else(|| Error::internal("A place is for no known outcome."))?;
        let is_stored = transaction.change_if(guard, rest).await?;
        if is_stored {
            urn.give_next(attempt);
        }
        stored.push(is_stored);
    }
    let (mut replaced, mut places) = (Vec::<PlaceId>::new(), Vec::new());
    for ((population, lottery), urn) in &urns {
        replaced.extend(&urn.replaced);
        for (outcome, holder) in urn.places() {
            let until = holder.map_or(0, |_| now + ABANDONED_AFTER);
            places.push(values![version, population, lottery, outcome, holder, until]);
        }
    }
    transaction.queue(sql!(REMOVE, replaced[..]));
    transaction.queue_rows(ADD, places);
    Ok(stored)
}

/// For someone who has corrected their population. They keep what they were assigned, so that
/// nobody can shop for another outcome, and fill a like place there if one is open. Call `lock_attempts` first.
pub async fn move_to(
    transaction: &mut Transaction,
    attempt: &Attempt,
    population: &str,
    now: Millis,
) -> Result<()> {
    const FREE: &str = "
        UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = $1 AND population <> $2
        RETURNING lottery, outcome";
    const FILL: &str = concat!(
        "UPDATE places SET attempt_id = $3, held_until = $4 WHERE id = (
             SELECT MIN(id) FROM places WHERE study_version_id = $5 AND population = $6
                 AND lottery = $7 AND outcome = $8 AND ",
        is_unheld!(),
        ")"
    );
    let (version, idle, until) =
        (attempt.study_version_id, now - ABANDONED_AFTER, now + ABANDONED_AFTER);
    for (lottery, outcome) in
        transaction.all::<(String, String)>(sql!(FREE, attempt.id, population)).await?
    {
        transaction
            .queue(sql!(FILL, now, idle, attempt.id, until, version, population, lottery, outcome));
    }
    Ok(())
}

pub fn fill_for_good(attempt: AttemptId) -> Statement {
    sql!("DELETE FROM places WHERE attempt_id = $1", attempt)
}
