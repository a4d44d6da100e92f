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
        let splits = self.splits_to_questions(&self.view.by, self.counting);
        let cohorts = splits.iter().filter(|everyone| everyone.split == split);
        let in_cell =
            cohorts.flat_map(|everyone| everyone.answers()).filter(|(attempt, answer, _)| {
                attempt.shown_as.as_deref() == Some(population)
                    && Level::is_in(&answer.level, level)
            });
        let answers = Vec::from_iter(in_cell);
        let mut traced = Vec::new();
        for (attempt, answer, asked) in answers.chunks(ANSWERS_PAGE).nth(page).unwrap_or_default() {
            let excerpt = sql!("SELECT substr(text, 1, 120) FROM answers WHERE id = $1", answer.id);
            traced.push(TracedAnswer {
                attempt_id: attempt.id,
                respondent: attempt.name(),
                question: asked.name.clone(),
                state: answer.state,
                score: self.counting.score(answer).zip(self.counting.source(answer)),
                excerpt: engine.db.one(excerpt).await?,
            });
        }
        Ok((answers.len(), traced))
    }
}
