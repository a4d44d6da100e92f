//! Respondents who were given the same items on purpose, or questions that both sides met, are compared in pairs.

use std::collections::BTreeMap;

use quiz::{Level, Score};

use super::cohort::{Cohort, UnitScores};
use crate::model::RespondentKind;
use crate::records::AttemptRecord;

/// What an attempt shares with its partner.
pub type PairingKey = fn(&AttemptRecord) -> Option<i64>;

/// A person, and each session that replays them.
pub const BY_REPLAY: PairingKey = |attempt| Some(attempt.replay_of.unwrap_or(attempt.id).0);
/// The sessions of a study with paired conditions.
pub const BY_SEED: PairingKey =
    |attempt| (attempt.kind == RespondentKind::Model).then_some(attempt.seed);

/// Each pair's a − b, over the questions at this level on which both have a score. `None` unless
/// at least half of each side has a partner.
pub fn differences(a: &Cohort, b: &Cohort, level: &str, key: PairingKey) -> Option<Vec<f64>> {
    let (first, second) = (scores(a, level, key), scores(b, level, key));
    let pair = |(key, own): (&i64, &Scores)| {
        let other = second.get(key)?;
        let shared = own.iter().filter_map(|(place, own)| {
            Some(Score::mean(own)?.to_f64() - Score::mean(other.get(place)?)?.to_f64())
        });
        stats::mean(&shared.collect::<Vec<_>>())
    };
    if_enough(first.iter().filter_map(pair).collect(), first.len().max(second.len()))
}

/// The same, for samples whose unit is the question.
pub fn by_question(a: &UnitScores, b: &UnitScores) -> Option<Vec<f64>> {
    let differences =
        a.by_unit.iter().filter_map(|(question, own)| Some(own - b.by_unit.get(question)?));
    if_enough(differences.collect(), a.by_unit.len().max(b.by_unit.len()))
}

fn if_enough(differences: Vec<f64>, larger_side: usize) -> Option<Vec<f64>> {
    (!differences.is_empty() && 2 * differences.len() >= larger_side).then_some(differences)
}

/// By position and question. Someone who was replayed twice has two scores for each.
type Scores<'a> = BTreeMap<(usize, &'a str), Vec<Score>>;

fn scores<'a>(cohort: &Cohort<'a>, level: &str, key: PairingKey) -> BTreeMap<i64, Scores<'a>> {
    let mut scores = BTreeMap::<i64, Scores>::new();
    for attempt in &cohort.attempts {
        let Some(key) = key(attempt) else { continue };
        for (position, answer) in attempt.answers.iter().enumerate() {
            if let Some(score) =
                cohort.counting.score(answer).filter(|_| Level::is_in(&answer.level, level))
            {
                scores
                    .entry(key)
                    .or_default()
                    .entry((position, &answer.question))
                    .or_default()
                    .push(score);
            }
        }
    }
    scores
}
