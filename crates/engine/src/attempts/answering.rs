//! A person's questions, with what they have written.

use quiz::{Figure, Input, Item, ResultKind};
use serde::Deserialize;

use super::{Attempt, Saved};
use crate::db::{Json, sql};
use crate::model::Drawings;
use crate::{Engine, Error, Result, pictures};

/// A result is read while its author waits, so a very long one is not.
const LONGEST_READ_BACK: usize = 2000;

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

pub async fn question(engine: &Engine, attempt: &Attempt, position: i64) -> Result<Posed> {
    const POSED: &str = "
        SELECT content, text, page, edit, drawings, COALESCE(pasted, 0) AS pasted, COALESCE(away_ms, 0) AS away_ms
        FROM answers JOIN items ON items.id = item_id
        WHERE attempt_id = $1 AND position = $2";
    let found = engine.db.look_up(sql!(POSED, attempt.id, position)).await?;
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
    const EMPTY: &str =
        "SELECT position FROM answers WHERE attempt_id = $1 AND state <> 'answered'";
    let mut positions = engine.db.look_up_all(sql!(EMPTY, attempt.id)).await?;
    positions.sort_unstable();
    Ok(positions)
}

pub(super) fn no_such_question() -> Error {
    Error::NotFound("There is no such question in your quiz.".into())
}
