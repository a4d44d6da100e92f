//! A result's tokens as values and the marks between them.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::numbers::{self, Exact};
use crate::reading::{Token, text_at};

const INFINITIES: [&str; 4] = ["∞", "inf", "infinity", "infty"];

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// An infinite one is the text `∞`.
    Number(Value),
    /// As it was typed, with its first token.
    Word(String, Token),
    Arrow,
    Dash,
    /// A comma, a bar or the like.
    Gap,
    /// A colon or an equals sign, before which may be a label.
    Colon,
    Open,
    Close,
    /// A line's end, or a semicolon.
    Break,
}

/// The texts among a question's values, which a result may name.
pub struct Labels(BTreeSet<String>);

pub fn number(value: &Exact) -> Value {
    numbers::small(value).map_or_else(|| json!(numbers::to_f64(value)), Value::from)
}

pub fn only_infinity(tokens: &[Token]) -> Option<Value> {
    let texts =
        Vec::from_iter(tokens.iter().map(|token| &*token.text).filter(|text| *text != "\\"));
    matches!(texts[..], [only] if INFINITIES.contains(&only)).then(|| "∞".into())
}

/// `None` if there is anything else in it.
pub fn of(tokens: &[Token], answer: &str) -> Option<Vec<Piece>> {
    let (mut pieces, mut at) = (Vec::new(), 0);
    while let Some(token) = tokens.get(at) {
        let opens_line = matches!(pieces.last(), None | Some(Piece::Break));
        let follows_value =
            token.is_joined && matches!(pieces.last(), Some(Piece::Number(_) | Piece::Word(..)));
        let is_sign = token.text == "-"
            && !follows_value
            && tokens.get(at + 1).is_some_and(|next| next.is_joined);
        if let Some((value, end)) = number_at(tokens, at + usize::from(is_sign), is_sign) {
            pieces.push(Piece::Number(value));
            at = end;
            continue;
        }
        let mut end = at + 1;
        match &*token.text {
            _ if token.is_word() => {
                let goes_on = |next: &Token| {
                    next.is_joined && (next.is_word() || next.number.is_some() || next.text == "_")
                };
                end += tokens[end..].iter().take_while(|next| goes_on(next)).count();
                let word = answer.get(token.span.start..tokens[end - 1].span.end)?;
                pieces.push(Piece::Word(word.to_owned(), token.clone()));
            }
            "-" | "*" | "•" if opens_line => {}
            "\\" | "+" if INFINITIES.contains(&text_at(tokens, end)) => {}
            "->" | "=>" | ">" => pieces.push(Piece::Arrow),
            "-" | "—" => pieces.push(Piece::Dash),
            "\n" | ";" => pieces.push(Piece::Break),
            "," | "|" => pieces.push(Piece::Gap),
            ":" | "=" => pieces.push(Piece::Colon),
            "(" | "[" | "{" => pieces.push(Piece::Open),
            ")" | "]" | "}" => pieces.push(Piece::Close),
            "/" if tokens.get(end).is_some_and(Token::is_word) => pieces.push(Piece::Break),
            // After the number of a line, or at its end.
            "." if text_at(tokens, end) == "\n"
                || at == 1
                || text_at(tokens, at.checked_sub(2)?) == "\n" =>
            {
                pieces.push(Piece::Gap);
            }
            _ => return None,
        }
        at = end;
    }
    Some(pieces)
}

/// With where it ends.
fn number_at(tokens: &[Token], at: usize, is_negative: bool) -> Option<(Value, usize)> {
    let token = tokens.get(at)?;
    if INFINITIES.contains(&&*token.text) {
        return Some((if is_negative { "-∞" } else { "∞" }.into(), at + 1));
    }
    let (mut value, mut end) = (token.number.clone().filter(|_| !token.is_word())?, at + 1);
    // With spaces, the slash may stand between rows.
    let below =
        tokens.get(at + 2).filter(|below| below.is_joined).and_then(|below| below.number.clone());
    if let Some(below) =
        below.filter(|below| text_at(tokens, at + 1) == "/" && *below != numbers::exact(0))
    {
        (value, end) = (value / below, at + 3);
    }
    Some((number(&if is_negative { -value } else { value }), end))
}

impl Labels {
    pub fn of<'a>(values: impl IntoIterator<Item = &'a Value>) -> Self {
        let (mut labels, mut waiting) = (BTreeSet::new(), Vec::from_iter(values));
        while let Some(value) = waiting.pop() {
            match value {
                Value::String(text) => drop(labels.insert(text.clone())),
                Value::Array(parts) => waiting.extend(parts),
                Value::Object(fields) => waiting.extend(fields.values()),
                _ => {}
            }
        }
        Self(labels)
    }

    /// As the question spells it. An unknown word is no value, unless it is one letter with any digits.
    pub fn spelling(&self, word: &str) -> Option<String> {
        let alike = Vec::from_iter(
            self.0.iter().filter(|label| label.to_lowercase() == word.to_lowercase()),
        );
        let is_short = word.chars().skip(1).all(|letter| letter.is_ascii_digit());
        match alike[..] {
            [only] => Some(only.clone()),
            _ => (is_short || self.0.contains(word)).then(|| word.to_owned()),
        }
    }
}
