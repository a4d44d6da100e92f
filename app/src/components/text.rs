//! Numbers and text as people read them.

use engine::quiz::{Level, Score, Study};
use engine::stats::Estimate;

/// Two decimals with a true minus sign, and never `−0.00`.
pub fn number(value: f64) -> String {
    let digits = format!("{:.2}", value.abs());
    if value < 0.0 && digits != "0.00" { format!("−{digits}") } else { digits }
}

pub fn interval(estimate: Estimate) -> String {
    format!("{} to {}", number(estimate.low), number(estimate.high))
}

pub fn percentage(share: f64) -> String {
    format!("{:.1}%", share * 100.0).replace(".0%", "%")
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

/// Such as `4a · Exemplification`.
pub fn level_name(study: &Study, id: &str) -> String {
    match study.level(id) {
        Some(level) if level.name.is_empty() => id.to_owned(),
        Some(level) => format!("{id} · {}", level.name),
        None if id == Level::ALL => "All levels".to_owned(),
        None if study.levels.iter().any(|level| Level::pool_of(&level.id) == Some(id)) => {
            format!("{id} · Tracks pooled")
        }
        None => id.to_owned(),
    }
}
