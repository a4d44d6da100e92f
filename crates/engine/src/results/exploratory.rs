//! The comparisons that nobody planned. Their families are small and fixed, so adding a population
//! changes no other row.

use std::collections::BTreeSet;

use quiz::Level;

use super::Comparison;
use super::cohort::Cohort;
use super::comparison::Comparer;

/// A condition with more values is not compared two at a time.
const MOST_VALUES: usize = 6;

/// Two sides of a contrast, each a list of levels.
pub type Sides = (Vec<String>, Vec<String>);

fn in_family(comparison: Option<Comparison>, family: String) -> Option<Comparison> {
    Some(Comparison { family: format!("exploratory: {family}"), ..comparison? })
}

fn kind_of_level(is_pooled: bool) -> &'static str {
    if is_pooled { "pooled levels" } else { "levels" }
}

/// Every pair of populations in name order, at each level where both have scores.
pub fn between_populations(comparer: Comparer, everyone: &Cohort) -> Vec<Comparison> {
    let (populations, levels) = (everyone.populations(), everyone.levels());
    let mut rows = Vec::new();
    for (index, a) in populations.iter().enumerate() {
        for b in &populations[index + 1..] {
            for &(level, is_pooled) in &levels {
                let family = format!("{} and {}, {}", a.name, b.name, kind_of_level(is_pooled));
                rows.extend(in_family(comparer.populations(a, b, level), family));
            }
        }
    }
    rows
}

/// Its slope, each level against the one before, track b against track a, and each two conditions.
pub fn within_population(comparer: Comparer, cohort: &Cohort) -> Vec<Comparison> {
    let (name, levels) = (&cohort.name, cohort.levels());
    // Where a question is asked only after a right answer, that answer is no fair baseline for it.
    let has_steps = comparer
        .results
        .study
        .definition
        .questions
        .iter()
        .all(|question| question.requires.is_none());
    let mut rows = Vec::from_iter(in_family(
        comparer.slope(cohort).filter(|_| has_steps),
        format!("{name}, slope"),
    ));
    let steps: Vec<String> = levels
        .iter()
        .filter(|(level, _)| has_steps && level.parse::<u64>().is_ok())
        .map(|(level, _)| (*level).to_owned())
        .collect();
    for pair in steps.windows(2) {
        rows.extend(in_family(
            comparer.levels(cohort, &pair[1..], &pair[..1]),
            format!("{name}, steps"),
        ));
    }
    for (a, b) in track_gaps(&levels) {
        rows.extend(in_family(comparer.levels(cohort, &a, &b), format!("{name}, tracks")));
    }
    for (condition, values) in &comparer.results.study.definition.conditions {
        let values: Vec<&str> =
            values.keys().map(String::as_str).filter(|_| values.len() <= MOST_VALUES).collect();
        for (index, &a) in values.iter().enumerate() {
            for &b in &values[index + 1..] {
                for &(level, is_pooled) in &levels {
                    let family = format!("{name}, {a} and {b}, {}", kind_of_level(is_pooled));
                    rows.extend(in_family(
                        comparer.conditions(cohort, condition, [a, b], level),
                        family,
                    ));
                }
            }
        }
    }
    rows
}

/// Track b against track a at each level that has both, and then at all of those together.
pub fn track_gaps(levels: &[(&str, bool)]) -> Vec<Sides> {
    let met: BTreeSet<&str> = levels.iter().map(|(level, _)| *level).collect();
    let with_both = levels.iter().filter_map(|(level, _)| {
        let number = Level::pool_of(level).filter(|_| level.ends_with('a'))?;
        Some((
            vec![(*met.get(format!("{number}b").as_str())?).to_owned()],
            vec![(*level).to_owned()],
        ))
    });
    let mut gaps: Vec<Sides> = with_both.collect();
    if gaps.len() > 1 {
        let (b, a): (Vec<_>, Vec<_>) = gaps.iter().cloned().unzip();
        gaps.push((b.concat(), a.concat()));
    }
    gaps
}
