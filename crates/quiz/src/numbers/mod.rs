//! Exact numbers: in digits, in English words, and as the value of an expression.

mod expression;
mod words;

use num_traits::{CheckedDiv, CheckedMul, Signed};

pub use expression::{evaluate, expression_in};
pub(crate) use words::read_start;
pub use words::{Notation, read_words, rewrite, spell};

pub type Exact = num_rational::Ratio<i128>;

/// Leaves room to multiply two numbers.
const MOST_DIGITS: usize = 18;

/// Such as `-12`, `51.0`, `1e-7` or `3/4`.
pub fn parse(text: &str) -> Option<Exact> {
    let text = text.trim().replace('−', "-");
    match text.split_once('/') {
        Some((top, bottom)) => decimal(top.trim())?.checked_div(&decimal(bottom.trim())?),
        None => match text.split_once(['e', 'E']) {
            Some((digits, power)) => decimal(digits)?.checked_mul(
                &Exact::from(10).pow(power.parse().ok().filter(|power: &i32| power.abs() <= 18)?),
            ),
            None => decimal(&text),
        },
    }
}

/// The same, but commas may set off thousands.
pub fn parse_grouped(text: &str) -> Option<Exact> {
    let mut groups = text.split(',').skip(1);
    let is_grouped =
        groups.all(|group| group.split('.').next().is_some_and(|digits| digits.len() == 3));
    parse(&text.replace(',', "")).filter(|_| is_grouped)
}

fn decimal(text: &str) -> Option<Exact> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{whole}{places}");
    if digits.is_empty()
        || whole.len().max(places.len()) > MOST_DIGITS
        || !digits.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let value = Exact::new(digits.parse().ok()?, 10_i128.pow(places.len() as u32));
    Some(if text.starts_with('-') { -value } else { value })
}

/// As a decimal if it has a short one, else as a fraction.
pub fn written(value: Exact) -> String {
    let places = (1..=9).find(|&places| 10_i128.pow(places) % value.denom() == 0);
    match places.filter(|_| !value.is_integer()) {
        Some(places) => {
            let rest = value.abs().fract();
            let digits = rest.numer() * (10_i128.pow(places) / rest.denom());
            let sign = if value.is_negative() { "-" } else { "" };
            format!("{sign}{}.{digits:0width$}", value.abs().trunc(), width = places as usize)
        }
        None => value.to_string(),
    }
}

pub fn to_f64(value: Exact) -> f64 {
    *value.numer() as f64 / *value.denom() as f64
}
