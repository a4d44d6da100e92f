//! The default interval, and the p that always agrees with it.

use statrs::distribution::{ContinuousCDF, Normal};

use crate::posterior::{Posterior, TINY, quantile};
use crate::root::{crossing, crossing_near, probit};
use crate::{ALPHA, Estimate, Summary, Term};

const SMALLEST_P: f64 = 1e-9;

/// On right-or-wrong scores it is the mid-p binomial interval.
pub fn mid_p_interval(summary: Summary) -> Estimate {
    Estimate {
        value: summary.mean,
        low: limit(summary, ALPHA / 2.0).min(summary.mean),
        high: limit(summary, 1.0 - ALPHA / 2.0).max(summary.mean),
    }
}

/// The smallest α at which the contrast's interval, by `mover`, leaves out 0.
pub fn contrast_p(terms: &[Term]) -> f64 {
    let value: f64 = terms.iter().map(|(coefficient, summary)| coefficient * summary.mean).sum();
    if value.abs() < TINY {
        return 1.0;
    }
    // Only the end of the interval that faces 0 matters.
    let reach = |tail: f64, &(coefficient, summary): &Term| {
        let distance = match coefficient * value > 0.0 {
            true => summary.mean - limit(summary, tail),
            false => limit(summary, 1.0 - tail) - summary.mean,
        };
        (coefficient * distance.max(0.0)).powi(2)
    };
    let reach_of_all = |tail: f64| terms.iter().map(|term| reach(tail, term)).sum::<f64>().sqrt();
    // The reach grows nearly in step with the normal quantile of the tail.
    let (tail_at, farthest) = (|z: f64| Normal::standard().sf(z), -probit(SMALLEST_P / 2.0));
    let unit = reach_of_all(tail_at(2.0)) / 2.0;
    let excess = |z: f64| match (0.0..=farthest).contains(&z) {
        true => (reach_of_all(tail_at(z)) - value.abs()) / unit,
        false => f64::NAN,
    };
    if let Some(z) = crossing_near(excess, value.abs() / unit, 1e-6) {
        return (2.0 * tail_at(z)).clamp(SMALLEST_P, 1.0);
    }
    let clearance = |log_alpha: f64| value.abs() - reach_of_all(log_alpha.exp() / 2.0);
    crossing(clearance, (SMALLEST_P.ln(), 0.0), 1e-7).exp()
}

fn limit(summary: Summary, probability: f64) -> f64 {
    let posteriors = [0.0, 1.0].map(|end| Posterior::of(summary, end));
    summary.unscaled(quantile(&posteriors, probability))
}
