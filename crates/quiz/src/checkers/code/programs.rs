//! Picks the programs out of an answer, and tells their language.

use std::sync::LazyLock;

use regex::Regex;

use crate::checkers::Language;
use crate::checkers::code::blocks::{Block, Parts};
use crate::checkers::code::tokens::{CodeToken, tokenize};
use crate::checkers::code::{indentation, is_among, mending, pattern};

pub struct Source {
    pub language: Language,
    pub text: String,
}

pub fn sources(parts: &Parts) -> Vec<Source> {
    let sources: Vec<_> = parts.blocks.iter().filter_map(source).collect();
    if !sources.is_empty() || !parts.blocks.is_empty() {
        return sources;
    }
    let spans = parts.spans().map(|span| Block { tag: String::new(), code: span.into() });
    spans.filter_map(|block| source(&block)).collect()
}

fn source(block: &Block) -> Option<Source> {
    let language = match block.tag.as_str() {
        "python" | "python3" | "py" => Language::Python,
        "javascript" | "js" | "node" => Language::JavaScript,
        "c" => Language::C,
        "cpp" | "c++" | "cc" | "cxx" => Language::Cpp,
        "java" => Language::Java,
        "" | "text" | "txt" | "plaintext" | "code" => detect(&block.code)?,
        _ => return None,
    };
    let text = match language {
        Language::Python => {
            indentation::render(&indentation::lines(&mending::python(&block.code)), 0, 4)
        }
        _ => block.code.clone(),
    };
    Some(Source { language, text })
}

fn detect(code: &str) -> Option<Language> {
    static PYTHON: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?m)^ *([Dd]ef \w+ *\(|(while |for \w)[^{;?:\n]*:[^{;\n]*$|import \w+$|print\(.*\)$)",
            r"|= *lambda |\binput\(",
        ))
    });
    static TYPED: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"[\w>\]][ \n*&]+\w+ *\([^()]*\)[\w \n]*\{|\bauto \w+ *= *\["));
    static ARRAY_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(int|long|double)\[\]"));
    if PYTHON.is_match(code) {
        return Some(Language::Python);
    }
    let tokens = tokenize(code, Language::Cpp);
    let has = |list: &str| tokens.iter().any(|token| is_among(token.text, list));
    let includes = |ending: &str| {
        tokens
            .iter()
            .any(|token: &CodeToken| token.text.starts_with('#') && token.text.ends_with(ending))
    };
    // JavaScript may have these as names.
    let has_other_types =
        has("bool boolean char double float string String") && !has("function => let console");
    let is_typed = has("int long unsigned void auto template BigInteger Integer")
        || has_other_types
        || includes(">");
    if has("fn func fun") {
        None
    } else if !is_typed {
        has("function => console const let var class").then_some(Language::JavaScript)
    } else if !TYPED.is_match(code) {
        None
    } else if has("java boolean String Arrays ArrayList Comparator") || ARRAY_TYPE.is_match(code) {
        Some(Language::Java)
    } else if has("std :: cout cin template auto namespace") || code.contains("public:") {
        Some(Language::Cpp)
    } else if has("public private class System Math BigInteger Integer final") && !includes(">") {
        Some(Language::Java)
    } else if includes("stdio.h>") || has("malloc calloc") && !has("new vector bool") {
        Some(Language::C)
    } else {
        // It accepts nearly all C too.
        Some(Language::Cpp)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_language_is_told_without_a_tag() {
        for (code, language) in [
            ("def f(a, b): return a", Some(Language::Python)),
            ("f = lambda a, b: a", Some(Language::Python)),
            ("const f = (a, b) => a // an int", Some(Language::JavaScript)),
            ("#include <stdio.h>\nint f(int a, int b) { return a; }", Some(Language::C)),
            ("class A { public: int f(int a, int b) { return a; } };", Some(Language::Cpp)),
            ("public static int f(int a, int b) { return a; }", Some(Language::Java)),
            ("vector<int> f(vector<int>& a) { return a; }", Some(Language::Cpp)),
            ("#include <stdio.h>\nint *f(int a[]) { return a; }", Some(Language::C)),
            ("#include <stdio.h>\nint f(int final) { return final; }", Some(Language::C)),
            ("int[] f(int[] a) { return a; }", Some(Language::Java)),
            ("static boolean f(String a) { return true; }", Some(Language::Java)),
            ("function f(string) { return string; }", Some(Language::JavaScript)),
            ("func f(a, b int) int { return a }", None),
            ("int f(int a, int b) {\nfor (a = std::min(a, b);;) {} }", Some(Language::Cpp)),
            ("f x 0 = x", None),
        ] {
            assert_eq!(detect(code), language, "{code}");
        }
    }
}
