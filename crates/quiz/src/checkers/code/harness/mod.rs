//! Wraps an answer in a program that tries it on many inputs. The harness knows no right value.
//!
//! For each input it writes a line with the mark and `value …`, or `printed` after a script has
//! run. It stops at the first `syntax …`, `error …`, `time`, `recursion`, `memory` or `processes`.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::cases::native_program;
use super::functions::{Code, Function};
use super::pattern;
use super::tokens::TokenKind;
use super::trial::Case;
use crate::checkers::{Language, Program};

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// It takes two numbers, and gives one.
    Function(&'a Function<'a>),
    /// It takes and gives any values, which are reported as JSON.
    Typed(&'a Function<'a>),
    /// The whole program, which reads two numbers with this between them.
    Script(&'static str),
}

pub fn program(code: &Code, target: Target, cases: &[Case], mark: &str) -> Program {
    let inputs = &Vec::from_iter(cases.iter().map(|case| &case.arguments));
    let (source, input) = match code.language {
        Language::Java if matches!(target, Target::Typed(_)) => {
            (java(code, target, &[], mark), String::from_iter(inputs.iter().copied().map(words)))
        }
        Language::Python => (include_str!("harness.py").into(), job(code, target, inputs, mark)),
        Language::JavaScript => {
            (include_str!("harness.js").into(), job(code, target, inputs, mark))
        }
        Language::C | Language::Cpp => match target {
            Target::Typed(entry) => (native_program(code, entry, cases, mark), String::new()),
            _ => (native(code, target, inputs, mark), String::new()),
        },
        Language::Java => (java(code, target, inputs, mark), String::new()),
    };
    Program { language: code.language, source, input }
}

/// What an interpreted harness reads from its standard input.
fn job(code: &Code, target: Target, inputs: &[&Value], mark: &str) -> String {
    let (entry, separator) = match target {
        Target::Function(function) | Target::Typed(function) => {
            (Some(callee(code.language, function)), None)
        }
        Target::Script(separator) => (None, Some(separator)),
    };
    let takes_big_integers =
        matches!(target, Target::Function(entry) if has_big_integers(code, entry));
    let job = json!({
        "source": code.source,
        "entry": entry,
        "separator": separator,
        "takesBigIntegers": takes_big_integers,
        "isTyped": matches!(target, Target::Typed(_)),
        "inputs": inputs,
        "mark": mark,
    });
    job.to_string()
}

/// JavaScript refuses to mix them with ordinary numbers.
fn has_big_integers(code: &Code, entry: &Function) -> bool {
    let mut tokens = code.reached_from(entry).into_iter().flat_map(|function| code.body(function));
    tokens.any(|token| token.kind == TokenKind::Number && token.text.ends_with('n'))
}

pub fn callee(language: Language, function: &Function) -> String {
    let name = function.name;
    match (language, function.owner) {
        // Unqualified, the call could resolve to `std::gcd`.
        (Language::Cpp, None) => format!("::{name}"),
        (_, None) => name.into(),
        (Language::Python, Some(owner)) if !function.takes_self => format!("{owner}.{name}"),
        (Language::JavaScript, Some(owner)) => {
            format!("({owner}.{name} ? {owner} : new {owner}()).{name}")
        }
        (_, Some(owner)) => format!("{owner}().{name}"),
    }
}

/// Answers often leave their headers out. Each is included only if needed, since they are slow.
const CPP_HEADERS: [(&str, &str); 11] = [
    ("iostream", "cin cout cerr ios ios_base"),
    ("utility", "swap pair exchange"),
    ("algorithm", "min max __gcd sort find reverse max_element set_intersection"),
    ("cmath", "floor fabs fmod sqrt pow"),
    ("functional", "function"),
    ("tuple", "tie tuple"),
    ("vector", "vector"),
    ("string", "string"),
    ("set", "set"),
    ("stdexcept", "invalid_argument runtime_error"),
    ("numeric", "accumulate lcm"),
];

fn native(code: &Code, target: Target, inputs: &[&Value], mark: &str) -> String {
    static EVERY_HEADER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"# *include *<bits/stdc\+\+\.h>"));
    let mut source = include_str!("prelude.h").to_owned();
    if code.language == Language::Cpp {
        for (header, names) in CPP_HEADERS {
            let is_needed = names.split(' ').any(|name| code.mentions(name) && !code.defines(name));
            if is_needed || header == "numeric" && code.source.contains("std::gcd") {
                source += &format!("#include <{header}>\n");
            }
        }
        source += "namespace std {}\nusing namespace std;\n";
    }
    source += &EVERY_HEADER.replace_all(code.source, "");
    source +=
        &format!("\n\n#define GRASP_MARK \"{mark}\"\n#define GRASP_INPUTS {}\n", array(inputs));
    if let Target::Function(function) = target {
        source += &format!("#define GRASP_ENTRY {}\n", callee(code.language, function));
    }
    if !code.defines("main") {
        source += "int main(void) { return 0; }\n";
    }
    source + include_str!("harness.c")
}

fn java(code: &Code, target: Target, inputs: &[&Value], mark: &str) -> String {
    static HEADING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^ *(import|package) [\w.* ]+;"));
    let imports: String = (HEADING.find_iter(code.source).map(|line| line.as_str()))
        .filter(|line| line.trim_start().starts_with("import"))
        .collect();
    let (function, separator) = match target {
        Target::Function(function) | Target::Typed(function) => (Some(function), ""),
        Target::Script(separator) => {
            (code.functions.iter().find(|function| function.name == "main"), separator)
        }
    };
    let owner = function.and_then(|function| function.owner);
    let mut answer = HEADING.replace_all(code.source, "").into_owned();
    if owner.is_none() {
        answer = format!("class GraspAnswer {{\n{answer}\n}}");
    }
    let harness = include_str!("Harness.java")
        .replace("GRASP_MARK", mark)
        .replace("GRASP_INPUTS", &array(inputs))
        .replace("GRASP_SEPARATOR", &separator.escape_default().to_string())
        .replace("GRASP_OWNER", owner.unwrap_or("GraspAnswer"))
        .replace("GRASP_ENTRY", function.map_or("main", |function| function.name));
    format!("{imports}\n{harness}\n{}\n{answer}\n", include_str!("Values.java"))
}

/// As `Values.java` reads it.
fn words(value: &Value) -> String {
    match value {
        Value::Array(parts) => {
            format!("[{} {}", parts.len(), String::from_iter(parts.iter().map(words)))
        }
        Value::Object(fields) => {
            let field =
                |(name, value): (&String, &Value)| words(&name.as_str().into()) + &words(value);
            format!("{{{} {}", fields.len(), String::from_iter(fields.iter().map(field)))
        }
        Value::String(text) => format!("s{} ", crate::image::encode(text.as_bytes())),
        other => format!("{other} "),
    }
}

fn array(inputs: &[&Value]) -> String {
    json!(inputs).to_string().replace('[', "{").replace(']', "}")
}
