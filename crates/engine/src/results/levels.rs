//! The population × level table.

use super::cohort::Cohort;
use super::means::Sum;
use super::mix::Mix;
use super::sample::Sample;
use super::{Measured, Results, Tally};
use crate::records::{Counting, QUESTION};
use crate::work::side_by_side;

/// A mix matters if evening it out moves a difference by this share of the scale, or by half as
/// much and turns it round.
const SHIFT_THAT_MATTERS: f64 = 0.1;
/// Fewer respondents than this cannot put a larger population's mix in doubt.
const FEWEST_TO_MATTER: usize = 5;

#[derive(Debug, Clone)]
pub struct Cell {
    /// The values of the factors that the table is split by.
    pub split: Vec<String>,
    pub population: String,
    pub level: String,
    /// Whether this level pools others, as `4` and `all` do.
    pub is_pooled: bool,
    /// The units that have a score here.
    pub n: usize,
    /// Missing if no answer has a score, or will have.
    pub measured: Option<Measured>,
    pub tally: Tally,
    /// What to split by, if its questions are mixed too unlike another population's for the two means to be compared.
    pub other_mix: Option<String>,
}

impl Cell {
    pub(super) fn of(cohort: &Cohort, sample: &Sample, (level, is_pooled): (&str, bool)) -> Self {
        let filled = sample.filled();
        Self {
            split: cohort.split.clone(),
            population: cohort.name.clone(),
            level: level.to_owned(),
            is_pooled,
            n: filled.as_ref().map_or(0, |filled| filled.size()),
            measured: filled.map(|filled| Sum::of(filled).measure(cohort.results.view.interval)),
            tally: sample.tally,
            other_mix: None,
        }
    }

    pub fn mean(&self) -> Option<f64> {
        self.measured?.value
    }
}

impl Results {
    pub fn cells_by(&self, by: &[String]) -> Vec<Cell> {
        self.cells_under(by, self.counting)
    }

    pub(super) fn cells_under(&self, by: &[String], counting: Counting) -> Vec<Cell> {
        let mut cells = Vec::new();
        for everyone in self.splits_to_questions(by, counting) {
            let populations = everyone.populations();
            let met = Vec::from_iter(populations.iter().map(Cohort::levels));
            let first = cells.len();
            let at_level = |&level: &(&str, bool)| {
                let present = populations.iter().zip(&met).filter(|(_, met)| met.contains(&level));
                let mut row = Vec::from_iter(present.map(|(cohort, _)| {
                    let sample = cohort.at(&[level.0]);
                    (Cell::of(cohort, &sample, level), sample)
                }));
                self.mark_other_mixes(&mut row, everyone.question.is_some());
                Vec::from_iter(row.into_iter().map(|(cell, _)| cell))
            };
            cells.extend(side_by_side(&everyone.levels(), at_level).into_iter().flatten());
            cells[first..].sort_by(|a, b| a.population.cmp(&b.population));
        }
        cells
    }

    fn mark_other_mixes(&self, row: &mut [(Cell, Sample)], is_one_question: bool) {
        let limit = SHIFT_THAT_MATTERS * self.span();
        for index in 0..row.len() {
            let (earlier, [(b, second), ..]) = row.split_at_mut(index) else { continue };
            for (a, first) in earlier {
                let Some((mean_a, mean_b)) = a.mean().zip(b.mean()) else { continue };
                let (mix, plain) = (Mix::of([first, second], false), mean_a - mean_b);
                let matters = mix.difference().is_none_or(|mixed| {
                    // People's sample alone says too little of each question.
                    let is_judged = a.tally.judged + b.tally.judged > 0;
                    let is_turned = mixed * plain < 0.0;
                    !is_judged
                        && (mixed - plain).abs() >= if is_turned { limit / 2.0 } else { limit }
                });
                let factor = mix.uneven_condition().or((!is_one_question).then_some(QUESTION));
                let Some(factor) = factor.filter(|_| matters) else { continue };
                let sizes = [a.n, b.n];
                for (other_size, cell) in [(sizes[1], &mut *a), (sizes[0], &mut *b)] {
                    if other_size >= cell.n.min(FEWEST_TO_MATTER) {
                        cell.other_mix.get_or_insert_with(|| factor.to_owned());
                    }
                }
            }
        }
    }

    /// The view's split, or else the conditions that the study's means are best read by.
    pub fn usual_split(&self) -> Vec<String> {
        let definition = &self.study.definition;
        let published = definition.published.as_ref().and_then(|published| published.rows.first());
        match published {
            _ if !self.view.by.is_empty() => self.view.by.clone(),
            Some(row) => row.conditions.keys().cloned().collect(),
            None if self.is_experiment() => definition.conditions.keys().cloned().collect(),
            None => Vec::new(),
        }
    }

    /// Whether the study is about the difference that its one condition makes.
    pub fn is_experiment(&self) -> bool {
        let definition = &self.study.definition;
        definition.paired_conditions && definition.conditions.len() == 1 && self.has_conditions()
    }

    /// False where a study has them, but all its respondents came in a table without.
    pub(super) fn has_conditions(&self) -> bool {
        let is_given = self.attempts.iter().any(|attempt| !attempt.conditions.is_empty());
        !self.study.definition.conditions.is_empty() && (is_given || self.attempts.is_empty())
    }
}
