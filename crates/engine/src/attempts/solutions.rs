//! The only reference answers that a person sees: worked examples, and the debrief.

use quiz::{Figure, Item};

use super::Attempt;
use crate::db::{Json, sql};
use crate::model::Drawings;
use crate::{Engine, Result, corrections};

pub struct Solved {
    pub prompt: String,
    pub figure: Option<Figure>,
    pub options: Vec<String>,
    /// Empty for a question that is not scored.
    pub solution: String,
}

pub struct Debrief {
    /// Markdown.
    pub text: String,
    /// Each question with what the person wrote and drew.
    pub questions: Vec<(Solved, String, Drawings)>,
}

impl From<Item> for Solved {
    fn from(Item { prompt, figure, reference, choices, .. }: Item) -> Self {
        Self { prompt, figure, options: choices, solution: reference }
    }
}

pub async fn worked_examples(engine: &Engine, attempt: &Attempt) -> Result<Vec<Solved>> {
    const WORKED: &str = "
        SELECT content FROM worked_items JOIN items ON items.id = item_id
        WHERE attempt_id = $1 ORDER BY position";
    if !attempt.has_worked_examples {
        return Ok(Vec::new());
    }
    let items = engine.db.all::<Json<Item>>(sql!(WORKED, attempt.id)).await?;
    Ok(items.into_iter().map(|Json(item)| item.into()).collect())
}

/// Only if the study offers one, and has closed without being due to open again.
pub async fn debrief(engine: &Engine, attempt: &Attempt) -> Result<Option<Debrief>> {
    const ANSWERS: &str = "
        SELECT text, drawings, content, form, seed, pick, study_version_id
        FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
        WHERE attempt_id = $1 ORDER BY answers.position";
    let (study, recruiting) = (&attempt.study, &attempt.study.recruiting);
    let is_over = !study.phase().takes_answers()
        && recruiting.opens_at.is_none_or(|time| time <= engine.now());
    if !recruiting.offers_debrief || !(is_over || attempt.is_preview) || attempt.question_count == 0
    {
        return Ok(None);
    }
    let mut questions = Vec::new();
    for (text, drawings, asked) in engine.db.all(sql!(ANSWERS, attempt.id)).await? {
        questions.push((
            corrections::corrected(engine, study, asked).await?.item.into(),
            text,
            drawings,
        ));
    }
    Ok(Some(Debrief { text: recruiting.debrief.clone(), questions }))
}

impl Attempt {
    pub fn will_be_debriefed(&self) -> bool {
        self.study.recruiting.offers_debrief
    }
}
