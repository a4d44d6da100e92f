//! From a cell back to its answers.

use quiz::{Level, Score};

use super::Results;
use super::cohort::Cohort;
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
        let mut answers = Vec::new();
        for cohort in cohorts.flat_map(Cohort::populations).filter(|one| one.name == population) {
            answers.extend(cohort.answers_to(|asked| Level::is_in(&asked.level, level)).0);
        }
        let mut traced = Vec::new();
        for (attempt, brief) in answers.chunks(ANSWERS_PAGE).nth(page).unwrap_or_default() {
            let (answer, asked) = (brief.answer(attempt), &self.asked[brief.asked as usize]);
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
