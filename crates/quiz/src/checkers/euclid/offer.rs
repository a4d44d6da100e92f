//! Finds the one number that an answer offers for a named unknown.

use super::expression::{Chain, Expression, Operator, is_operator};
use super::numerals::spelled_number;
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

struct Mention {
    value: i64,
    strength: Strength,
    end: usize,
}

const CONTRASTS: &str = "but however although though better instead impossible fewest avoid";
/// These tell against a value only in the sentence that names it.
const COMPLAINTS: &str = "few too quick quickly fast bad poor tempting";

const LEADS: [&str; 6] = [
    "answer|boxed|solution|choice ~is|:|=|\n ~: ~\n",
    "pick|picked|choose|chose|select|selected|use|take",
    "go|went|going with",
    "best|optimal ~value|number|one is|:",
    "so ~its|thats",
    "its",
];

/// The error says why there is no single offer. `explains(offer, number)` says whether a number
/// belongs to a check of that offer; any other that follows the offer could be a rival.
pub fn find_offer(
    tokens: &Tokens,
    name: &str,
    explains: impl Fn(i64, i64) -> bool,
) -> Result<Offer, String> {
    let mentions = mentions(tokens, name);
    let values = |strength| -> Vec<i64> {
        mentions
            .iter()
            .filter(|mention| mention.strength == strength)
            .map(|mention| mention.value)
            .collect()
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
    let doubt = find_doubt(tokens).or_else(|| {
        // A lone "x = 34:" that opens the answer heads its own check.
        let heading = mentions.first().filter(|first| first.end == 3 && tokens.text(3) == ":");
        let last = mentions.iter().rfind(|mention| mention.strength != Strength::Trial);
        let Some(last) = last.or(heading) else {
            return Some(format!("it may only be trying {value}"));
        };
        let later = || last.end..tokens.len();
        let is_calculated = |at: usize| {
            is_operator(tokens.before(at))
                || is_operator(tokens.text(at + 1))
                || tokens.before(at) == "=" && tokens.before(at - 1) == "#"
        };
        let rival = later()
            .filter(|at| !is_calculated(*at))
            .filter_map(|at| tokens.number(at).or(spelled_number(tokens.text(at))))
            .find(|number| !explains(value, *number));
        let mut comment = later().map(|at| tokens.text(at)).take_while(|text| !ends_sentence(text));
        let may_reject = is_denied(tokens, value)
            || later().any(|at| is_among(tokens.text(at), CONTRASTS))
            || comment.any(|text| is_among(text, COMPLAINTS))
            || phrase::occurs(tokens, &["no such|solution|answer|valid", "not exist|exists"]);
        if may_reject {
            Some(format!("it may reject {value}"))
        } else if has_late_alternative(tokens, value) {
            Some("it offers an alternative".into())
        } else {
            let rival = Some(last.value).filter(|other| *other != value).or(rival)?;
            Some(format!("it goes on to mention {rival}"))
        }
    });
    Ok(Offer { value, doubt })
}

fn mentions(tokens: &Tokens, name: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let Some(chain) = Chain::parse(tokens, at) else {
            at += 1;
            continue;
        };
        let value = chain.sides.last().and_then(Expression::number);
        // As in "GCD(55, 34) takes the most steps".
        if let [call] = chain.sides.as_slice()
            && let Some((_, value)) = call.numbers(Operator::Gcd)
            && is_praised(tokens, &chain)
        {
            mentions.push(Mention { value, strength: Strength::Implied, end: chain.end });
        }
        if let Some((value, strength)) = value.zip(strength(tokens, &chain, name)) {
            mentions.push(Mention { value, strength, end: chain.end });
        }
        at = chain.end;
    }
    mentions
}

fn strength(tokens: &Tokens, chain: &Chain, name: &str) -> Option<Strength> {
    let after = tokens.text(chain.end);
    let is_lone = chain.sides.len() == 1;
    let is_algebra =
        after == "(" && tokens.text(chain.end + 1).len() == 1 && tokens.text(chain.end + 2) == ")"
            || is_operator(after) && after != "-"
            || is_among(after, "k q m n t < > ≤ ≥ = more less greater larger smaller bigger times")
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
        let is_trial = is_among(
            before,
            "suppose assume try trying if for when with test testing check checking or like",
        ) || is_among(after, ": or")
            || is_listed;
        return Some(if is_trial { Strength::Trial } else { Strength::Stated });
    }
    if !is_lone || is_listed {
        return None;
    }
    let is_opening = chain.start == 0 && (ends_value(after) || after == "its");
    let is_led =
        ends_value(after) && after != ":" && LEADS.iter().any(|phrase| lead(phrase).is_some());
    if is_opening || is_praised(tokens, chain) || is_led {
        return Some(Strength::Stated);
    }
    let is_last = (chain.end..tokens.len()).all(|at| ends_sentence(tokens.text(at)));
    let is_implied = lead("which|that|it|steps is").is_some() && ends_value(after)
        || is_last && is_among(tokens.before(chain.start), "is -> : . be \n")
        || is_last && lead("number|one|it|that ,").is_some();
    (is_implied && chain.sides[0].number() != Some(0)).then_some(Strength::Implied)
}

fn is_praised(tokens: &Tokens, chain: &Chain) -> bool {
    let praises = ["is ~our|my answer|best|choice", "gives|takes|has|needs most|maximum|longest"];
    praises.iter().any(|praise| phrase::find(tokens, chain.end, praise).is_some())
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
