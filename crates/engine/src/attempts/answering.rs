//! A person's questions and answers.

use quiz::{Figure, Input, Item};

use super::{AnswerState, Attempt, Edit, Saved, Stage, places, store};
use crate::db::{Row, Transaction, quick};
use crate::grading::pile;
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result};

/// An autosaved text is checked only once it has been left alone for this long.
const STILL_TYPING: Millis = MINUTE;
/// A longer silence is a break, and not time spent on the question.
const LONGEST_THOUGHT: Millis = 30 * MINUTE;

/// The part of an item that a respondent may see, with what they have written.
pub struct Posed {
    pub prompt: String,
    pub figure: Option<Figure>,
    pub input: Input,
    pub saved: Saved,
}

/// Where the person goes once their text is saved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    Stay,
    Back,
    /// From a question left empty, this skips it. From the closing page, it finishes the attempt.
    Forward,
}

pub async fn question(engine: &Engine, attempt: &Attempt, position: i64) -> Result<Posed> {
    let row = quick(
        "SELECT content, text, page, edit FROM answers JOIN items ON items.id = item_id
                   WHERE attempt_id = $1 AND position = $2",
    )
    .bind(attempt.id)
    .bind(position)
    .optional(&engine.db)
    .await?
    .ok_or_else(no_such_question)?;
    let Item { prompt, figure, input, .. } = row.json("content")?;
    Ok(Posed { prompt, figure, input, saved: saved(&row)? })
}

/// The positions of the questions that have no text.
pub async fn unanswered(engine: &Engine, attempt: &Attempt) -> Result<Vec<i64>> {
    quick("SELECT position FROM answers WHERE attempt_id = $1 AND state <> 'answered' ORDER BY position")
        .bind(attempt.id)
        .all(&engine.db)
        .await?
        .iter()
        .map(|row| row.get("position"))
        .collect()
}

/// Returns only once the text is committed.
pub async fn save_answer(
    engine: &Engine,
    attempt: &Attempt,
    position: i64,
    edit: &Edit,
    next: Move,
) -> Result<()> {
    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    let row = quick(
        "SELECT answers.id, item_id, state, text, page, edit, check_due_at, checker
         FROM answers JOIN items ON items.id = item_id WHERE attempt_id = $1 AND position = $2",
    )
    .bind(attempt.id)
    .bind(position)
    .optional(&mut transaction)
    .await?
    .ok_or_else(no_such_question)?;
    let before = saved(&row)?;
    let after = before.after(edit)?;
    if stage == Stage::Finished {
        return transaction.abandon().await.and(unchanged_after_finishing(&before, &after));
    }
    let state = match row.word("state")? {
        _ if !after.text.trim().is_empty() => AnswerState::Answered,
        AnswerState::NotReached if next != Move::Forward => AnswerState::NotReached,
        _ => AnswerState::Skipped,
    };
    let is_changed = after.text != before.text;
    let item_id = row.get("item_id")?;
    let pile = (state == AnswerState::Answered && !attempt.is_preview)
        .then(|| pile::of(item_id, &after.text));
    let needs_check = pile.is_some()
        && row.get::<Option<String>>("checker")?.is_some()
        && (is_changed || row.get::<Option<i64>>("check_due_at")?.is_some());
    let check_due_at =
        needs_check.then(|| engine.now() + if next == Move::Stay { STILL_TYPING } else { 0 });
    quick("UPDATE answers SET state = $1, text = $2, page = $3, edit = $4, revision = revision + $5, saved_at = $6,
                            check_due_at = $8, pile = $9, spent_ms = spent_ms + $10
         WHERE id = $7")
    .bind(state)
    .bind(&after.text)
    .bind(after.page)
    .bind(after.edit)
    .bind(i64::from(is_changed))
    .bind(engine.now())
    .bind(row.get::<i64>("id")?)
    .bind(check_due_at)
    .bind(pile.as_deref())
    .bind(Some(engine.now() - attempt.last_active_at).filter(|gap| (0..=LONGEST_THOUGHT).contains(gap)).unwrap_or(0))
    .run(&mut transaction)
    .await?;
    match next {
        Move::Stay => {}
        Move::Back => go_to(engine, &mut transaction, attempt, position - 1).await?,
        Move::Forward => go_to(engine, &mut transaction, attempt, position + 1).await?,
    }
    transaction.commit().await
}

pub async fn save_feedback(
    engine: &Engine,
    attempt: &Attempt,
    edit: &Edit,
    next: Move,
) -> Result<()> {
    let mut transaction = engine.db.begin().await?;
    let stage = attempt.touch(engine, &mut transaction).await?;
    let row = quick("SELECT feedback AS text, feedback_page AS page, feedback_edit AS edit FROM attempts WHERE id = $1")
        .bind(attempt.id)
        .one(&mut transaction)
        .await?;
    let before = saved(&row)?;
    let after = before.after(edit)?;
    match stage {
        Stage::Questions => {}
        Stage::Finished => {
            return transaction.abandon().await.and(unchanged_after_finishing(&before, &after));
        }
        _ => return Err(no_such_question()),
    }
    quick(
        "UPDATE attempts SET feedback = $1, feedback_page = $2, feedback_edit = $3 WHERE id = $4",
    )
    .bind(after.text)
    .bind(after.page)
    .bind(after.edit)
    .bind(attempt.id)
    .run(&mut transaction)
    .await?;
    match next {
        Move::Stay => {}
        Move::Back => go_to(engine, &mut transaction, attempt, attempt.question_count).await?,
        Move::Forward => finish(engine, &mut transaction, attempt).await?,
    }
    transaction.commit().await
}

async fn go_to(
    engine: &Engine,
    transaction: &mut Transaction,
    attempt: &Attempt,
    position: i64,
) -> Result<()> {
    quick("UPDATE attempts SET position = $1 WHERE id = $2")
        .bind(position.max(1))
        .bind(attempt.id)
        .run(transaction)
        .await?;
    places::keep_holding(transaction, attempt.id, engine.now()).await
}

async fn finish(engine: &Engine, transaction: &mut Transaction, attempt: &Attempt) -> Result<()> {
    quick("UPDATE answers SET state = 'skipped' WHERE attempt_id = $1 AND state = 'not_reached'")
        .bind(attempt.id)
        .run(transaction)
        .await?;
    store::set_stage(transaction, attempt.id, Stage::Finished, engine.now()).await?;
    places::fill_for_good(transaction, attempt.id).await
}

/// A repeated request is harmless, but new text must not seem to have been saved.
fn unchanged_after_finishing(before: &Saved, after: &Saved) -> Result<()> {
    if before.text == after.text {
        return Ok(());
    }
    Err(Error::Conflict("You have already finished, so this change has not been saved.".into()))
}

fn saved(row: &Row) -> Result<Saved> {
    Ok(Saved { text: row.get("text")?, page: row.get("page")?, edit: row.get("edit")? })
}

fn no_such_question() -> Error {
    Error::NotFound("There is no such question in your quiz.".into())
}
