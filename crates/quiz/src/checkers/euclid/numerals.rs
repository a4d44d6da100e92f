//! Numbers that are written in words, or with their thousands set apart.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::arithmetic::remainders;

const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// Such words stay words where it is unclear that they give a value.
pub fn is_spelled_value(word: &str) -> bool {
    spelled_number(word).is_some_and(|value| value > 2) || matches!(word, "hundred" | "thousand")
}

pub fn spelled_number(word: &str) -> Option<i64> {
    let names = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                 fourteen fifteen sixteen seventeen eighteen nineteen";
    (0..).zip(names.split(' ')).find_map(|(value, name)| (name == word).then_some(value))
}

/// Turns "thirty-four" into 34, unless it could be part of a larger number.
pub fn tens_in_digits(text: String) -> String {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        let units = "one|two|three|four|five|six|seven|eight|nine";
        Regex::new(&format!(r"\b({})(?:[- ]?({units}))?\b", TENS.join("|")))
            .expect("a valid pattern")
    });
    if text.contains("hundred") || text.contains("thousand") {
        return text;
    }
    let digits = |found: &Captures| {
        let tens = TENS.iter().position(|word| *word == &found[1]).unwrap_or(0) + 2;
        let units = found.get(2).and_then(|word| spelled_number(word.as_str())).unwrap_or(0);
        format!("{tens}{units}")
    };
    NUMBER.replace_all(&text, digits).into_owned()
}

/// `4.088` and `4 088` have other readings, so only the numbers of the true trace are joined, and
/// only if the larger input is written that way.
pub fn without_grouping(answer: &str, larger: i64, smaller: i64) -> String {
    let mut text = answer.to_owned();
    for mark in [".", " ", "'", "’", "\u{a0}", "\u{2009}", "\u{202f}", r"\,"] {
        if larger >= 1000 && text.contains(&grouped(larger, mark)) {
            for number in [larger].into_iter().chain(remainders(larger, smaller)) {
                text = text.replace(&grouped(number, mark), &number.to_string());
            }
        }
    }
    text
}

fn grouped(number: i64, mark: &str) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{}{mark}{:03}", grouped(thousands, mark), number % 1000),
    }
}

/// Splits at each comma, except where it groups the thousands of a number up to `largest`.
pub fn join_thousands(piece: &str, largest: i64) -> Vec<String> {
    let mut numbers: Vec<String> = Vec::new();
    for group in piece.split(',') {
        let fits = |start: &str| {
            group.len() == 3
                && start.len() <= 12
                && format!("{start}{group}").parse().is_ok_and(|n: i64| n <= largest)
        };
        match numbers.last_mut() {
            Some(start) if fits(start) => *start += group,
            _ => numbers.push(group.into()),
        }
    }
    numbers
}
