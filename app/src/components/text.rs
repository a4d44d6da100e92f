//! Numbers and text as people read them.

pub use engine::figures::{number, percentage};
use engine::quiz::Score;
use engine::stats::Estimate;

pub fn interval(estimate: Estimate) -> String {
    format!("{} to {}", number(estimate.low), number(estimate.high))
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

/// Such as `1 answer` or `3 answers`.
pub fn count(how_many: impl ToString, noun: &str) -> String {
    let how_many = how_many.to_string();
    format!("{how_many} {noun}{}", if how_many == "1" { "" } else { "s" })
}

pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
