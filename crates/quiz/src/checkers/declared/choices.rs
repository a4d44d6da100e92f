//! Which of a question's options a result names.

use serde_json::Value;

use crate::ResultKind;
use crate::reading::{Token, lex_grouping_if};

/// A last line that gives options to the letter, whatever they say, with where it begins.
pub fn copied(kind: ResultKind, answer: &str, choices: &[String]) -> Option<(usize, Value)> {
    let start = answer.trim_end().rfind('\n').map_or(0, |end| end + 1);
    let given = answer[start..].trim().strip_prefix("Answer: ")?;
    let mut named =
        if kind == ResultKind::Choices { given.split("; ").collect() } else { vec![given] };
    named.sort();
    named.dedup();
    let value = if kind == ResultKind::Choices { named.clone().into() } else { given.into() };
    named.iter().all(|name| choices.iter().any(|choice| choice == name)).then_some((start, value))
}

/// All of the line from the result's first token on, since tokens do not keep every sign.
fn typed<'a>(tokens: &[Token], answer: &'a str) -> Option<&'a str> {
    let start = tokens.first()?.span.start;
    let start = answer[..start].trim_end_matches(['$', '`', '"', '\'', '€', '£']).len();
    Some(answer[start..].lines().next()?.trim())
}

pub fn line(tokens: &[Token], answer: &str) -> Option<String> {
    let is_one_sentence = !tokens.iter().any(Token::ends_sentence);
    let text = answer.get(tokens.first()?.span.start..tokens.last()?.span.end)?;
    is_one_sentence.then(|| text.to_owned())
}

fn words(tokens: &[Token]) -> Vec<&str> {
    let mut words = Vec::from_iter(tokens.iter().map(|token| &*token.text));
    while words.last().is_some_and(|last| [".", "\n"].contains(last)) {
        words.pop();
    }
    words
}

/// Options can differ only in what tokens leave out, as `O(n)` and `o(n)` do. Then the text decides.
fn named<'a>(tokens: &[Token], answer: &str, choices: &'a [String]) -> Option<&'a String> {
    let is_alike = |choice: &&String| {
        let own = lex_grouping_if(choice.trim_end_matches('!'), &|_| false);
        words(&own) == words(tokens)
    };
    match Vec::from_iter(choices.iter().filter(is_alike))[..] {
        [only] => Some(only),
        ref several => {
            let typed = typed(tokens, answer)?.split(';').next()?.trim();
            several.iter().copied().find(|choice| *choice == typed)
        }
    }
}

pub fn one(tokens: &[Token], answer: &str, choices: &[String]) -> Option<String> {
    let bare = tokens.strip_prefix(&tokens[..usize::from(tokens.first()?.text == "-")])?;
    // It may be a factorial.
    let is_exclaimed = answer[tokens.last()?.span.end..].starts_with('!');
    named(tokens, answer, choices)
        .or_else(|| named(bare, answer, choices).filter(|_| !bare[0].is_joined))
        .filter(|choice| !is_exclaimed || choice.ends_with('!'))
        .cloned()
}

/// In alphabetical order, since the order of the options differs between respondents.
pub fn several(tokens: &[Token], answer: &str, choices: &[String]) -> Option<Vec<String>> {
    let split_at = |marks: &[&str]| {
        let parts =
            tokens.split(|token| marks.contains(&&*token.text)).filter(|part| !part.is_empty());
        parts.map(|part| one(part, answer, choices)).collect::<Option<Vec<_>>>()
    };
    let mut chosen = split_at(&[";", "\n"]).or_else(|| split_at(&[";", "\n", ",", "and"]))?;
    chosen.sort();
    chosen.dedup();
    Some(chosen)
}
