//! Saves what a person writes.
//!
//! A save reads the stored text, decides, and then writes only if nothing has touched the attempt
//! since. Otherwise it begins again. So no lock is held across a round trip.

use serde::Deserialize;

use super::answering::no_such_question;
use super::person::{MOST_TRIES, overtaken};
use super::{Attempt, Edit, Saved, Signals, places};
use crate::db::{Statement, sql};
use crate::model::{ANSWER_LIMIT, AnswerId, AnswerState, Drawings, ItemId, Pile, Stage};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result, Word};

/// An autosaved text is checked only once it has been left alone for this long.
const STILL_TYPING: Millis = MINUTE;
/// A longer silence is a break, and not time spent on the question.
const LONGEST_THOUGHT: Millis = 30 * MINUTE;

/// Where the person goes once their text is saved.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    Stay,
    /// To the question at this position.
    To(i64),
    /// From a question left empty, this skips it. From the closing page, it finishes the attempt.
    Forward,
}

/// A text as it is stored, with the state of its attempt.
#[derive(Deserialize)]
struct StoredText {
    stage: Stage,
    touches: i64,
    text: String,
    page: i64,
    edit: i64,
}

#[derive(Deserialize)]
struct StoredAnswer {
    id: AnswerId,
    item_id: ItemId,
    state: AnswerState,
    drawings: Drawings,
    is_scored: bool,
    has_checker: bool,
}

/// Returns only once the text is committed.
pub async fn save_answer(
    engine: &Engine,
    attempt: &Attempt,
    position: i64,
    edit: &Edit,
    signals: Option<Signals>,
    next: Move,
) -> Result<()> {
    const STORED: &str = "
        SELECT stage, touches, text, page, edit, answers.id, item_id, state, drawings,
            items.level <> '' AS is_scored, checker IS NOT NULL AS has_checker
        FROM answers JOIN attempts ON attempts.id = attempt_id JOIN items ON items.id = item_id
        WHERE attempt_id = $1 AND answers.position = $2";
    const TOUCH: &str = "
        UPDATE attempts SET touches = touches + 1, last_active_at = $3, position = COALESCE($4, position)
        WHERE id = $1 AND touches = $2";
    let now = engine.now();
    let in_time =
        if attempt.takes_text(edit.typed_at, now) { Ok(()) } else { Err(attempt.closed()) };
    let allowed = in_time.and(attempt.require_in_section(position));
    let next = if attempt.accepts_answers() && allowed.is_ok() { next } else { Move::Stay };
    for _ in 0..MOST_TRIES {
        let found = engine.db.look_up(sql!(STORED, attempt.id, position)).await?;
        let Some((StoredText { stage, touches, text, page, edit: version }, answer)) = found else {
            let is_there = engine.db.has(sql!("SELECT 1 FROM attempts WHERE id = $1", attempt.id));
            return Err(if is_there.await? { no_such_question() } else { Error::Withdrawn });
        };
        let before = Saved { text, page, edit: version };
        let after = after(&before, edit)?;
        match (stage, &allowed) {
            (Stage::Finished, _) => return unless_changed(&before, &after, finished()),
            (_, Err(refusal)) => return unless_changed(&before, &after, refusal.clone()),
            _ => {}
        }
        let touch = sql!(TOUCH, attempt.id, touches, now, next.destination(attempt, position));
        let save = saving(attempt, answer, after, signals, next, now);
        if engine.db.change_if(touch, vec![save]).await? {
            return Ok(());
        }
    }
    Err(overtaken())
}

