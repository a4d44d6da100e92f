//! Reads Python's block structure from indentation that pasting has disturbed.

use super::tokens::{CodeToken, TokenKind, tokenize};
use crate::checkers::Language;

/// A statement or a block's header, without its comments.
#[derive(Debug, Clone, PartialEq)]
pub struct Line {
    /// How many blocks enclose it.
    pub level: usize,
    pub text: String,
    /// Its tokens between single spaces, to compare lines however they are spaced and quoted.
    pub key: String,
    /// It stands well left of the lines above, so it may be meant to leave an enclosing block.
    pub is_outdented: bool,
}

impl Line {
    pub fn is_header(&self) -> bool {
        self.key.ends_with(':')
    }
}

/// Leaves out blank lines and documentation strings.
pub fn lines(source: &str) -> Vec<Line> {
    let tokens = tokenize(source, Language::Python);
    let mut lines: Vec<Line> = Vec::new();
    let mut columns: Vec<usize> = Vec::new();
    for statement in tokens.chunk_by(|left, right| right.indent.is_none() || left.text == "\\") {
        let (Some(first), Some(last)) = (statement.first(), statement.last()) else { continue };
        if statement.len() == 1 && first.kind == TokenKind::Quoted {
            continue;
        }
        let follows_header = lines.last().is_some_and(Line::is_header);
        let column = first.indent.unwrap_or(0);
        let is_outdented = columns.first().is_some_and(|&margin| column + 1 < margin);
        place(&mut columns, column, follows_header);
        lines.push(Line {
            level: columns.len() - 1,
            text: source[first.start..last.end()].to_owned(),
            key: key(statement),
            is_outdented,
        });
    }
    lines
}

pub fn key(tokens: &[CodeToken]) -> String {
    let texts: Vec<_> = tokens.iter().map(|token| token.text).collect();
    texts.join(" ").trim_end_matches(" ;").replace('\'', "\"")
}

/// Updates the columns of the open blocks for the next line.
fn place(columns: &mut Vec<usize>, column: usize, follows_header: bool) {
    if columns.last().is_none_or(|&open| follows_header && column > open) {
        return columns.push(column);
    }
    while let [.., outer, inner] = columns[..] {
        let is_one_space_short = column + 1 == inner && column > outer + 1;
        if column >= inner || is_one_space_short {
            break;
        }
        columns.pop();
    }
    // Pasting often strips the margin from the first line alone.
    if let [only] = &mut columns[..] {
        *only = column;
    }
}

pub fn render(lines: &[Line], margin: usize, step: usize) -> String {
    let indented = |line: &Line| " ".repeat(margin + step * line.level) + &line.text;
    lines.iter().map(indented).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stray_indentation_is_straightened() {
        for written in [
            "   for x in y:\n      a\n      b\n   c",
            "for x in y:\n            a\n            b\n        c",
            "for x in y:  # why\n    '''a\nnote'''\n    a\n     b\nc",
            "for x in y:\n    a\n   b\n c",
        ] {
            assert_eq!(render(&lines(written), 0, 2), "for x in y:\n  a\n  b\nc", "{written}");
        }
    }
}
