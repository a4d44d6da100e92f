//! Two samples on one mix of questions, so that neither gains from having met the easier ones.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::asked::Asked;
use super::cohort::distinct;
use super::sample::{Entry, Sample, Totals, Weighting};

pub struct Mix<'a> {
    /// In order of level.
    pub questions: Vec<MixedQuestion<'a>>,
    /// From a place in the study's list to one here.
    places: FxHashMap<usize, usize>,
    /// Some level's answers count as one question, because a table did not name them.
    pub has_unnamed: bool,
}

pub struct MixedQuestion<'a> {
    pub asked: &'a Asked,
    pub sides: [Totals; 2],
    /// Each level's add up to 1. It is 0 if one side never met the question.
    pub weight: f64,
}

impl<'a> Mix<'a> {
    /// With `needs_names`, an answer to an unnamed question can match no named one.
    pub fn of(samples: [&Sample<'a>; 2], needs_names: bool) -> Self {
        let unnamed = if needs_names { BTreeSet::new() } else { unnamed_levels(samples) };
        let question_of = |asked: &'a Asked| {
            (&*asked.level, if unnamed.contains(&*asked.level) { "" } else { &asked.name })
        };
        // A condition tells two answers apart only if it is known for all the answers to the question.
        let mut known = BTreeMap::<_, Vec<&String>>::new();
        for &(asked, _) in samples.iter().flat_map(|sample| sample.totals().values()) {
            let names = known
                .entry(question_of(asked))
                .or_insert_with(|| asked.conditions.keys().collect());
            names.retain(|name| asked.conditions.contains_key(*name));
        }
        let key = |asked: &'a Asked| {
            let question = question_of(asked);
            (question, Vec::from_iter(known[&question].iter().map(|name| &asked.conditions[*name])))
        };
        Self { has_unnamed: !unnamed.is_empty(), ..Self::by(samples, key) }
    }

    /// For two values of a condition, which may ask different questions: they share only levels and the other conditions.
    pub fn of_levels(samples: [&Sample<'a>; 2], condition: &str) -> Self {
        Self::by(samples, |asked| {
            (
                &asked.level,
                Vec::from_iter(asked.conditions.iter().filter(|(name, _)| *name != condition)),
            )
        })
    }

    /// Answers with one key are to one question.
    fn by<K: Ord>(samples: [&Sample<'a>; 2], key: impl Fn(&'a Asked) -> K) -> Self {
        let mut all = Vec::new();
        for (side, sample) in samples.iter().enumerate() {
            all.extend(
                sample
                    .totals()
                    .iter()
                    .map(|(&place, &(asked, totals))| (place, side, asked, totals)),
            );
        }
        all.sort_by_key(|(place, ..)| *place);
        let (mut found, mut places, mut questions) =
            (BTreeMap::new(), FxHashMap::default(), Vec::new());
        for (place, side, asked, totals) in all {
            let own = *found.entry(key(asked)).or_insert_with(|| {
                questions.push(MixedQuestion { asked, sides: Default::default(), weight: 0.0 });
                questions.len() - 1
            });
            places.insert(place, own);
            questions[own].sides[side].add(totals);
        }
        for step in questions.chunk_by_mut(|a, b| a.asked.step() == b.asked.step()) {
            let size = |MixedQuestion { sides: [a, b], .. }: &MixedQuestion| {
                a.met * b.met / (a.met + b.met)
            };
            let total = step.iter().map(size).sum::<f64>().max(f64::MIN_POSITIVE);
            step.iter_mut().for_each(|question| question.weight = size(question) / total);
        }
        Self { questions, places, has_unnamed: false }
    }

    pub fn shared(&self) -> impl Iterator<Item = &MixedQuestion<'a>> {
        self.questions.iter().filter(|question| question.weight > 0.0)
    }

    pub fn place(&self, entry: &Entry) -> usize {
        self.places[&entry.asked.place]
    }

    /// The samples that it was made of, reweighted.
    pub fn applied(&self, samples: [&Sample<'a>; 2]) -> [Sample<'a>; 2] {
        [0, 1].map(|side| {
            samples[side].derived(Weighting::Mixed, |entry| {
                let question = &self.questions[self.place(entry)];
                let weight = entry.share * question.weight / question.sides[side].met;
                (weight > 0.0).then_some(Entry { weight, ..*entry })
            })
        })
    }

    /// a − b, of the answers that have a score. It is quicker than `applied`, and has no interval.
    pub fn difference(&self) -> Option<f64> {
        let (mut sum, mut total) = (0.0, 0.0);
        for MixedQuestion { sides: [a, b], weight, .. } in self.shared() {
            if let Some((a, b)) = a.mean().zip(b.mean()) {
                (sum, total) = (sum + weight * (a - b), total + weight);
            }
        }
        (total > 0.0).then(|| sum / total)
    }

    /// The condition in which the two sides differ most, if they differ much in any.
    pub fn uneven_condition(&self) -> Option<&'a str> {
        const MUCH: f64 = 0.2;
        let met =
            [0, 1].map(|side| self.questions.iter().map(|one| one.sides[side].met).sum::<f64>());
        let mut gaps = BTreeMap::<(&String, &String), f64>::new();
        for MixedQuestion { asked, sides: [a, b], .. } in &self.questions {
            for value in &asked.conditions {
                *gaps.entry(value).or_default() += a.met / met[0] - b.met / met[1];
            }
        }
        let widest = gaps.into_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        (widest.1.abs() >= MUCH).then_some(widest.0.0)
    }
}

/// Those where some answers are to named questions and some are not.
fn unnamed_levels<'a>(samples: [&Sample<'a>; 2]) -> BTreeSet<&'a str> {
    let levels = |is_unnamed: bool| {
        let met =
            samples.iter().flat_map(|sample| sample.totals().values()).map(|(asked, _)| *asked);
        distinct(met.filter(|asked| asked.is_unnamed == is_unnamed).map(|asked| &*asked.level))
    };
    &levels(true) & &levels(false)
}
