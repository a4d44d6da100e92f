//! One difference, a − b, with all that is reported of it.

use std::collections::BTreeMap;

use quiz::{Level, Unit};
use stats::{Estimate, Slope, Spread};

use super::cohort::{Cohort, UnitScores};
use super::{Interval, Results, pairing};

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub split: Vec<String>,
    pub level: String,
    pub population_a: String,
    pub population_b: String,
    /// What is compared, unless it is the two populations' means.
    pub contrast: Option<Contrast>,
    pub n_a: usize,
    pub n_b: usize,
    pub difference: f64,
    pub interval: Option<Estimate>,
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub p_welch: Option<f64>,
    pub hedges_g: Option<f64>,
    /// The smallest true difference that samples like these would show four times in five.
    pub detectable: Option<f64>,
    pub family: String,
    /// The id of the hypothesis that planned it.
    pub hypothesis: Option<String>,
    pub is_paired: bool,
    pub is_provisional: bool,
    pub same_questions: bool,
    /// Answers on either side whose score is a model judge's.
    pub judged: usize,
}

/// The strings are sides a and b.
#[derive(Debug, Clone, PartialEq)]
pub enum Contrast {
    Levels(String, String),
    Conditions(String, String),
    /// The gap between two levels in population a, minus the same gap in population b.
    Gaps(String, String),
    Slope,
}

impl Contrast {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Levels(..) => "levels",
            Self::Conditions(..) => "conditions",
            Self::Gaps(..) => "gaps",
            Self::Slope => "slope",
        }
    }

    pub fn sides(&self) -> Option<(&str, &str)> {
        match self {
            Self::Levels(a, b) | Self::Conditions(a, b) | Self::Gaps(a, b) => Some((a, b)),
            Self::Slope => None,
        }
    }
}

/// Each method gives `None` if a side has no scores.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub results: &'a Results,
    /// A figure needs only the intervals, and permutation tests are the costly part.
    pub with_tests: bool,
}

/// Two sides' scores within one cohort.
enum SideScores {
    Paired(Vec<f64>),
    Independent(Vec<f64>, Vec<f64>),
}

