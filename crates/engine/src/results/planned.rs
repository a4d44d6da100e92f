//! The study's planned tests. Those of one hypothesis are one family.

use quiz::analysis::{Compared, Direction, EACH_MODEL, EACH_POPULATION, Hypothesis, PlannedTest};

use super::cohort::Cohort;
use super::comparer::Comparer;
use super::comparison::correct;
use super::{Comparison, Finding, QUESTION, Results, View};
use crate::work::side_by_side;

impl Results {
    pub fn findings(&self) -> Vec<Finding> {
        let test_all = || {
            let splits = self.splits(&self.view.by);
            let hypotheses = &self.study.definition.hypotheses;
            let tests =
                hypotheses.iter().flat_map(|one| one.tests.iter().map(move |test| (one, test)));
            let parts = side_by_side(&Vec::from_iter(tests), |(hypothesis, test)| {
                self.part_of_finding(hypothesis, test, &splits)
            });
            let mut parts = parts.into_iter();
            let whole = |one: &Hypothesis| self.finding(one, parts.by_ref().take(one.tests.len()));
            hypotheses.iter().map(whole).collect()
        };
        self.findings.get_or_init(test_all).clone()
    }

    fn finding(&self, hypothesis: &Hypothesis, parts: impl Iterator<Item = Finding>) -> Finding {
        let Hypothesis { id, statement, tests } = hypothesis;
        let View { filters, groups, by, .. } = &self.view;
        let mut finding = Finding {
            id: id.clone(),
            statement: statement.clone(),
            expects_nothing: tests.iter().all(|test| test.expect.is_none()),
            is_of_a_view: !filters.is_empty()
                || !groups.is_empty()
                || by.iter().any(|name| name != QUESTION && name != crate::model::WAVE),
            ..Finding::default()
        };
        for part in parts {
            finding.rows.extend(part.rows);
            finding.gaps.extend(part.gaps);
            finding.needs_order |= part.needs_order;
        }
        correct(&mut finding.rows);
        finding.gaps.sort();
        finding.gaps.dedup();
        finding
    }

    /// The rows and gaps of one of its tests.
    fn part_of_finding<'a>(
        &'a self,
        hypothesis: &Hypothesis,
        test: &PlannedTest,
        splits: &[Cohort<'a>],
    ) -> Finding {
        let finding = Finding { id: hypothesis.id.clone(), ..Finding::default() };
        let mut planner = Planner { results: self, finding, expected: None };
        let across =
            matches!(test.compares, Compared::Waves { .. }).then(|| self.splits_across_waves());
        for everyone in across.as_deref().unwrap_or(splits) {
            planner.make(everyone, test);
        }
        planner.finding
    }
}

struct Planner<'a> {
    results: &'a Results,
    finding: Finding,
    /// Of the test that is being made.
    expected: Option<Direction>,
}

