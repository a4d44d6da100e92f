//! A cohort's answers at some levels, ready to be averaged.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use quiz::Level;
use rustc_hash::FxHashMap;
use stats::{FEWEST_SAMPLED, Range};

use super::asked::Asked;
use super::briefs::Brief;
use super::cohort::{Cohort, distinct};
use crate::model::AnswerState;
use crate::records::{AnswerRecord, AttemptRecord};
use crate::work::stop_if_abandoned;

pub struct Sample<'a> {
    /// In order of unit, and then of level.
    pub entries: Vec<Entry<'a>>,
    pub range: Range,
    pub weighting: Weighting,
    /// Only of one that a cohort gave.
    pub tally: Tally,
    is_corrected: bool,
    totals: OnceCell<BTreeMap<usize, (&'a Asked, Totals)>>,
    commonest_text: OnceCell<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    /// Units weigh the same, and so do a unit's levels. The entries' weights hold within those.
    Plain,
    /// The entries' weights are all that counts.
    Mixed,
}

/// An answer that has a score, or will have.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub attempt: &'a AttemptRecord,
    pub brief: &'a Brief,
    pub asked: &'a Asked,
    pub unit: i64,
    pub weight: f64,
    /// Less than 1 where the unit has answered the question more than once.
    pub share: f64,
    /// Never a judge's.
    pub score: Option<f64>,
    /// Only where people's sample can correct it, and then also if the answer has a `score`.
    pub judge: Option<f64>,
}

/// Counts of answers, unless it says otherwise.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub skipped: usize,
    pub failed: usize,
    pub not_reached: usize,
    pub not_asked: usize,
    /// With the `unsampled`.
    pub ungraded: usize,
    /// Their score counts, but waits for adjudication or to be given again.
    pub under_review: usize,
    /// A model judge has scored them, and no person.
    pub judged: usize,
    /// Those of the `judged` for which people's sample is too small.
    pub unsampled: usize,
    pub old_rubric: usize,
    /// They have a photo or a sketch.
    pub drawn: usize,
    /// Respondents who left or failed before one of the questions.
    pub lost: usize,
}

/// One question's answers. Each counts by its share.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub met: f64,
    pub scored: f64,
    pub sum: f64,
    pub squares: f64,
}

impl<'a> Cohort<'a> {
    pub fn at(&self, levels: &[impl AsRef<str>]) -> Sample<'a> {
        self.at_questions(|asked| {
            levels.iter().any(|pool| Level::is_in(&asked.level, pool.as_ref()))
        })
    }

    pub fn at_questions(&self, is_wanted: impl Fn(&Asked) -> bool) -> Sample<'a> {
        stop_if_abandoned();
        let (wanted, count) = self.answers_to(is_wanted);
        let (mut tally, mut last_lost) = (Tally::default(), None);
        let mut entries = Vec::with_capacity(count);
        for (attempt, brief) in wanted {
            tally.add(brief);
            if matches!(brief.state, AnswerState::Failed | AnswerState::NotReached) {
                tally.lost += usize::from(last_lost.replace(attempt.id) != Some(attempt.id));
            }
            let score = brief.score(self.counting);
            if brief.is_entry(self.counting) {
                let judged = score
                    .filter(|_| brief.has_judgement)
                    .and_then(|_| brief.answer(attempt).judged);
                entries.push(Entry {
                    attempt,
                    brief,
                    asked: &self.results.asked[brief.asked as usize],
                    unit: brief.unit,
                    weight: 1.0,
                    share: 1.0,
                    judge: judged.map(|judged| judged.score),
                    score: score.filter(|_| !brief.is_judged),
                });
            }
        }
        let sample = Sample::new(entries, self.results.range(), Weighting::Plain);
        for entry in sample.entries.iter().filter(|entry| entry.is_ungraded()) {
            tally.ungraded += 1;
            tally.unsampled += usize::from(entry.brief.is_judged);
        }
        Sample { tally, ..sample }
    }
}

impl Tally {
    fn add(&mut self, answer: &Brief) {
        self.skipped += usize::from(answer.state == AnswerState::Skipped);
        self.failed += usize::from(answer.state == AnswerState::Failed);
        self.not_reached += usize::from(answer.state == AnswerState::NotReached);
        self.not_asked += usize::from(answer.state == AnswerState::NotAsked);
        self.under_review += usize::from(answer.is_under_review);
        self.judged += usize::from(answer.is_judged);
        self.old_rubric += usize::from(answer.is_old_rubric);
        self.drawn += usize::from(answer.is_drawn);
    }

    pub fn is_provisional(&self) -> bool {
        self.ungraded + self.under_review > 0
    }
}