impl Comparer<'_> {
    pub fn populations(self, a: &Cohort, b: &Cohort, level: &str) -> Option<Comparison> {
        let (mut first, mut second) = (a.at(&[level]), b.at(&[level]));
        if self.results.view.shared_questions && first.questions != second.questions {
            let shared = &first.questions & &second.questions;
            let is_provisional = first.is_provisional || second.is_provisional;
            [first, second] = [a, b].map(|cohort| {
                cohort.sample(|answer| {
                    Level::is_in(&answer.level, level) && shared.contains(&answer.asked())
                })
            });
            // An ungraded question may yet turn out to be a shared one.
            first.is_provisional = is_provisional;
        }
        let base = Comparison {
            population_b: b.name.clone(),
            ..about(a, level, None, &[&first, &second])
        };
        if self.results.study.definition.unit == Unit::Question {
            let base = Comparison {
                same_questions: base.same_questions && a.conditions() == b.conditions(),
                ..base
            };
            return match pairing::by_question(&first, &second) {
                Some(differences) => self.paired(base, &differences, self.span()),
                None => {
                    self.independent(base, &first.scores(), &second.scores(), self.results.range())
                }
            };
        }
        let has_replays = [a, b]
            .iter()
            .flat_map(|cohort| &cohort.attempts)
            .any(|attempt| attempt.replay_of.is_some());
        if has_replays
            && let Some(differences) = pairing::differences(a, b, level, pairing::BY_REPLAY)
        {
            return self.paired(
                Comparison { same_questions: true, ..base },
                &differences,
                self.span(),
            );
        }
        self.independent(base, &first.scores(), &second.scores(), self.results.range())
    }

    pub fn conditions(
        self,
        cohort: &Cohort,
        condition: &str,
        values: [&str; 2],
        level: &str,
    ) -> Option<Comparison> {
        let [a, b] = cohort.sides(condition, values);
        let [first, second] = [&a, &b].map(|part| part.at(&[level]));
        let definition = &self.results.study.definition;
        let differences = match definition.unit {
            Unit::Question => pairing::by_question(&first, &second),
            Unit::Respondent if definition.paired_conditions => {
                pairing::differences(&a, &b, level, pairing::BY_SEED)
            }
            Unit::Respondent => None,
        };
        let [a, b] = values.map(|value| format!("{condition} = {value}"));
        let base = about(cohort, level, Some(Contrast::Conditions(a, b)), &[&first, &second]);
        match differences {
            Some(differences) => self.paired(base, &differences, self.span()),
            None => self.independent(base, &first.scores(), &second.scores(), self.results.range()),
        }
    }

    pub fn levels(self, cohort: &Cohort, a: &[String], b: &[String]) -> Option<Comparison> {
        let (first, second) = (cohort.at(a), cohort.at(b));
        let (a, b) = (a.join("+"), b.join("+"));
        let base =
            about(cohort, &format!("{a} − {b}"), Some(Contrast::Levels(a, b)), &[&first, &second]);
        match sides(&first, &second) {
            SideScores::Paired(differences) => self.paired(base, &differences, self.span()),
            SideScores::Independent(a, b) => self.independent(base, &a, &b, self.results.range()),
        }
    }

    /// The interval combines all four means'. There is a test only if each respondent has a gap of their own.
    pub fn gaps(self, cohorts: [&Cohort; 2], a: &[String], b: &[String]) -> Option<Comparison> {
        let [first, second] = cohorts.map(|cohort| [cohort.at(a), cohort.at(b)]);
        let (a, b) = (a.join("+"), b.join("+"));
        let samples = [&first[0], &first[1], &second[0], &second[1]];
        let base = Comparison {
            population_b: cohorts[1].name.clone(),
            same_questions: first[0].questions == second[0].questions
                && first[1].questions == second[1].questions,
            ..about(cohorts[0], &format!("{a} − {b}"), Some(Contrast::Gaps(a, b)), &samples)
        };
        let [own, other] = [&first, &second].map(|[a, b]| sides(a, b));
        let used = |[a, b]: &[UnitScores; 2], sides: &SideScores| match sides {
            SideScores::Paired(_) => {
                [(a, b), (b, a)].map(|(one, two)| scores_where(one, two, true))
            }
            SideScores::Independent(a, b) => [a.clone(), b.clone()],
        };
        let (used_first, used_second) = (used(&first, &own), used(&second, &other));
        let gap = |[a, b]: &[Vec<f64>; 2]| Some(stats::mean(a)? - stats::mean(b)?);
        let interval = |[a, b]: &[Vec<f64>; 2]| self.combined(a, b, self.results.range());
        let size = |[a, b]: &[Vec<f64>; 2], sides: &SideScores| {
            a.len() + if matches!(sides, SideScores::Paired(_)) { 0 } else { b.len() }
        };
        let tested = match (&own, &other) {
            (SideScores::Paired(a), SideScores::Paired(b)) => {
                self.independent(base, a, b, (-self.span(), self.span()))?
            }
            _ => base,
        };
        Some(Comparison {
            n_a: size(&used_first, &own),
            n_b: size(&used_second, &other),
            difference: gap(&used_first)? - gap(&used_second)?,
            interval: interval(&used_first)
                .zip(interval(&used_second))
                .map(|(a, b)| stats::difference(a, b)),
            ..tested
        })
    }

    /// One slope for each respondent who has scores at two numbered levels.
    pub fn slope(self, cohort: &Cohort) -> Option<Comparison> {
        let mut numbers: Vec<u64> =
            cohort.levels().iter().filter_map(|(level, _)| Level::number(level)).collect();
        numbers.dedup();
        let samples: Vec<UnitScores> = numbers
            .iter()
            .map(|&number| cohort.sample(|answer| Level::number(&answer.level) == Some(number)))
            .collect();
        let mut points = BTreeMap::<i64, Vec<(f64, f64)>>::new();
        for (&number, sample) in numbers.iter().zip(&samples) {
            for (&respondent, &score) in &sample.by_unit {
                points.entry(respondent).or_default().push((number as f64, score));
            }
        }
        let slopes: Vec<Slope> = points.values().filter_map(|points| Slope::of(points)).collect();
        let steepest = slopes.iter().map(|slope| slope.steepest).fold(0.0, f64::max) * self.span();
        let base =
            about(cohort, Level::ALL, Some(Contrast::Slope), &samples.iter().collect::<Vec<_>>());
        self.paired(base, &slopes.iter().map(|slope| slope.value).collect::<Vec<_>>(), steepest)
    }

    fn span(self) -> f64 {
        self.results.range().1 - self.results.range().0
    }

    fn combined(self, a: &[f64], b: &[f64], range: (f64, f64)) -> Option<Estimate> {
        match self.results.view.interval {
            Interval::T => stats::welch_interval(a, b),
            method => Some(stats::difference(method.of(a, range)?, method.of(b, range)?)),
        }
    }

    fn independent(
        self,
        base: Comparison,
        a: &[f64],
        b: &[f64],
        range: (f64, f64),
    ) -> Option<Comparison> {
        Some(Comparison {
            n_a: a.len(),
            n_b: b.len(),
            difference: stats::mean(a)? - stats::mean(b)?,
            interval: self.combined(a, b, range),
            p: self.with_tests.then(|| stats::permutation_p(a, b)).flatten(),
            p_welch: stats::welch_p(a, b),
            hedges_g: stats::hedges_g(a, b),
            detectable: stats::detectable_difference(Spread::of(a, range), Spread::of(b, range)),
            ..base
        })
    }

    /// No difference can be larger than `limit`.
    fn paired(self, base: Comparison, differences: &[f64], limit: f64) -> Option<Comparison> {
        Some(Comparison {
            n_a: differences.len(),
            n_b: differences.len(),
            difference: stats::mean(differences)?,
            interval: self.results.view.interval.of(differences, (-limit, limit)),
            p: self.with_tests.then(|| stats::sign_flip_p(differences)).flatten(),
            hedges_g: stats::hedges_g_paired(differences),
            detectable: stats::detectable_paired_difference(Spread::of(
                differences,
                (-limit, limit),
            )),
            is_paired: true,
            ..base
        })
    }
}

