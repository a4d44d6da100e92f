//! Intervals and tests for small samples of bounded scores. `docs/statistics.md` gives the formulas.

mod agreement;
mod holm;
mod interval;
mod permutation;

pub use agreement::{
    Measure, Undefined, alpha_interval, alpha_ordinal, exact_agreement, weighted_kappa,
};
pub use holm::holm;
pub use interval::{Estimate, bounded_interval, difference};
pub use permutation::permutation_p;
