//! A person's questions and answers.

use quiz::{Figure, Input, Item, ResultKind};

use super::person::closed;
use super::{AnswerState, Attempt, Edit, Saved, Stage, places, store};
use crate::db::{Row, Transaction, quick};
use crate::grading::pile;
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result};

pub const ANSWER_LIMIT: usize = 64 * 1024;
/// A result is read while its author waits, so a very long one is not.
const LONGEST_READ_BACK: usize = 2000;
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
    pub result: Option<AskedResult>,
}

pub struct AskedResult {
    pub kind: ResultKind,
    pub choices: Vec<String>,
    /// How the saved result is read. `None` if it is not.
    pub read_as: Option<String>,
}

impl AskedResult {
    pub fn split<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        drafts::parted(text, |result| match self.kind {
            ResultKind::Edges => true,
            ResultKind::Choice => self.choices.iter().any(|choice| choice == result),
            _ => !result.contains(['\n', '\r']),
        })
    }
}

/// Where the person goes once their text is saved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    Stay,
    /// To the question at this position.
    To(i64),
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
    let (item, saved): (Item, Saved) = (row.json("content")?, saved(&row)?);
    let result = item.result.map(|kind| {
        let asked = AskedResult { kind, choices: item.choices.clone(), read_as: None };
        let (_, given) = asked.split(&saved.text);
        let is_readable = (1..=LONGEST_READ_BACK).contains(&given.len());
        AskedResult { read_as: is_readable.then(|| item.read_back(given)).flatten(), ..asked }
    });
    Ok(Posed { prompt: item.prompt, figure: item.figure, input: item.input, saved, result })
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
    let after = after(&before, edit)?;
    if stage == Stage::Finished {
        return transaction.abandon().await.and(unless_changed(&before, &after, finished));
    }
    let was_typed_in_time = |time| attempt.study.phase.takes_late(time, engine.now());
    let next = match attempt.accepts_answers() {
        true => next,
        false if edit.typed_at.is_some_and(was_typed_in_time) => Move::Stay,
        false => return transaction.abandon().await.and(unless_changed(&before, &after, closed)),
    };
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
        Move::To(other) => go_to(engine, &mut transaction, attempt, other).await?,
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
    let after = after(&before, edit)?;
    match stage {
        Stage::Questions if attempt.can_finish(engine.now()) => {}
        Stage::Questions => return Err(closed()),
        Stage::Finished => {
            return transaction.abandon().await.and(unless_changed(&before, &after, finished));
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
        Move::To(position) => go_to(engine, &mut transaction, attempt, position).await?,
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
        .bind(position.clamp(1, attempt.question_count + 1))
        .bind(attempt.id)
        .run(transaction)
        .await?;
    places::keep_holding(transaction, attempt.id, engine.now()).await
}

async fn finish(engine: &Engine, transaction: &mut Transaction, attempt: &Attempt) -> Result<()> {
    // A question that the close kept someone from was not skipped, and must not score 0.
    if attempt.accepts_answers() {
        quick(
            "UPDATE answers SET state = 'skipped' WHERE attempt_id = $1 AND state = 'not_reached'",
        )
        .bind(attempt.id)
        .run(transaction)
        .await?;
    }
    store::set_stage(transaction, attempt.id, Stage::Finished, engine.now()).await?;
    places::fill_for_good(transaction, attempt.id).await
}

/// What to store once `edit` has arrived.
fn after(before: &Saved, edit: &Edit) -> Result<Saved> {
    // A form sends CR LF for each line break that the person typed as LF.
    let sent = Edit { text: edit.text.replace("\r\n", "\n"), ..edit.clone() };
    if sent.text.len() > ANSWER_LIMIT {
        return Err(Error::TooLarge(format!(
            "This text is {} KB long and the limit is 64 KB, so it has not been saved. Please shorten it.",
            sent.text.len().div_ceil(1024)
        )));
    }
    before.after(&sent).ok_or_else(|| Error::EditedElsewhere { saved: before.text.clone() })
}

/// A repeated request is harmless, but new text must not seem to have been saved.
fn unless_changed(before: &Saved, after: &Saved, refusal: fn() -> Error) -> Result<()> {
    if before.text == after.text { Ok(()) } else { Err(refusal()) }
}

fn finished() -> Error {
    Error::Conflict("You have already finished, so this change has not been saved.".into())
}

fn saved(row: &Row) -> Result<Saved> {
    Ok(Saved { text: row.get("text")?, page: row.get("page")?, edit: row.get("edit")? })
}

fn no_such_question() -> Error {
    Error::NotFound("There is no such question in your quiz.".into())
}
