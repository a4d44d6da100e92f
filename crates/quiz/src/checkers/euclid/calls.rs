//! Scores a value for the unknown in a given series of calls.

use serde::Deserialize;

use super::offer::{Offer, find_offer};
use super::tokens::{Token, Tokens, is_word};
use super::wording::{is_no_attempt, settle, too_long};
use crate::checkers::Verdict;
use crate::{Error, Result, ensure};

/// A solution is found by search.
const LARGEST_ARGUMENT: i64 = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    calls: Vec<[Argument; 2]>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Argument {
    Known(i64),
    Unknown(String),
}

impl Params {
    fn unknown(&self) -> Result<String> {
        let mut names = Vec::new();
        for argument in self.calls.iter().flatten() {
            match argument {
                Argument::Unknown(name) => names.push(name.to_lowercase()),
                Argument::Known(value) => ensure((0..=LARGEST_ARGUMENT).contains(value), || {
                    format!("gcd-calls needs numbers from 0 to {LARGEST_ARGUMENT}")
                })?,
            }
        }
        names.dedup();
        match names.as_slice() {
            [name] if self.calls.len() > 1 && matches!(name.as_bytes(), [b'a'..=b'z']) => {
                Ok(name.clone())
            }
            _ => {
                Err(Error::new("gcd-calls needs two or more calls, and one letter as the unknown"))
            }
        }
    }

    fn known(&self) -> impl Iterator<Item = i64> {
        self.calls.iter().flatten().filter_map(|argument| match argument {
            Argument::Known(value) => Some(*value),
            Argument::Unknown(_) => None,
        })
    }

    /// The first call that is not followed by the next one, with that next one.
    fn first_break(&self, unknown: i64) -> Option<[[i64; 2]; 2]> {
        let fill = |call: &[Argument; 2]| {
            call.each_ref().map(|argument| match argument {
                Argument::Known(value) => *value,
                Argument::Unknown(_) => unknown,
            })
        };
        let mut steps = self.calls.windows(2).map(|calls| [fill(&calls[0]), fill(&calls[1])]);
        steps.find(|[[a, b], [first, second]]| b != first || a.checked_rem(*b) != Some(*second))
    }
}

pub fn check_calls(params: Params, answer: &str) -> Result<Verdict> {
    let name = params.unknown()?;
    let solution = (1..=2 * LARGEST_ARGUMENT)
        .find(|value| params.first_break(*value).is_none())
        .ok_or_else(|| Error::new(format!("no {name} makes the algorithm take those `calls`")))?;
    let Some(tokens) = Tokens::read(answer, solution) else { return Ok(too_long()) };
    if is_no_attempt(&tokens) {
        return Ok(Verdict::certain(0, "no attempt"));
    }
    let key = format!("{name} = {solution} works");
    let known: Vec<i64> = params.known().collect();
    let explains = |value, number| {
        let is_difference = |a: &i64| known.iter().any(|b| a - b == number);
        number <= 3 || number == value || known.contains(&number) || known.iter().any(is_difference)
    };
    let Offer { value, doubt } = match find_offer(&tokens, &name, explains) {
        Ok(offer) if offer.value > 0 => offer,
        Ok(_) => return Ok(Verdict::hint(0, format!("{name} must be positive; {key}"))),
        Err(problem) => return Ok(Verdict::undecided(format!("{problem}; {key}"))),
    };
    let Some([[a, b], [first, second]]) = params.first_break(value) else {
        return Ok(settle(2, format!("{name} = {value} makes exactly those calls"), doubt));
    };
    let reason = match a.checked_rem(b) {
        Some(remainder) if b == first => format!("{a} mod {b} is {remainder}, not {second}"),
        _ => format!("({a}, {b}) does not lead to ({first}, {second})"),
    };
    let has_working = tokens.texts().filter(|text| is_word(text)).count() > 4
        || tokens.mentions("mod remainder divides")
        || tokens
            .0
            .iter()
            .any(|token| !matches!(token, Token::Text(_)) && *token != Token::Number(value));
    let doubt = doubt.or(has_working.then(|| "its working may hold one slip".into()));
    Ok(settle(0, format!("with {name} = {value}, {reason}"), doubt))
}
