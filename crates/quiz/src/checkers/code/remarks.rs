//! The prose and the comments round an answer's code, which must be read like any other text.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::Parts;
use super::pattern;
use crate::checkers::prose::Vocabulary;
use crate::checkers::{Checked, Finding};
use crate::reading::{Grammar, Reading, lex};

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[include_str!("remarks.grammar")]));

/// The text of each comment and docstring.
pub fn comments(code: &str) -> Vec<&str> {
    const STRING: &str = r#""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
    static PYTHON: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r#"(?s:"""(.*?)"""|'''(.*?)''')|#+(.*)|{STRING}"#)));
    static BRACES: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"(?s:/\*+(.*?)\*/)|//+(.*)|# +(.*)|{STRING}")));
    let has_braces = code.contains(";\n")
        || code.contains("{\n")
        || code.contains("=>")
        || code.contains("){")
        || code.contains(") {");
    let found =
        if has_braces && !code.contains("def ") { &BRACES } else { &PYTHON }.captures_iter(code);
    found
        .filter_map(|found| found.iter().skip(1).flatten().next())
        .map(|text| text.as_str())
        .collect()
}

/// Holds a finding on the code against all else that the answer says. `known` is the question's own
/// program, and `quoted` the pieces of code that stand in the prose.
pub fn beside(
    finding: Finding,
    answer: &str,
    parts: &Parts,
    known: &str,
    quoted: &[&str],
) -> Checked {
    read(finding, answer, remarks(parts, known, quoted), &GRAMMAR, &Vocabulary::default())
}

/// The same for an author's own function. The words of `question` and the code's own names count as known.
pub fn beside_any_code(finding: Finding, answer: &str, parts: &Parts, question: &str) -> Checked {
    static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
        Grammar::new(&[include_str!("remarks.grammar"), include_str!("any_code.grammar")])
    });
    let mut known = format!("{question}\n{}", include_str!("any_code.txt"));
    for block in &parts.blocks {
        let code = comments(&block.code)
            .into_iter()
            .fold(block.code.clone(), |code, comment| code.replace(comment, ""));
        known += &code.replace(|letter: char| !letter.is_alphabetic(), " ");
    }
    read(finding, answer, remarks(parts, "", &[]), &GRAMMAR, &Vocabulary::of(&known))
}

fn remarks(parts: &Parts, known: &str, quoted: &[&str]) -> String {
    static SPAN: LazyLock<Regex> = LazyLock::new(|| pattern("`[^`]*`"));
    let mut remarks = SPAN.replace_all(&parts.prose, " code ").into_owned();
    for piece in quoted.iter().filter(|piece| !piece.trim().is_empty()) {
        remarks = remarks.replace(piece, " code ");
    }
    let lines = parts.blocks.iter().flat_map(|block| comments(&block.code)).flat_map(str::lines);
    for line in lines.map(str::trim).filter(|line| !known.contains(line)) {
        remarks += &format!("\ncomment {line}");
    }
    remarks
}

fn read(
    finding: Finding,
    answer: &str,
    remarks: String,
    grammar: &Grammar,
    vocabulary: &Vocabulary,
) -> Checked {
    let (mut reading, is_right) = (Reading::new(lex(&remarks)), finding.score == Some(2));
    reading.read(reading.working(), grammar, vocabulary, |clause| {
        (clause.tag == "Description" && is_right).then(|| vec![()])
    });
    Checked { coverage: reading.coverage().located_in(answer, &remarks), finding }
}
