//! Checkers for the questions on the Euclidean algorithm.

mod arithmetic;
mod bezout;
mod calls;
mod claim;
mod counterexample;
mod examples;
mod expression;
mod most_steps;
mod numerals;
mod offer;
mod phrase;
mod reading;
mod replay;
mod statements;
mod tokens;
mod trace;
mod wording;
mod working;

pub use calls::check_calls;
pub use counterexample::check_counterexample;
pub use most_steps::check_most_steps;
pub use trace::check_trace;
