//! Finds the one number that an answer offers for a named unknown.

use super::expression::{Chain, Expression, is_operator};
use super::phrase;
use super::tokens::{Tokens, ends_sentence, ends_value, is_among};
use super::wording::{find_doubt, is_denied};

pub struct Offer {
    pub value: i64,
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Strength {
    /// One candidate among others: "try y = 26".
    Trial,
    /// The offer only if nothing else is: "the one before it, which is 34".
    Implied,
    Stated,
}

const LEADS: [&str; 6] = [
    "answer|boxed|solution|choice ~is|:|=|\n ~: ~\n",
    "pick|picked|choose|chose|select|selected|use|take",
    "go|went|going with",
    "best|optimal ~value|number|one is|:",
    "so ~its|thats",
    "its",
];

/// The error says why there is no single offer.
pub fn find_offer(tokens: &Tokens, name: &str) -> Result<Offer, String> {
    let mentions = mentions(tokens, name);
    let values = |strength| -> Vec<i64> {
        mentions.iter().filter(|mention| mention.1 == strength).map(|mention| mention.0).collect()
    };
    let [stated, implied, trials] =
        [Strength::Stated, Strength::Implied, Strength::Trial].map(values);
    let offers = [&stated, &implied, &trials].into_iter().find(|values| !values.is_empty());
    let Some([value, others @ ..]) = offers.map(Vec::as_slice) else {
        return Err(format!("found no value for {name}"));
    };
    let value = *value;
    if let Some(other) = others.iter().find(|other| **other != value) {
        return Err(format!("offers both {value} and {other}"));
    }
    let last_word = mentions.iter().rfind(|(_, strength)| *strength != Strength::Trial);
    let doubt = find_doubt(tokens).or_else(|| {
        let doubt = if is_denied(tokens, value) {
            format!("it may deny {value}")
        } else if has_late_alternative(tokens, value) {
            "it offers an alternative".into()
        } else if let Some((other, _)) = last_word.filter(|(last, _)| *last != value) {
            format!("it ends with {other}")
        } else if last_word.is_none() {
            format!("it may only be trying {value}")
        } else {
            return None;
        };
        Some(doubt)
    });
    Ok(Offer { value, doubt })
}

fn mentions(tokens: &Tokens, name: &str) -> Vec<(i64, Strength)> {
    let mut mentions = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let Some(chain) = Chain::parse(tokens, at) else {
            at += 1;
            continue;
        };
        let value = chain.sides.last().and_then(Expression::number);
        mentions.extend(value.zip(strength(tokens, &chain, name)));
        at = chain.end;
    }
    mentions
}

fn strength(tokens: &Tokens, chain: &Chain, name: &str) -> Option<Strength> {
    let after = tokens.text(chain.end);
    let is_lone = chain.sides.len() == 1;
    let is_algebra = after == "(" && tokens.text(chain.end + 2) == ")"
        || is_operator(after) && after != "-"
        || is_among(after, "k q m n t < > ≤ ≥ =")
        || after == name && tokens.text(chain.end + 1) != "=";
    if is_algebra || after == "-" && tokens.text(chain.end + 1).len() == 1 {
        return None;
    }
    let lead = |phrase: &str| {
        (chain.start.saturating_sub(6)..chain.start).find(|start| {
            phrase::find(tokens, *start, phrase).is_some_and(|found| found.end == chain.start)
        })
    };
    let is_listed = is_among(after, "or , and") && tokens.text(chain.end + 1) == "#" && {
        let next = Chain::parse(tokens, chain.end + 1);
        next.is_some_and(|next| next.sides.len() == 1 && ends_value(tokens.text(next.end)))
    };
    let naming = format!("{name} ~must|should|has|can ~to|only =|is|be|: ~\n ~boxed|f ~=");
    if let Some(start) = lead(&naming) {
        let before = tokens.before(start);
        if is_operator(before) || is_among(before, "by | divides") || is_coefficient(tokens, start)
        {
            return None;
        }
        let is_trial =
            is_among(before, "try trying if for when with test testing check checking or like")
                || is_among(after, ": or")
                || is_listed;
        return Some(if is_trial { Strength::Trial } else { Strength::Stated });
    }
    if !is_lone || is_listed {
        return None;
    }
    let is_opening = chain.start == 0 && (ends_value(after) || after == "its");
    let is_praised =
        ["is ~our|my answer|best|choice", "gives|takes|has|needs most|maximum|longest"]
            .iter()
            .any(|praise| phrase::find(tokens, chain.end, praise).is_some());
    let is_led =
        ends_value(after) && after != ":" && LEADS.iter().any(|phrase| lead(phrase).is_some());
    if is_opening || is_praised || is_led {
        return Some(Strength::Stated);
    }
    let is_last = (chain.end..tokens.len()).all(|at| ends_sentence(tokens.text(at)));
    let is_implied = lead("which|that|it is").is_some() && ends_value(after)
        || is_last && is_among(tokens.before(chain.start), "is -> : . be \n");
    (is_implied && chain.sides[0].number() != Some(0)).then_some(Strength::Implied)
}

/// The number before the name, as in "2y = 14".
fn is_coefficient(tokens: &Tokens, name: usize) -> bool {
    tokens.before(name) == "#" && is_among(tokens.text(name.wrapping_sub(2)), "\n + - , : so")
}

/// Candidates are listed before the choice is made; an "or" at its last mention leaves it open.
fn has_late_alternative(tokens: &Tokens, value: i64) -> bool {
    let last = (0..tokens.len()).rfind(|at| tokens.number(*at) == Some(value)).unwrap_or(0);
    (last.saturating_sub(3)..tokens.len()).any(|at| {
        is_among(tokens.text(at), "or either alternatively also")
            && (at.saturating_sub(2)..at + 4)
                .any(|near| tokens.number(near).is_some_and(|n| n != value))
    })
}
