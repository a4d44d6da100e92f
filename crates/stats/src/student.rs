//! The methods that assume normal scores, for comparison with published work, and effect sizes.

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::function::gamma::ln_gamma;

use crate::Estimate;
use crate::moments::{NEGLIGIBLE, mean, squares, variance};

/// It has no width when all scores are equal, and may pass the ends of the scale.
pub fn t_interval(scores: &[f64]) -> Option<Estimate> {
    let size = scores.len() as f64;
    around(mean(scores)?, (variance(scores)? / size).sqrt(), size - 1.0)
}

/// For `a − b`.
pub fn welch_interval(a: &[f64], b: &[f64]) -> Option<Estimate> {
    let (error, freedom) = welch([(variance(a)?, a.len()), (variance(b)?, b.len())]);
    around(mean(a)? - mean(b)?, error, freedom)
}

/// Two-sided. Undefined when neither group has any spread.
pub fn welch_p(a: &[f64], b: &[f64]) -> Option<f64> {
    let (error, freedom) = welch([(variance(a)?, a.len()), (variance(b)?, b.len())]);
    let t = (error > NEGLIGIBLE).then_some((mean(a)? - mean(b)?) / error)?;
    Some(2.0 * StudentsT::new(0.0, 1.0, freedom).ok()?.sf(t.abs()))
}

/// `a − b` in pooled standard deviations, without the bias of small samples.
pub fn hedges_g(a: &[f64], b: &[f64]) -> Option<f64> {
    standardised(mean(a)? - mean(b)?, squares(a) + squares(b), a.len() + b.len() - 2)
}

/// The mean difference in standard deviations of the differences, corrected in the same way.
pub fn hedges_g_paired(differences: &[f64]) -> Option<f64> {
    standardised(mean(differences)?, squares(differences), differences.len() - 1)
}

fn standardised(difference: f64, squares: f64, freedom: usize) -> Option<f64> {
    let half = freedom as f64 / 2.0;
    let deviation = (squares / freedom as f64).sqrt();
    (freedom > 1 && deviation > NEGLIGIBLE).then(|| {
        difference / deviation * (ln_gamma(half) - ln_gamma(half - 0.5)).exp() / half.sqrt()
    })
}

/// The standard error of a difference and its degrees of freedom, from each group's variance and size.
pub fn welch(groups: [(f64, usize); 2]) -> (f64, f64) {
    let parts = groups.map(|(variance, size)| (variance / size as f64, size as f64 - 1.0));
    let total = parts[0].0 + parts[1].0;
    (
        total.sqrt(),
        total * total / parts.iter().map(|(part, freedom)| part * part / freedom).sum::<f64>(),
    )
}

/// By bisection, for quantiles above the median.
pub fn t_quantile(freedom: f64, probability: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok()?;
    let (mut low, mut high) = (0.0, 100.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *if distribution.cdf(middle) < probability { &mut low } else { &mut high } = middle;
    }
    Some((low + high) / 2.0)
}

fn around(value: f64, error: f64, freedom: f64) -> Option<Estimate> {
    let margin = if error > NEGLIGIBLE { t_quantile(freedom, 0.975)? * error } else { 0.0 };
    Some(Estimate { value, low: value - margin, high: value + margin })
}
