//! What the study's judge comes to once people's sample has corrected it.

use stats::{Correction, FEWEST_SAMPLED};

use super::cohort::Cohort;
use super::{Cell, Results};
use crate::standing::SAMPLE_ROUND;

pub struct JudgedCell {
    pub cell: Cell,
    /// The answers that the judge has scored, and how many of them are in people's sample so far.
    pub judged: usize,
    pub sampled: usize,
    /// The mean with the judge taken at its word wherever it has spoken.
    pub uncorrected: Option<f64>,
    /// How many more grades the sample needs before the judge counts.
    pub needed: usize,
    /// The interval's width now, and as it would be after so many more grades, up to all of them.
    pub widths: Vec<(usize, f64)>,
}

impl Results {
    /// Each population and level where some answer has only the judge's score.
    pub fn judged_cells(&self) -> Vec<JudgedCell> {
        let mut rows = Vec::new();
        for cohort in self.splits(&[]).iter().flat_map(Cohort::populations_as_shown) {
            let levels = cohort.levels().into_iter().filter(|(_, is_pooled)| !is_pooled);
            rows.extend(levels.filter_map(|level| judged_cell(&cohort, level)));
        }
        rows
    }
}

fn judged_cell(cohort: &Cohort, level: (&str, bool)) -> Option<JudgedCell> {
    let sample = Some(cohort.at(&[level.0])).filter(|sample| sample.tally.judged > 0)?;
    let judged = sample.entries.iter().filter(|entry| entry.answer().judged.is_some()).count();
    let sampled = sample.entries.iter().filter(|entry| entry.is_sampled()).count();
    let scores = sample
        .entries
        .iter()
        .filter_map(|entry| entry.answer().judged.map(|judged| judged.score).or(entry.score));
    let mut order = Vec::from_iter(
        sample.entries.iter().filter_map(|entry| Some((entry.answer().judged?.place, entry))),
    );
    order.sort_by_key(|(place, _)| *place);
    let needed =
        order.iter().take(FEWEST_SAMPLED).filter(|(_, entry)| entry.score.is_none()).count();
    let mut widths = Vec::new();
    if let Some(mean) = sample.filled()?.graded.filter(|mean| !mean.corrections.is_empty()) {
        let rest = judged - sampled;
        for more in [0, SAMPLE_ROUND.min(rest), rest] {
            let corrections =
                mean.corrections.iter().map(|correction| correction.with_more(more as f64));
            let interval =
                stats::mid_p_interval(Correction::widen(mean.fitted, &Vec::from_iter(corrections)));
            widths.push((more, interval.high - interval.low));
        }
        widths.dedup_by_key(|(more, _)| *more);
    }
    Some(JudgedCell {
        cell: Cell::of(cohort, &sample, level),
        judged,
        sampled,
        uncorrected: stats::mean(&Vec::from_iter(scores)),
        // An excluded respondent's answer can hold the sample up too.
        needed: needed.max(usize::from(sampled < FEWEST_SAMPLED.min(judged))),
        widths,
    })
}