fn saving(
    attempt: &Attempt,
    answer: StoredAnswer,
    Saved { text, page, edit }: Saved,
    signals: Option<Signals>,
    next: Move,
    now: Millis,
) -> Statement {
    const SAVE: &str = "
        UPDATE answers SET state = $2, text = $3, page = $4, edit = $5, pile = $6, saved_at = $7,
            check_due_at = CASE WHEN text <> $3 OR check_due_at IS NOT NULL THEN $8 END,
            spent_ms = spent_ms + $9,
            pasted = CASE WHEN $10 > COALESCE(pasted, -1) THEN $10 ELSE pasted END,
            away_ms = CASE WHEN $11 > COALESCE(away_ms, -1) THEN $11 ELSE away_ms END,
            revision = CASE WHEN text = $3 THEN revision ELSE revision + 1 END,
            check_id = CASE WHEN text = $3 THEN check_id ELSE 0 END
        WHERE id = $1";
    let state = match answer.state {
        _ if !text.trim().is_empty() || !answer.drawings.0.is_empty() => AnswerState::Answered,
        AnswerState::NotReached if next != Move::Forward => AnswerState::NotReached,
        _ => AnswerState::Skipped,
    };
    let pile = (state == AnswerState::Answered && answer.is_scored && !attempt.is_preview)
        .then(|| Pile::with_drawings(answer.item_id, &text, &answer.drawings));
    let due = (pile.is_some() && answer.has_checker)
        .then(|| now + if next == Move::Stay { STILL_TYPING } else { 0 });
    let spent =
        Some(now - attempt.last_active_at).filter(|gap| (0..=LONGEST_THOUGHT).contains(gap));
    let signals = signals.filter(|_| attempt.definition.signals);
    let (pasted, away_ms) =
        signals.map_or((-1, -1), |counted| (i64::from(counted.pasted), i64::from(counted.away_ms)));
    let (id, state, spent) = (answer.id, state.word(), spent.unwrap_or(0));
    sql!(SAVE, id, state, text, page, edit, pile, now, due, spent, pasted, away_ms)
}

pub async fn save_feedback(
    engine: &Engine,
    attempt: &Attempt,
    edit: &Edit,
    next: Move,
) -> Result<()> {
    const STORED: &str = "
        SELECT stage, touches, feedback AS text, feedback_page AS page, feedback_edit AS edit
        FROM attempts WHERE id = $1";
    const SAVE: &str = "
        UPDATE attempts SET touches = touches + 1, last_active_at = $3, position = COALESCE($4, position),
            stage = $5, feedback = $6, feedback_page = $7, feedback_edit = $8
        WHERE id = $1 AND touches = $2";
    let (now, finishes) = (engine.now(), next == Move::Forward);
    let back = next.destination(attempt, 0).filter(|_| !finishes);
    for _ in 0..MOST_TRIES {
        let found = engine.db.look_up(sql!(STORED, attempt.id)).await?;
        let StoredText { stage, touches, text, page, edit: version } =
            found.ok_or(Error::Withdrawn)?;
        let before = Saved { text, page, edit: version };
        let after = after(&before, edit)?;
        let stage = match stage {
            Stage::Questions if !attempt.can_finish(now) => return Err(attempt.closed()),
            Stage::Questions if finishes => Stage::Finished,
            Stage::Questions => Stage::Questions,
            Stage::Finished => return unless_changed(&before, &after, finished()),
            _ => return Err(no_such_question()),
        };
        let Saved { text, page, edit } = after;
        let save = sql!(SAVE, attempt.id, touches, now, back, stage.word(), text, page, edit);
        let rest = if finishes { finishing(attempt) } else { Vec::new() };
        if engine.db.change_if(save, rest).await? {
            return Ok(());
        }
    }
    Err(overtaken())
}

fn finishing(attempt: &Attempt) -> Vec<Statement> {
    const SKIP_THE_REST: &str =
        "UPDATE answers SET state = 'skipped' WHERE attempt_id = $1 AND state = 'not_reached'";
    // A question that the close kept someone from was not skipped, and must not score 0.
    let skip = attempt.accepts_answers().then(|| sql!(SKIP_THE_REST, attempt.id));
    skip.into_iter().chain([places::fill_for_good(attempt.id)]).collect()
}

/// Their answer to the last page's question on aids. It can change until they finish.
pub async fn declare_aid(engine: &Engine, attempt: &Attempt, used_aid: bool) -> Result<()> {
    const DECLARE: &str = "UPDATE attempts SET used_aid = $1 WHERE id = $2 AND stage = 'questions'";
    if attempt.definition.asks_about_aid && attempt.used_aid != Some(used_aid) {
        engine.db.change(sql!(DECLARE, used_aid, attempt.id)).await?;
    }
    Ok(())
}

impl Move {
    fn destination(self, attempt: &Attempt, from: i64) -> Option<i64> {
        let position = match self {
            Self::Stay => return None,
            // Only going forward from its last question leaves a section.
            Self::To(position) => {
                position.clamp(*attempt.section().start(), *attempt.section().end())
            }
            Self::Forward => from.saturating_add(1),
        };
        Some(position.clamp(1, attempt.question_count + 1))
    }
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
fn unless_changed(before: &Saved, after: &Saved, refusal: Error) -> Result<()> {
    if before.text == after.text { Ok(()) } else { Err(refusal) }
}

pub(super) fn finished() -> Error {
    Error::Conflict("You have already finished, so this change has not been saved.".into())
}
