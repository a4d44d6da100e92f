//! Sets of respondents, and their scores on chosen answers.

use std::collections::{BTreeMap, BTreeSet};

use quiz::{Conditions, Level, Score};

use super::Results;
use crate::records::{AnswerRecord, Asked, AttemptRecord, Counting};

#[derive(Clone)]
pub struct Cohort<'a> {
    pub name: String,
    pub split: Vec<String>,
    pub attempts: Vec<&'a AttemptRecord>,
    pub counting: Counting,
}

/// One mean for each of the study's units: respondents, or questions.
#[derive(Default)]
pub struct UnitScores<'a> {
    pub by_unit: BTreeMap<i64, f64>,
    pub questions: BTreeSet<Asked<'a>>,
    pub is_provisional: bool,
    pub judged: usize,
}

impl Results {
    /// Everyone who is counted, as one nameless cohort for each value of the split.
    pub(super) fn splits(&self, by: &[String]) -> Vec<Cohort<'_>> {
        self.splits_under(by, self.counting)
    }

    pub(super) fn splits_under(&self, by: &[String], counting: Counting) -> Vec<Cohort<'_>> {
        let mut splits = BTreeMap::<Vec<String>, Vec<&AttemptRecord>>::new();
        for attempt in self.attempts.iter().filter(|attempt| counting.includes(attempt)) {
            splits.entry(attempt.split(&self.study, by)).or_default().push(attempt);
        }
        splits
            .into_iter()
            .map(|(split, attempts)| Cohort { name: String::new(), split, attempts, counting })
            .collect()
    }
}

impl<'a> Cohort<'a> {
    pub fn those(&self, name: String, belongs: impl Fn(&AttemptRecord) -> bool) -> Self {
        let attempts = self.attempts.iter().copied().filter(|attempt| belongs(attempt)).collect();
        Self { name, split: self.split.clone(), attempts, counting: self.counting }
    }

    pub fn meeting(&self, conditions: &Conditions) -> Self {
        self.those(self.name.clone(), |attempt| {
            conditions.iter().all(|(name, value)| attempt.conditions.get(name) == Some(value))
        })
    }

    /// In name order.
    pub fn divided(&self, name_of: impl Fn(&'a AttemptRecord) -> Option<&'a String>) -> Vec<Self> {
        let mut parts = BTreeMap::<&String, Vec<&AttemptRecord>>::new();
        for &attempt in &self.attempts {
            if let Some(name) = name_of(attempt) {
                parts.entry(name).or_default().push(attempt);
            }
        }
        let cohort = |(name, attempts): (&String, _)| Self {
            name: name.clone(),
            split: self.split.clone(),
            attempts,
            counting: self.counting,
        };
        parts.into_iter().map(cohort).collect()
    }

    /// As the view shows them, so with any chosen groups merged.
    pub fn populations(&self) -> Vec<Self> {
        self.divided(|attempt| attempt.shown_as.as_ref())
    }

    pub fn answers(&self) -> impl Iterator<Item = &'a AnswerRecord> {
        self.attempts.iter().flat_map(|attempt| &attempt.answers)
    }

    /// The levels that it met and those that pool them, in order, each with whether it is a pool.
    pub fn levels(&self) -> Vec<(&'a str, bool)> {
        with_pools(self.answers().map(|answer| &*answer.level))
    }

    pub fn at(&self, levels: &[impl AsRef<str>]) -> UnitScores<'a> {
        self.sample(|answer| levels.iter().any(|pool| Level::is_in(&answer.level, pool.as_ref())))
    }

    pub fn sample(&self, is_wanted: impl Fn(&AnswerRecord) -> bool) -> UnitScores<'a> {
        let (mut sample, mut scores) = (UnitScores::default(), Vec::new());
        for attempt in &self.attempts {
            for answer in attempt.answers.iter().filter(|answer| is_wanted(answer)) {
                sample.is_provisional |= answer.is_provisional();
                sample.judged += usize::from(answer.is_judged());
                if let Some(score) = self.counting.score(answer) {
                    scores.push((attempt.unit_of(answer), score));
                    sample.questions.insert(answer.asked());
                }
            }
        }
        sample.by_unit = unit_means(&mut scores).collect();
        sample
    }

    /// Those with each of two values of a condition, in just the other conditions that both sides met.
    pub fn sides(&self, condition: &str, values: [&str; 2]) -> [Self; 2] {
        let sides = values.map(|value| {
            self.those(self.name.clone(), |attempt| {
                attempt.conditions.get(condition).is_some_and(|own| own == value)
            })
        });
        let others = |conditions: &'a Conditions| -> Vec<(&String, &String)> {
            conditions.iter().filter(|(name, _)| *name != condition).collect()
        };
        let met = sides.each_ref().map(Self::conditions);
        let [first, second] = met.each_ref().map(|met| distinct(met.iter().copied().map(others)));
        let shared = &first & &second;
        let kept = distinct(
            met.into_iter().flatten().filter(|&conditions| shared.contains(&others(conditions))),
        );
        sides
            .map(|side| side.those(self.name.clone(), |attempt| kept.contains(&attempt.conditions)))
    }

    pub fn conditions(&self) -> BTreeSet<&'a Conditions> {
        distinct(self.attempts.iter().map(|attempt| &attempt.conditions))
    }
}

impl UnitScores<'_> {
    pub fn scores(&self) -> Vec<f64> {
        self.by_unit.values().copied().collect()
    }
}

/// In order of unit.
pub fn unit_means(scores: &mut [(i64, Score)]) -> impl Iterator<Item = (i64, f64)> {
    scores.sort_by_key(|(unit, _)| *unit);
    let mean = |own: &[(i64, Score)]| {
        Some((own[0].0, Score::mean_of(own.iter().map(|(_, score)| *score))?.to_f64()))
    };
    scores.chunk_by(|a, b| a.0 == b.0).filter_map(mean)
}

pub fn with_pools<'a>(met: impl Iterator<Item = &'a str>) -> Vec<(&'a str, bool)> {
    let met = distinct(met);
    let pools = met.iter().flat_map(|level| Level::pool_of(level).into_iter().chain([Level::ALL]));
    let mut levels: Vec<_> =
        pools.map(|pool| (pool, true)).chain(met.iter().map(|&level| (level, false))).collect();
    levels.sort_by_key(|(level, _)| Level::order(level));
    levels.dedup_by_key(|(level, _)| *level);
    levels
}

/// For many repeats of a few values, all of which `collect` would hold and sort.
pub fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(values);
    set
}
