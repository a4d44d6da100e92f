//! Intervals and tests for small samples of bounded scores. `docs/statistics.md` gives the formulas.

mod agreement;
mod counts;
mod discrimination;
mod holm;
mod interval;
mod judge;
mod mid_p;
mod moments;
mod posterior;
mod power;
mod root;
mod scale;
mod sign_flip;
mod slope;
mod student;
mod summary;

pub use agreement::{
    Measure, Undefined, alpha_interval, alpha_ordinal, alpha_within, exact_agreement,
    weighted_kappa,
};
pub use discrimination::{FEWEST_TO_DISCRIMINATE, discrimination};
pub use holm::holm;
pub use interval::{Estimate, bootstrap_interval, bounded_interval, mover};
pub use judge::{Correction, FEWEST_SAMPLED, Judged};
pub use mid_p::{contrast_p, mid_p_interval};
pub use moments::mean;
pub use power::Precision;
pub use scale::{Block, loevinger, scale_p};
pub use sign_flip::sign_flip_p;
pub use slope::slope_coefficients;
pub use student::{hedges_g, hedges_g_paired, t_interval, welch_p};
pub use summary::{Range, Summary, Term};

/// Of every interval, and of a family of tests.
pub const ALPHA: f64 = 0.05;
