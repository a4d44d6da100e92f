//! Numbers in English words, each capitalised and without hyphens, and with place value written out.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;

use super::{Exact, decimal, exact};

/// As far as the names of `SCALES` go.
const MOST_DIGITS: usize = 18;

const SMALL: [&str; 20] = [
    "Zero",
    "One",
    "Two",
    "Three",
    "Four",
    "Five",
    "Six",
    "Seven",
    "Eight",
    "Nine",
    "Ten",
    "Eleven",
    "Twelve",
    "Thirteen",
    "Fourteen",
    "Fifteen",
    "Sixteen",
    "Seventeen",
    "Eighteen",
    "Nineteen",
];
const TENS: [&str; 8] =
    ["Twenty", "Thirty", "Forty", "Fifty", "Sixty", "Seventy", "Eighty", "Ninety"];
const SCALES: [&str; 5] = ["Thousand", "Million", "Billion", "Trillion", "Quadrillion"];

/// A hyphen after a letter, a digit or a bracket is no minus sign.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(^-|[\s(]-)?(\b(?:[0-9]{1,3}(?:[, ][0-9]{3})+\b|[0-9]+)(?:\.[0-9]+)?|\B\.[0-9]+)(\p{L}*)",
    )
    .expect("the pattern is valid")
});

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notation {
    #[default]
    Digits,
    /// 76 is `Seventy Six`.
    Words,
    /// 76 is `(7×10 + 6)`.
    Expanded,
}

/// The text with each number in that notation. Ordinals such as `4th`, and digits that end a word, stay.
pub fn rewrite(text: &str, notation: Notation) -> String {
    let rewritten = NUMBER.replace_all(text, |found: &Captures| {
        let (opening, digits) =
            (found.get(1).map_or("", |sign| sign.as_str()), found[2].replace([',', ' '], ""));
        let (before, sign) = opening.split_at(opening.len().saturating_sub(1));
        let unit = &found[3];
        let number = match notation {
            _ if ["st", "nd", "rd", "th"].contains(&unit) => None,
            Notation::Digits => None,
            Notation::Words => spell(&format!("{sign}{digits}"))
                .map(|words| if unit.is_empty() { words } else { words + " " }),
            Notation::Expanded => expand(&digits).map(|sum| format!("{sign}{sum}")),
        };
        number.map_or_else(|| found[0].to_owned(), |number| format!("{before}{number}{unit}"))
    });
    rewritten.into_owned()
}

/// From a decimal such as `-3.05`. `None` if it is none, or has over 18 digits on a side.
pub fn spell(number: &str) -> Option<String> {
    decimal(number)?;
    let unsigned = number.trim_start_matches(['-', '+']);
    let (whole, places) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.len().max(places.len()) > MOST_DIGITS || number.contains(['e', 'E']) {
        return None;
    }
    let whole: u64 = whole.parse().unwrap_or(0);
    let mut words = Vec::from_iter(number.starts_with('-').then_some("Negative"));
    words.extend((whole == 0).then_some(SMALL[0]));
    for power in (0..=SCALES.len()).rev() {
        let group = (whole / 1000_u64.pow(power as u32) % 1000) as usize;
        if group >= 100 {
            words.extend([SMALL[group / 100], "Hundred"]);
        }
        let rest = if group % 100 < 20 { group % 100 } else { group % 10 };
        words.extend((group % 100 >= 20).then(|| TENS[group % 100 / 10 - 2]));
        words.extend((rest > 0).then_some(SMALL[rest]));
        words.extend((group > 0 && power > 0).then(|| SCALES[power - 1]));
    }
    words.extend((!places.is_empty()).then_some("Point"));
    words.extend(places.bytes().map(|digit| SMALL[usize::from(digit - b'0')]));
    Some(words.join(" "))
}

