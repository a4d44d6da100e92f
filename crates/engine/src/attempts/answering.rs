//! A person's questions and answers.

use quiz::{Figure, Input, Item, ResultKind};
use serde::Deserialize;

use super::{Attempt, Edit, Saved, places, store};
use crate::db::{Json, Transaction, sql};
use crate::model::{ANSWER_LIMIT, AnswerId, AnswerState, Drawings, ItemId, Pile, Stage};
use crate::time::{MINUTE, Millis};
use crate::{Engine, Error, Result, Word, pictures};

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
    pub is_scored: bool,
    /// `None` unless it takes them.
    pub drawings: Option<Drawings>,
    /// `None` unless the study counts them.
    pub signals: Option<Signals>,
}

/// A question's totals so far, as the page's script has counted them.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Signals {
    pub pasted: u32,
    pub away_ms: u32,
}

pub struct AskedResult {
    pub kind: ResultKind,
    /// How to give it.
    pub form: String,
    pub choices: Vec<String>,
    /// The options come from a data set, and so are no Markdown.
    pub is_verbatim: bool,
    /// How the saved result is read. `None` if it is not.
    pub read_as: Option<String>,
}

impl AskedResult {
    pub fn split<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        drafts::parted(text, |result| match self.kind {
            ResultKind::Edges | ResultKind::Table => true,
            ResultKind::Choices => {
                let ticked = Vec::from_iter(result.split(drafts::BETWEEN_CHOICES));
                self.choices
                    .iter()
                    .filter(|choice| ticked.contains(&choice.as_str()))
                    .eq(ticked.iter().copied())
            }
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

/// A text as it is stored, with the stage of its attempt.
#[derive(Deserialize)]
struct StoredText {
    stage: Stage,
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
    is_due: bool,
}

pub async fn question(engine: &Engine, attempt: &Attempt, position: i64) -> Result<Posed> {
    const POSED: &str = "
        SELECT content, text, page, edit, drawings, COALESCE(pasted, 0) AS pasted, COALESCE(away_ms, 0) AS away_ms
        FROM answers JOIN items ON items.id = item_id
        WHERE attempt_id = $1 AND position = $2";
    let found = engine.db.optional(sql!(POSED, attempt.id, position)).await?;
    let (Json::<Item>(item), text, page, edit, drawings, signals) =
        found.ok_or_else(no_such_question)?;
    pictures::draw_ahead(&item.figure).await?;
    let saved = Saved { text, page, edit };
    let result = item.result.map(|kind| {
        let asked = AskedResult {
            kind,
            form: item.form_of_result().unwrap_or_default().to_owned(),
            choices: item.choices.clone(),
            is_verbatim: matches!(item.figure, Some(Figure::Passage(_))),
            read_as: None,
        };
        let (_, given) = asked.split(&saved.text);
        let is_readable = (1..=LONGEST_READ_BACK).contains(&given.len());
        AskedResult { read_as: is_readable.then(|| item.read_back(given)).flatten(), ..asked }
    });
    let (is_scored, drawings) = (item.is_scored(), item.takes_drawings.then_some(drawings));
    Ok(Posed {
        prompt: item.prompt,
        figure: item.figure,
        input: item.input,
        saved,
        result,
        is_scored,
        drawings,
        signals: attempt.definition.signals.then_some(signals),
    })
}

/// The positions of the questions that have no text.
pub async fn unanswered(engine: &Engine, attempt: &Attempt) -> Result<Vec<i64>> {
    const EMPTY: &str = "SELECT position FROM answers WHERE attempt_id = $1 AND state <> 'answered' ORDER BY position";
    engine.db.all(sql!(EMPTY, attempt.id)).await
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
        SELECT stage, text, page, edit, answers.id, item_id, state, drawings, items.level <> '' AS is_scored,
            checker IS NOT NULL AS has_checker, check_due_at IS NOT NULL AS is_due
        FROM answers JOIN attempts ON attempts.id = attempt_id JOIN items ON items.id = item_id
        WHERE attempt_id = $1 AND answers.position = $2";
    const SAVE: &str = "
        UPDATE answers SET state = $2, text = $3, page = $4, edit = $5, pile = $6, saved_at = $7,
            check_due_at = $8, spent_ms = spent_ms + $9,
            pasted = CASE WHEN $10 > COALESCE(pasted, -1) THEN $10 ELSE pasted END,
            away_ms = CASE WHEN $11 > COALESCE(away_ms, -1) THEN $11 ELSE away_ms END,
            revision = CASE WHEN text = $3 THEN revision ELSE revision + 1 END,
            check_id = CASE WHEN text = $3 THEN check_id ELSE 0 END
        WHERE id = $1";
    let now = engine.now();
    let in_time =
        if attempt.takes_text(edit.typed_at, now) { Ok(()) } else { Err(attempt.closed()) };
    let allowed = in_time.and(attempt.require_in_section(position));
    let next = if attempt.accepts_answers() && allowed.is_ok() { next } else { Move::Stay };
    let signals = signals.filter(|_| attempt.definition.signals);
    let (pasted, away_ms) = signals.map(|counted| (counted.pasted, counted.away_ms)).unzip();
    engine
        .db
        .write(async |transaction| {
            transaction.queue(attempt.touch(now, next.destination(attempt, position)));
            let found = transaction
                .optional::<(StoredText, StoredAnswer)>(sql!(STORED, attempt.id, position));
            let Some((StoredText { stage, text, page, edit: version }, answer)) = found.await?
            else {
                return attempt.stage_now(transaction).await.and(Err(no_such_question()));
            };
            let before = Saved { text, page, edit: version };
            let after = after(&before, edit)?;
            match (stage, &allowed) {
                (Stage::Finished, _) => return unless_changed(&before, &after, finished()),
                (_, Err(refusal)) => return unless_changed(&before, &after, refusal.clone()),
                _ => {}
            }
            let state = match answer.state {
                _ if !after.text.trim().is_empty() || !answer.drawings.0.is_empty() => {
                    AnswerState::Answered
                }
                AnswerState::NotReached if next != Move::Forward => AnswerState::NotReached,
                _ => AnswerState::Skipped,
            };
            let pile = (state == AnswerState::Answered && answer.is_scored && !attempt.is_preview)
                .then(|| Pile::with_drawings(answer.item_id, &after.text, &answer.drawings));
            let needs_check = pile.is_some()
                && answer.has_checker
                && (after.text != before.text || answer.is_due);
            let due = needs_check.then(|| now + if next == Move::Stay { STILL_TYPING } else { 0 });
            let spent = Some(now - attempt.last_active_at)
                .filter(|gap| (0..=LONGEST_THOUGHT).contains(gap));
            let Saved { text, page, edit } = after;
            transaction.queue(sql!(
                SAVE,
                answer.id,
                state.word(),
                text,
                page,
                edit,
                pile,
                now,
                due,
                spent.unwrap_or(0),
                pasted.map_or(-1, i64::from),
                away_ms.map_or(-1, i64::from)
            ));
            Ok(())
        })
        .await
}

pub async fn save_feedback(
    engine: &Engine,
    attempt: &Attempt,
    edit: &Edit,
    next: Move,
) -> Result<()> {
    const STORED: &str = "SELECT stage, feedback AS text, feedback_page AS page, feedback_edit AS \
        edit FROM attempts WHERE id = $1";
    const SAVE: &str =
        "UPDATE attempts SET feedback = $2, feedback_page = $3, feedback_edit = $4 WHERE id = $1";
    let now = engine.now();
    engine
        .db
        .write(async |transaction| {
            let back = next.destination(attempt, 0).filter(|_| next != Move::Forward);
            transaction.queue(attempt.touch(now, back));
            let found = transaction.optional(sql!(STORED, attempt.id)).await?;
            let StoredText { stage, text, page, edit: version } = found.ok_or(Error::Withdrawn)?;
            let before = Saved { text, page, edit: version };
            let after = after(&before, edit)?;
            match stage {
                Stage::Questions if attempt.can_finish(now) => {}
                Stage::Questions => return Err(attempt.closed()),
                Stage::Finished => return unless_changed(&before, &after, finished()),
                _ => return Err(no_such_question()),
            }
            transaction.queue(sql!(SAVE, attempt.id, after.text, after.page, after.edit));
            if next == Move::Forward {
                finish(transaction, attempt, now);
            }
            Ok(())
        })
        .await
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

fn finish(transaction: &mut Transaction, attempt: &Attempt, now: Millis) {
    const SKIP_THE_REST: &str =
        "UPDATE answers SET state = 'skipped' WHERE attempt_id = $1 AND state = 'not_reached'";
    // A question that the close kept someone from was not skipped, and must not score 0.
    if attempt.accepts_answers() {
        transaction.queue(sql!(SKIP_THE_REST, attempt.id));
    }
    transaction.queue(store::set_stage(attempt.id, Stage::Finished, now));
    transaction.queue(places::fill_for_good(attempt.id));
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

pub(super) fn no_such_question() -> Error {
    Error::NotFound("There is no such question in your quiz.".into())
}
