//! Draws a form's items, which a study's conditions can make slow, apart from any write.

use std::sync::{Arc, PoisonError};

use quiz::{Definition, Drawn, Ticket};
use tokio::sync::Semaphore;

use super::{Attempt, store};
use crate::db::sql;
use crate::model::StudyId;
use crate::work::{WIDTH, off_thread};
use crate::{Engine, Error, Result};

/// Each study has a queue of its own, so a slow one keeps no other's students waiting.
pub async fn draw(
    engine: &Engine,
    study: StudyId,
    definition: &Arc<Definition>,
    form: &str,
    ticket: Ticket,
) -> Result<Drawn> {
    let queue = {
        let mut queues = engine.drawing.lock().unwrap_or_else(PoisonError::into_inner);
        queues.entry(study).or_insert_with(|| Arc::new(Semaphore::new(*WIDTH))).clone()
    };
    let turn = queue.acquire_owned().await.map_err(Error::internal)?;
    let (definition, form) = (definition.clone(), form.to_owned());
    let drawing = off_thread(move || {
        let _turn = turn;
        definition.draw_whole(definition.form(&form)?, ticket)
    });
    Ok(drawing.await??)
}

/// Gives a person the items of the form that they were assigned, and starts any clock.
pub(super) async fn deal(engine: &Engine, attempt: &mut Attempt, form: &str) -> Result<()> {
    // The update makes two devices take turns.
    const HOLD: &str = "
        UPDATE attempts SET touches = touches + 1,
            clock_started_at = CASE WHEN time_limit IS NOT NULL THEN COALESCE(clock_started_at, $1) END
        WHERE id = $2 RETURNING touches = $3 + 1";
    const IS_DUE: &str = "
        SELECT 1 FROM attempts WHERE id = $1 AND form = $2 AND NOT EXISTS (SELECT 1 FROM answers WHERE attempt_id = $1)";
    let (id, study) = (attempt.id, attempt.study.id);
    let drawn = match draw(engine, study, &attempt.definition, form, attempt.seed.into()).await {
        Ok(drawn) => drawn,
        Err(error) => return take_back_form(engine, attempt, form).await.and(Err(error)),
    };
    let now = engine.now();
    let dealing = engine.db.write(async |transaction| {
        // If nobody has touched it, it is as `find` saw it.
        let is_due = transaction.optional(sql!(HOLD, now, id, attempt.touches)).await?
            == Some(true)
            || transaction.has(sql!(IS_DUE, id, form)).await?;
        if is_due { store::hand_out(transaction, study, id, &drawn) } else { Ok(()) }
    });
    dealing.await?;
    attempt.question_count = drawn.items.len() as i64;
    attempt.has_worked_examples = !drawn.worked.is_empty();
    attempt.clock_started_at = attempt.time_limit.and(Some(now));
    Ok(())
}

/// Or no page of theirs would open again, not even the one for withdrawing.
async fn take_back_form(engine: &Engine, attempt: &Attempt, form: &str) -> Result<()> {
    const BACK: &str = "
        UPDATE attempts SET stage = 'background', form = NULL, form_set = NULL, conditions = '{}',
            self_ratings = '{}', self_rating = NULL, touches = touches + 1
        WHERE id = $1 AND form = $2";
    const FREE: &str = "UPDATE places SET attempt_id = NULL, held_until = 1 WHERE attempt_id = $1";
    let taking = engine.db.write(async |transaction| {
        if transaction.change(sql!(BACK, attempt.id, form)).await? == 1 {
            transaction.queue(sql!(FREE, attempt.id));
        }
        Ok(())
    });
    taking.await
}
