//! The smallest true difference that a two-sided test at 5% finds four times in five. `None` means
//! that no difference could be found: the samples are too small to reach 5% however they fall.

use statrs::function::factorial::ln_binomial;

use crate::moments::padded;
use crate::student::{t_quantile, welch};

#[derive(Debug, Clone, Copy)]
pub struct Spread {
    pub variance: f64,
    pub size: usize,
}

impl Spread {
    /// Padded as for the bounded interval, or a sample at the ceiling would seem to detect anything.
    pub fn of(scores: &[f64], (lowest, highest): (f64, f64)) -> Self {
        let (_, variance) = padded(scores, (lowest, highest));
        let correction = 1.0 + 1.0 / scores.len().max(1) as f64;
        Self { variance: variance * correction * (highest - lowest).powi(2), size: scores.len() }
    }
}

pub fn detectable_difference(a: Spread, b: Spread) -> Option<f64> {
    // Equal groups can always swap, so their most extreme relabelling has a twin.
    let needed: f64 = if a.size == b.size { 40.0 } else { 20.0 };
    if a.size.min(b.size) < 2 || ln_binomial((a.size + b.size) as u64, a.size as u64) < needed.ln()
    {
        return None;
    }
    let (error, freedom) = welch([(a.variance, a.size), (b.variance, b.size)]);
    margin(error, freedom)
}

pub fn detectable_paired_difference(Spread { variance, size }: Spread) -> Option<f64> {
    // Five pairs that all agree give p = 1/16.
    margin((variance / size as f64).sqrt(), size as f64 - 1.0).filter(|_| size > 5)
}

fn margin(error: f64, freedom: f64) -> Option<f64> {
    Some((t_quantile(freedom, 0.975)? + t_quantile(freedom, 0.8)?) * error)
}
