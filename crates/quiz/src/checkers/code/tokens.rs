//! Splits source code into tokens, leaving out the comments.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;
use crate::checkers::Language;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    Quoted,
    Sign,
}

#[derive(Debug, Clone, Copy)]
pub struct CodeToken<'a> {
    pub text: &'a str,
    pub kind: TokenKind,
    pub start: usize,
    /// The column, if the token is the first on its line and outside every bracket.
    pub indent: Option<usize>,
    /// How many brackets enclose it. A bracket does not enclose itself.
    pub depth: usize,
    /// For an opening bracket, how many tokens later it closes.
    reach: usize,
}

impl CodeToken<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

const COMMON: &str = concat!(
    r#""(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?"#,
    r"|[0-9][0-9A-Za-z_]*(?:\.[0-9]+)?|[A-Za-z_$][0-9A-Za-z_$]*",
    r"|[=!]==|[-+*/%^&|<>=!:]=|=>|->|::|\+\+|--|<<|>>|&&|\|\||\S",
);

static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"#.*|(?s:""".*?(?:"""|\z)|'''.*?(?:'''|\z))|//=?|{COMMON}"#))
});

static BRACES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"//.*|#[ ]*include[ ]*<[^>\n]*>?|(?s:/\*.*?(?:\*/|\z))|`[^`]*`?|{COMMON}"))
});

pub fn tokenize(source: &str, language: Language) -> Vec<CodeToken<'_>> {
    let (lexer, comments): (_, &[&str]) = match language {
        Language::Python => (&PYTHON, &["#"]),
        _ => (&BRACES, &["//", "/*"]),
    };
    let mut tokens: Vec<CodeToken> = Vec::new();
    let (mut open, mut previous_end) = (Vec::<usize>::new(), 0);
    for found in lexer.find_iter(source) {
        let text = found.as_str();
        let space = &source[previous_end..found.start()];
        let column = match space.rsplit_once('\n') {
            Some((_, margin)) => Some(margin.len()),
            None => (previous_end == 0).then_some(space.len()),
        };
        previous_end = found.end();
        if comments.iter().any(|mark| text.starts_with(mark)) {
            continue;
        }
        let kind = match text.as_bytes() {
            [b'"' | b'\'' | b'`', ..] => TokenKind::Quoted,
            [b'0'..=b'9', ..] => TokenKind::Number,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => TokenKind::Word,
            _ => TokenKind::Sign,
        };
        let indent = column.filter(|_| open.is_empty());
        if matches!(text, ")" | "]" | "}")
            && let Some(opening) = open.pop()
        {
            tokens[opening].reach = tokens.len() - opening;
        }
        let opens = matches!(text, "(" | "[" | "{");
        let reach = if opens { usize::MAX } else { 1 };
        tokens.push(CodeToken {
            text,
            kind,
            start: found.start(),
            indent,
            depth: open.len(),
            reach,
        });
        open.extend(opens.then_some(tokens.len() - 1));
    }
    tokens
}

/// The text of a token, or nothing past either end.
pub fn text_at<'a>(tokens: &[CodeToken<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

pub fn text_before<'a>(tokens: &[CodeToken<'a>], index: usize, distance: usize) -> &'a str {
    index.checked_sub(distance).map_or("", |earlier| text_at(tokens, earlier))
}

/// Where the bracket at `open` closes, or the length if it never does.
pub fn closing(tokens: &[CodeToken], open: usize) -> usize {
    let reach = tokens.get(open).map_or(0, |token| token.reach);
    open.saturating_add(reach).min(tokens.len())
}

/// The items of a list, split at its own commas.
pub fn items<'a, 'b>(list: &'a [CodeToken<'b>]) -> Vec<&'a [CodeToken<'b>]> {
    let Some(first) = list.first() else { return Vec::new() };
    list.split(|token| token.text == "," && token.depth == first.depth).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_strings_stay_whole() {
        let texts = |source, language| -> Vec<_> {
            tokenize(source, language).iter().map(|token| token.text).collect()
        };
        assert_eq!(texts("a //= b # c\n'#'", Language::Python), ["a", "//=", "b", "'#'"]);
        assert_eq!(texts("a /* b */ %= \"//\" // c", Language::C), ["a", "%=", "\"//\""]);
    }
}
