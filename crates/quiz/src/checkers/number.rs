//! `number`: compares an answer with a key. It knows nothing of the method, so it settles only
//! answers that are a number and no more.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::Verdict;
use crate::{Error, Result};

/// A comma may be decimal or set off thousands, so a number that has one is never taken as bare.
static BARE: LazyLock<Regex> = LazyLock::new(|| {
    let opening = r"(?:(?:the |my )?(?:final )?(?:answer|result)(?: is)?|it is|it's)?[:= ]*";
    Regex::new(&format!(r"^{opening}(-?[0-9]+(?:\.[0-9]+)?)[. ]*$")).expect("the pattern is valid")
});
static ANY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:\B-)?[0-9]+(?:[.,][0-9]+)*").expect("the pattern is valid"));

#[derive(Deserialize)]
pub struct Params {
    #[serde(default)]
    expected: Value,
}

pub fn check(params: Params, answer: &str) -> Result<Verdict> {
    let key = params.expected.as_f64().or_else(|| params.expected.as_str()?.parse().ok()).filter(|key| key.abs() < 1e15).ok_or_else(|| {
        Error::new("the checker `number` needs a number of at most 15 digits: set `answer` in the parameters, or `key`")
    })?;
    let text = plain(answer);
    let bare = BARE.captures(&text).and_then(|found| found[1].parse::<f64>().ok());
    let last = || ANY.find_iter(&text).last()?.as_str().replace(',', "").parse::<f64>().ok();
    // The question may allow rounding, or be about a share that is given in per cent.
    let may_be_meant =
        |given: f64| key.fract() != 0.0 || (given - key).abs() < 1.0 || given == key / 1000.0;
    Ok(match (bare, last()) {
        (Some(given), _) if given == key => Verdict::certain(2, format!("{key} is right")),
        (Some(given), _) if may_be_meant(given) => {
            Verdict::undecided(format!("the answer is {key}; this gives {given}"))
        }
        (Some(given), _) => Verdict::certain(0, format!("the answer is {key}, not {given}")),
        (None, Some(last)) if last == key => {
            Verdict::hint(2, format!("it ends on {key}, which is right"))
        }
        _ => Verdict::undecided(format!("the answer is {key}")),
    })
}

/// Without Markdown's emphasis and LaTeX's wrapping. Each becomes a space, so `2*3` stays two numbers.
fn plain(answer: &str) -> String {
    let wrappings = ["\\boxed{", "\\(", "\\)", "\\[", "\\]", "}", "*", "$", "`"];
    let lower = answer.to_lowercase().replace('−', "-");
    let bare = wrappings.iter().fold(lower, |text, wrapping| text.replace(wrapping, " "));
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}
