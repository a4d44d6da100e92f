use std::collections::BTreeSet;

use stats::{Measure, Undefined};

/// One answer's scores, each with its grader.
pub type GradedUnit<'a> = Vec<(&'a str, f64)>;

#[derive(Debug, Clone, PartialEq)]
pub struct Measures {
    /// The answers with two or more scores.
    pub n: usize,
    pub exact: Measure,
    pub alpha_ordinal: Measure,
    pub alpha_interval: Measure,
    /// Missing where more than two graders took part.
    pub kappa: Option<Measure>,
}

impl Measures {
    pub(super) fn of(mut units: Vec<GradedUnit<'_>>) -> Self {
        units.retain(|unit| unit.len() > 1);
        let mut graders = BTreeSet::new();
        graders.extend(units.iter().flatten().map(|(grader, _)| *grader));
        let in_name_order = |mut unit: GradedUnit<'_>| {
            unit.sort_by_key(|(grader, _)| *grader);
            unit.into_iter().map(|(_, score)| score).collect()
        };
        let scores: Vec<Vec<f64>> = units.into_iter().map(in_name_order).collect();
        let pairs: Vec<(f64, f64)> = scores.iter().map(|unit| (unit[0], unit[1])).collect();
        Self {
            n: scores.len(),
            exact: stats::exact_agreement(&scores),
            alpha_ordinal: stats::alpha_ordinal(&scores),
            alpha_interval: stats::alpha_interval(&scores),
            kappa: (graders.len() <= 2).then(|| stats::weighted_kappa(&pairs)),
        }
    }

    /// Why any value is missing.
    pub fn note(&self) -> Option<&'static str> {
        match (self.alpha_interval, self.kappa) {
            (Err(Undefined::NoPairs), _) => Some("No answer has two independent grades."),
            (Err(Undefined::NoVariation), _) => {
                Some("Every grade is the same, so agreement beyond chance is undefined.")
            }
            (_, None) => Some("Kappa is for two graders, and more took part."),
            _ => None,
        }
    }
}
