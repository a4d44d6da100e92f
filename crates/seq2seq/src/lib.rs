//! A character LSTM that reads an arithmetic question and writes its answer, after Chivandire and Erdal.

pub mod chat;
pub mod checkpoint;
mod codec;
pub mod curves;
pub mod evaluation;
mod kernels;
mod model;
mod network;
mod optimiser;
pub mod pairs;
mod recipe;
mod recurrence;
pub mod training;

pub use codec::{Limits, Output, Unfit};
pub use model::Model;
pub use network::Sizes;
pub use optimiser::Optimiser;
pub use recipe::{Preset, Recipe, Schedule};

/// Such as `244,596`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
