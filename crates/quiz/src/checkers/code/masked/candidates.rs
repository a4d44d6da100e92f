//! The pieces of an answer that may be meant for the gap.

use std::sync::LazyLock;

use regex::Regex;

use super::template::Template;
use crate::checkers::Language;
use crate::checkers::code::blocks::Parts;
use crate::checkers::code::tokens::{CodeToken, TokenKind, tokenize};
use crate::checkers::code::{indentation, is_among, mending, pattern};

pub struct Candidate {
    pub code: String,
    /// It stands within a sentence, where it may be only a remark.
    pub is_in_prose: bool,
}

pub fn candidates(parts: &Parts, template: &Template) -> Vec<Candidate> {
    let blocks = (parts.blocks.iter())
        .filter(|block| !is_example(&block.code))
        .map(|block| Candidate { code: tidied(&block.code), is_in_prose: false });
    let mut candidates: Vec<_> =
        blocks.filter(|candidate| template.fill(&candidate.code).is_some()).collect();
    if candidates.is_empty() {
        let mut spans: Vec<_> = parts.spans().map(tidied).collect();
        spans.extend(parts.prose.split('`').step_by(2).flat_map(|text| bare_spans(text, template)));
        let is_quotation = |span: &str| {
            let key = indentation::key(&tokenize(span, Language::Python));
            let is_part =
                |line: &indentation::Line| !line.key.starts_with("def ") && line.key.contains(&key);
            !key.contains(' ') || template.lines().any(is_part)
        };
        let offered = spans.into_iter().filter(|span| !is_quotation(span) && !is_example(span));
        candidates.extend(offered.map(|code| Candidate { code, is_in_prose: true }));
    }
    candidates
}

/// All the pieces as one, for an answer that explains its lines one by one.
pub fn joined(parts: &Parts) -> Option<String> {
    let mut pieces: Vec<_> = parts.blocks.iter().map(|block| block.code.as_str()).collect();
    if pieces.is_empty() {
        pieces.extend(parts.spans());
    }
    let aligned = |piece: &&str| indentation::render(&indentation::lines(&tidied(piece)), 0, 4);
    (pieces.len() > 1).then(|| pieces.iter().map(aligned).collect::<Vec<_>>().join("\n"))
}

/// Without its label, and with its syntax slips mended.
fn tidied(code: &str) -> String {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*_*MISSING_* *(=>|->|=|:|→) *"));
    mending::python(&LABEL.replace(code, ""))
}

/// A call with numbers, or its output.
fn is_example(code: &str) -> bool {
    static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^\s*(print\(|>>>|[0-9]+\s*$|\w+\([0-9]+, *[0-9]+\)|\w+ = \[\s*\[ *[0-9])")
    });
    EXAMPLE.is_match(code)
}

/// The stretches of a sentence that use only the program's own names.
fn bare_spans(prose: &str, template: &Template) -> Vec<String> {
    let names: Vec<_> = template.lines().flat_map(|line| line.key.split(' ')).collect();
    let is_code = |token: &CodeToken| match token.kind {
        TokenKind::Word => {
            token.text != crate::GAP && token.text != "is" && names.contains(&token.text)
                || is_among(token.text, "min max abs mod and not")
        }
        TokenKind::Number => true,
        TokenKind::Sign => token.text.is_ascii() && !is_among(token.text, "? ! $ \\"),
        TokenKind::Quoted => false,
    };
    let is_edge = |token: &CodeToken| is_among(token.text, ". , : ; * and in for mod");
    let mut spans = Vec::new();
    for line in prose.lines() {
        let line = line.replace(['\'', '"'], "?");
        let tokens = tokenize(&line, Language::Python);
        for run in tokens.split(|token| !is_code(token)) {
            let first = run.iter().position(|token| !is_edge(token) && token.text != "=");
            let last = run.iter().rposition(|token| !is_edge(token));
            let Some(run) = first.zip(last).and_then(|(first, last)| run.get(first..=last)) else {
                continue;
            };
            if let [first, .., last] = run
                && run.iter().any(|token| is_among(token.text, "( [ % - ="))
            {
                spans.push(mending::python(&line[first.start..last.end()]));
            }
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checkers::code::blocks;

    #[test]
    fn the_offered_code_is_found() {
        let template = "def gcd(a, b):\n    if b == 0:\n        return a\n    return __MISSING__";
        let template = Template::new(template).unwrap();
        for (answer, count) in [
            ("gcd(b, a % b)", 1),
            ("__MISSING__ = gcd(b, a % b)", 1),
            ("It's **gcd(b, a % b)**.", 1),
            ("Replace `__MISSING__` with `gcd(b, a % b)`, until `b == 0`.", 1),
            ("```\ngcd(b, a % b)\n```\nas `a % b` shrinks:\n```\nprint(gcd(4, 6))\n```", 1),
            ("`gcd(b, a % b)`\nor maybe `gcd(a, b % a)`?", 2),
        ] {
            let found = candidates(&blocks::split(answer).unwrap(), &template);
            assert_eq!((found[0].code.trim(), found.len()), ("gcd(b, a % b)", count), "{answer}");
        }
    }
}
