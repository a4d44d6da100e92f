//! Scores a choice of x that should make GCD(n, x) take the most steps.

use serde::Deserialize;

use super::arithmetic::{count_divisions, remainders, steps_in_words};
use super::offer::{Offer, find_offer};
use super::tokens::{Token, Tokens, is_word};
use super::wording::{is_no_attempt, settle, too_long};
use crate::checkers::Verdict;
use crate::{Result, ensure};

/// Every x is tried.
const LARGEST_INPUT: i64 = 100_000;

/// Signs of a sound method, which one slip could have spoiled.
const METHODS: &str = "golden phi φ varphi ratio quotient quotients sequence sum backwards backward \
                       tried tested checked brute program script code ran every all each previous \
                       consecutive slowly slowest";

/// Reasons that cannot lead to the right choice.
const FALLACIES: &str = "prime primes largest biggest highest closest nearest half random randomly";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    n: i64,
}

pub fn check_most_steps(Params { n }: Params, answer: &str) -> Result<Verdict> {
    ensure((2..=LARGEST_INPUT).contains(&n), || {
        format!("gcd-most-steps needs `n` from 2 to {LARGEST_INPUT}")
    })?;
    let Some(tokens) = Tokens::read(answer, n) else { return Ok(too_long()) };
    if is_no_attempt(&tokens) {
        return Ok(Verdict::certain(0, "no attempt"));
    }
    let best = (1..n).max_by_key(|x| count_divisions(n, *x)).unwrap_or(1);
    let most = count_divisions(n, best);
    let key = format!("{best} takes {}", steps_in_words(most));
    let explains = |x, number| {
        number <= most as i64 + 2 || number >= n - 1 || remainders(n, x).any(|seen| seen == number)
    };
    let Offer { value, doubt } = match find_offer(&tokens, "x", explains) {
        Ok(offer) => offer,
        Err(problem) => return Ok(Verdict::undecided(format!("{problem}; {key}"))),
    };
    if !(1..n).contains(&value) {
        return Ok(Verdict::hint(0, format!("{value} is not from 1 to {}; {key}", n - 1)));
    }
    let steps = count_divisions(n, value);
    let reason = format!("GCD({n}, {value}) takes {}", steps_in_words(steps));
    if steps == most {
        return Ok(settle(2, format!("{reason}, the most possible"), doubt));
    }
    let reason = format!("{reason}; {key}");
    let names_fibonacci = tokens.texts().any(|text| text.starts_with("fib"));
    if names_fibonacci || tokens.mentions("golden phi φ") {
        return Ok(Verdict::hint(1, format!("{reason}, but the idea may be right")));
    }
    let has_working = tokens.0.iter().any(|token| match token {
        Token::Number(number) => ![1, value, n - 1, n].contains(number),
        other => *other == Token::OtherNumber,
    });
    let is_bare = tokens.texts().filter(|text| is_word(text)).count() <= 3;
    let has_method =
        has_working || tokens.mentions(METHODS) || !(is_bare || tokens.mentions(FALLACIES));
    let is_count = !is_bare && value.abs_diff(most as i64) <= 1;
    let doubt = doubt.or(is_count.then(|| format!("{value} may be its count of steps")));
    Ok(settle(0, reason, doubt.or(has_method.then(|| "its method may be sound".into()))))
}
