//! Whether the levels form a scale, within each population.

use std::collections::BTreeMap;

use quiz::{Level, Slot};
use stats::{ALPHA, Block, Estimate};

use super::Results;
use super::cohort::Cohort;
use super::questions::step_scores;
use crate::model::AnswerState;
use crate::records::AttemptRecord;
use crate::work::side_by_side;

const FEWEST_FOR_H: usize = 60;
/// Mokken's threshold for a weak scale.
const LEAST_H: f64 = 0.3;

pub struct Scale {
    pub split: Vec<String>,
    pub population: String,
    /// Those with a score at every level of a form that at least three finished.
    pub n: usize,
    pub forms: usize,
    pub h: Option<Estimate>,
    pub p: Option<f64>,
    pub finding: ScaleFinding,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ScaleFinding {
    Scale,
    NoScale,
    /// The levels go together more than by chance, but perhaps too loosely.
    Related,
    Unsettled,
    NoVariation,
    TooFew,
    Ungraded,
}

impl ScaleFinding {
    pub fn words(self) -> &'static str {
        match self {
            Self::Scale => "A scale",
            Self::NoScale => "Too loose for a scale",
            Self::Related => "Related, but not shown to be a scale",
            Self::Unsettled => "Unsettled",
            Self::NoVariation => "No two levels vary",
            Self::TooFew => "Too few finished one form",
            Self::Ungraded => "Waits for grading",
        }
    }
}

impl Results {
    /// There are none where a question is asked only after a right answer, which would make a scale.
    pub fn scales(&self) -> Vec<Scale> {
        if self.study.definition.has_follow_ups() {
            return Vec::new();
        }
        let splits = self.splits(&self.view.by);
        let cohorts = Vec::from_iter(splits.iter().flat_map(Cohort::populations_as_shown));
        side_by_side(&cohorts, |cohort| self.scale(cohort))
    }

    fn scale(&self, cohort: &Cohort) -> Scale {
        let sample = cohort.at(&[Level::ALL]);
        let steps = step_scores(&sample);
        let mut blocks = BTreeMap::<_, Block>::new();
        for attempt in &cohort.attempts {
            let mut asked =
                attempt.answers.iter().filter(|answer| answer.state != AnswerState::NotAsked);
            let is_complete =
                asked.all(|answer| cohort.counting.score(answer).is_some() && !answer.is_judged());
            let Some(scores) = steps.get(&attempt.respondent.0).filter(|_| is_complete) else {
                continue;
            };
            let levels = Vec::from_iter(scores.iter().map(|(step, _)| *step));
            let block = blocks
                .entry((self.form_of(attempt), levels))
                .or_insert_with(|| vec![Vec::new(); scores.len()]);
            block.iter_mut().zip(scores).for_each(|(level, (_, score))| level.push(*score));
        }
        let blocks = Vec::from_iter(
            blocks.into_values().filter(|block| block.len() > 1 && block[0].len() > 2),
        );
        let n = blocks.iter().map(|block| block[0].len()).sum();
        let open = sample.entries.iter().filter(|entry| entry.score.is_none()).count();
        let is_graded = 10 * open <= sample.entries.len();
        let h = stats::loevinger(&blocks, self.span()).filter(|_| is_graded);
        let p = h.map(|_| stats::scale_p(&blocks));
        let h = h.filter(|_| n >= FEWEST_FOR_H);
        let finding = match (h, p) {
            _ if !is_graded => ScaleFinding::Ungraded,
            _ if blocks.is_empty() => ScaleFinding::TooFew,
            (_, None) => ScaleFinding::NoVariation,
            (Some(h), _) if h.low > LEAST_H => ScaleFinding::Scale,
            (Some(h), _) if h.high < LEAST_H => ScaleFinding::NoScale,
            (_, Some(p)) if p < ALPHA => ScaleFinding::Related,
            _ => ScaleFinding::Unsettled,
        };
        let (split, population) = (cohort.split.clone(), cohort.name.clone());
        Scale { split, population, n, forms: blocks.len(), h, p, finding }
    }

    /// Its name, and the questions that all its takers meet. A table's rows may have only the latter.
    fn form_of<'a>(&self, attempt: &'a AttemptRecord) -> (&'a Option<String>, Vec<usize>) {
        let form = attempt.form.as_ref().and_then(|id| self.study.definition.form(id).ok());
        let is_drawn = |question: &String| {
            let mut slots = form.iter().flat_map(|form| &form.questions);
            slots.any(|slot| matches!(slot, Slot::Pool(pool) if pool.contains(question)))
        };
        let asked = attempt.answers.iter().filter(|answer| answer.state != AnswerState::NotAsked);
        let fixed = asked.filter(|answer| !is_drawn(&answer.question));
        let mut places = Vec::from_iter(fixed.map(|answer| answer.asked));
        places.sort();
        (&attempt.form, places)
    }
}
