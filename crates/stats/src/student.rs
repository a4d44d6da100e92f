//! The methods that assume normal scores, for comparison with published work, and effect sizes.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::ln_gamma;

use crate::moments::NEGLIGIBLE;
use crate::root::{crossing, crossing_near, probit};
use crate::{ALPHA, Estimate, Summary, Term};

/// Student's for one mean, and Welch's for more. It has no width when all scores are equal, and may
/// pass the ends of the scale.
pub fn t_interval(terms: &[Term]) -> Option<Estimate> {
    let (value, (error, freedom)) = (value_of(terms), welch(terms, Summary::standard_error)?);
    let margin =
        if error > NEGLIGIBLE { t_quantile(freedom, 1.0 - ALPHA / 2.0)? * error } else { 0.0 };
    Some(Estimate { value, low: value - margin, high: value + margin })
}

/// Two-sided. Undefined when no group has any spread.
pub fn welch_p(terms: &[Term]) -> Option<f64> {
    let (error, freedom) = welch(terms, Summary::standard_error)?;
    let t = (error > NEGLIGIBLE).then_some(value_of(terms) / error)?;
    Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t.abs()))
}

/// `a − b` in pooled standard deviations, without the bias of small samples.
pub fn hedges_g(a: Summary, b: Summary) -> Option<f64> {
    standardised(a.mean - b.mean, a.variance * a.size + b.variance * b.size, a.size + b.size - 2.0)
}

/// The mean difference in standard deviations of the differences, corrected in the same way.
pub fn hedges_g_paired(Summary { mean, variance, size, .. }: Summary) -> Option<f64> {
    standardised(mean, variance * size, size - 1.0)
}

fn standardised(difference: f64, squares: f64, freedom: f64) -> Option<f64> {
    let (half, deviation) = (freedom / 2.0, (squares / freedom).sqrt());
    (freedom > 1.5 && deviation > NEGLIGIBLE).then(|| {
        difference / deviation * (ln_gamma(half) - ln_gamma(half - 0.5)).exp() / half.sqrt()
    })
}

fn value_of(terms: &[Term]) -> f64 {
    terms.iter().map(|(coefficient, summary)| coefficient * summary.mean).sum()
}

/// The standard error of a contrast, and its degrees of freedom.
pub fn welch(terms: &[Term], error_of: fn(Summary) -> Option<f64>) -> Option<(f64, f64)> {
    let (mut total, mut unsteadiness) = (0.0, 0.0);
    for &(coefficient, summary) in terms {
        let part = (coefficient * error_of(summary)?).powi(2);
        total += part;
        unsteadiness += part * part / (summary.size - 1.0);
    }
    Some((f64::sqrt(total), total * total / unsteadiness))
}

/// For quantiles above the median.
pub fn t_quantile(freedom: f64, probability: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
    let aim = probit(probability);
    let quick =
        crossing_near(|t| probit(distribution.cdf(t)) - aim, aim, 1e-8).filter(|t| *t < 1e4);
    Some(
        quick.unwrap_or_else(|| crossing(|t| distribution.cdf(t) - probability, (0.0, 1e4), 1e-11)),
    )
}
