//! What two answers must share to be answers to the same question.

use std::collections::BTreeMap;

use quiz::{Conditions, Level};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::corrections::Wordings;
use crate::records::AttemptRecord;

pub struct Asked {
    /// In the results' list.
    pub place: usize,
    /// The same for two of the list just if their `step` is.
    pub step_place: usize,
    pub level: String,
    pub question: String,
    /// From 1. A rewording makes another, unless it was called a correction.
    pub wording: usize,
    pub conditions: Conditions,
    /// The question's id, with its wording if that is not the first.
    pub name: String,
    /// It is from an imported table with no questions, which names each after its level.
    pub is_unnamed: bool,
}

impl Asked {
    pub fn step(&self) -> &str {
        Level::step(&self.level)
    }
}

/// Gives each answer its place in the list, which is in order of level.
pub fn index(attempts: &mut [AttemptRecord], wordings: &Wordings) -> Vec<Asked> {
    let names_any = |attempt: &&AttemptRecord| {
        attempt.answers.iter().any(|answer| answer.question != answer.level)
    };
    let imported = attempts.iter().filter(|attempt| attempt.import_id.is_some());
    let with_names =
        FxHashSet::from_iter(imported.filter(names_any).map(|attempt| attempt.import_id));
    let mut conditions = FxHashMap::default();
    let (mut first_seen, mut keys, mut places) = (FxHashMap::default(), Vec::new(), Vec::new());
    for attempt in attempts.iter() {
        let next = conditions.len();
        let own_conditions = *conditions.entry(&attempt.conditions).or_insert(next);
        let is_unnamed = attempt.import_id.is_some() && !with_names.contains(&attempt.import_id);
        for answer in &attempt.answers {
            let (level, question) = (answer.level.as_str(), answer.question.as_str());
            let wording = wordings.of_question(question, attempt.version_id);
            let key = (level, question, wording, own_conditions, is_unnamed);
            places.push(*first_seen.entry(key).or_insert_with(|| {
                keys.push((
                    Level::order(level),
                    question,
                    wording,
                    &attempt.conditions,
                    is_unnamed,
                    keys.len(),
                ));
                keys.len() - 1
            }));
        }
    }
    keys.sort();
    let mut answered = BTreeMap::<&str, Vec<usize>>::new();
    for &(_, question, wording, ..) in &keys {
        answered.entry(question).or_default().push(wording);
    }
    for wordings in answered.values_mut() {
        wordings.sort();
        wordings.dedup();
    }
    let (mut sorted_places, mut list) = (vec![0; keys.len()], Vec::new());
    for ((.., level), question, wording, conditions, is_unnamed, place) in keys {
        let wording = answered[question].partition_point(|earlier| *earlier <= wording);
        let name = match wording {
            1 => question.to_owned(),
            _ => format!("{question} (wording {wording})"),
        };
        sorted_places[place] = list.len();
        let (level, question) = (level.to_owned(), question.to_owned());
        let same_step =
            list.iter().rev().find(|other: &&Asked| other.step() == Level::step(&level));
        list.push(Asked {
            place: list.len(),
            step_place: same_step.map_or(list.len(), |other| other.step_place),
            level,
            question,
            wording,
            conditions: Conditions::clone(conditions),
            name,
            is_unnamed,
        });
    }
    let answers = attempts.iter_mut().flat_map(|attempt| &mut attempt.answers);
    for (answer, place) in answers.zip(places) {
        answer.asked = sorted_places[place];
    }
    list
}
