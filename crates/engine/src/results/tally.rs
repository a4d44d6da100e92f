//! A cohort's answers, sorted into their levels in one pass.

use std::collections::BTreeMap;

use quiz::{Level, Score};

use super::cohort::{Cohort, unit_means, with_pools};
use crate::model::AnswerState;

/// By the level that the answers were asked at.
pub struct Tallies<'a>(BTreeMap<&'a str, Tally>);

#[derive(Default)]
pub struct Tally {
    /// Each with its unit.
    scores: Vec<(i64, Score)>,
    pub skipped: usize,
    pub failed: usize,
    pub not_reached: usize,
    pub not_asked: usize,
    pub ungraded: usize,
    pub under_review: usize,
    pub judged: usize,
    pub old_rubric: usize,
}

impl<'a> Tallies<'a> {
    pub fn of(cohort: &Cohort<'a>) -> Self {
        let mut tallies = BTreeMap::<&str, Tally>::new();
        for &attempt in &cohort.attempts {
            for answer in &attempt.answers {
                let tally = tallies.entry(&answer.level).or_default();
                tally.scores.extend(
                    cohort.counting.score(answer).map(|score| (attempt.unit_of(answer), score)),
                );
                tally.skipped += usize::from(answer.state == AnswerState::Skipped);
                tally.failed += usize::from(answer.state == AnswerState::Failed);
                tally.not_reached += usize::from(answer.state == AnswerState::NotReached);
                tally.not_asked += usize::from(answer.state == AnswerState::NotAsked);
                tally.ungraded += usize::from(answer.is_ungraded());
                tally.under_review += usize::from(answer.has_score_under_review());
                tally.judged += usize::from(answer.is_judged());
                tally.old_rubric += usize::from(answer.is_old_rubric());
            }
        }
        Self(tallies)
    }

    /// As `Cohort::levels`.
    pub fn levels(&self) -> Vec<(&'a str, bool)> {
        with_pools(self.0.keys().copied())
    }

    /// One mean for each unit. Here and below, `level` may be a pool.
    pub fn scores(&self, level: &str) -> Vec<f64> {
        let scores: Vec<&[(i64, Score)]> = self.within(level).map(|tally| &*tally.scores).collect();
        unit_means(&mut scores.concat()).map(|(_, mean)| mean).collect()
    }

    pub fn count(&self, level: &str, part: fn(&Tally) -> usize) -> usize {
        self.within(level).map(part).sum()
    }

    fn within(&self, level: &str) -> impl Iterator<Item = &Tally> {
        self.0.iter().filter(move |(own, _)| Level::is_in(own, level)).map(|(_, tally)| tally)
    }
}
