//! Reasons to take a column for a question that the study does not define. Without one it is not stored.

use std::collections::HashSet;

use quiz::Score;
use tables::Table;

use super::cells::{self, words};
use super::personal;
use super::survey_tools::Heading;

const SAMPLED: usize = 200;
const TASKS: &str = "why how what which explain give find write prove show describe compute calculate \
    trace solve run apply evaluate implement construct draw answer response solution explanation proof \
    antwort réponse respuesta risposta";
/// A heading with one of these asks who someone is.
const IDENTITY: &str = "who whom name names surname nombre apellido apellidos cuenta quién nome cognome chiami matricola \
    nom prénom qui namen wer matrikelnummer naam";
/// With one of these it may.
const ADDRESSING: &str = "you your yourself tu tuo tua ti te ton ta vous votre du dein deine dich ihr ihre sie usted su seu sua você je jij jouw";
/// What a grader or the tool wrote.
const ABOUT_ANSWERS: &str = "comment comments feedback notes remarks kommentar commentaire points punkte puntos score marks total \
    right correct richtige correcta correcte";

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

fn has(heading: &Heading, list: &str) -> bool {
    words(&heading.text).iter().any(|own| list.split_whitespace().any(|word| word == own))
}

/// Even a tool's own mark does not make such a column a question.
pub fn is_about_the_person(table: &Table, column: usize, heading: &Heading) -> bool {
    let values = values(table, column);
    let may_be_a_name = |value: &str| {
        value.split_whitespace().count() <= 4
            && !value.contains(|sign: char| sign.is_numeric() || "()=+".contains(sign))
    };
    // Long numbers are what a sum with long numbers comes to.
    let is_a_sum = heading.text.matches(char::is_numeric).count() > 2;
    has(heading, IDENTITY) && !personal::asks_to_name_a_thing(&heading.text) && !is_a_sum
        || has(heading, ADDRESSING) && mostly_differ(&values) && most(&values, may_be_a_name)
        || seems_to_identify(table, column) && !is_a_sum
}

pub fn is_question(table: &Table, column: usize, heading: &Heading) -> bool {
    let (values, text) = (values(table, column), &heading.text);
    // Some scripts have no spaces.
    let is_prose = |value: &str| {
        value.split_whitespace().count() >= 5 || value.contains('\n') || value.len() >= 40
    };
    let is_the_wording = values.len() > 1
        && values.iter().all(|value| *value == values[0])
        && values[0].split_whitespace().count() > 2;
    let is_of_the_tool = words(text)
        .iter()
        .take(2)
        .any(|own| ABOUT_ANSWERS.split_whitespace().any(|word| word == own));
    if is_the_wording || is_of_the_tool || is_about_the_person(table, column, heading) {
        return false;
    }
    let is_code = |name: &str| {
        let number = name.trim_start_matches(char::is_alphabetic);
        (1..=3).contains(&(name.len() - number.len())) && number.starts_with(char::is_numeric)
    };
    let asks = text.contains(['?', '？']);
    let sets_a_task = has(heading, TASKS)
        || personal::asks_to_name_a_thing(text)
        || asks && text.contains(char::is_numeric);
    let may_ask = asks || is_prose(text) || heading.names().any(is_code);
    let is_small_number =
        |value: &str| value.parse::<f64>().is_ok_and(|number| number.abs() < 1000.0);
    sets_a_task
        || may_ask
            && (!mostly_differ(&values)
                || most(&values, |value| is_prose(value) || is_small_number(value)))
}

/// A few words among them, such as `absent`, are then refused by name.
pub fn holds_scores(table: &Table, column: usize, range: (Score, Score)) -> bool {
    let values = values(table, column);
    let is_fault = |value: &&&str| cells::score(value, range).is_err();
    let faults = Vec::from_iter(values.iter().filter(is_fault));
    let has_a_score = values.iter().any(|value| matches!(cells::score(value, range), Ok(Some(_))));
    has_a_score
        && 3 * faults.len() <= values.len()
        && faults.iter().all(|value| !value.contains(char::is_numeric))
}

pub fn holds_numbers(table: &Table, column: usize) -> bool {
    most(&values(table, column), |value| cells::score(value, (0.into(), 999.into())).is_ok())
}
