//! What a sample says of its population's mean, on a scale of 0 to 1.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};
use statrs::function::beta::beta_reg;

use crate::Summary;
use crate::root::{crossing, crossing_near, probit};

pub const TINY: f64 = 1e-12;
/// With both shapes above this, statrs gives up before its continued fraction has converged.
const LARGEST_SHAPE: f64 = 1e5;

/// A Beta with the mean and variance of the Dirichlet posterior, after one more score.
#[derive(Clone, Copy)]
pub struct Posterior {
    centre: f64,
    /// The sum of its two shapes. Missing where it has no spread.
    concentration: Option<f64>,
}

impl Posterior {
    /// See `Summary::padded`.
    pub fn of(summary: Summary, at_top: f64) -> Self {
        let (centre, spread) = summary.padded(at_top);
        let concentration = centre * (1.0 - centre) * (summary.size + 2.0) / spread - 1.0;
        Self { centre, concentration: (spread >= TINY).then_some(concentration) }
    }

    fn cdf(self, x: f64) -> f64 {
        let Self { centre, concentration: Some(total) } = self else {
            return f64::from(x >= self.centre);
        };
        let (a, b) = (centre * total, (1.0 - centre) * total);
        if a.min(b) < LARGEST_SHAPE {
            return beta_reg(a, b, x);
        }
        // The normal curve, with Edgeworth's first correction.
        let deviation = (centre * (1.0 - centre) / (total + 1.0)).sqrt();
        let skewness = 2.0 * (1.0 - 2.0 * centre) / ((total + 2.0) * deviation);
        let (z, normal) = ((x - centre) / deviation, Normal::standard());
        normal.cdf(z) - normal.pdf(z) * skewness * (z * z - 1.0) / 6.0
    }
}

/// Of their even mixture.
pub fn quantile(posteriors: &[Posterior], probability: f64) -> f64 {
    let mean_of = |value: &dyn Fn(&Posterior) -> f64| {
        posteriors.iter().map(value).sum::<f64>() / posteriors.len() as f64
    };
    let cdf = |x| mean_of(&|posterior| posterior.cdf(x));
    // The log-odds of a Beta are nearly normal, and are counted here in standard deviations.
    let centre = mean_of(&|posterior| posterior.centre);
    let size = mean_of(&|posterior| posterior.concentration.unwrap_or(f64::NAN));
    let (odds, deviation) =
        (centre / (1.0 - centre), (size * centre * (1.0 - centre)).sqrt().recip());
    let (share_at, aim) =
        (|z: f64| 1.0 / (1.0 + (-z * deviation).exp() / odds), probit(probability));
    let is_smooth = deviation.is_finite() && deviation > 0.0;
    let quick = is_smooth.then(|| crossing_near(|z| probit(cdf(share_at(z))) - aim, aim, 1e-7));
    let slow = || crossing(|x| cdf(x) - probability, (0.0, 1.0 - TINY), 1e-11);
    match quick.flatten().map_or_else(slow, share_at) {
        found if found >= 1.0 - TINY => 1.0,
        found => found,
    }
}
