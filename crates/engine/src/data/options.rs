//! The options of a multiple-choice bank, and which of them each answer names.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use tables::{Row, Table};

use crate::{Error, Result};

pub const LISTS: &[&str] = &["choices", "options"];
const PREFIXES: [&str; 4] = ["choice", "option", "answer", ""];

/// How a whole file names its right options.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Text,
    Letter,
    FromZero,
    FromOne,
}

/// Such as `a`, `option_b` or `choice3`.
pub fn is_column(name: &str) -> bool {
    PREFIXES.iter().any(|prefix| {
        let rest = name.strip_prefix(prefix).unwrap_or_default().trim_start_matches(['_', '-']);
        matches!(rest.as_bytes(), [b'a'..=b'j']) || !prefix.is_empty() && rest.parse::<u8>().is_ok()
    })
}

/// An empty cell keeps its place, since letters count it.
pub fn of_row(table: &Table, row: &Row) -> Vec<String> {
    let cells = || table.columns.iter().zip(row.cells.iter());
    let options = match cells().find(|(name, _)| LISTS.contains(&name.as_str())) {
        Some((_, list)) => listed(list),
        None => {
            let mut own = Vec::from_iter(cells().filter(|(name, _)| is_column(name)));
            own.sort_by_key(|(name, _)| (name.len(), *name));
            own.into_iter().map(|(_, cell)| cell.to_owned()).collect()
        }
    };
    options.iter().map(|option| Vec::from_iter(option.split_whitespace()).join(" ")).collect()
}

/// As JSON or as Python prints a list, or else one to a line, or between bars or semicolons.
fn listed(cell: &str) -> Vec<String> {
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"'([^']*)'|"([^"]*)""#).expect("the pattern is valid"));
    let cell = cell.trim();
    if let Some(options) = serde_json::from_str(cell).ok().as_ref().and_then(of_json) {
        return options;
    }
    if cell.starts_with("['") || cell.starts_with("[\"") {
        return QUOTED
            .captures_iter(cell)
            .map(|found| found.extract::<1>().1[0].to_owned())
            .collect();
    }
    // A bare bar may be part of an option, as in O(|V|).
    let separator = ["\n", " | ", ";"].into_iter().find(|mark| cell.contains(mark));
    cell.split(separator.unwrap_or("|")).map(str::to_owned).collect()
}

/// In the order of their labels, if they have any.
fn of_json(json: &Value) -> Option<Vec<String>> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let mut labelled: Vec<(String, String)> = match (json, json["text"].as_array()) {
        (_, Some(texts)) => texts
            .iter()
            .enumerate()
            .map(|(place, own)| (text(&json["label"][place]), text(own)))
            .collect(),
        (Value::Array(options), _) => options
            .iter()
            .map(|own| (text(&own["label"]), text(own.get("text").unwrap_or(own))))
            .collect(),
        (Value::Object(options), _) => {
            options.iter().map(|(label, own)| (label.clone(), text(own))).collect()
        }
        _ => return None,
    };
    labelled.sort_by_key(|(label, _)| (label.len(), label.to_lowercase()));
    Some(labelled.into_iter().map(|(_, option)| option).collect())
}

/// Such as “Both B and D”, which means nothing once the options are shuffled.
pub fn names_others(option: &str) -> bool {
    static LETTERS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\b[A-E]|\([a-e]\)),? (and|or|nor|&) ([A-E]\b|\([a-e]\))")
            .expect("the pattern is valid")
    });
    LETTERS.is_match(option)
}

fn is_word(text: &str) -> bool {
    text.matches(char::is_alphabetic).count() > 1 && text.contains(char::is_lowercase)
}

impl Naming {
    fn place(self, name: &str, options: &[String]) -> Option<usize> {
        let place = match self {
            Self::Text => options.iter().position(|option| option == name).or_else(|| {
                options.iter().position(|option| option.to_lowercase() == name.to_lowercase())
            })?,
            Self::Letter => {
                let name = name.to_ascii_lowercase();
                match name.trim_start_matches("option ").trim_matches(['(', ')', '.']).as_bytes() {
                    [letter @ b'a'..=b'z'] => usize::from(letter - b'a'),
                    _ => return None,
                }
            }
            Self::FromZero => name.parse().ok()?,
            Self::FromOne => name.parse::<usize>().ok()?.checked_sub(1)?,
        };
        options.get(place).is_some_and(|option| !option.is_empty()).then_some(place)
    }

    fn right(self, answer: &str, options: &[String]) -> Option<Vec<String>> {
        let answer = Vec::from_iter(answer.split_whitespace()).join(" ");
        let names = match self {
            _ if self.place(&answer, options).is_some() => vec![answer],
            Self::Text => listed(&answer),
            // A word is no run of letters.
            Self::Letter if answer.split([' ', ',', ';']).any(is_word) => return None,
            Self::Letter => answer.matches(char::is_alphanumeric).map(str::to_owned).collect(),
            _ => listed(&answer.replace(", ", ",").replace(',', ";").replace(['[', ']'], "")),
        };
        let places: Option<Vec<usize>> =
            names.iter().map(|name| self.place(name.trim(), options)).collect();
        places
            .filter(|places| !places.is_empty())
            .map(|places| places.into_iter().map(|place| options[place].clone()).collect())
    }

    fn words(self) -> &'static str {
        match self {
            Self::Text => "the options themselves",
            Self::Letter => "their letters",
            Self::FromZero => "their numbers from 0",
            Self::FromOne => "their numbers from 1",
        }
    }
}

/// Each row is its place in the file, its answer and its options. Gives the right options of each.
pub fn right(rows: &[(&str, &str, &[String])]) -> Result<Vec<Vec<String>>> {
    let read = |naming: Naming| {
        let each = rows.iter().map_while(|(_, answer, options)| naming.right(answer, options));
        (naming, Vec::from_iter(each))
    };
    let mut readings =
        Vec::from([Naming::Text, Naming::Letter, Naming::FromZero, Naming::FromOne].map(read));
    let furthest = readings.iter().map(|(_, right)| right.len()).max().unwrap_or_default();
    if let Some((place, answer, _)) = rows.get(furthest) {
        return Err(Error::Invalid(format!(
            "{place}: the answer `{answer:.60}` is none of its options. Give each answer as the option itself, or each as its letter."
        )));
    }
    readings.retain(|(_, right)| right.len() == rows.len());
    let (naming, right) = readings.remove(0);
    match readings.iter().find(|(_, other)| *other != right) {
        None => Ok(right),
        Some((other, _)) => Err(Error::Invalid(format!(
            "The answers could be {} or {}, which would give different keys. Write each answer as its option’s letter or text instead.",
            naming.words(),
            other.words()
        ))),
    }
}
