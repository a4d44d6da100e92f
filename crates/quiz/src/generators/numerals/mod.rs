//! Puzzles about the numerals of an unknown language.

mod grammars;
pub(super) mod minimal_pair;
mod numeral;
pub(super) mod puzzle;
mod solver;
mod symbols;

pub use grammars::NumeralLanguage;
pub use solver::solve;
