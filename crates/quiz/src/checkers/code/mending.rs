//! Mends the syntax slips that the rubric ignores.

use std::ops::Range;

use super::blocks::KEYWORDS;
use super::functions::Code;
use super::is_among;
use super::tokens::{CodeToken, TokenKind, closing, text_at, tokenize};
use crate::checkers::Language;

type Edit = (Range<usize>, String);

/// Supplies colons and translates borrowed operators. Valid Python has none of these slips, so it
/// stays as it is.
pub fn python(source: &str) -> String {
    let tokens = tokenize(source, Language::Python);
    let is_operand = |token: Option<&CodeToken>, bracket: &str| {
        token.is_some_and(|token| {
            token.text == bracket
                || token.kind != TokenKind::Sign && !is_among(token.text, KEYWORDS)
        })
    };
    let mut edits: Vec<Edit> = Vec::new();
    let mut statements = tokens.chunk_by(|_, next| next.indent.is_none()).peekable();
    while let Some(statement) = statements.next() {
        let first = statement[0];
        let mut keyword = first.text.to_lowercase();
        let opens_block = statements.peek().is_some_and(|next| next[0].indent > first.indent);
        // Phone keyboards begin each line with a capital.
        let is_capitalised = is_among(first.text, "Def If Elif Else While For Return")
            && (is_operand(statement.get(1), "") || opens_block);
        if is_capitalised {
            edits.push((first.start..first.end(), keyword.clone()));
        } else {
            keyword = first.text.into();
        }
        for (index, token) in statement.iter().enumerate().skip(1) {
            let is_between_operands = is_operand(statement.get(index - 1), ")")
                && is_operand(statement.get(index + 1), "(");
            let spelling = match token.text {
                "&&" => " and ",
                "||" => " or ",
                "≠" | "!==" => "!=",
                "===" => "==",
                "≤" => "<=",
                "≥" => ">=",
                "←" => "=",
                "mod" if is_between_operands => "%",
                _ => continue,
            };
            edits.push((token.start..token.end(), spelling.into()));
        }
        let last = statement[statement.len() - 1];
        let has_colon = statement.iter().any(|token| token.text == ":" && token.depth == 0);
        let is_header = is_among(&keyword, "def if elif else while for");
        if is_header && opens_block && !has_colon && last.text != "\\" {
            edits.push((last.end()..last.end(), ":".into()));
        }
    }
    apply(source, edits)
}

/// The code with the semicolons that it seems to lack. This is a guess, for code that a compiler
/// has refused.
pub fn semicolons(code: &Code) -> Option<String> {
    if !matches!(code.language, Language::C | Language::Cpp | Language::Java) {
        return None;
    }
    let mut places = Vec::new();
    for function in &code.functions {
        let body = code.body(function);
        let mut index = 0;
        while let Some(token) = body.get(index) {
            if is_among(token.text, "if while for switch") {
                index = closing(body, index + 1) + 1;
                continue;
            }
            if is_among(token.text, "( [") {
                index = closing(body, index);
                continue;
            }
            let can_end = token.kind != TokenKind::Sign && !is_among(token.text, "else do return")
                || is_among(token.text, ") ] ++ --");
            let is_last = body.get(index + 1).is_none_or(|next| {
                next.kind == TokenKind::Word && code.source[token.end()..next.start].contains('\n')
            });
            if can_end && (is_last || text_at(body, index + 1) == "}") {
                places.push(token.end());
            }
            index += 1;
        }
    }
    places.sort_unstable();
    places.dedup();
    let edits: Vec<_> = places.into_iter().map(|place| (place..place, ";".into())).collect();
    (!edits.is_empty()).then(|| apply(code.source, edits))
}

/// The edits are in order, and do not overlap.
fn apply(source: &str, edits: Vec<Edit>) -> String {
    let (mut mended, mut done) = (String::new(), 0);
    for (place, new) in edits {
        mended += &source[done..place.start];
        mended += &new;
        done = place.end;
    }
    mended + &source[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_slips_are_mended() {
        assert_eq!(
            python("Def f(a, b)  # why\n  While a ≠ 0&&b\n    b ← (a) mod b\n  Return a"),
            "def f(a, b):  # why\n  while a != 0 and b:\n    b = (a) % b\n  return a"
        );
    }

    #[test]
    fn valid_python_is_left_alone() {
        for source in [
            "def mod(a, b):\n  mod = a % b\n  return mod if mod else mod(a, '&&')",
            "if a \\\n    and b:\n  If = 1",
        ] {
            assert_eq!(python(source), source);
        }
    }

    #[test]
    fn semicolons_end_statements_but_not_headers() {
        let right = "int f(int a, int b) {\nif (!b)\n  return a;\nelse\n  a %= b;\n\
                     while (a) { a--; }\nreturn f(b,\n  a); }";
        let bare = right.replace(';', "");
        assert_eq!(semicolons(&Code::read(&bare, Language::C)).as_deref(), Some(right));
        assert_eq!(semicolons(&Code::read(right, Language::C)), None);
    }
}
