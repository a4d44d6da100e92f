//! From a cell back to its answers.

use quiz::{Level, Score};

use super::Results;
use crate::db::sql;
use crate::model::{AnswerState, AttemptId};
use crate::{Engine, Result};

pub const ANSWERS_PAGE: usize = 100;

pub struct TracedAnswer {
    pub attempt_id: AttemptId,
    pub respondent: String,
    pub question: String,
    pub state: AnswerState,
    /// With the word for where it came from.
    pub score: Option<(Score, &'static str)>,
    pub excerpt: String,
}

impl Results {
    /// How many answers the cell has, and a page of them.
    pub async fn answers_behind(
        &self,
        engine: &Engine,
        split: &[String],
        population: &str,
        level: &str,
        page: usize,
    ) -> Result<(usize, Vec<TracedAnswer>)> {
        let in_cell = self.attempts.iter().filter(|attempt| {
            self.counting.includes(attempt)
                && attempt.shown_as.as_deref() == Some(population)
                && attempt.split(&self.study, &self.view.by) == split
        });
        let mut answers: Vec<_> = in_cell
            .flat_map(|attempt| attempt.answers.iter().map(move |answer| (attempt, answer)))
            .collect();
        answers.retain(|(_, answer)| Level::is_in(&answer.level, level));
        let mut traced = Vec::new();
        for (attempt, answer) in answers.chunks(ANSWERS_PAGE).nth(page).unwrap_or_default() {
            let excerpt = sql!("SELECT substr(text, 1, 120) FROM answers WHERE id = $1", answer.id);
            traced.push(TracedAnswer {
                attempt_id: attempt.id,
                respondent: attempt.name(),
                question: answer.question.clone(),
                state: answer.state,
                score: self.counting.score(answer).zip(self.counting.source(answer)),
                excerpt: engine.db.one(excerpt).await?,
            });
        }
        Ok((answers.len(), traced))
    }
}
