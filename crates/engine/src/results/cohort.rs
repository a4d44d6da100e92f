//! Sets of respondents.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use quiz::{Conditions, Level};

use super::Results;
use super::asked::Asked;
use super::briefs::Brief;
use crate::model::WAVE;
use crate::records::{AttemptRecord, Counting, QUESTION};

/// For people who were imported without one, beside others who have one.
const NO_WAVE: &str = "(none)";

#[derive(Clone)]
pub struct Cohort<'a> {
    pub results: &'a Results,
    pub name: String,
    pub split: Vec<String>,
    pub attempts: Vec<&'a AttemptRecord>,
    pub counting: Counting,
    /// The name of the only question whose answers count.
    pub question: Option<&'a str>,
    listed: OnceLock<Listed<'a>>,
}

/// A cohort's answers, from which each level is picked.
#[derive(Clone, Default)]
struct Listed<'a> {
    answers: Vec<(&'a AttemptRecord, &'a Brief)>,
    /// Each one's `asked`, apart, since picking goes through all of them.
    places: Vec<u32>,
    /// How many are to each question of the results' list.
    counts: Vec<usize>,
}

impl Results {
    /// Everyone who is counted, as one nameless cohort for each value of the split. Respondents
    /// stay whole, so the value of `question` is empty.
    pub(super) fn splits(&self, by: &[String]) -> Vec<Cohort<'_>> {
        self.splits_under(by, self.counting)
    }

    pub(super) fn splits_under(&self, by: &[String], counting: Counting) -> Vec<Cohort<'_>> {
        let mut splits = BTreeMap::<Vec<String>, Vec<&AttemptRecord>>::new();
        let wave = by.iter().position(|name| name == WAVE).filter(|_| !self.waves.is_empty());
        for attempt in self.attempts.iter().filter(|attempt| counting.includes(attempt)) {
            let mut split = attempt.split(&self.study, by);
            match wave.filter(|_| attempt.wave.is_none()) {
                Some(place) if attempt.is_in_every_wave(&self.study) => {
                    for name in &self.waves {
                        split[place].clone_from(name);
                        splits.entry(split.clone()).or_default().push(attempt);
                    }
                    continue;
                }
                Some(place) => split[place] = NO_WAVE.into(),
                None => {}
            }
            splits.entry(split).or_default().push(attempt);
        }
        let mut splits = Vec::from_iter(splits);
        splits.sort_by_key(|(split, _)| {
            wave.map(|place| self.waves.iter().take_while(|name| **name != split[place]).count())
        });
        let cohort = |(split, attempts)| Cohort {
            results: self,
            name: String::new(),
            split,
            attempts,
            counting,
            question: None,
            listed: OnceLock::new(),
        };
        splits.into_iter().map(cohort).collect()
    }

    /// The same, and then by question if that is among the factors.
    pub(super) fn splits_to_questions(&self, by: &[String], counting: Counting) -> Vec<Cohort<'_>> {
        let splits = self.splits_under(by, counting);
        let Some(place) = by.iter().position(|name| name == QUESTION) else { return splits };
        let mut parts = Vec::from_iter(splits.iter().flat_map(Cohort::questions));
        for part in &mut parts {
            part.split[place] = part.question.unwrap_or_default().to_owned();
        }
        parts
    }
}

impl<'a> Cohort<'a> {
    pub fn label(&self) -> String {
        self.results.label(&self.name).to_owned()
    }

    fn part(&self, name: String, attempts: Vec<&'a AttemptRecord>) -> Self {
        Self { name, attempts, split: self.split.clone(), listed: OnceLock::new(), ..*self }
    }

    pub fn those(&self, name: String, belongs: impl Fn(&AttemptRecord) -> bool) -> Self {
        self.part(name, self.attempts.iter().copied().filter(|attempt| belongs(attempt)).collect())
    }

    pub fn nobody(&self, name: String) -> Self {
        self.part(name, Vec::new())
    }

    pub fn meeting(&self, conditions: &Conditions) -> Self {
        self.those(self.name.clone(), |attempt| {
            conditions.iter().all(|(name, value)| attempt.conditions.get(name) == Some(value))
        })
    }