impl<'a> Entry<'a> {
    /// Slow in a large study, where `brief` is not.
    pub fn answer(&self) -> &'a AnswerRecord {
        self.brief.answer(self.attempt)
    }

    pub fn is_ungraded(&self) -> bool {
        self.score.is_none() && self.judge.is_none()
    }

    /// Judged answers are sampled within these.
    pub fn stratum(&self) -> (&'a Option<String>, &'a str) {
        (&self.attempt.population, &self.asked.level)
    }

    pub fn is_sampled(&self) -> bool {
        self.score.is_some() && self.answer().judged.is_some_and(|judged| judged.is_sampled)
    }
}

impl<'a> Sample<'a> {
    pub fn new(mut entries: Vec<Entry<'a>>, range: Range, weighting: Weighting) -> Self {
        let key = |entry: &Entry| (entry.unit, entry.asked.place);
        // The sort would set memory aside even if there were nothing to do.
        if !entries.is_sorted_by_key(key) {
            entries.sort_by_key(key);
        }
        let mut has_judge = false;
        for repeats in entries.chunk_by_mut(|a, b| key(a) == key(b)) {
            let share = 1.0 / repeats.len() as f64;
            repeats.iter_mut().for_each(|entry| entry.share = share);
            has_judge |= repeats.iter().any(|entry| entry.judge.is_some());
        }
        let is_corrected = has_judge && drop_unusable_judgements(&mut entries);
        let (totals, commonest_text) = Default::default();
        Self {
            entries,
            range,
            weighting,
            tally: Tally::default(),
            is_corrected,
            totals,
            commonest_text,
        }
    }

    /// Of the entries that `changed` keeps.
    pub fn derived(
        &self,
        weighting: Weighting,
        changed: impl FnMut(&Entry<'a>) -> Option<Entry<'a>>,
    ) -> Self {
        let mut entries = Vec::with_capacity(self.entries.len());
        entries.extend(self.entries.iter().filter_map(changed));
        Self::new(entries, self.range, weighting)
    }

    pub fn of_units(&self, is_kept: impl Fn(i64) -> bool) -> Self {
        self.derived(self.weighting, |entry| is_kept(entry.unit).then_some(*entry))
    }

    /// In order.
    pub fn units(&self) -> Vec<i64> {
        let mut units = Vec::from_iter(self.entries.iter().map(|entry| entry.unit));
        units.dedup();
        units
    }

    /// Whether its mean rests on a judge.
    pub fn is_corrected(&self) -> bool {
        self.is_corrected
    }

    /// The questions, or where they are the unit the problems.
    pub fn questions(&self) -> BTreeSet<Result<i64, &'a str>> {
        match self.entries.first().is_some_and(|entry| entry.brief.has_problem) {
            true => distinct(self.entries.iter().map(|entry| Ok(entry.brief.unit))),
            false => self.totals().values().map(|(asked, _)| Err(&*asked.name)).collect(),
        }
    }

    /// By the question's place in the study's list.
    pub fn totals(&self) -> &BTreeMap<usize, (&'a Asked, Totals)> {
        self.totals.get_or_init(|| {
            let mut all = FxHashMap::default();
            for &Entry { asked, share, score, .. } in &self.entries {
                let (_, totals) = all.entry(asked.place).or_insert((asked, Totals::default()));
                let (scored, score) = score.map_or((0.0, 0.0), |score| (share, score));
                let (sum, squares) = (scored * score, scored * score * score);
                totals.add(Totals { met: share, scored, sum, squares });
            }
            all.into_iter().collect()
        })
    }

    /// How many of its answers have the commonest text.
    pub fn commonest_text(&self) -> usize {
        *self.commonest_text.get_or_init(|| {
            let mut numbers =
                Vec::from_iter(self.entries.iter().filter_map(|entry| entry.brief.pile_number()));
            numbers.sort_unstable();
            numbers.chunk_by(u64::eq).map(<[u64]>::len).max().unwrap_or(0)
        })
    }
}

impl Totals {
    pub fn add(&mut self, other: Self) {
        self.met += other.met;
        self.scored += other.scored;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    pub fn mean(&self) -> Option<f64> {
        (self.scored > 0.0).then(|| self.sum / self.scored)
    }
}

/// A judge is of no use where people have graded everything, and not to be trusted where they have sampled too little.
/// Says whether any judgement is left.
fn drop_unusable_judgements(entries: &mut [Entry]) -> bool {
    let mut strata = BTreeMap::<_, (usize, bool)>::new();
    for entry in entries.iter().filter(|entry| entry.judge.is_some()) {
        let (sampled, is_needed) = strata.entry(entry.stratum()).or_default();
        *sampled += usize::from(entry.is_sampled());
        *is_needed |= entry.score.is_none();
    }
    for entry in entries.iter_mut().filter(|entry| entry.judge.is_some()) {
        let (sampled, is_needed) = strata[&entry.stratum()];
        entry.judge = entry.judge.filter(|_| is_needed && sampled >= FEWEST_SAMPLED);
    }
    entries.iter().any(|entry| entry.judge.is_some())
}
