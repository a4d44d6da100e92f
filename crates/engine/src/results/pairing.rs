//! Respondents who were given the same items, or problems that both sides met, are compared in pairs.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::cohort::distinct;
use super::means::Filled;
use super::sample::{Entry, Sample, Weighting};

/// What an answer shares with those of its partner.
pub type Partner = fn(&Entry) -> Option<i64>;

/// A person, and each session that replays them.
pub const BY_REPLAY: Partner = |entry| Some(entry.attempt.replay_of.unwrap_or(entry.attempt.id).0);
pub const BY_SEED: Partner = |entry| entry.brief.is_of_model.then_some(entry.attempt.seed);
pub const BY_PROBLEM: Partner = |entry| entry.brief.has_problem.then_some(entry.brief.unit);

/// Two samples to set against each other.
pub struct Sides<'a> {
    pub samples: [Sample<'a>; 2],
    /// They have the same units.
    pub is_paired: bool,
}

impl<'a> Sides<'a> {
    /// Each pair's answers in the places where both have one. `None` unless at least half of each
    /// side has a partner, or if a judge stands in for some scores.
    pub fn matched<P: Ord>(
        samples: [&Sample<'a>; 2],
        partner: Partner,
        place: impl Fn(&Entry<'a>) -> P,
    ) -> Option<Self> {
        let partners = samples.map(|sample| {
            distinct(sample.entries.iter().map(|entry| partner(entry).ok_or(entry.unit)))
        });
        let is_enough =
            |pairs: usize| pairs > 0 && partners.iter().all(|side| 2 * pairs >= side.len());
        let possible = partners[0].intersection(&partners[1]).flatten().count();
        if !is_enough(possible) || samples.iter().any(|sample| sample.is_corrected()) {
            return None;
        }
        let key = |entry: &Entry<'a>| Some((partner(entry)?, place(entry)));
        let [first, second] =
            samples.map(|sample| BTreeSet::from_iter(sample.entries.iter().filter_map(key)));
        let samples = samples.map(|sample| {
            let mut paired = sample.derived(Weighting::Plain, |entry| {
                let (unit, _) =
                    key(entry).filter(|key| first.contains(key) && second.contains(key))?;
                Some(Entry { unit, ..*entry })
            });
            paired.entries.iter_mut().for_each(|entry| entry.weight = entry.share);
            paired
        });
        is_enough(samples[0].units().len()).then_some(Self { samples, is_paired: true })
    }

    /// Two levels of one cohort. Paired, on those who met both, if they are at least half of
    /// everyone. Otherwise on those who met only one, since the rest would make the sides dependent.
    pub fn within([a, b]: [&Sample<'a>; 2]) -> Self {
        let (first, second) = (a.units(), b.units());
        let of_first = FxHashSet::from_iter(&first);
        let both = FxHashSet::from_iter(second.iter().filter(|unit| of_first.contains(unit)));
        let alone = [first.len() - both.len(), second.len() - both.len()];
        // A judge's correction holds for a mean, and for no one respondent.
        let is_corrected = a.is_corrected() || b.is_corrected();
        let is_paired = !is_corrected && (both.len() >= alone[0] + alone[1] || alone.contains(&0));
        let is_kept = |unit| is_corrected || both.contains(&unit) == is_paired;
        Self { samples: [a.of_units(is_kept), b.of_units(is_kept)], is_paired }
    }

    /// The terms of `sign` × (a − b), with the two means and their sizes.
    pub fn difference(&self, sign: f64) -> Option<Difference> {
        let [a, b] = [self.samples[0].filled()?, self.samples[1].filled()?];
        let (means, sizes) = ([a.value(), b.value()], [a.size(), b.size()]);
        // One difference for each unit gives a − b only if it weighs alike on both sides.
        let is_uneven = self.samples[0].weighting == Weighting::Mixed && !a.weighs_like(&b);
        if !self.is_paired || is_uneven {
            return Some(Difference { terms: vec![(sign, a), (-sign, b)], means, sizes });
        }
        let pairs = Filled::within_units(&[a, b], |met| (met.len() == 2).then(|| vec![1.0, -1.0]))?;
        Some(Difference { means, sizes: [pairs.size(); 2], terms: vec![(sign, pairs)] })
    }
}

pub struct Difference {
    pub terms: Vec<(f64, Filled)>,
    pub means: [Option<f64>; 2],
    pub sizes: [usize; 2],
}
