//! `number` and `fraction`: compare the value that a reply states with the key.

mod stated;

use num_traits::{Signed, Zero};
use serde::Deserialize;
use serde_json::Value;

use self::stated::{Stated, amounts, is_declining, read};
use super::prose::{Vocabulary, measure};
use super::{Checked, Finding, Setting};
use crate::numbers::{self, Exact, exact};
use crate::reading::{Amount, Needs, Reading, Token, text_at};
use crate::{Error, Result};

pub use stated::{alone, stated, whole_value};

/// The factors between units of one measure, such as hours and minutes.
fn conversions(unit: &str) -> &'static [i64] {
    match measure(unit) {
        Some("time") => &[7, 12, 24, 52, 60, 3600],
        Some("length") => &[3, 12, 100, 1000],
        Some("mass" | "volume") => &[4, 8, 16, 1000],
        Some(_) => &[100],
        None if unit.starts_with("dozen") => &[12],
        None => &[],
    }
}

#[derive(Deserialize)]
pub struct NumberParams {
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

impl NumberParams {
    pub fn key(&self) -> Result<Exact> {
        let text = match &self.expected {
            Value::Number(number)
                if number.is_f64() && number.as_f64().is_some_and(|size| size.abs() > 9e15) =>
            {
                return Err(Error::new(
                    "`expected` is so long that it has been rounded; write it in quotes",
                ));
            }
            Value::String(text) => text.clone(),
            other => other.to_string(),
        };
        numbers::parse_grouped(&text).ok_or_else(|| {
            Error::new(
                "the checker needs `expected`, a number such as 17, 2.5 or \"-3/4\": set \
                `answer` in the parameters, or `key`",
            )
        })
    }
}

pub fn check(
    params: &NumberParams,
    reply: &str,
    setting: Setting<'_>,
    rounding: Rounding,
) -> Result<Checked> {
    let (key, vocabulary) = (params.key()?, Vocabulary::of(setting.prompt));
    let (mut reading, stated) = read(reply, &vocabulary);
    if reading.working().len() == reading.tokens.len() && reading.declared(is_declining).is_some() {
        let finding = Finding::proved(
            Needs::Result,
            0,
            format!("the answer is {}; this says that there is none", numbers::written(&key)),
        );
        return Ok(Checked {
            coverage: reading.coverage(),
            finding: finding.only_if(!params.bare_only),
        });
    }
    let finding = match &stated {
        Some(stated) => {
            let is_declared = reading.working().len() < reading.tokens.len();
            let closing = &reading.tokens[reading.last_sentence()];
            let doubt = if vocabulary.asks_other_unit(&stated.unit) {
                Some("it is in another unit than was asked for")
            } else if !is_declared && vocabulary.names_another(closing) {
                Some("it may be about someone else")
            } else if reply.contains(":-") && stated.value == -&key && !key.is_zero() {
                Some("its dash may be no minus sign")
            } else {
                let is_factorial = reply.contains(&format!("{}!", stated.value));
                (is_factorial && stated.value != key).then_some("it may be a factorial")
            };
            compare(&key, stated, rounding).unless(rival(&reading, stated, &key)).unless(doubt)
        }
        None => {
            let key = format!("the answer is {}", numbers::written(&key));
            return Ok(Checked::without_result(reading, &key));
        }
    };
    let is_bare = reading.working().is_empty() && amounts(&reading.tokens).len() == 1;
    Ok(Checked {
        coverage: reading.coverage(),
        finding: finding.only_if(is_bare || !params.bare_only),
    })
}

/// Without a declared result, another number may be the one that was meant.
fn rival(reading: &Reading, stated: &Stated, key: &Exact) -> Option<String> {
    let tokens = &reading.tokens;
    let is_rival = |found: &Amount| {
        let before = found.start.checked_sub(1).map_or("\n", |at| text_at(tokens, at));
        let stands_alone = before == "\n" && tokens.get(found.end).is_none_or(Token::ends_sentence);
        let is_named = tokens[found.start.saturating_sub(4)..found.start]
            .iter()
            .any(|token| token.text == "answer");
        found.value != stated.value && (stands_alone || is_named || found.value == *key)
    };
    let other = (reading.working().len() == tokens.len())
        .then(|| amounts(tokens).into_iter().find(is_rival))??;
    Some(format!("it also gives {}", numbers::written(&other.value)))
}

pub fn compare_value(key: &Exact, value: Exact) -> Finding {
    compare(key, &Stated { value, has_own_scale: false, unit: String::new() }, Rounding::ForAPerson)
}

fn compare(key: &Exact, stated: &Stated, rounding: Rounding) -> Finding {
    let write = |value: &Exact| match rounding {
        Rounding::Wrong => super::excerpt(&value.to_string()),
        Rounding::ForAPerson => super::excerpt(&numbers::written(value)),
    };
    let (right, given) = (write(key), write(&stated.value));
    if stated.value == *key {
        return Finding::proved(Needs::Result, 2, format!("{right} is right"));
    }
    if may_mean(key, stated, rounding) {
        return Finding::undecided(format!(
            "the answer is {right}; this gives {given}, which may mean the same"
        ));
    }
    Finding::proved(Needs::Result, 0, format!("the answer is {right}, not {given}"))
}

fn may_mean(key: &Exact, stated: &Stated, rounding: Rounding) -> bool {
    let Stated { value, has_own_scale, unit } = stated;
    let is_scaled = |factor: i64| *key == value * exact(factor) || *value == key * exact(factor);
    let is_share = ["%", "percent"].contains(&unit.as_str()) && is_scaled(100);
    if rounding == Rounding::Wrong {
        return is_share;
    }
    let gap = (value - key).abs();
    let is_rounded = gap < exact(1) && !key.is_integer() || gap < exact(1) / exact(100);
    is_share
        || is_rounded
        || !(value.is_integer() && key.is_integer()) && is_scaled(100)
        || conversions(unit).iter().copied().any(is_scaled)
        // The question may ask in thousands or millions.
        || *has_own_scale && [1000, 1_000_000, 1_000_000_000].into_iter().any(is_scaled)
        // Such as "a loss of 5 dollars" for −5.
        || (value + key).is_zero() && key.is_negative() && unit.starts_with(char::is_alphabetic)
}
