//! One number as people write it: signed, as a fraction, mixed, expanded, or as an ordinal.

use num_traits::Zero;

use super::{Token, text_at};
use crate::numbers::{Exact, exact};

#[derive(Debug, Clone, PartialEq)]
pub struct Amount {
    pub value: Exact,
    pub start: usize,
    pub end: usize,
}

pub fn amount(tokens: &[Token], start: usize) -> Option<Amount> {
    let touches_next = tokens.get(start + 1).is_some_and(|next| next.is_joined);
    let (is_negative, at) = match text_at(tokens, start) {
        "-" if touches_next => (true, start + 1),
        "+" if touches_next => (false, start + 1),
        "minus" => (true, start + 1),
        _ => (false, start),
    };
    let (value, mut end) = fraction(tokens, at)
        .or_else(|| mixed(tokens, at))
        .or_else(|| expanded(tokens, at))
        .or_else(|| Some((tokens.get(at)?.number.clone()?, at + 1)))?;
    let is_ordinal =
        |suffix: &Token| suffix.is_joined && ["st", "nd", "rd", "th"].contains(&&*suffix.text);
    end += usize::from(end == at + 1 && tokens.get(end).is_some_and(is_ordinal));
    Some(Amount { value: if is_negative { -value } else { value }, start, end })
}

fn fraction(tokens: &[Token], at: usize) -> Option<(Exact, usize)> {
    let (top, slash) = part(tokens, at)?;
    let (bottom, end) = (text_at(tokens, slash) == "/").then(|| part(tokens, slash + 1))??;
    (!bottom.is_zero()).then(|| (top / bottom, end))
}

/// LaTeX's fractions come with brackets, and perhaps a sign within them.
fn part(tokens: &[Token], at: usize) -> Option<(Exact, usize)> {
    if text_at(tokens, at) != "(" {
        return Some((tokens.get(at)?.number.clone()?, at + 1));
    }
    let is_negative = text_at(tokens, at + 1) == "-";
    let at = at + 1 + usize::from(is_negative);
    let value = tokens.get(at)?.number.clone().filter(|_| text_at(tokens, at + 1) == ")")?;
    Some((if is_negative { -value } else { value }, at + 2))
}

fn mixed(tokens: &[Token], at: usize) -> Option<(Exact, usize)> {
    let whole = tokens.get(at)?.number.clone().filter(Exact::is_integer)?;
    let (rest, end) = fraction(tokens, at + 1)?;
    (rest > Exact::zero() && rest.numer() < rest.denom()).then(|| (whole + rest, end))
}

/// Digit by digit, as in `(7×10 + 6)`.
fn expanded(tokens: &[Token], start: usize) -> Option<(Exact, usize)> {
    let (mut sum, mut at, mut last_place) = (Exact::zero(), start, None);
    while text_at(tokens, at) == if at == start { "(" } else { "+" } {
        let digit = tokens.get(at + 1).filter(|digit| digit.text.len() == 1)?.number.clone()?;
        let is_scaled = text_at(tokens, at + 2) == "*";
        let place = match tokens.get(at + 3).filter(|_| is_scaled) {
            Some(power) if power.text.trim_matches(['0', '.']) == "1" => power.number.clone()?,
            Some(_) => return None,
            None => exact(1),
        };
        if last_place.is_some_and(|last| last <= place) {
            return None;
        }
        sum += digit * &place;
        (at, last_place) = (at + if is_scaled { 4 } else { 2 }, Some(place));
    }
    (at > start + 2 && text_at(tokens, at) == ")").then_some((sum, at + 1))
}
