//! The comparisons that nobody planned. Their families are small and fixed, so adding a population
//! changes no other row.

use std::collections::BTreeSet;

use quiz::Level;

use super::cohort::Cohort;
use super::comparer::Comparer;
use super::comparison::correct;
use super::{Comparison, Finding, Results};
use crate::work::side_by_side;

/// A condition with more values is not compared two at a time.
const MOST_VALUES: usize = 6;

pub struct Tests {
    pub findings: Vec<Finding>,
    /// Without those that a hypothesis has planned.
    pub exploratory: Vec<Comparison>,
}

/// Two sides of a contrast, each a list of levels.
pub type TrackGap = (Vec<String>, Vec<String>);

impl Tests {
    /// The planned ones first.
    pub fn rows(&self) -> impl Iterator<Item = &Comparison> {
        self.findings.iter().flat_map(|finding| &finding.rows).chain(&self.exploratory)
    }
}

impl Results {
    pub fn tests(&self) -> Tests {
        self.tests_with(|_| true, true)
    }

    /// Of the exploratory ones, only those between two populations.
    pub fn tests_between(&self) -> Tests {
        self.tests_with(|_| true, false)
    }

    /// Of the exploratory ones, only those between these two, or within one if they are the same.
    pub fn tests_of(&self, a: &str, b: &str) -> Tests {
        self.tests_with(|name| name == a || name == b, a == b)
    }

    fn tests_with(&self, is_wanted: impl Fn(&str) -> bool, looks_within: bool) -> Tests {
        let comparer = Comparer { results: self, with_tests: true };
        let wanted = |everyone: &Cohort<'_>| -> Vec<Comparison> {
            let mut populations = everyone.populations();
            populations.retain(|cohort| is_wanted(&cohort.name));
            between_populations(comparer, everyone, &populations)
        };
        let splits = self.splits_to_questions(&self.view.by, self.counting);
        let mut exploratory = Vec::from_iter(splits.iter().flat_map(wanted));
        if looks_within {
            let mut cohorts =
                Vec::from_iter(self.splits(&self.view.by).iter().flat_map(Cohort::populations));
            cohorts.retain(|cohort| is_wanted(&cohort.name));
            let within = side_by_side(&cohorts, |cohort| within_population(comparer, cohort));
            exploratory.extend(within.into_iter().flatten());
            exploratory
                .extend(self.changes().into_iter().filter(|row| is_wanted(&row.population_a)));
        }
        let findings = self.findings();
        let planned = findings.iter().flat_map(|finding| &finding.rows);
        exploratory.retain(|row| !planned.clone().any(|other| asks_the_same(other, row)));
        for row in &mut exploratory {
            row.family.extend(
                row.split
                    .iter()
                    .filter(|value| !value.is_empty())
                    .map(|value| format!(", {value}")),
            );
        }
        correct(&mut exploratory);
        Tests { findings, exploratory }
    }
}

fn asks_the_same(one: &Comparison, other: &Comparison) -> bool {
    one.is_between(&other.population_a, &other.population_b)
        && (&one.split, &one.level, &one.contrast) == (&other.split, &other.level, &other.contrast)
}

fn in_family(comparison: Comparison, family: &str) -> Comparison {
    Comparison { family: format!("exploratory: {family}"), ..comparison }
}

pub fn kind_of_level(is_pooled: bool) -> &'static str {
    if is_pooled { "pooled levels" } else { "levels" }
}

/// Every two in the order given, at each level where they have a question in common.
pub fn between_populations(
    comparer: Comparer,
    everyone: &Cohort,
    populations: &[Cohort],
) -> Vec<Comparison> {
    let levels = if populations.len() > 1 { everyone.levels() } else { Vec::new() };
    let at_level = |&(level, is_pooled): &(&str, bool)| {
        let samples = Vec::from_iter(populations.iter().map(|cohort| cohort.at(&[level])));
        let mut rows = Vec::new();
        for (first, a) in populations.iter().enumerate() {
            for (second, b) in populations.iter().enumerate().skip(first + 1) {
                let family = format!("{} and {}, {}", a.name, b.name, kind_of_level(is_pooled));
                let found =
                    comparer.populations([a, b], [&samples[first], &samples[second]], level);
                rows.extend(found.map(|row| ((first, second), in_family(row, &family))));
            }
        }
        rows
    };
    let mut rows = Vec::from_iter(side_by_side(&levels, at_level).into_iter().flatten());
    rows.sort_by_key(|(pair, _)| *pair);
    rows.into_iter().map(|(_, row)| row).collect()
}

/// Its slopes, each level against the one before, track b against track a, and each two conditions.
fn within_population(comparer: Comparer, cohort: &Cohort) -> Vec<Comparison> {
    let (definition, levels) = (&comparer.results.study.definition, cohort.levels());
    let mut rows = Vec::new();
    let mut add = |family: &str, found: Vec<Comparison>| {
        rows.extend(
            found.into_iter().map(|row| in_family(row, &format!("{}, {family}", cohort.name))),
        );
    };
    if !definition.has_follow_ups() {
        add("slope", comparer.slope(cohort).into_iter().collect());
        add("slopes by track", comparer.track_slopes(cohort));
        add("steps", comparer.steps(cohort));
    }
    add(
        "tracks",
        track_gaps(&levels).iter().filter_map(|(a, b)| comparer.levels(cohort, a, b)).collect(),
    );
    for (condition, values) in &definition.conditions {
        let values: Vec<&str> =
            values.keys().map(String::as_str).filter(|_| values.len() <= MOST_VALUES).collect();
        for (index, &a) in values.iter().enumerate() {
            for &b in &values[index + 1..] {
                for &(level, is_pooled) in &levels {
                    let found = comparer.conditions(cohort, condition, [a, b], level);
                    add(
                        &format!("{a} and {b}, {}", kind_of_level(is_pooled)),
                        found.into_iter().collect(),
                    );
                }
            }
        }
    }
    rows
}

/// Track b against track a at each level that has both, and then at all of those together.
pub fn track_gaps(levels: &[(&str, bool)]) -> Vec<TrackGap> {
    let met: BTreeSet<&str> = levels.iter().map(|(level, _)| *level).collect();
    let with_both = levels.iter().filter_map(|(level, _)| {
        let number = Level::pool_of(level).filter(|_| level.ends_with('a'))?;
        Some((
            vec![(*met.get(format!("{number}b").as_str())?).to_owned()],
            vec![(*level).to_owned()],
        ))
    });
    let mut gaps: Vec<TrackGap> = with_both.collect();
    if gaps.len() > 1 {
        let (b, a): (Vec<_>, Vec<_>) = gaps.iter().cloned().unzip();
        gaps.push((b.concat(), a.concat()));
    }
    gaps
}
