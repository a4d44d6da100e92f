//! Random assignment in shuffled blocks, which keeps even a small class balanced.

use quiz::Random;

use super::{ABANDONED_AFTER, Attempt};
use crate::db::{Transaction, quick};
use crate::time::Millis;
use crate::{Error, Result, token};

/// Gives the attempt one of `outcomes`: an abandoned place if there is one, else the next in the
/// block. Previews draw freely and take no place.
pub async fn draw(
    transaction: &mut Transaction,
    attempt: &Attempt,
    lottery: &str,
    mut outcomes: Vec<&str>,
    now: Millis,
) -> Result<String> {
    Random::new(token::random_seed()).shuffle(&mut outcomes);
    let first = *outcomes.first().ok_or_else(|| Error::internal("There is nothing to assign."))?;
    if attempt.is_preview {
        return Ok(first.to_owned());
    }
    transaction.lock(&format!("places of version {}", attempt.version_id)).await?;
    let take = || {
        quick("UPDATE places SET attempt_id = $1, held_until = $2
             WHERE id = (SELECT id FROM places WHERE study_version_id = $3 AND lottery = $4 AND held_until <= $5
                         ORDER BY held_until DESC, id LIMIT 1)
             RETURNING outcome")
        .bind(attempt.id)
        .bind(now + ABANDONED_AFTER)
        .bind(attempt.version_id)
        .bind(lottery)
        .bind(now)
    };
    if let Some(place) = take().optional(&mut *transaction).await? {
        return place.get("outcome");
    }
    for outcome in outcomes {
        quick("INSERT INTO places (study_version_id, lottery, outcome, held_until) VALUES ($1, $2, $3, 0)")
            .bind(attempt.version_id)
            .bind(lottery)
            .bind(outcome)
            .run(transaction)
            .await?;
    }
    take().one(transaction).await?.get("outcome")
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