impl<'a> Planner<'a> {
    fn make(&mut self, everyone: &Cohort<'a>, test: &PlannedTest) {
        let comparer = Comparer { results: self.results, with_tests: true };
        self.expected = test.expect;
        match &test.compares {
            Compared::Populations { a, b, levels } => {
                for [first, second] in self.pairs(everyone, a, b) {
                    // Of two that one name stands for, only the models' order says which is a.
                    let is_directed = a != b || self.age(&first).and(self.age(&second)).is_some();
                    self.expected = test.expect.filter(|_| is_directed);
                    self.finding.needs_order |= self.expected != test.expect;
                    for level in levels {
                        let samples = [first.at(&[level]), second.at(&[level])];
                        let found =
                            comparer.populations([&first, &second], samples.each_ref(), level);
                        self.add(&[&first, &second], found);
                    }
                }
            }
            Compared::Levels { within, a, b, against } => {
                let others = against.iter().flat_map(|name| self.subjects(everyone, name));
                let others = Vec::from_iter(others);
                for subject in self.subjects(everyone, within) {
                    self.add(&[&subject], comparer.levels(&subject, a, b));
                    let is_partner = |other: &&Cohort| {
                        !overlap(&subject, other)
                            && (against.as_ref() != Some(within) || subject.name < other.name)
                    };
                    for other in others.iter().filter(is_partner) {
                        self.add(&[&subject, other], comparer.gaps([&subject, other], a, b));
                    }
                }
            }
            Compared::Conditions { within, condition, a, b, levels, only } => {
                for subject in self.subjects(&everyone.meeting(only), within) {
                    for level in levels {
                        let values = [a, b].map(String::as_str);
                        self.add(
                            &[&subject],
                            comparer.conditions(&subject, condition, values, level),
                        );
                    }
                }
            }
            Compared::Waves { within, a, b, levels } => {
                for subject in self.subjects(everyone, within) {
                    for level in levels {
                        self.add(&[&subject], comparer.waves(&subject, [a, b], level));
                    }
                }
            }
            Compared::Slope { within } => {
                for subject in self.subjects(everyone, within) {
                    self.add(&[&subject], comparer.slope(&subject));
                }
            }
        }
    }

    fn subjects(&mut self, everyone: &Cohort<'a>, name: &str) -> Vec<Cohort<'a>> {
        let study = &self.results.study;
        let mut cohorts = match name {
            EACH_POPULATION => everyone.populations_as_shown(),
            EACH_MODEL => {
                everyone.those(String::new(), |one| one.is_model(study)).populations_as_shown()
            }
            _ => vec![everyone.those(study.population(name), |attempt| attempt.is_in(study, name))],
        };
        cohorts.retain(|cohort| !cohort.attempts.is_empty());
        if cohorts.is_empty() {
            self.finding.gaps.push(format!("Nobody is counted under “{name}”."));
        }
        cohorts
    }

    /// Its place among the models, from the oldest.
    fn age(&self, cohort: &Cohort) -> Option<usize> {
        let study = &self.results.study;
        study.place_of(&cohort.name, &study.definition.populations.models)
    }

    /// Each two once, and never two that have a respondent in common.
    fn pairs(&mut self, everyone: &Cohort<'a>, a: &str, b: &str) -> Vec<[Cohort<'a>; 2]> {
        let (firsts, seconds) = (self.subjects(everyone, a), self.subjects(everyone, b));
        let comes_first =
            |first: &Cohort, second: &Cohort| match self.age(first).zip(self.age(second)) {
                Some((own, other)) => own > other,
                None => first.name < second.name,
            };
        let mut pairs = Vec::new();
        for first in &firsts {
            let partners = seconds
                .iter()
                .filter(|second| (a != b || comes_first(first, second)) && !overlap(first, second));
            pairs.extend(partners.map(|second| [first.clone(), second.clone()]));
        }
        if pairs.is_empty() && !firsts.is_empty() && !seconds.is_empty() {
            let gap = format!("“{a}” against “{b}” needs two populations with nobody in common.");
            self.finding.gaps.push(gap);
        }
        pairs
    }

    fn add(&mut self, subjects: &[&Cohort], comparison: Option<Comparison>) {
        let Finding { id, rows, gaps, .. } = &mut self.finding;
        match (comparison, subjects) {
            (Some(found), _) => rows.push(Comparison {
                family: id.clone(),
                hypothesis: Some(id.clone()),
                expected: self.expected,
                ..found
            }),
            (None, [a, b]) => gaps.push(format!(
                "At some levels {} and {} have no question in common.",
                a.label(),
                b.label()
            )),
            (None, _) => gaps
                .push(format!("Some tests of {} lack answers on one side.", subjects[0].label())),
        }
    }
}

fn overlap(first: &Cohort, second: &Cohort) -> bool {
    let is_shared = |id| first.attempts.binary_search_by_key(&id, |own| own.id).is_ok();
    second.attempts.iter().any(|attempt| is_shared(attempt.id))
}
