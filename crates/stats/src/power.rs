//! The smallest true difference that a two-sided test finds four times in five.

use crate::student::{t_quantile, welch};
use crate::{Summary, Term};

const POWER: f64 = 0.8;

/// How well samples like these would measure a difference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Precision {
    pub error: f64,
    freedom: f64,
    smallest_p: f64,
    largest_difference: f64,
}

impl Precision {
    /// Each variance is padded, or a sample at the ceiling would seem to detect anything.
    pub fn of(terms: &[Term]) -> Option<Self> {
        Self::with(terms, |summary| {
            let variance = summary.padded(0.5).1 * (1.0 + 1.0 / summary.size);
            (summary.size >= 1.5).then(|| summary.span() * (variance / summary.size).sqrt())
        })
    }

    /// For a sign-flip test, whose p is 1/16 when five pairs all agree.
    pub fn of_pairs(differences: Summary) -> Option<Self> {
        let smallest_p = 0.5_f64.powf(differences.size - 1.0);
        Some(Self { smallest_p, ..Self::of(&[(1.0, differences)])? })
    }

    /// For variances that are the populations' own.
    pub fn assuming(terms: &[Term]) -> Option<Self> {
        Self::with(terms, |summary| {
            (summary.size >= 1.5).then(|| (summary.variance / summary.size).sqrt())
        })
    }

    fn with(terms: &[Term], error_of: fn(Summary) -> Option<f64>) -> Option<Self> {
        let (error, freedom) = welch(terms, error_of)?;
        let reach = |(coefficient, summary): &Term| coefficient.abs() * summary.span() / 2.0;
        let largest_difference = terms.iter().map(reach).sum();
        Some(Self { error, freedom, smallest_p: 0.0, largest_difference })
    }

    /// `None` if no difference that the scale allows would do.
    pub fn detectable(self, alpha: f64) -> Option<f64> {
        let quantiles =
            t_quantile(self.freedom, 1.0 - alpha / 2.0)? + t_quantile(self.freedom, POWER)?;
        Some(quantiles * self.error)
            .filter(|size| *size <= self.largest_difference && self.smallest_p < alpha)
    }
}
