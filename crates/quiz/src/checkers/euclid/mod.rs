//! The checkers for the Euclidean algorithm: a trace, a chosen input, or a counterexample.

mod arithmetic;
mod choice;
mod counterexample;
mod replay;
mod statements;
mod trace;

pub use choice::{CallsParams, MostStepsParams, check_calls, check_most_steps};
pub use counterexample::{ClaimParams, check_counterexample};
pub use trace::{GcdTraceParams, check_trace};

/// The two numbers of one call.
type Pair = (i64, i64);

/// The steps of the algorithm, which each of these checkers may meet.
const STEPS: &str = include_str!("steps.grammar");
