//! Colours Python. A general highlighter would add megabytes of grammars for a dozen short programs.

use engine::quiz::GAP;

use super::text::escape;

const KEYWORDS: &str = "and as assert break class continue def del elif else except finally for from if \
    import in is lambda not or pass raise return try while with yield";

/// Escaped HTML.
pub fn highlight(mut code: &str) -> String {
    let mut html = String::new();
    while let Some(first) = code.chars().next() {
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let length = match first {
            '#' => code.find('\n'),
            '"' | '\'' => code[1..].find([first, '\n']).map(|end| end + 2),
            _ if is_word(first) => code.find(|letter| !is_word(letter)),
            _ => Some(first.len_utf8()),
        };
        let (token, rest) = code.split_at(length.unwrap_or(code.len()));
        let coloured = |class| format!("<span class=\"{class}\">{}</span>", escape(token));
        html += &match (first, token) {
            (_, GAP) => format!("<mark>{GAP}</mark>"),
            ('#', _) => coloured("comment"),
            ('"' | '\'' | '0'..='9', _) | (_, "None" | "True" | "False") => coloured("literal"),
            _ if KEYWORDS.split(' ').any(|keyword| keyword == token) => coloured("keyword"),
            _ => escape(token),
        };
        code = rest;
    }
    html
}
