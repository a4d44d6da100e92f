//! `number` and `fraction`: find the answer that a reply states, and compare it with the key.

mod mentions;
mod notation;
mod sentence;
mod statement;

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::{Verdict, pattern};
use crate::numbers::{self, Exact};
use crate::{Error, Result};
use mentions::Mention;
use sentence::Reading;

const LONGEST_REPLY: usize = 64 * 1024;

static BARE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)^\W*(?:(?:the |my )?(?:final )?(?:answer|result)(?: is)?|it is|it's)?\W*(?:boxed\W*)?[0-9][0-9.,]*\W*$",
    )
});

#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    expected: Value,
    /// The rubric gives marks for the working too, so only a number with none is settled.
    #[serde(default)]
    bare_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    /// The question may have allowed it.
    ForAPerson,
    Wrong,
}

impl Params {
    pub fn key(&self) -> Result<Exact> {
        let text = self
            .expected
            .as_str()
            .map_or_else(|| self.expected.to_string(), |text| text.to_owned());
        numbers::parse_grouped(&text).ok_or_else(|| {
Error::new("the checker needs `expected`, a number such as 17, 2.5 or \"-3/4\" of at most 18 digits: set `answer` in the parameters, or `key`")
        })
    }
}

/// `None` if the reply gives no one number.
pub fn stated(reply: &str) -> Option<Exact> {
    (reply.len() <= LONGEST_REPLY)
        .then(|| statement::read(reply).reading.answer)
        .flatten()
        .map(|answer| answer.value)
}

pub fn check(params: Params, reply: &str, rounding: Rounding) -> Result<Verdict> {
    let verdict = compare(params.key()?, reply, rounding);
    Ok(Verdict {
        is_certain: verdict.is_certain && (!params.bare_only || BARE.is_match(reply)),
        ..verdict
    })
}

pub fn compare(key: Exact, reply: &str, rounding: Rounding) -> Verdict {
    if reply.len() > LONGEST_REPLY {
        return Verdict::undecided("the answer is too long to check");
    }
    let write = |value: Exact| {
        if rounding == Rounding::Wrong { value.to_string() } else { numbers::written(value) }
    };
    let (found, right) = (statement::read(reply), write(key));
    let could_be_key = |mention: &Mention| {
        let gap = (numbers::to_f64(mention.value) - numbers::to_f64(key)).abs();
        let is_rounded =
            rounding == Rounding::ForAPerson && (!key.is_integer() && gap < 1.0 || gap < 0.01);
        // Per cent, or dollars for cents.
        let is_hundredfold = |large: Exact, small: Exact| {
            (numbers::to_f64(large) - 100.0 * numbers::to_f64(small)).abs() < 1e-9
        };
        let is_share = rounding == Rounding::ForAPerson
            && !mention.value.is_integer()
            && is_hundredfold(key, mention.value)
            || mention
                .after
                .first()
                .is_some_and(|unit| ["%", "percent", "cents"].contains(&unit.as_str()))
                && is_hundredfold(mention.value, key);
        // Such as "a loss of 5" for −5.
        let is_unsigned = mention.value == -key
            && key < 0.into()
            && rounding == Rounding::ForAPerson
            && mention.before.len() + mention.after.len() > 1;
        mention.value == key
            || mention.alternative == Some(key)
            || is_rounded
            || is_share
            || is_unsigned
    };
    let Reading { answer, rivals, is_hedged } = &found.reading;
    let is_mentioned = found.all.iter().any(could_be_key);
    let Some(answer) = answer.as_ref().filter(|_| !found.is_unread) else {
        let is_absent = !is_mentioned && !found.all.is_empty() && !is_hedged && !found.is_unread;
        let is_blank =
            reply.chars().all(|letter| letter.is_whitespace() || letter.is_ascii_punctuation());
        return match found.declines || is_absent || is_blank {
            true => Verdict::certain(0, format!("the answer is {right}; this states none")),
            false => Verdict::undecided(format!("the answer is {right}")),
        };
    };
    let given = write(answer.value);
    // The key may be a step on the way to another answer, but only before one that is plainly set forth.
    let is_passed_by =
        found.is_firm && !is_hedged && !rivals.iter().chain(&found.from_there).any(could_be_key);
    match answer.value == key {
        true if *is_hedged || !rivals.is_empty() => Verdict::undecided(format!(
            "{right} is right, but it may not be the one answer that this gives"
        )),
        true => Verdict::certain(2, format!("{right} is right")),
        false if could_be_key(answer) => Verdict::undecided(format!(
            "the answer is {right}; this gives {given}, which may mean the same"
        )),
        false if is_mentioned && !is_passed_by => Verdict::undecided(format!(
            "the answer is {right}, which this mentions, but it seems to give {given}"
        )),
        false => Verdict::certain(0, format!("the answer is {right}, not {given}")),
    }
}
