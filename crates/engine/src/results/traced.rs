//! From a cell back to its answers.

use quiz::{Level, Score};

use super::Results;
use crate::attempts::AnswerState;
use crate::db::sql;
use crate::{Engine, Result};

pub const ANSWERS_PAGE: usize = 100;

pub struct TracedAnswer {
    pub attempt_id: i64,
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
            let text = sql("SELECT substr(text, 1, 120) AS excerpt FROM answers WHERE id = $1")
                .bind(answer.id);
            traced.push(TracedAnswer {
                attempt_id: attempt.id,
                respondent: attempt.label.clone().unwrap_or_else(|| attempt.respondent.to_string()),
                question: answer.question.to_string(),
                state: answer.state,
                score: self.counting.score(answer).zip(self.counting.source(answer)),
                excerpt: text.one(&engine.db).await?.get("excerpt")?,
            });
        }
        Ok((answers.len(), traced))
    }
}
