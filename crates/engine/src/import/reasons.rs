//! Reasons to take a column for a question that the study does not define. Without one it is not stored.

use std::collections::HashSet;

use quiz::Score;
use tables::Table;

use super::cells::{self, words};
use super::survey_tools::Heading;

const SAMPLED: usize = 200;
const TASKS: &str = "why how what which explain give find write prove show describe compute calculate \
    trace solve run apply evaluate implement construct draw";
/// A heading with one of these may ask about the person, and not the subject.
const ADDRESSING: &str = "you your yourself who tu tuo tua ti te ton ta vous votre du dein deine dich ihr ihre sie usted su seu sua você je jij jouw";

fn values(table: &Table, column: usize) -> Vec<&str> {
    let cells = table.rows.iter().map(|row| row.cells[column].trim());
    cells.filter(|cell| !cell.is_empty()).take(SAMPLED).collect()
}

fn most(values: &[&str], holds: impl Fn(&str) -> bool) -> bool {
    2 * values.iter().filter(|value| holds(value)).count() > values.len()
}

fn mostly_differ(values: &[&str]) -> bool {
    5 * HashSet::<&&str>::from_iter(values).len() > 3 * values.len()
}

/// Its values differ for everyone, and are shaped like names or students' numbers.
pub fn seems_to_identify(table: &Table, column: usize) -> bool {
    let is_name = |value: &str| {
        let is_capitalised = |word: &str| {
            word.starts_with(char::is_uppercase)
                && word.chars().all(|letter| letter.is_alphabetic() || "-'’.,".contains(letter))
        };
        (2..=4).contains(&value.split_whitespace().count())
            && value.split_whitespace().all(is_capitalised)
    };
    let is_number = |value: &str| {
        value.matches(char::is_numeric).count() >= 6
            && value.chars().all(|letter| letter.is_alphanumeric() || letter == '-')
    };
    let values = values(table, column);
    mostly_differ(&values) && most(&values, |value| is_name(value) || is_number(value))
}

pub fn is_question(table: &Table, column: usize, heading: &Heading) -> bool {
    let (values, said) = (values(table, column), words(&heading.text));
    let has = |list: &str| list.split_whitespace().any(|word| said.iter().any(|own| own == word));
    let is_code = |name: &str| {
        let number = name.trim_start_matches(char::is_alphabetic);
        number.len() < name.len() && number.trim_start().starts_with(char::is_numeric)
    };
    let may_ask = heading.text.contains('?') || said.len() >= 5 || heading.names().any(is_code);
    let shortest_prose = if may_ask || has(TASKS) { 5 } else { 9 };
    if most(&values, |value| {
        value.contains('\n') || value.split_whitespace().count() >= shortest_prose
    }) {
        return true;
    }
    if has(ADDRESSING) || seems_to_identify(table, column) {
        return false;
    }
    let is_small_number =
        |value: &str| value.parse::<f64>().is_ok_and(|number| number.abs() < 1000.0);
    has(TASKS) || may_ask && (!mostly_differ(&values) || most(&values, is_small_number))
}

pub fn holds_scores(table: &Table, column: usize, range: (Score, Score)) -> bool {
    let scores =
        Vec::from_iter(values(table, column).into_iter().map(|cell| cells::score(cell, range)));
    scores.iter().all(Result::is_ok) && scores.iter().any(|score| matches!(score, Ok(Some(_))))
}
