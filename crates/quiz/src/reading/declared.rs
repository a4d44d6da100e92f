//! Finds the result that an answer closes with, where that is marked as its result.

use std::sync::LazyLock;

use super::lexer::{BOX_END, BOX_START};
use super::matcher::Matcher;
use super::{Grammar, Token, text_at};

/// No result with its marker is longer, and no sign-off is longer than a tenth of it.
const LONGEST_CLOSING: usize = 1200;

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("declared.grammar")]));

/// Where the longest clause with this tag ends, if one begins at `at`.
fn clause_end(tag: &str, tokens: &[Token], at: usize) -> Option<usize> {
    let matcher = Matcher::new(tokens, &());
    let patterns = GRAMMAR.clauses.iter().filter(|(own, _)| *own == tag);
    patterns.flat_map(|(_, pattern)| matcher.matches(pattern, at)).map(|found| found.end).max()
}

/// Where the text ends, without its last stops and any sign-offs.
pub fn before_sign_off(tokens: &[Token]) -> usize {
    let mut end = tokens.len();
    loop {
        while end > 0 && tokens[end - 1].ends_sentence() {
            end -= 1;
        }
        let earliest = tokens.len().saturating_sub(LONGEST_CLOSING / 10);
        let start = tokens[..end].iter().rposition(Token::ends_sentence).map_or(0, |stop| stop + 1);
        if start < earliest
            || start == end
            || clause_end("SignOff", &tokens[..end], start) != Some(end)
        {
            return end;
        }
        end = start;
    }
}

/// The result, and where its marker begins.
pub fn find<T>(tokens: &[Token], read: impl Fn(&[Token]) -> Option<T>) -> Option<(usize, T)> {
    let tokens = &tokens[..before_sign_off(tokens)];
    let read = |value: &[Token]| {
        let mut inner: Vec<Token> =
            value.iter().filter(|token| !token.is_box_edge()).cloned().collect();
        while inner
            .last()
            .is_some_and(|last| last.ends_sentence() || ["✓", "✅"].contains(&&*last.text))
        {
            inner.pop();
        }
        let start = inner.iter().position(|token| token.text != "\n")?;
        read(&inner[start..])
    };
    let earliest = tokens.len().saturating_sub(LONGEST_CLOSING);
    let marked =
        (earliest..tokens.len()).rev().find_map(|at| Some((at, clause_end("Marker", tokens, at)?)));
    marked
        .and_then(|(at, end)| Some((at, read(&tokens[end..])?)))
        .or_else(|| boxed(tokens).and_then(|(at, start)| Some((at, read(&tokens[start..])?))))
        .or_else(|| json_field(tokens).and_then(|(at, value)| Some((at, read(value)?))))
        .or_else(|| (earliest == 0).then(|| Some((0, read(tokens)?))).flatten())
}

/// The last box, and where its value begins. The words just before it must present it.
fn boxed(tokens: &[Token]) -> Option<(usize, usize)> {
    let start = tokens.iter().rposition(|token| token.text == BOX_START)?;
    let is_closed = tokens[start..].iter().any(|token| token.text == BOX_END);
    let sentence =
        tokens[..start].iter().rposition(Token::ends_sentence).map_or(0, |stop| stop + 1);
    let has_other = tokens[sentence..start].iter().any(Token::is_box_edge);
    let is_presented = start == sentence
        || (start.saturating_sub(3)..start)
            .any(|at| clause_end("Presents", &tokens[..start], at) == Some(start));
    // What comes before a "so" is only a reason.
    let is_conclusion = |token: &Token| ["so", "therefore", "thus"].contains(&&*token.text);
    let lead_in = sentence + tokens[sentence..start].iter().rposition(is_conclusion).unwrap_or(0);
    let is_withheld = (lead_in..start).any(|at| clause_end("Withholds", tokens, at).is_some());
    let value = clause_end("Label", tokens, start + 1).unwrap_or(start + 1);
    (is_closed && is_presented && !is_withheld && !has_other).then_some((start, value))
}

/// The last field of an object that is the whole answer.
fn json_field(tokens: &[Token]) -> Option<(usize, &[Token])> {
    let (last, fields) = tokens.split_last()?;
    let is_field = |at: usize| {
        text_at(fields, at) == "answer"
            && text_at(fields, at + 1) == ":"
            && ["{", ",", "\n"].contains(&text_at(fields, at - 1))
    };
    let at = (1..fields.len()).rfind(|&at| is_field(at))?;
    (text_at(tokens, 0) == "{" && last.text == "}").then(|| (at, &fields[at + 2..]))
}

pub fn gives_up(tokens: &[Token]) -> bool {
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        let is_stop = token.ends_sentence() || [",", "-", "+", "*", "/"].contains(&&*token.text);
        match clause_end("GivesUp", tokens, at).or(is_stop.then_some(at + 1)) {
            Some(end) => at = end,
            None => return false,
        }
    }
    true
}
