//! The study's planned tests, and all tests together with their corrections.

use std::collections::BTreeMap;

use quiz::analysis::{EACH_MODEL, EACH_POPULATION, Hypothesis, PlannedTest};

use super::cohort::Cohort;
use super::comparison::Comparer;
use super::{Comparison, Results, exploratory};
use crate::model::RespondentKind;

pub struct Tests {
    /// The planned ones first.
    pub rows: Vec<Comparison>,
    pub findings: Vec<HypothesisFinding>,
}

/// A hypothesis. Its tests are the rows that carry its id.
pub struct HypothesisFinding {
    pub id: String,
    pub statement: String,
    /// Why some of its tests could not be made.
    pub gaps: Vec<String>,
}

impl Results {
    pub fn tests(&self) -> Tests {
        let comparer = Comparer { results: self, with_tests: true };
        let splits = self.splits(&self.view.by);
        let (mut rows, mut findings) = (Vec::new(), Vec::new());
        for hypothesis in &self.study.definition.hypotheses {
            let mut planner = Planner { comparer, hypothesis, rows: &mut rows, gaps: Vec::new() };
            for everyone in &splits {
                hypothesis.tests.iter().for_each(|test| planner.make(everyone, test));
            }
            let mut gaps = planner.gaps;
            gaps.sort();
            gaps.dedup();
            findings.push(HypothesisFinding {
                id: hypothesis.id.clone(),
                statement: hypothesis.statement.clone(),
                gaps,
            });
        }
        let planned = rows.len();
        for everyone in &splits {
            let populations = everyone.populations();
            let within = populations
                .iter()
                .flat_map(|cohort| exploratory::within_population(comparer, cohort));
            for row in
                exploratory::between_populations(comparer, everyone).into_iter().chain(within)
            {
                if !rows[..planned].iter().any(|other| asks_the_same(other, &row)) {
                    rows.push(row);
                }
            }
        }
        correct(&mut rows);
        Tests { rows, findings }
    }
}

fn asks_the_same(one: &Comparison, other: &Comparison) -> bool {
    let (a, b) = (&other.population_a, &other.population_b);
    (&one.split, &one.level, &one.contrast) == (&other.split, &other.level, &other.contrast)
        && [(a, b), (b, a)].contains(&(&one.population_a, &one.population_b))
}

/// Each split has its own families.
fn correct(rows: &mut [Comparison]) {
    let mut families = BTreeMap::<String, Vec<&mut Comparison>>::new();
    for row in rows {
        row.family.extend(row.split.iter().map(|value| format!(", {value}")));
        if row.p.is_some() {
            families.entry(row.family.clone()).or_default().push(row);
        }
    }
    for family in families.into_values() {
        let adjusted = stats::holm(&family.iter().filter_map(|row| row.p).collect::<Vec<_>>());
        for (row, p_holm) in family.into_iter().zip(adjusted) {
            row.p_holm = Some(p_holm);
        }
    }
}

struct Planner<'a> {
    comparer: Comparer<'a>,
    hypothesis: &'a Hypothesis,
    rows: &'a mut Vec<Comparison>,
    gaps: Vec<String>,
}

/// A cohort, and whether it is one of several that an `each` stands for.
type Subject<'a> = (Cohort<'a>, bool);

impl Planner<'_> {
    fn make(&mut self, everyone: &Cohort, test: &PlannedTest) {
        let comparer = self.comparer;
        match test {
            PlannedTest::Populations { a, b, levels } => {
                for (first, second) in self.pairs(everyone, a, b) {
                    for level in levels {
                        self.add(
                            &[&first, &second],
                            comparer.populations(&first.0, &second.0, level),
                        );
                    }
                }
            }
            PlannedTest::Levels { within, a, b, against } => {
                let pairs = against
                    .as_ref()
                    .map(|against| self.pairs(everyone, within, against))
                    .unwrap_or_default();
                for subject in self.subjects(everyone, within) {
                    self.add(&[&subject], comparer.levels(&subject.0, a, b));
                    for (_, other) in
                        pairs.iter().filter(|(first, _)| first.0.name == subject.0.name)
                    {
                        self.add(&[&subject, other], comparer.gaps([&subject.0, &other.0], a, b));
                    }
                }
            }
            PlannedTest::Conditions { within, condition, a, b, levels, only } => {
                for subject in self.subjects(&everyone.meeting(only), within) {
                    for level in levels {
                        self.add(
                            &[&subject],
                            comparer.conditions(
                                &subject.0,
                                condition,
                                [a, b].map(String::as_str),
                                level,
                            ),
                        );
                    }
                }
            }
            PlannedTest::Slope { within } => {
                for subject in self.subjects(everyone, within) {
                    self.add(&[&subject], comparer.slope(&subject.0));
                }
            }
        }
    }

    fn subjects<'a>(&mut self, everyone: &Cohort<'a>, name: &str) -> Vec<Subject<'a>> {
        let study = &self.comparer.results.study;
        let is_each = [EACH_POPULATION, EACH_MODEL].contains(&name);
        let mut cohorts = match name {
            EACH_POPULATION => everyone.populations(),
            EACH_MODEL => everyone
                .those(String::new(), |attempt| attempt.kind == RespondentKind::Model)
                .populations(),
            _ => vec![everyone.those(study.population(name), |attempt| attempt.is_in(study, name))],
        };
        cohorts.retain(|cohort| !cohort.attempts.is_empty());
        if cohorts.is_empty() {
            self.gaps.push(format!("Nobody is counted under “{name}”."));
        }
        cohorts.into_iter().map(|cohort| (cohort, is_each)).collect()
    }

    /// Each two once, and never two that have a respondent in common.
    fn pairs<'a>(
        &mut self,
        everyone: &Cohort<'a>,
        a: &str,
        b: &str,
    ) -> Vec<(Subject<'a>, Subject<'a>)> {
        let (firsts, seconds) = (self.subjects(everyone, a), self.subjects(everyone, b));
        let mut pairs = Vec::new();
        for first in &firsts {
            let overlaps = |second: &Subject| {
                second.0.attempts.iter().any(|attempt| {
                    first.0.attempts.binary_search_by_key(&attempt.id, |own| own.id).is_ok()
                })
            };
            let partners = seconds
                .iter()
                .filter(|second| !overlaps(second) && (a != b || first.0.name < second.0.name));
            pairs.extend(partners.map(|second| (first.clone(), second.clone())));
        }
        if pairs.is_empty() && !firsts.is_empty() && !seconds.is_empty() {
            self.gaps
                .push(format!("“{a}” against “{b}” needs two populations with nobody in common."));
        }
        pairs
    }

    fn add(&mut self, subjects: &[&Subject], comparison: Option<Comparison>) {
        let names = |only_each: bool| {
            let chosen = subjects.iter().filter(|(_, is_each)| *is_each || !only_each);
            chosen.map(|(cohort, _)| cohort.name.as_str()).collect::<Vec<_>>().join(" and ")
        };
        let Some(comparison) = comparison else {
            return self
                .gaps
                .push(format!("Some tests of {} lack scores on one side.", names(false)));
        };
        let (id, each) = (&self.hypothesis.id, names(true));
        let family = if each.is_empty() { id.clone() } else { format!("{id}: {each}") };
        self.rows.push(Comparison { family, hypothesis: Some(id.clone()), ..comparison });
    }
}
