use crate::counts::{Draws, tally};
use crate::posterior::{Posterior, quantile};
use crate::{ALPHA, Summary};

const RESAMPLES: usize = 10_000;

/// A value with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// With half a score added at each end. On right-or-wrong scores it is the Jeffreys interval.
pub fn bounded_interval(summary: Summary) -> Estimate {
    let limit = |tail| summary.unscaled(quantile(&[Posterior::of(summary, 0.5)], tail));
    Estimate {
        value: summary.mean,
        low: limit(ALPHA / 2.0).min(summary.mean),
        high: limit(1.0 - ALPHA / 2.0).max(summary.mean),
    }
}

/// The percentile bootstrap of scores with their weights. One score has none.
pub fn bootstrap_interval(scores: &[(f64, f64)]) -> Option<Estimate> {
    let mean_of = |counted: &mut dyn Iterator<Item = ([f64; 2], u64)>| {
        let (mut sum, mut total) = (0.0, 0.0);
        for ([score, weight], count) in counted {
            sum += score * weight * count as f64;
            total += weight * count as f64;
        }
        sum / total
    };
    let (size, mut random) = (Some(scores.len() as u64).filter(|size| *size > 1)?, Draws::new());
    let counts = tally(scores.iter().map(|&scored| scored.into()));
    let mut resample = || {
        let (mut left, mut wanted) = (size, size);
        mean_of(&mut counts.iter().map(|&(scored, count)| {
            let drawn = random.binomial(wanted, count as f64 / left as f64);
            (left, wanted) = (left - count, wanted - drawn);
            (scored, drawn)
        }))
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(|_| resample()).collect();
    means.sort_by(f64::total_cmp);
    let (value, tail) = (mean_of(&mut counts.iter().copied()), RESAMPLES / 40);
    Some(Estimate {
        value,
        low: means[tail].min(value),
        high: means[RESAMPLES - 1 - tail].max(value),
    })
}

/// A contrast of independent estimates, each with its coefficient, by Newcombe's square-and-add.
pub fn mover(terms: &[(f64, Estimate)]) -> Estimate {
    if let [(1.0, only)] = terms {
        return *only;
    }
    let (mut value, mut below, mut above) = (0.0, 0.0_f64, 0.0_f64);
    for &(coefficient, estimate) in terms {
        let [one, other] =
            [estimate.low, estimate.high].map(|end| coefficient * (end - estimate.value));
        value += coefficient * estimate.value;
        below = below.hypot(one.min(other));
        above = above.hypot(one.max(other));
    }
    Estimate { value, low: value - below, high: value + above }
}
