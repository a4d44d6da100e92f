//! Random assignment in shuffled blocks, which keeps each population balanced, however small.
//!
//! A place is open while `held_until` is 0, and freed once any other such time has passed and
//! its holder is idle.

use quiz::Random;

use super::Attempt;
use crate::db::{Statement, Transaction, sql, values};
use crate::model::{ABANDONED_AFTER, AttemptId, VersionId};
use crate::time::Millis;
use crate::{Error, Result, token};

/// One series of blocks.
pub struct Lottery<'a> {
    pub population: &'a str,
    /// What is being assigned.
    pub name: &'a str,
    pub outcomes: Vec<&'a str>,
}

/// The condition that a place is open or freed, at the time `$1` and with its holder idle since `$2`.
macro_rules! is_unheld {
    () => {
        "held_until <= $1
         AND NOT EXISTS (SELECT 1 FROM attempts WHERE attempts.id = attempt_id AND last_active_at > $2)"
    };
}

/// Gives the attempt one of the open places at random. Previews draw freely and take no place.
pub async fn draw(
    transaction: &mut Transaction,
    attempt: &Attempt,
    mut lottery: Lottery<'_>,
    now: Millis,
) -> Result<String> {
    const TAKE: &str = "
        UPDATE places SET attempt_id = $1, held_until = $2 WHERE id = (
            SELECT id FROM places
            WHERE study_version_id = $3 AND population = $4 AND lottery = $5 AND held_until = 0
            ORDER BY random() LIMIT 1)
        RETURNING outcome";
    Random::new(token::random_seed()).shuffle(&mut lottery.outcomes);
    let first = lottery.outcomes.first();
    let first = *first.ok_or_else(|| Error::internal("There is nothing to assign."))?;
    if attempt.is_preview {
        return Ok(first.to_owned());
    }
    let (version, until) = (attempt.study_version_id, now + ABANDONED_AFTER);
    let take = || sql!(TAKE, attempt.id, until, version, lottery.population, lottery.name);
    lock(transaction, version);
    if let Some(outcome) = transaction.optional(take()).await? {
        return Ok(outcome);
    }
    open_block(transaction, version, &lottery, now);
    transaction.one(take()).await
}

/// A block has each outcome once, and half as many freed places. Were those all given out first,
/// whoever came after many had abandoned one outcome would get nothing else.
fn open_block(
    transaction: &mut Transaction,
    version: VersionId,
    lottery: &Lottery<'_>,
    now: Millis,
) {
    const REOPEN: &str = concat!(
        "UPDATE places SET attempt_id = NULL, held_until = 0 WHERE id IN (
             SELECT id FROM places WHERE study_version_id = $3 AND population = $4 AND lottery = $5 AND ",
        is_unheld!(),
        " ORDER BY held_until LIMIT $6)"
    );
    const ADD: &str = "INSERT INTO places (study_version_id, population, lottery, outcome, held_until) VALUES ...";
    let Lottery { population, name, outcomes } = lottery;
    let most = outcomes.len().div_ceil(2);
    transaction.queue(sql!(REOPEN, now, now - ABANDONED_AFTER, version, population, name, most));
    let places = outcomes.iter().map(|outcome| values![version, population, name, outcome, 0_i64]);
    transaction.queue_rows(ADD, places.collect());
}

/// For someone who has corrected their population. They keep what they were assigned, so that
/// nobody can shop for another outcome, and fill a like place there if one is open.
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
    lock(transaction, version);
    for (lottery, outcome) in
        transaction.all::<(String, String)>(sql!(FREE, attempt.id, population)).await?
    {
        transaction
            .queue(sql!(FILL, now, idle, attempt.id, until, version, population, lottery, outcome));
    }
    Ok(())
}

fn lock(transaction: &mut Transaction, version: VersionId) {
    transaction.lock(&format!("places of version {version}"));
}

pub fn fill_for_good(attempt: AttemptId) -> Statement {
    sql!("DELETE FROM places WHERE attempt_id = $1", attempt)
}
