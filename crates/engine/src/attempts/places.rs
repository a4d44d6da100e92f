//! Random assignment in shuffled blocks, which keeps each population balanced, however small.
//!
//! A place is open while `held_until` is 0, and freed once any other such time has passed.

use quiz::Random;

use super::{ABANDONED_AFTER, Attempt};
use crate::db::{Transaction, quick};
use crate::time::Millis;
use crate::{Error, Result, token};

/// One series of blocks.
pub struct Lottery<'a> {
    pub population: &'a str,
    /// What is being assigned.
    pub name: &'a str,
    pub outcomes: Vec<&'a str>,
}

/// Gives the attempt one of the open places at random. Previews draw freely and take no place.
pub async fn draw(
    transaction: &mut Transaction,
    attempt: &Attempt,
    mut lottery: Lottery<'_>,
    now: Millis,
) -> Result<String> {
    Random::new(token::random_seed()).shuffle(&mut lottery.outcomes);
    let first = lottery.outcomes.first();
    let first = *first.ok_or_else(|| Error::internal("There is nothing to assign."))?;
    if attempt.is_preview {
        return Ok(first.to_owned());
    }
    lock(transaction, attempt).await?;
    let take = || {
        quick(
            "UPDATE places SET attempt_id = $1, held_until = $2
             WHERE id = (SELECT id FROM places
                         WHERE study_version_id = $3 AND population = $4 AND lottery = $5 AND held_until = 0
                         ORDER BY random() LIMIT 1)
             RETURNING outcome",
        )
        .bind(attempt.id)
        .bind(now + ABANDONED_AFTER)
        .bind(attempt.version_id)
        .bind(lottery.population)
        .bind(lottery.name)
    };
    if let Some(place) = take().optional(&mut *transaction).await? {
        return place.get("outcome");
    }
    open_block(transaction, attempt.version_id, &lottery, now).await?;
    take().one(transaction).await?.get("outcome")
}

/// A block has each outcome once, and half as many freed places. Were those all given out first,
/// whoever came after many had abandoned one outcome would get nothing else.
async fn open_block(
    transaction: &mut Transaction,
    version_id: i64,
    lottery: &Lottery<'_>,
    now: Millis,
) -> Result<()> {
    quick(
        "UPDATE places SET attempt_id = NULL, held_until = 0
         WHERE id IN (SELECT id FROM places
                      WHERE study_version_id = $1 AND population = $2 AND lottery = $3 AND held_until <= $4
                      ORDER BY held_until LIMIT $5)",
    )
    .bind(version_id)
    .bind(lottery.population)
    .bind(lottery.name)
    .bind(now)
    .bind(lottery.outcomes.len().div_ceil(2) as i64)
    .run(transaction)
    .await?;
    for outcome in &lottery.outcomes {
        quick("INSERT INTO places (study_version_id, population, lottery, outcome, held_until) VALUES ($1, $2, $3, $4, 0)")
            .bind(version_id)
            .bind(lottery.population)
            .bind(lottery.name)
            .bind(*outcome)
            .run(transaction)
            .await?;
    }
    Ok(())
}

/// For someone who has corrected their population. They keep what they were assigned, so that
/// nobody can shop for another outcome, and fill a like place there if one is open.
pub async fn move_to(
    transaction: &mut Transaction,
    attempt: &Attempt,
    population: &str,
    now: Millis,
) -> Result<()> {
    lock(transaction, attempt).await?;
    let freed = quick(
        "UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = $1 AND population <> $2
         RETURNING lottery, outcome",
    );
    for place in freed.bind(attempt.id).bind(population).all(&mut *transaction).await? {
        quick(
            "UPDATE places SET attempt_id = $1, held_until = $2
             WHERE id = (SELECT MIN(id) FROM places WHERE study_version_id = $3 AND population = $4
                         AND lottery = $5 AND outcome = $6 AND held_until <= $7)",
        )
        .bind(attempt.id)
        .bind(now + ABANDONED_AFTER)
        .bind(attempt.version_id)
        .bind(population)
        .bind(place.get::<&str>("lottery")?)
        .bind(place.get::<&str>("outcome")?)
        .bind(now)
        .run(transaction)
        .await?;
    }
    Ok(())
}

async fn lock(transaction: &mut Transaction, attempt: &Attempt) -> Result<()> {
    transaction.lock(&format!("places of version {}", attempt.version_id)).await
}

pub async fn keep_holding(
    transaction: &mut Transaction,
    attempt_id: i64,
    now: Millis,
) -> Result<()> {
    quick("UPDATE places SET held_until = $1 WHERE attempt_id = $2")
        .bind(now + ABANDONED_AFTER)
        .bind(attempt_id)
        .run(transaction)
        .await
        .map(drop)
}

pub async fn fill_for_good(transaction: &mut Transaction, attempt_id: i64) -> Result<()> {
    quick("DELETE FROM places WHERE attempt_id = $1")
        .bind(attempt_id)
        .run(transaction)
        .await
        .map(drop)
}
