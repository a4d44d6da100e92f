//! Numbers and text as people read them.

pub use engine::figures::{decimals, number, percentage};
pub use engine::results::counted as count;

use engine::quiz::Score;
use engine::stats::Estimate;

pub fn interval(estimate: Estimate) -> String {
    range((estimate.low, estimate.high))
}

pub fn range((low, high): (f64, f64)) -> String {
    format!("{} to {}", number(low), number(high))
}

pub fn fraction(score: Score) -> String {
    let exact = score.to_string();
    let glyphs =
        [("1/2", "½"), ("1/3", "⅓"), ("2/3", "⅔"), ("4/3", "1⅓"), ("3/2", "1½"), ("5/3", "1⅔")];
    match glyphs.iter().find(|(plain, _)| *plain == exact) {
        Some((_, glyph)) => (*glyph).to_owned(),
        None if score.denominator() == 1 => exact,
        None => number(score.to_f64()),
    }
}

/// With commas, as in `12,000`.
pub fn thousands(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// In whatever currency the prices were given. A small sum does not round to nothing.
pub fn money(sum: f64) -> String {
    decimals(sum, if sum == 0.0 || sum >= 0.1 { 2 } else { 4 })
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

pub fn or_dash<T>(value: Option<T>, written: impl FnOnce(T) -> String) -> String {
    value.map_or("–".to_owned(), written)
}
