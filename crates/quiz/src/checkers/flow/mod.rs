//! The Ford-Fulkerson checkers: one replays a trace, the other tests an offered network.

mod arithmetic;
mod doubts;
mod example;
mod residual;
mod tokens;
mod trace;

pub use example::{check_example, offered_network};
pub use trace::check_trace;

const TOO_LONG: &str = "the answer is too long to check";
