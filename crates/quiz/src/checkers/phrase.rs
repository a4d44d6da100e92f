//! `phrase`: whether a reply ends on a few given words.

use serde::Deserialize;

use super::Verdict;
use super::plain_text::plain_text;
use crate::{Result, ensure};

/// What may stand just before the phrase, in a reply that gives it as the answer.
const LEADS: [&str; 6] = ["is", "answer", "means", "be", "boxed", "="];

#[derive(Deserialize)]
pub struct Params {
    expected: String,
}

fn words(text: &str) -> Vec<String> {
    let lower = plain_text(text).to_lowercase().replace('=', " = ");
    lower
        .split(|letter: char| !letter.is_alphanumeric() && letter != '=')
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// As many closing words as the key has.
pub fn stated(params: Params, reply: &str) -> Option<String> {
    let given = words(reply);
    Some(given.get(given.len().checked_sub(words(&params.expected).len())?..)?.join(" "))
}

pub fn check(Params { expected }: Params, reply: &str) -> Result<Verdict> {
    let (key, given) = (words(&expected), words(reply));
    ensure(!key.is_empty(), || {
        "the checker `phrase` needs `expected`, with at least one word".into()
    })?;
    let is_stated = given
        .strip_suffix(&key[..])
        .is_some_and(|rest| rest.last().is_none_or(|lead| LEADS.contains(&lead.as_str())));
    // Its words may be there apart, or misspelt.
    let is_near =
        |word: &String| given.iter().any(|own| own.chars().take(2).eq(word.chars().take(2)));
    let has_phrase = given.windows(key.len()).any(|window| window == key);
    Ok(match () {
        () if is_stated => Verdict::certain(2, format!("“{expected}” is right")),
        () if has_phrase => Verdict::undecided(format!(
            "it has “{expected}”, which is right, but does not end on it"
        )),
        () if given.len() <= 2 * key.len() && key.iter().all(is_near) => {
            Verdict::hint(0, format!("the answer is “{expected}”"))
        }
        () => Verdict::certain(0, format!("the answer is “{expected}”, which this does not have")),
    })
}