fn about(
    cohort: &Cohort,
    level: &str,
    contrast: Option<Contrast>,
    samples: &[&UnitScores],
) -> Comparison {
    Comparison {
        split: cohort.split.clone(),
        level: level.to_owned(),
        population_a: cohort.name.clone(),
        population_b: cohort.name.clone(),
        contrast,
        is_provisional: samples.iter().any(|sample| sample.is_provisional),
        same_questions: samples.windows(2).all(|pair| pair[0].questions == pair[1].questions),
        judged: samples.iter().map(|sample| sample.judged).sum(),
        ..Comparison::default()
    }
}

/// Paired, on those who met both sides, if they are at least half of everyone. Otherwise on those
/// who met only one, since a respondent on both sides would make them dependent.
fn sides(a: &UnitScores, b: &UnitScores) -> SideScores {
    let (both_a, both_b) = (scores_where(a, b, true), scores_where(b, a, true));
    let (only_a, only_b) = (scores_where(a, b, false), scores_where(b, a, false));
    if both_a.len() >= only_a.len() + only_b.len() || only_a.is_empty() || only_b.is_empty() {
        SideScores::Paired(both_a.iter().zip(both_b).map(|(a, b)| a - b).collect())
    } else {
        SideScores::Independent(only_a, only_b)
    }
}

/// The scores in `own` of those who are, or are not, in `other` too.
fn scores_where(own: &UnitScores, other: &UnitScores, is_in_other: bool) -> Vec<f64> {
    let wanted = own
        .by_unit
        .iter()
        .filter(|(respondent, _)| other.by_unit.contains_key(respondent) == is_in_other);
    wanted.map(|(_, score)| *score).collect()
}
