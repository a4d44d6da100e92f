//! Tells the code in an answer from the prose around it.

use std::sync::LazyLock;

use regex::Regex;

use super::tokens::{TokenKind, tokenize};
use super::{CODE_LIMIT, is_among, pattern};
use crate::checkers::Language;

#[derive(Debug, Default, PartialEq)]
pub struct Block {
    /// The language that its fence names, in lower case.
    pub tag: String,
    pub code: String,
}

#[derive(Debug, Default)]
pub struct Parts {
    pub blocks: Vec<Block>,
    pub prose: String,
}

impl Parts {
    /// What the prose puts between backticks.
    pub fn spans(&self) -> impl Iterator<Item = &str> {
        self.prose.split('`').skip(1).step_by(2).filter(|span| !span.trim().is_empty())
    }
}

/// Fails, with a reason, if there is too much to read with care.
pub fn split(answer: &str) -> Result<Parts, &'static str> {
    let text = typed_plainly(answer);
    let mut parts = fenced(&text);
    if parts.blocks.is_empty() && text.len() <= CODE_LIMIT {
        parts = unfenced(&text);
    }
    let code: usize = parts.blocks.iter().map(|block| block.code.len()).sum();
    if code > CODE_LIMIT || parts.prose.len() > CODE_LIMIT {
        return Err("the answer is too long to check");
    }
    Ok(parts)
}

/// Undoes what word processors and phone keyboards do to code.
fn typed_plainly(answer: &str) -> String {
    let mut plain = String::with_capacity(answer.len());
    for letter in answer.replace("\r\n", "\n").chars() {
        match letter {
            '‘' | '’' => plain.push('\''),
            '“' | '”' | '„' => plain.push('"'),
            '−' | '–' | '‑' => plain.push('-'),
            '\n' | '\r' | '\u{2028}' => plain.push('\n'),
            '\t' => plain += "    ",
            '\u{ff01}'..='\u{ff5e}' => plain.extend(char::from_u32(u32::from(letter) - 0xfee0)),
            '\0' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            _ if letter.is_whitespace() => plain.push(' '),
            _ => plain.push(letter),
        }
    }
    plain.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

fn fenced(text: &str) -> Parts {
    static FENCE: LazyLock<Regex> = LazyLock::new(|| pattern("```+|~~~+"));
    static TAG: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^ ?([A-Za-z][A-Za-z0-9+#-]*)\n|^(python|javascript|java|cpp) "));
    let mut parts = Parts::default();
    for (index, piece) in FENCE.split(text).enumerate() {
        if index % 2 == 0 {
            parts.prose += piece;
            parts.prose.push('\n');
            continue;
        }
        let (tag, code) = piece.split_at(TAG.find(piece).map_or(0, |tag| tag.end()));
        if !code.trim().is_empty() {
            parts.blocks.push(Block { tag: tag.trim().to_lowercase(), code: code.to_owned() });
        }
    }
    parts
}

fn unfenced(text: &str) -> Parts {
    static LEAD_IN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^([A-Za-z][A-Za-z ,'+]*[:.]) +((?:def|function|int|public|const) .*\()")
    });
    let quoted = text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`'));
    let text = quoted.filter(|inside| !inside.contains('`')).unwrap_or(text);
    let text = LEAD_IN.replace_all(text, "$1\n$2");
    let mut parts = Parts::default();
    // The indentation of the open block's first line, and its unclosed brackets.
    let mut open: Option<(usize, usize)> = None;
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let continues = open
            .is_some_and(|(margin, brackets)| line.is_empty() || indent > margin || brackets > 0);
        if !continues && !is_code(line.trim()) {
            parts.prose += line;
            parts.prose.push('\n');
            open = None;
            continue;
        }
        if open.is_none() {
            parts.blocks.push(Block::default());
        }
        let (_, brackets) = open.get_or_insert((indent, 0));
        *brackets += line.matches(['{', '[']).count() + line.matches("/*").count();
        *brackets =
            brackets.saturating_sub(line.matches(['}', ']']).count() + line.matches("*/").count());
        if let Some(block) = parts.blocks.last_mut() {
            block.code += line;
            block.code.push('\n');
        }
    }
    parts
}

pub const KEYWORDS: &str = "and as assert break class continue def del elif else except for from \
    global if import in is lambda not or pass raise return try while with yield None True False \
    auto const constexpr do export function inline int let long new private public static \
    struct template typename unsigned var void";

fn is_code(line: &str) -> bool {
    static SURELY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"[;{}]$|^(#|//|/\*|@)|^([Dd]ef|static|public|private|int|long) .*\(",
            r"|^(import|from|class|return|template)\b[^.]*(\.\w+[^.]*)*$",
            r"|^(else:?|do|try:|pass|break|continue)$|^\w+ \w+ *\(\w+ \w+, *\w+ \w+\)$",
        ))
    });
    // A worked example, a label, a list item or an alternative.
    static NEVER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^\w+\([0-9, ]*\) *(=[^=]|->|→)|^[A-Z][a-z']+[:,]? [^=]|^(>|- |\*|or |[0-9]+[.)] )|[.?!]$",
        )
    });
    if SURELY.is_match(line) {
        return true;
    }
    let tokens = tokenize(line.split(" // ").next().unwrap_or(line), Language::Python);
    let is_name = |index: usize| {
        matches!(tokens[index].kind, TokenKind::Word | TokenKind::Number)
            && !is_among(tokens[index].text, KEYWORDS)
    };
    let reads_as_words = (1..tokens.len()).any(|index| is_name(index - 1) && is_name(index));
    let has_operator = line.contains(['(', '[', '=', '%', '-', '<', '>'])
        || line.contains(',') && !line.ends_with([',', ':'])
        || line.contains(':') && tokens.first().is_some_and(|first| is_among(first.text, KEYWORDS));
    let code = tokens.last().map_or("", |last| &line[..last.end()]);
    has_operator && !reads_as_words && !code.contains('`') && !NEVER.is_match(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(answer: &str) -> Vec<String> {
        split(answer).unwrap().blocks.iter().map(|block| block.code.trim().to_owned()).collect()
    }

    #[test]
    fn fences_need_no_tag_no_line_of_their_own_and_no_end() {
        assert_eq!(
            code("So:\n```Python\nf(x)\n```\nor ```g(x)```\n~~~\nh(x)"),
            ["f(x)", "g(x)", "h(x)"]
        );
    }

    #[test]
    fn prose_around_bare_code_is_left_out() {
        for program in [
            "def f(a, b):\n    while b:\n        a, b = b, a % b\n\n    return a",
            "int f(int a, int b)\n{\nll t = a\n}",
        ] {
            for before in ["", "Here's mine (I think):\n", "Python:\n\n", "My answer: "] {
                for after in ["", "\nThanks!", "\nf(4, 6) = 2", "\nit takes O(log n) steps"] {
                    assert_eq!(code(&format!("{before}{program}{after}")), [program]);
                }
            }
        }
    }

    #[test]
    fn typography_is_undone() {
        assert_eq!(code("f(“a”,\u{a0}b − c）\r\n"), ["f(\"a\", b - c)"]);
    }
}
