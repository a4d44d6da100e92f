//! Sets of respondents.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use quiz::{Conditions, Level};

use super::Results;
use super::asked::Asked;
use crate::model::WAVE;
use crate::records::{AnswerRecord, AttemptRecord, Counting, QUESTION};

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
    /// Each level is picked from these, without a visit to the others' records.
    answers: OnceLock<Vec<CohortAnswer<'a>>>,
}

type CohortAnswer<'a> = (&'a AttemptRecord, &'a AnswerRecord, &'a Asked);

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
            answers: OnceLock::new(),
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
        Self { name, attempts, split: self.split.clone(), answers: OnceLock::new(), ..*self }
    }

    pub fn those(&self, name: String, belongs: impl Fn(&AttemptRecord) -> bool) -> Self {
        self.part(name, self.attempts.iter().copied().filter(|attempt| belongs(attempt)).collect())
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
        for (attempt, answer, asked) in self.answers() {
            let (first, attempts) = parts.entry(&asked.name).or_insert((answer.asked, Vec::new()));
            *first = answer.asked.min(*first);
            if attempts.last().is_none_or(|last| last.id != attempt.id) {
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

    pub fn answers(&self) -> impl Iterator<Item = CohortAnswer<'a>> {
        let listed = self.answers.get_or_init(|| {
            let (list, question) = (&self.results.asked, self.question);
            let of_attempt = move |&attempt: &&'a AttemptRecord| {
                attempt.answers.iter().map(move |answer| (attempt, answer, &list[answer.asked]))
            };
            let all = self.attempts.iter().flat_map(of_attempt);
            all.filter(|(.., asked)| question.is_none_or(|name| asked.name == name)).collect()
        });
        listed.iter().copied()
    }

    /// The levels that it met and those that pool them, in order, each with whether it is a pool.
    /// One question's answers are not pooled.
    pub fn levels(&self) -> Vec<(&'a str, bool)> {
        let places = distinct(self.answers().map(|(.., asked)| asked.place));
        let met = distinct(places.into_iter().map(|place| &*self.results.asked[place].level));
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
