//! The only reference answers that a person sees: worked examples, and the debrief.

use quiz::{Figure, Item, Score};

use super::Attempt;
use crate::db::{Json, sql};
use crate::model::{AnswerId, AnswerState, Drawings, Stage};
use crate::records::{self, AnswerRecord};
use crate::{Engine, Result, corrections, ledger, standing};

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
    pub questions: Vec<Debriefed>,
    pub has_solutions: bool,
    /// The highest that a question can earn, once scores are released.
    pub out_of: Option<Score>,
}

/// A question with what the person wrote and drew.
pub struct Debriefed {
    pub solved: Solved,
    pub answer: String,
    pub drawings: Drawings,
    /// `None` until scores are released, and if it has none to wait for. Within, `None` while it is not final.
    pub score: Option<Option<Score>>,
    pub comments: Vec<String>,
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

/// Solutions only once the study has closed without being due to open again, and scores once they are released.
pub async fn debrief(engine: &Engine, attempt: &Attempt) -> Result<Option<Debrief>> {
    const ANSWERS: &str = "
        SELECT answers.id, text, drawings, content, form, seed, pick, study_version_id
        FROM answers JOIN items ON items.id = item_id JOIN attempts ON attempts.id = attempt_id
        WHERE attempt_id = $1 ORDER BY answers.position";
    let (study, recruiting) = (&attempt.study, &attempt.study.recruiting);
    let is_over = !study.phase().takes_answers() && recruiting.next_opening(engine.now()).is_none();
    let has_solutions = recruiting.offers_debrief && (is_over || attempt.is_preview);
    let has_scores = recruiting.releases_scores && attempt.stage == Stage::Finished;
    if !(has_solutions || has_scores) || attempt.question_count == 0 {
        return Ok(None);
    }
    let mut scored = Vec::new();
    if has_scores {
        let own =
            records::within(&mut engine.db.snapshot().await?, study, (attempt.id, attempt.id))
                .await?;
        scored.extend(own.into_iter().flat_map(|record| record.answers));
    }
    let mut questions = Vec::new();
    for (id, answer, drawings, asked) in
        engine.db.all::<(AnswerId, _, _, _)>(sql!(ANSWERS, attempt.id)).await?
    {
        let mut solved = Solved::from(corrections::corrected(engine, study, asked).await?.item);
        if !has_solutions {
            solved.solution.clear();
        }
        let record = scored.iter().find(|record| record.id == id);
        let score = record.filter(|record| record.state.is_gradable()).map(final_score);
        let comments =
            if score.flatten().is_some() { comments(engine, id).await? } else { Vec::new() };
        let is_skipped = record.is_some_and(|record| record.state == AnswerState::Skipped)
            && study.definition.skipped == quiz::SkipRule::LowestScore;
        let score = score.or(is_skipped.then(|| Some(study.definition.score_range().0)));
        questions.push(Debriefed { solved, answer, drawings, score, comments });
    }
    let out_of = has_scores.then(|| study.definition.score_range().1);
    let text = if has_solutions { recruiting.debrief.clone() } else { String::new() };
    Ok(Some(Debrief { text, questions, has_solutions, out_of }))
}

/// A model judge's score holds only for means, so it is no one's own.
fn final_score(answer: &AnswerRecord) -> Option<Score> {
    let is_final = !answer.is_ungraded() && !answer.is_under_review && !answer.is_judged();
    answer.graded.filter(|_| is_final).map(|graded| graded.score)
}

/// Of the grades that still count, and without their graders' names.
async fn comments(engine: &Engine, answer: AnswerId) -> Result<Vec<String>> {
    let history = standing::history(&ledger::of_answer(&engine.db, answer).await?);
    let meant = history.into_iter().filter(|(grade, counts)| *counts && grade.is_for_author);
    Ok(meant.map(|(grade, _)| grade.comment).filter(|comment| !comment.trim().is_empty()).collect())
}

impl Attempt {
    pub fn will_be_debriefed(&self) -> bool {
        self.study.recruiting.offers_debrief
    }
}