    /// In name order, and with any groups that the view chooses merged.
    pub fn populations(&self) -> Vec<Self> {
        let mut parts = BTreeMap::<&String, Vec<&AttemptRecord>>::new();
        for &attempt in &self.attempts {
            if let Some(name) = &attempt.shown_as {
                parts.entry(name).or_default().push(attempt);
            }
        }
        parts.into_iter().map(|(name, attempts)| self.part(name.clone(), attempts)).collect()
    }

    /// The same, in the order in which they are shown.
    pub fn populations_as_shown(&self) -> Vec<Self> {
        let mut populations = self.populations();
        populations.sort_by_cached_key(|cohort| self.results.place(&cohort.name));
        populations
    }

    /// One for each question that it met, in order of level.
    pub fn questions(&self) -> Vec<Self> {
        let mut parts = BTreeMap::<&str, (usize, Vec<&AttemptRecord>)>::new();
        for &(attempt, brief) in &self.listed().answers {
            let asked = &self.results.asked[brief.asked as usize];
            let (first, attempts) = parts.entry(&asked.name).or_insert((asked.place, Vec::new()));
            *first = asked.place.min(*first);
            if attempts.last().is_none_or(|last| !std::ptr::eq(*last, attempt)) {
                attempts.push(attempt);
            }
        }
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_key(|(_, (first, _))| *first);
        let part = |(question, (_, attempts))| Self {
            question: Some(question),
            ..self.part(self.name.clone(), attempts)
        };
        parts.into_iter().map(part).collect()
    }

    fn listed(&self) -> &Listed<'a> {
        self.listed.get_or_init(|| {
            let Results { asked, briefs, .. } = self.results;
            let is_meant = |asked: &Asked| self.question.is_none_or(|name| asked.name == name);
            let is_meant = Vec::from_iter(asked.iter().map(is_meant));
            let mut listed = Listed { counts: vec![0; asked.len()], ..Listed::default() };
            for &attempt in &self.attempts {
                let own = &briefs[attempt.first_brief..][..attempt.answers.len()];
                for brief in own.iter().filter(|brief| is_meant[brief.asked as usize]) {
                    listed.answers.push((attempt, brief));
                    listed.places.push(brief.asked);
                    listed.counts[brief.asked as usize] += 1;
                }
            }
            listed
        })
    }

    /// Its answers to the questions that are wanted, and how many those are.
    pub fn answers_to(
        &self,
        is_wanted: impl Fn(&Asked) -> bool,
    ) -> (impl Iterator<Item = (&'a AttemptRecord, &'a Brief)>, usize) {
        let Listed { answers, places, counts } = self.listed();
        let is_wanted = Vec::from_iter(self.results.asked.iter().map(is_wanted));
        let count =
            counts.iter().zip(&is_wanted).filter(|(_, is)| **is).map(|(count, _)| count).sum();
        let wanted =
            answers.iter().zip(places).filter(move |(_, place)| is_wanted[**place as usize]);
        (wanted.map(|(answer, _)| *answer), count)
    }

    /// The questions that it met, in order of level.
    pub fn asked(&self) -> impl Iterator<Item = &'a Asked> {
        let counted = self.results.asked.iter().zip(&self.listed().counts);
        counted.filter(|(_, count)| **count > 0).map(|(asked, _)| asked)
    }

    /// The levels that it met and those that pool them, in order, each with whether it is a pool.
    /// One question's answers are not pooled.
    pub fn levels(&self) -> Vec<(&'a str, bool)> {
        let met = distinct(self.asked().map(|asked| &*asked.level));
        let pools =
            met.iter().flat_map(|level| Level::pool_of(level).into_iter().chain([Level::ALL]));
        let pools = pools.filter(|_| self.question.is_none()).map(|pool| (pool, true));
        let mut levels = Vec::from_iter(pools.chain(met.iter().map(|&level| (level, false))));
        levels.sort_by_key(|(level, _)| Level::order(level));
        levels.dedup_by_key(|(level, _)| *level);
        levels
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
        sides.map(|side| {
            side.those(self.name.clone(), |attempt| kept.contains(&*attempt.conditions))
        })
    }

    fn conditions(&self) -> BTreeSet<&'a Conditions> {
        distinct(self.attempts.iter().map(|attempt| &*attempt.conditions))
    }
}

/// For many repeats of a few values, all of which `collect` would hold and sort.
pub fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(values);
    set
}
