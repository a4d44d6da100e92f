//! The numbers in a piece of text, in digits or in words.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::numbers::{self, Exact};

#[derive(Debug, Clone, PartialEq)]
pub struct Mention {
    pub value: Exact,
    /// What it would be under another country's separators.
    pub alternative: Option<Exact>,
    /// The words between the number before and this one, in lower case.
    pub before: Vec<String>,
    /// The same up to the next one.
    pub after: Vec<String>,
}

const DIGITS: &str = r"[0-9]+(?:[,.][0-9]+)*|\.[0-9]+";

/// A number with any sign and denominator, a word, or a sign of any other kind.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?x) (?P<ordinal>[0-9]+(?:st|nd|rd|th)\b)
        | (?P<number>(?:\B-)?(?:[0-9]{{1,3}}(?:\ [0-9]{{3}})+\b|{DIGITS}))(?:\ ?/\ ?(?P<below>-?[0-9]+)\b)?
        | \p{{L}}[\p{{L}}0-9_']* | \S"
    ))
});

/// Its likeliest value, and another if its separators allow one.
fn read_digits(text: &str) -> Option<(String, Option<Exact>)> {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^-?[1-9][0-9]{0,2}(?:(?:,[0-9]{2})*(?:[, ][0-9]{3})+)(?:\.[0-9]+)?$")
    });
    let continental = text.replace(['.', ' '], "").replace(',', ".");
    let has_three_places = text
        .rsplit([',', '.'])
        .next()
        .is_some_and(|last| last.len() == 3 && last.len() < text.len());
    let usual = if GROUPED.is_match(text) { text.replace([',', ' '], "") } else { text.to_owned() };
    match numbers::parse(&usual) {
        Some(_) => Some((
            usual,
            numbers::parse(&continental).filter(|_| has_three_places && !text.starts_with('0')),
        )),
        None => numbers::parse(&continental).map(|_| (continental, None)),
    }
}

pub fn mentions(text: &str) -> Vec<Mention> {
    let (mut words, mut in_digits) = (Vec::<String>::new(), Vec::new());
    for found in TOKEN.captures_iter(text) {
        let digits = found.name("number").and_then(|number| read_digits(number.as_str()));
        // The hyphen of `seventy-six`.
        let place = found.get_match().range();
        if &found[0] == "-"
            && text[..place.start].ends_with(char::is_alphabetic)
            && text[place.end..].starts_with(char::is_alphabetic)
        {
            continue;
        }
        words.push(
            digits.as_ref().map_or_else(|| found[0].to_lowercase(), |(digits, _)| digits.clone()),
        );
        let below = found.name("below").and_then(|below| numbers::parse(below.as_str()));
        in_digits.push(digits.map(|(_, alternative)| (alternative, below)));
    }
    let (words, mut at): (Vec<&str>, usize) = (words.iter().map(String::as_str).collect(), 0);
    let (mut found, mut between) = (Vec::<Mention>::new(), Vec::new());
    while at < words.len() {
        // After a number, `minus` subtracts.
        let subtracts = words[at] == "minus" && between.is_empty() && !found.is_empty();
        let is_pronoun = words[at] == "one"
            && (between.last().is_some_and(|last: &String| {
                ["each", "every", "the", "this", "that", "another", "which", "no", "any"]
                    .contains(&last.as_str())
            }) || words.get(at + 1) == Some(&"of")
                && between.last().is_none_or(|last| last != "only"));
        match numbers::read_start(&words[at..]).filter(|_| !subtracts && !is_pronoun) {
            Some((value, used)) => {
                let (alternative, below) =
                    in_digits[at..at + used].iter().flatten().next().copied().unwrap_or_default();
                let named_below = words.get(at + used).and_then(|word| denominator(word));
                at += used + usize::from(named_below.is_some());
                let below = below.or(named_below).unwrap_or(1.into());
                if let Some(value) = num_traits::CheckedDiv::checked_div(&value, &below) {
                    found.push(Mention {
                        value,
                        alternative,
                        before: std::mem::take(&mut between),
                        after: Vec::new(),
                    });
                }
            }
            None => {
                between.push(words[at].to_owned());
                if let Some(last) = found.last_mut() {
                    last.after.push(words[at].to_owned());
                }
                at += 1;
            }
        }
    }
    // Such as `3 out of 4`, which may be 3 or ¾.
    for index in 1..found.len() {
        if ["out of", "over", "in"].contains(&found[index].before.join(" ").as_str()) {
            found[index - 1].alternative =
                num_traits::CheckedDiv::checked_div(&found[index - 1].value, &found[index].value);
        }
    }
    found
}

/// Not `quarters` or `halves`, which are as often things that are counted.
fn denominator(word: &str) -> Option<Exact> {
    let names =
        ["half", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"];
    (2..)
        .zip(names)
        .find(|(_, name)| word.strip_suffix('s').unwrap_or(word) == *name)
        .map(|(value, _): (i128, _)| value.into())
}
