//! How each question behaved in each population.

use std::collections::BTreeMap;

use quiz::Level;
use rustc_hash::FxHashMap;
use stats::Estimate;

use super::cohort::Cohort;
use super::sample::Sample;
use super::{Cell, Results};
use crate::work::side_by_side;

pub struct QuestionCell {
    pub question: String,
    /// From 1.
    pub wording: usize,
    /// The id, with the wording if that is not the first.
    pub name: String,
    /// Its mean is the question's difficulty.
    pub cell: Cell,
    pub discrimination: Option<Estimate>,
    /// How many of the answers a person has read, and the share of those with each of the study's tags.
    pub read: usize,
    pub tags: Vec<Option<f64>>,
}

/// Each respondent's mean at each level, with its tracks pooled.
type StepScores<'a> = FxHashMap<i64, Vec<(&'a str, f64)>>;

impl Results {
    /// In order of split, question and population.
    pub fn questions(&self) -> Vec<QuestionCell> {
        let mut rows = Vec::new();
        for everyone in self.splits(&self.view.by) {
            let populations = everyone.populations();
            let steps = side_by_side(&populations, |cohort| {
                (cohort.name.clone(), step_scores(&cohort.at(&[Level::ALL])))
            });
            let steps = BTreeMap::from_iter(steps);
            let cells_of = |question: &Cohort| {
                let (cohorts, mut cells) = (question.populations_as_shown(), Vec::new());
                for (level, _) in question.levels() {
                    for cohort in &cohorts {
                        cells.extend(self.question_cell(cohort, level, &steps[&cohort.name]));
                    }
                }
                cells
            };
            rows.extend(side_by_side(&everyone.questions(), cells_of).into_iter().flatten());
        }
        rows
    }

    fn question_cell(
        &self,
        cohort: &Cohort,
        level: &str,
        steps: &StepScores,
    ) -> Option<QuestionCell> {
        let asked = cohort.asked().find(|asked| asked.level == level)?;
        let sample = cohort.at(&[level]);
        let cell = Cell::of(cohort, &sample, (level, false));
        let with_rest = |(respondent, own): (&i64, &Vec<(&str, f64)>)| {
            let others = steps.get(respondent)?.iter().filter(|(step, _)| *step != asked.step());
            Some((own[0].1, stats::mean(&Vec::from_iter(others.map(|(_, score)| *score)))?))
        };
        let own = BTreeMap::from_iter(step_scores(&sample));
        // What has been graded so far is no fair sample, nor what a judge has left.
        let is_graded = cell.mean().is_some() && cell.tally.judged == 0;
        let pairs = Vec::from_iter(own.iter().filter_map(with_rest).filter(|_| is_graded));
        let read = Vec::from_iter(
            sample.entries.iter().filter(|entry| entry.brief.is_read).map(|entry| entry.answer()),
        );
        let share = |tag: &quiz::Tag| {
            stats::mean(&Vec::from_iter(
                read.iter().filter_map(|answer| answer.share_tagged(&tag.id)),
            ))
        };
        Some(QuestionCell {
            question: asked.question.clone(),
            wording: asked.wording,
            name: asked.name.clone(),
            cell,
            discrimination: stats::discrimination(&pairs),
            read: read.len(),
            tags: self.study.definition.tags.iter().map(share).collect(),
        })
    }
}

/// Of the scores that are known.
pub(super) fn step_scores<'a>(sample: &Sample<'a>) -> StepScores<'a> {
    let mut scored = Vec::from_iter(sample.entries.iter().filter_map(|entry| {
        Some((entry.attempt.respondent.0, entry.asked.place, entry.asked.step(), entry.score?))
    }));
    scored.sort_by_key(|&(respondent, place, ..)| (respondent, place));
    let mut steps = StepScores::default();
    for step in scored.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)) {
        let mean = step.iter().map(|(.., score)| score).sum::<f64>() / step.len() as f64;
        steps.entry(step[0].0).or_default().push((step[0].2, mean));
    }
    steps
}
