//! Matches short phrases against tokens.

use super::expression::is_operator;
use super::tokens::Tokens;

/// The numbers that a phrase named, and where it ended.
#[derive(Clone, Copy)]
pub struct Found {
    numbers: [Option<i64>; 26],
    pub end: usize,
}

impl Found {
    pub fn get(&self, name: u8) -> Option<i64> {
        *self.numbers.get(usize::from(name.checked_sub(b'A')?))?
    }
}

/// In a phrase, a capital names a number, `a|b` is either word, and `~` marks an optional part.
/// A phrase does not end in the middle of a calculation.
pub fn find(tokens: &Tokens, at: usize, phrase: &str) -> Option<Found> {
    continue_with(tokens, phrase, Found { numbers: [None; 26], end: at })
}

pub fn occurs(tokens: &Tokens, phrases: &[&str]) -> bool {
    (0..tokens.len()).any(|at| phrases.iter().any(|phrase| find(tokens, at, phrase).is_some()))
}

fn continue_with(tokens: &Tokens, phrase: &str, found: Found) -> Option<Found> {
    let at = found.end;
    if phrase.is_empty() {
        let interrupts = tokens.before(at) == "#"
            && is_operator(tokens.text(at))
            && matches!(tokens.text(at + 1), "#" | "(");
        return (!interrupts).then_some(found);
    }
    let (part, rest) = phrase.split_once(' ').unwrap_or((phrase, ""));
    let choices = part.trim_start_matches('~');
    let mut next = Found { end: at + 1, ..found };
    let matches = match choices.as_bytes() {
        [name @ b'A'..=b'Z'] => {
            next.numbers[usize::from(name - b'A')] = tokens.number(at);
            tokens.number(at).is_some()
        }
        _ => {
            at < tokens.len()
                && choices
                    .as_bytes()
                    .split(|&byte| byte == b'|')
                    .any(|word| word == tokens.text(at).as_bytes())
        }
    };
    let with_part = matches.then(|| continue_with(tokens, rest, next)).flatten();
    with_part.or_else(|| part.starts_with('~').then(|| continue_with(tokens, rest, found))?)
}
