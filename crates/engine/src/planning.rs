//! What a class of a given size could show, before anyone has answered.

use std::collections::BTreeMap;

use quiz::{Conditions, Definition, Form, Level};
use stats::{ALPHA, Precision, Summary};

use crate::Result;
use crate::error::ensure;

#[derive(Debug, Clone, Copy)]
pub struct Assumptions {
    pub class_size: u32,
    /// Those who will not finish or will be excluded.
    pub lost_percent: u32,
    pub sessions: u32,
    /// Of respondents' scores in one cell.
    pub standard_deviation: f64,
    /// How many tests are corrected together.
    pub tests: u32,
}

#[derive(Debug, PartialEq)]
pub struct PlannedCell {
    pub level: String,
    pub people: usize,
    pub sessions: usize,
    /// The smallest detectable difference between the class and a model.
    pub against_model: Option<f64>,
    /// The same, between two halves of the class.
    pub between_halves: Option<f64>,
}

impl Assumptions {
    /// The spread is that of scores that fall evenly on the ends and the middle of the scale.
    pub fn usual(study: &Definition) -> Self {
        let (lowest, highest) = study.score_range();
        Self {
            class_size: 60,
            lost_percent: 15,
            sessions: 60,
            standard_deviation: 0.4 * (highest.to_f64() - lowest.to_f64()),
            tests: study.levels.len().max(1) as u32,
        }
    }
}

/// For those who are given forms with these conditions, which may be none.
pub fn cells(
    study: &Definition,
    assumed: Assumptions,
    conditions: &Conditions,
) -> Result<Vec<PlannedCell>> {
    ensure(assumed.lost_percent <= 100, "The share that is lost is from 0 to 100%.")?;
    ensure(
        (1e-6..1e6).contains(&assumed.standard_deviation),
        "The standard deviation must be a number above 0.",
    )?;
    ensure(assumed.tests > 0, "At least one test is made.")?;
    let mut by_conditions = BTreeMap::<&Conditions, Vec<&Form>>::new();
    for form in study.forms_matching(&study.default_forms, &Conditions::new())? {
        by_conditions.entry(&form.conditions).or_default().push(form);
    }
    let share_meeting = |level: &str| -> f64 {
        let wanted = by_conditions
            .iter()
            .filter(|(own, _)| conditions.iter().all(|(name, value)| own.get(name) == Some(value)));
        let share = |forms: &[&Form]| {
            forms.iter().map(|form| chance_of_meeting(study, form, level)).sum::<f64>()
                / forms.len() as f64
        };
        wanted.map(|(_, forms)| share(forms)).sum::<f64>() / by_conditions.len() as f64
    };
    let ids = study.levels.iter().map(|level| level.id.as_str());
    let mut levels: Vec<&str> =
        ids.flat_map(|id| [Some(id), Level::pool_of(id), Some(Level::ALL)]).flatten().collect();
    levels.sort_by_key(|level| Level::order(level));
    levels.dedup();
    let (lowest, highest) = study.score_range();
    let (variance, range) =
        (assumed.standard_deviation.powi(2), (lowest.to_f64(), highest.to_f64()));
    let detectable = |sizes: [usize; 2]| {
        let sides =
            sizes.map(|size| (1.0, Summary { mean: range.0, variance, size: size as f64, range }));
        Precision::assuming(&sides)?.detectable(ALPHA / f64::from(assumed.tests))
    };
    let cell = |level: &str| {
        let expected = |total: f64| (total * share_meeting(level)).round() as usize;
        let people =
            expected(f64::from(assumed.class_size) * f64::from(100 - assumed.lost_percent) / 100.0);
        let sessions = expected(f64::from(assumed.sessions));
        PlannedCell {
            level: level.to_owned(),
            people,
            sessions,
            against_model: detectable([people, sessions]),
            between_halves: detectable([people / 2, people - people / 2]),
        }
    };
    Ok(levels.into_iter().map(cell).collect())
}

fn chance_of_meeting(study: &Definition, form: &Form, level: &str) -> f64 {
    let is_elsewhere = |id: &&String| {
        study.question(id).is_ok_and(|question| !Level::is_in(&question.level, level))
    };
    let pools = form.questions.iter().map(|slot| slot.question_ids());
    1.0 - pools
        .map(|pool| pool.iter().filter(is_elsewhere).count() as f64 / pool.len() as f64)
        .product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_divides_over_algorithms_and_tracks_as_the_forms_do() {
        let study =
            Definition::parse_accepted(quiz::built_in_study("algorithms").unwrap()).unwrap();
        let assumed = Assumptions {
            class_size: 75,
            lost_percent: 20,
            sessions: 60,
            standard_deviation: 1.0,
            tests: 1,
        };
        let sizes = |conditions| {
            cells(&study, assumed, &conditions)
                .unwrap()
                .iter()
                .map(|cell| cell.people)
                .collect::<Vec<_>>()
        };
        assert_eq!(sizes(Conditions::new()), [60, 60, 60, 60, 20, 40, 60, 20, 40, 60]);
        assert_eq!(
            sizes(Conditions::from([("algorithm".into(), "flow".into())]))[3..6],
            [30, 10, 20]
        );
        let halves = cells(&study, assumed, &Conditions::new()).unwrap()[0].between_halves.unwrap();
        assert_eq!(format!("{halves:.2}"), "0.74");
    }
}
