//! Who was counted, and how much that matters.

use std::collections::{BTreeMap, BTreeSet};

use quiz::{Level, SkipRule};

use super::{Cell, Results, View};
use crate::model::{AttemptId, Stage, Study};
use crate::records::{AttemptRecord, Counting, Exclusion};

#[derive(Debug, Default, PartialEq)]
pub struct Headcount {
    /// Unknown for people who stopped before the background questions.
    pub population: Option<String>,
    pub consented: usize,
    /// Those who reached the first question.
    pub started: usize,
    pub finished: usize,
    /// For each of the study's rules, those for whom it is the first that applies.
    pub excluded: Vec<usize>,
    /// Each attempt that no rule excludes but a researcher has, with the reason.
    pub excluded_by_hand: Vec<(AttemptId, String)>,
    /// For each of the study's flags, those who have it, excluded or not.
    pub flagged: [usize; 5],
    /// Those whose pasting and time away are known for every question that they met.
    pub with_signals: usize,
    /// Those who are counted and have any flag.
    pub counted_with_flags: usize,
    /// Those who are counted and have a score.
    pub analysed: usize,
    /// More than one means that different quizzes are pooled.
    pub form_sets: BTreeSet<String>,
}

/// The table as another way of counting would have it.
pub struct Sensitivity {
    pub view: View,
    /// Each population over all levels, with how far its mean moves at the level where it moves most.
    pub rows: Vec<(Cell, Option<(String, f64)>)>,
}

pub fn count(study: &Study, attempts: &[AttemptRecord], counting: Counting) -> Vec<Headcount> {
    let (mut counts, flags) = (BTreeMap::new(), study.definition.flags());
    for attempt in attempts {
        let count =
            counts.entry((attempt.shown_as.is_none(), &attempt.shown_as)).or_insert_with(|| {
                Headcount {
                    population: attempt.shown_as.clone(),
                    excluded: vec![0; study.definition.exclusions.len()],
                    ..Headcount::default()
                }
            });
        count.consented += 1;
        count.started += usize::from(!attempt.answers.is_empty());
        count.finished += usize::from(attempt.stage == Stage::Finished);
        // A wave's own set is never pooled with another wave's.
        let has_own_set =
            study.recruiting.wave(attempt.wave.as_deref()).is_some_and(|wave| wave.forms.is_some());
        let is_new = |set: &&String| !has_own_set && !count.form_sets.contains(*set);
        count.form_sets.extend(attempt.form_set.as_ref().filter(is_new).cloned());
        for (flag, flagged) in flags.iter().zip(&mut count.flagged) {
            *flagged += usize::from(attempt.flags.contains(flag));
        }
        count.with_signals += usize::from(attempt.total(|answer| answer.pasted).is_some());
        count.counted_with_flags +=
            usize::from(counting.includes(attempt) && !attempt.flags.is_empty());
        match &attempt.exclusion {
            Some(Exclusion::Rule(rule)) => count.excluded[*rule] += 1,
            Some(Exclusion::ByHand(reason)) => {
                count.excluded_by_hand.push((attempt.id, reason.clone()))
            }
            None => {}
        }
        count.analysed += usize::from(
            counting.includes(attempt)
                && attempt.answers.iter().any(|answer| counting.score(answer).is_some()),
        );
    }
    counts.into_values().collect()
}

impl Results {
    /// This view, then with the exclusions switched, then with the rule for skips switched, and if anyone has a
    /// flag with that switched. None is split.
    pub fn sensitivity(&self) -> Vec<Sensitivity> {
        let other_rule = match self.view.skip_rule(&self.study) {
            SkipRule::LowestScore => SkipRule::LeftOut,
            SkipRule::LeftOut => SkipRule::LowestScore,
        };
        let reported =
            if self.view.by.is_empty() { self.cells.clone() } else { self.cells_by(&[]) };
        let shift = |cell: &Cell| {
            let before = reported
                .iter()
                .find(|other| (&other.population, &other.level) == (&cell.population, &cell.level));
            Some((cell.level.clone(), cell.mean()? - before?.mean()?))
        };
        let has_flags = self.attempts.iter().any(|attempt| !attempt.flags.is_empty());
        let by_flags = View { without_flagged: !self.view.without_flagged, ..self.view.clone() };
        let others = [
            View { with_excluded: !self.view.with_excluded, ..self.view.clone() },
            View { skipped: Some(other_rule), ..self.view.clone() },
        ];
        let others = others.into_iter().chain(has_flags.then_some(by_flags));
        let others = others.map(|view| (self.cells_under(&[], view.counting(&self.study)), view));
        [(reported.clone(), self.view.clone())]
            .into_iter()
            .chain(others)
            .map(|(cells, view)| {
                let row = |cells: &[Cell]| {
                    let shifts = cells.iter().filter(|cell| !cell.is_pooled).filter_map(shift);
                    let largest = shifts
                        .filter(|(_, by)| by.abs() > 1e-9)
                        .max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()));
                    Some((cells.iter().find(|cell| cell.level == Level::ALL)?.clone(), largest))
                };
                Sensitivity {
                    view,
                    rows: cells
                        .chunk_by(|a, b| a.population == b.population)
                        .filter_map(row)
                        .collect(),
                }
            })
            .collect()
    }
}