fn expand(digits: &str) -> Option<String> {
    let (whole, places) = digits.split_once('.').unwrap_or((digits, ""));
    let upper = whole.chars().zip((0..whole.len()).rev()).map(|(digit, zeros)| match zeros {
        0 => (digit, String::new()),
        _ => (digit, format!("×1{}", "0".repeat(zeros))),
    });
    let lower = places
        .chars()
        .enumerate()
        .map(|(zeros, digit)| (digit, format!("×0.{}1", "0".repeat(zeros))));
    let terms: Vec<String> = upper
        .chain(lower)
        .filter(|(digit, _)| *digit != '0')
        .map(|(digit, place)| format!("{digit}{place}"))
        .collect();
    (digits.len() > 1 && !terms.is_empty()).then(|| format!("({})", terms.join(" + ")))
}

/// The value of a text that is one number in words, and no more.
pub fn read_words(text: &str) -> Option<Exact> {
    let words: Vec<&str> = text.split([' ', '-']).filter(|word| !word.is_empty()).collect();
    read_start(&words).filter(|(_, used)| *used == words.len()).map(|(value, _)| value)
}

fn position(list: &[&str], word: Option<&&str>) -> Option<i128> {
    let word = word?;
    (0..).zip(list).find(|(_, known)| known.eq_ignore_ascii_case(word)).map(|(index, _)| index)
}

fn is(word: Option<&&str>, any: &[&str]) -> bool {
    position(any, word).is_some()
}

/// The number that the words begin with, and how many of them it takes. The first may be in digits, as in `1.2 million`.
pub(crate) fn read_start(words: &[&str]) -> Option<(Exact, usize)> {
    let is_negative = is(words.first(), &["negative", "minus"]);
    let mut at = usize::from(is_negative);
    let scale_at =
        |at: usize| position(&SCALES, words.get(at)).map(|index| 1000_i128.pow(index as u32 + 1));
    if let Some(value) = words.get(at).and_then(|word| decimal(word)) {
        let scale = scale_at(at + 1).filter(|_| words[at].len() < 12);
        let value = value * exact(scale.unwrap_or(1));
        return Some((
            if is_negative { -value } else { value },
            at + 1 + usize::from(scale.is_some()),
        ));
    }
    let (mut total, mut ceiling) = (None, i128::MAX);
    loop {
        let joint = usize::from(total.is_some() && is(words.get(at), &["and"]));
        let Some((group, used)) = read_group(&words[(at + joint).min(words.len())..]) else {
            break;
        };
        let scale = scale_at(at + joint + used);
        if group * scale.unwrap_or(1) >= ceiling {
            break;
        }
        total = Some(total.unwrap_or(0) + group * scale.unwrap_or(1));
        at += joint + used + usize::from(scale.is_some());
        let Some(scale) = scale else { break };
        ceiling = scale;
    }
    let mut value = exact(total?);
    let digit_at = |at: usize| position(&SMALL[..10], words.get(at));
    if is(words.get(at), &["point"]) && digit_at(at + 1).is_some() {
        let digits: Vec<i128> = (at + 1..).map_while(digit_at).take(MOST_DIGITS).collect();
        value += exact(digits.iter().fold(0, |sum, digit| sum * 10 + digit))
            / exact(10_i128.pow(digits.len() as u32));
        at += 1 + digits.len();
    }
    Some((if is_negative { -value } else { value }, at))
}

/// Such as `twelve hundred and five`.
fn read_group(words: &[&str]) -> Option<(i128, usize)> {
    let is_round = is(words.get(1), &["hundred"]) || is(words.get(1), &SCALES);
    let (count, used) =
        if is(words.first(), &["a"]) && is_round { (1, 1) } else { read_below_100(words)? };
    if !is(words.get(used), &["hundred"]) {
        return Some((count, used));
    }
    let next = used + 1 + usize::from(is(words.get(used + 1), &["and"]));
    Some(match words.get(next..).and_then(read_below_100) {
        Some((rest, more)) => (count * 100 + rest, next + more),
        None => (count * 100, used + 1),
    })
}

fn read_below_100(words: &[&str]) -> Option<(i128, usize)> {
    let Some(tens) = position(&TENS, words.first()) else {
        return Some((position(&SMALL, words.first())?, 1));
    };
    let unit = position(&SMALL[1..10], words.get(1));
    Some(((tens + 2) * 10 + unit.map_or(0, |unit| unit + 1), 1 + usize::from(unit.is_some())))
}
