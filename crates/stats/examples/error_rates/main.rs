//! Prints the tables of `docs/error-rates.md` that need no study, for scores from 0 to 2.
//!
//!     cargo run --release -p stats --example error_rates

mod enumerated;
mod simulated;

use stats::{Estimate, Range};

const RANGE: Range = (0.0, 2.0);

fn main() {
    enumerated::print();
    simulated::print();
}

fn holds(interval: Option<Estimate>, truth: f64) -> bool {
    interval.is_some_and(|interval| (interval.low - 1e-9..=interval.high + 1e-9).contains(&truth))
}

/// The mean of some rates, and in brackets the worst.
fn cell(rates: &[f64], worse: fn(f64, f64) -> f64) -> String {
    let worst = rates.iter().copied().fold(rates[0], worse);
    format!("{:.1}% ({:.1}%)", 100.0 * stats::mean(rates).unwrap_or_default(), 100.0 * worst)
}

fn print_row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", Vec::from_iter(cells).join(" | "));
}

fn print_header(name: &str, columns: &[&str]) {
    println!("\n| {name} | {} |\n|---|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
