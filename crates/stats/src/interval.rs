use statrs::function::beta::beta_reg;

use crate::counts::{Draws, tally};
use crate::moments::{mean, padded};

const RESAMPLES: usize = 10_000;

/// A value with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The mean of scores that lie in `[lowest, highest]`, with an interval that keeps its width when
/// everyone scores the same. On right-or-wrong scores it is the Jeffreys interval.
pub fn bounded_interval(scores: &[f64], (lowest, highest): (f64, f64)) -> Option<Estimate> {
    let span = highest - lowest;
    if scores.is_empty() || span <= 0.0 {
        return None;
    }
    let (centre, variance) = padded(scores, (lowest, highest));
    let weight = scores.len() as f64 + 1.0;
    let concentration = centre * (1.0 - centre) * (weight + 1.0) / variance - 1.0;
    let (alpha, beta) = (centre * concentration, (1.0 - centre) * concentration);
    if !(alpha > 0.0 && beta > 0.0) {
        return None;
    }
    let value = mean(scores)?;
    Some(Estimate {
        value,
        low: value.min(lowest + span * beta_quantile(alpha, beta, 0.025)),
        high: value.max(lowest + span * beta_quantile(alpha, beta, 0.975)),
    })
}

/// The percentile bootstrap. One score has none.
pub fn bootstrap_interval(scores: &[f64]) -> Option<Estimate> {
    let value = mean(scores).filter(|_| scores.len() > 1)?;
    let (counts, size, mut random) =
        (tally(scores.iter().copied()), scores.len() as u64, Draws::new());
    let mut resample = || {
        let (mut left, mut wanted, mut sum) = (size, size, 0.0);
        for &(score, count) in &counts {
            let drawn = random.binomial(wanted, count as f64 / left as f64);
            (left, wanted, sum) = (left - count, wanted - drawn, sum + score * drawn as f64);
        }
        sum / size as f64
    };
    let mut means: Vec<f64> = (0..RESAMPLES).map(|_| resample()).collect();
    means.sort_by(f64::total_cmp);
    let tail = RESAMPLES / 40;
    Some(Estimate {
        value,
        low: means[tail].min(value),
        high: means[RESAMPLES - 1 - tail].max(value),
    })
}

/// `a − b` for independent groups, by Newcombe's square-and-add (MOVER).
pub fn difference(a: Estimate, b: Estimate) -> Estimate {
    let value = a.value - b.value;
    Estimate {
        value,
        low: value - (a.value - a.low).hypot(b.high - b.value),
        high: value + (a.high - a.value).hypot(b.value - b.low),
    }
}

/// Bisection, because it converges for every shape, however close to an end of the scale.
fn beta_quantile(alpha: f64, beta: f64, probability: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        if beta_reg(alpha, beta, middle) < probability {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}
