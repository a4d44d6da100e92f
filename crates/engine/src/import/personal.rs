//! Columns that say who or where someone is.

use std::net::IpAddr;

use tables::Table;

use super::cells::words;

/// Any of these makes a short heading personal.
const WORDS: &str = "name names surname firstname lastname fullname username nickname email mail \
    emailaddress ip ipaddr ipaddress address location latitude longitude phone telephone mobile token \
    referrer refurl postcode zip netid studentid matriculation dob birthday birthdate \
    sid uin sis login nome cognome nom prénom courriel vorname nachname matrikelnummer adresse naam nombre apellido apellidos correo";
const STARTS: [&str; 7] =
    ["recipient", "location", "external", "prolific", "workerid", "studentno", "mturk"];
/// Any of these makes a heading of any length personal.
const PHRASES: [&str; 21] = [
    "your name",
    "your full name",
    "your first name",
    "your last name",
    "your surname",
    "your email",
    "your e mail",
    "mail address",
    "your address",
    "your phone",
    "your mobile",
    "student id",
    "student number",
    "matriculation number",
    "prolific id",
    "worker id",
    "date of birth",
    "you born",
    "you were born",
    "you are born",
    "where do you live",
];

/// As in “Name a sorting algorithm”.
pub fn asks_to_name_a_thing(heading: &str) -> bool {
    let openings = ["name a ", "name an ", "name the ", "name one ", "name two ", "name three "];
    openings.iter().any(|opening| heading.to_lowercase().starts_with(opening))
}

pub fn is_heading(heading: &str) -> bool {
    let bare = |text: &str| words(&text.replace(|letter: char| letter.is_ascii_digit(), " "));
    // What is in brackets is a hint, as in `Name (first and last, please)`.
    let main = bare(heading.split('(').next().unwrap_or_default());
    let is_named_so = main.iter().any(|word| WORDS.split_whitespace().any(|known| known == word))
        || STARTS.iter().any(|start| main.concat().starts_with(start));
    main == ["student"]
        || main == ["id", "number"]
        || main.len() <= 4 && is_named_so && !asks_to_name_a_thing(heading)
        || PHRASES.iter().any(|phrase| bare(heading).join(" ").contains(phrase))
}

/// Most of a column's values are e-mail or network addresses, whatever its heading.
pub fn holds_addresses(table: &Table, column: usize) -> bool {
    let values = || {
        table
            .rows
            .iter()
            .map(|row| row.cells[column].trim())
            .filter(|cell| !cell.is_empty())
            .take(200)
    };
    let is_mail = |cell: &str| {
        !cell.contains(' ') && cell.split_once('@').is_some_and(|(_, host)| host.contains('.'))
    };
    2 * values().filter(|cell| is_mail(cell) || cell.parse::<IpAddr>().is_ok()).count()
        > values().count()
}
