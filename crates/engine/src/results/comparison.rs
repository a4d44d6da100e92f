//! One difference, a − b, with all that is reported of it.

use std::collections::BTreeMap;

use quiz::analysis::Direction;
use stats::{ALPHA, Precision};
use strum::{IntoStaticStr, VariantArray};

use super::Measured;
use super::grounds::Grounds;

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    pub split: Vec<String>,
    pub level: String,
    pub population_a: String,
    pub population_b: String,
    pub labels: [String; 2],
    /// What is compared, unless it is the two populations' means.
    pub contrast: Option<Contrast>,
    pub n_a: usize,
    pub n_b: usize,
    pub difference: Measured,
    /// What it is the difference of. They may be reweighted, and so not those of the table.
    pub means: [Option<f64>; 2],
    pub p: Option<f64>,
    pub p_holm: Option<f64>,
    pub p_welch: Option<f64>,
    pub hedges_g: Option<f64>,
    pub(super) precision: Option<Precision>,
    /// The smallest true difference that samples like these would show four times in five, in this family.
    pub detectable: Option<f64>,
    pub family: String,
    /// The id of the hypothesis that planned it.
    pub hypothesis: Option<String>,
    pub expected: Option<Direction>,
    pub is_paired: bool,
    pub same_questions: bool,
    pub grounds: Grounds,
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

/// What a planned test says of its hypothesis.
#[derive(Debug, Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    For,
    Against,
    /// A slope that is as expected, with a step that is not.
    Both,
    Unsettled,
}

impl Outcome {
    pub fn words(self) -> &'static str {
        if self == Self::Both { "both ways" } else { self.into() }
    }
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

impl Comparison {
    /// Only when the corrected test and the interval agree is there one.
    pub fn direction(&self) -> Option<Direction> {
        match self.difference.interval.filter(|_| self.p_holm.is_some_and(|p| p < ALPHA))? {
            (low, _) if low > 0.0 => Some(Direction::Higher),
            (_, high) if high < 0.0 => Some(Direction::Lower),
            _ => None,
        }
    }

    /// `None` if no direction was expected.
    pub fn outcome(&self) -> Option<Outcome> {
        let expected = self.expected?;
        let has_contrary_step =
            self.grounds.clear_steps.iter().any(|step| step.direction != expected);
        Some(match self.direction() {
            None => Outcome::Unsettled,
            Some(found) if found != expected => Outcome::Against,
            Some(_) if has_contrary_step => Outcome::Both,
            Some(_) => Outcome::For,
        })
    }

    /// Whether it is between these two, either way round.
    pub fn is_between(&self, one: &str, other: &str) -> bool {
        [(one, other), (other, one)].contains(&(&self.population_a, &self.population_b))
    }
}

/// Gives each its corrected p, and the difference that it could have detected after the correction.
pub fn correct<'a>(rows: impl IntoIterator<Item = &'a mut Comparison>) {
    let mut families = BTreeMap::<(String, bool), Vec<&mut Comparison>>::new();
    for row in rows.into_iter().filter(|row| row.p.is_some()) {
        families.entry((row.family.clone(), row.hypothesis.is_some())).or_default().push(row);
    }
    for family in families.into_values() {
        let adjusted = stats::holm(&family.iter().filter_map(|row| row.p).collect::<Vec<_>>());
        let alpha = ALPHA / family.len() as f64;
        for (row, p_holm) in family.into_iter().zip(adjusted) {
            row.p_holm = Some(p_holm);
            row.detectable = row.precision.and_then(|precision| precision.detectable(alpha));
        }
    }
}
