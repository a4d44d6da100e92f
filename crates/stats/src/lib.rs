//! Intervals and tests for small samples of bounded scores. `docs/statistics.md` gives the formulas.

mod agreement;
mod counts;
mod holm;
mod interval;
mod moments;
mod permutation;
mod power;
mod sign_flip;
mod slope;
mod student;

pub use agreement::{
    Measure, Undefined, alpha_interval, alpha_ordinal, exact_agreement, weighted_kappa,
};
pub use holm::holm;
pub use interval::{Estimate, bootstrap_interval, bounded_interval, difference};
pub use moments::{mean, standard_error};
pub use permutation::permutation_p;
pub use power::{Spread, detectable_difference, detectable_paired_difference};
pub use sign_flip::sign_flip_p;
pub use slope::Slope;
pub use student::{hedges_g, hedges_g_paired, t_interval, welch_interval, welch_p};
