//! The population × level table.

use stats::Estimate;

use super::Results;
use super::cohort::Cohort;
use super::tally::{Tallies, Tally};
use crate::records::Counting;

#[derive(Debug, Clone)]
pub struct Cell {
    /// The values of the factors that the table is split by.
    pub split: Vec<String>,
    pub population: String,
    pub level: String,
    /// Whether this level pools others, as `4` and `all` do.
    pub is_pooled: bool,
    /// The units that have a final score here.
    pub n: usize,
    pub mean: Option<f64>,
    /// With one respondent, only the bounded method has one.
    pub interval: Option<Estimate>,
    pub standard_error: Option<f64>,
    pub skipped: usize,
    /// Answers whose score is a model judge's.
    pub judged: usize,
    /// Answers that were graded under an earlier rubric.
    pub old_rubric: usize,
    /// Answers whose score counts, but waits for adjudication or to be given again.
    pub under_review: usize,
    pub left_out: LeftOut,
}

/// Answers that are not in the mean. None of them is a 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LeftOut {
    pub ungraded: usize,
    pub failed: usize,
    pub not_reached: usize,
    pub not_asked: usize,
}

impl Cell {
    /// The easy answers tend to be graded first, so a partial mean is biased.
    pub fn is_provisional(&self) -> bool {
        self.left_out.ungraded + self.under_review > 0
    }
}

pub fn cells(results: &Results, by: &[String], counting: Counting) -> Vec<Cell> {
    let populations: Vec<Cohort> =
        results.splits_under(by, counting).iter().flat_map(Cohort::populations).collect();
    let row = |cohort: &Cohort| {
        let tallies = Tallies::of(cohort);
        tallies
            .levels()
            .into_iter()
            .map(|level| cell(results, cohort, &tallies, level))
            .collect::<Vec<_>>()
    };
    populations.iter().flat_map(row).collect()
}

fn cell(
    results: &Results,
    cohort: &Cohort,
    tallies: &Tallies,
    (level, is_pooled): (&str, bool),
) -> Cell {
    let scores = tallies.scores(level);
    let count = |part: fn(&Tally) -> usize| tallies.count(level, part);
    Cell {
        split: cohort.split.clone(),
        population: cohort.name.clone(),
        level: level.to_owned(),
        is_pooled,
        n: scores.len(),
        mean: stats::mean(&scores),
        standard_error: stats::standard_error(&scores),
        interval: results.view.interval.of(&scores, results.range()),
        skipped: count(|tally| tally.skipped),
        judged: count(|tally| tally.judged),
        old_rubric: count(|tally| tally.old_rubric),
        under_review: count(|tally| tally.under_review),
        left_out: LeftOut {
            ungraded: count(|tally| tally.ungraded),
            failed: count(|tally| tally.failed),
            not_reached: count(|tally| tally.not_reached),
            not_asked: count(|tally| tally.not_asked),
        },
    }
}
