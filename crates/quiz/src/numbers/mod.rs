//! Exact numbers of any size: in digits, in English words, and as the value of an expression.

mod words;

use num_bigint::BigInt;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

pub(crate) use words::read_start;
pub use words::{Notation, read_words, rewrite, spell};

use crate::reading::{amount, expression, lex_grouping_if};

pub type Exact = num_rational::BigRational;

/// Longer numbers would only make the checkers slow.
pub(crate) const MOST_DIGITS: usize = 1000;

/// Such as `-12`, `51.0`, `1e-7` or `3/4`, and nothing else.
pub fn parse(text: &str) -> Option<Exact> {
    read_alone(text, false)
}

/// The same, but commas may set off thousands.
pub fn parse_grouped(text: &str) -> Option<Exact> {
    read_alone(text, true)
}

fn read_alone(text: &str, has_groups: bool) -> Option<Exact> {
    // A full stop at the end is the point of a number such as `51.`.
    let text = text.trim().trim_end_matches('.');
    let is_plain =
        text.chars().all(|letter| letter.is_ascii_digit() || "+-−./eE, ".contains(letter));
    let tokens = is_plain.then(|| lex_grouping_if(text, &|_| has_groups))?;
    let found = amount(&tokens, 0).filter(|found| found.end == tokens.len())?;
    (tokens[0].span.start == 0).then_some(found.value)
}

/// Digits with any sign, point and exponent.
pub(crate) fn decimal(text: &str) -> Option<Exact> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = format!("{whole}{places}");
    if digits.len() > MOST_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let value = Exact::from(digits.parse::<BigInt>().ok()?);
    let value = match i32::from(exponent.parse::<i16>().ok()?) - places.len() as i32 {
        0 => value,
        power => value * Pow::pow(exact(10), power),
    };
    Some(if text.starts_with('-') { -value } else { value })
}

pub fn exact(whole: impl Into<BigInt>) -> Exact {
    Exact::from(whole.into())
}

/// A whole number of at most 15 digits, which leaves room to add and to double.
pub(crate) fn small(value: &Exact) -> Option<i64> {
    value
        .is_integer()
        .then(|| value.numer().to_i64())?
        .filter(|whole| whole.unsigned_abs() < 10_u64.pow(15))
}

/// `None` if it is no expression, or divides by zero.
pub fn evaluate(text: &str) -> Option<Exact> {
    let is_plain =
        text.chars().all(|letter| letter.is_ascii_digit() || "+-−*×/÷(). ".contains(letter));
    // The brackets keep a leading dash from being taken for a bullet.
    let tokens =
        is_plain.then(|| lex_grouping_if(&format!("({})", text.replace('*', "×")), &|_| false))?;
    expression(&tokens, 0).filter(|(_, end)| *end == tokens.len())?.0.value()
}

/// The expression in a question such as `What is 2*(3 - 5)?`, if it has nothing else but words round it.
pub fn expression_in(question: &str) -> Option<&str> {
    let is_wording = |letter: char| letter.is_ascii_alphabetic() || " .?:".contains(letter);
    Some(question.trim_matches(is_wording)).filter(|found| {
        found.contains(['+', '-', '*', '/', '×', '÷', '−']) && evaluate(found).is_some()
    })
}

/// As a decimal if it has a short one, else as a fraction.
pub fn written(value: &Exact) -> String {
    let scale = |places: usize| Pow::pow(BigInt::from(10), places);
    let places = (1..=9).find(|&places| (scale(places) % value.denom()).is_zero());
    match places.filter(|_| !value.is_integer()) {
        Some(places) => {
            let digits = value.abs().fract() * scale(places);
            let sign = if value.is_negative() { "-" } else { "" };
            format!("{sign}{}.{:0>places$}", value.abs().trunc(), digits.to_string())
        }
        None => value.to_string(),
    }
}

pub fn to_f64(value: &Exact) -> f64 {
    value.to_f64().unwrap_or(f64::NAN)
}
