//! Calls a C or C++ function on each case. C++ takes its types from the function. C has no lists, so a
//! list is passed as an array followed by its length, and a list comes back in the usual ways.

use serde_json::Value;

use crate::checkers::Language;
use crate::checkers::code::functions::{Code, Function};
use crate::checkers::code::harness::callee;
use crate::checkers::code::tokens::{CodeToken, closing, items, text_before};
use crate::checkers::code::trial::Case;

/// For a list that the function writes into an array of the caller's.
const ROOM: usize = 4096;
/// For values that the function adds to a list.
const SPARE: usize = 16;

struct Parameter {
    /// Such as `long long`.
    base: String,
    stars: usize,
    brackets: usize,
}

fn parameters(code: &Code, entry: &Function) -> Vec<Parameter> {
    let list = code
        .tokens
        .get(entry.position + 2..closing(&code.tokens, entry.position + 1))
        .unwrap_or_default();
    let parameter = |tokens: &[CodeToken]| {
        let count = |sign: &str| tokens.iter().filter(|token| token.text == sign).count();
        let mut words = Vec::from_iter(
            tokens.iter().map(|token| token.text).take_while(|text| !"*[(".contains(text)),
        );
        words.retain(|word| *word != "const");
        words.truncate(words.len().saturating_sub(usize::from(count("*") == 0)));
        Parameter { base: words.join(" "), stars: count("*"), brackets: count("[") }
    };
    items(list).into_iter().map(parameter).collect()
}

/// Whether the way in which it is called rests on C's customs.
pub fn is_guesswork(code: &Code, entry: &Function) -> bool {
    let is_native = matches!(code.language, Language::C | Language::Cpp);
    is_native
        && (parameters(code, entry).iter().any(|one| one.stars + one.brackets > 0)
            || returns_pointer(code, entry))
}

fn returns_pointer(code: &Code, entry: &Function) -> bool {
    text_before(&code.tokens, entry.position, 1) == "*"
}

pub fn program(code: &Code, entry: &Function, cases: &[Case], mark: &str) -> String {
    let is_typed = code.language == Language::Cpp && !is_guesswork(code, entry);
    let (opening, calls) = match is_typed {
        true => (
            include_str!("opening.hpp"),
            Vec::from_iter(cases.iter().map(|case| typed_call(entry, case))),
        ),
        false => (
            include_str!("opening.h"),
            Vec::from_iter(cases.iter().map(|case| plain_call(code, entry, case))),
        ),
    };
    let calls = String::from_iter(
        calls
            .iter()
            .enumerate()
            .map(|(place, call)| format!("case {place}: {{ {call} }} break;\n")),
    );
    let source = code.source.replace("<bits/stdc++.h>", "<stdio.h>");
    let headers = if code.language == Language::Cpp { headers(code) } else { String::new() };
    format!(
        "{prelude}#define GRASP_MARK \"{mark}\"\n#define GRASP_CASES {count}\n{headers}{opening}\
         #define main grasp_unused_main\n{source}\n#undef main\n\
         static void grasp_call(int grasp_place) {{ switch (grasp_place) {{\n{calls}}} }}\n{closing}",
        prelude = include_str!("../harness/prelude.h"),
        count = cases.len(),
        closing = include_str!("closing.h"),
    )
}

/// Answers often leave them out. Each is included only if needed, since they are slow.
fn headers(code: &Code) -> String {
    const HEADERS: [(&str, &str); 11] = [
        ("iostream", "cin cout cerr"),
        ("algorithm", "min max sort find reverse fill swap max_element min_element"),
        ("cmath", "floor fabs sqrt pow INFINITY"),
        ("functional", "function greater"),
        ("limits", "numeric_limits"),
        ("numeric", "accumulate iota"),
        ("queue", "queue priority_queue"),
        ("deque", "deque"),
        ("set", "set multiset"),
        ("stack", "stack"),
        ("unordered_set", "unordered_set"),
    ];
    let needed =
        HEADERS.iter().filter(|(_, names)| names.split(' ').any(|name| code.mentions(name)));
    String::from_iter(needed.map(|(header, _)| format!("#include <{header}>\n")))
        + "namespace std {}\nusing namespace std;\n"
}

/// As a string literal of C.
fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b' ' | b'#'..=b'>' | b'@'..=b'[' | b']'..=b'~' => char::from(byte).to_string(),
        other => format!("\\{other:03o}"),
    });
    format!("\"{}\"", String::from_iter(escaped))
}

/// What `opening.hpp` reads: each list as its length and then its values, and each text as its length and its bytes.
fn flattened(value: &Value) -> String {
    match value {
        Value::Array(parts) => {
            format!("{} {}", parts.len(), String::from_iter(parts.iter().map(flattened)))
        }
        Value::Object(fields) => {
            let field = |(name, value): (&String, &Value)| {
                flattened(&name.as_str().into()) + &flattened(value)
            };
            format!("{} {}", fields.len(), String::from_iter(fields.iter().map(field)))
        }
        Value::String(text) => format!("s{} {text} ", text.len()),
        Value::Bool(truth) => format!("{} ", u8::from(*truth)),
        other => format!("{other} "),
    }
}

fn typed_call(entry: &Function, case: &Case) -> String {
    let arguments = quoted(&flattened(&case.arguments));
    match entry.owner {
        Some(owner) => format!("grasp::call<{owner}>(&{owner}::{}, {arguments});", entry.name),
        None => format!("grasp::call<int>(&::{}, {arguments});", entry.name),
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Array(parts) if parts.is_empty() => "{0}".to_owned(),
        Value::Array(parts) => {
            format!("{{{}}}", Vec::from_iter(parts.iter().map(literal)).join(","))
        }
        Value::String(text) => quoted(text),
        other => other.to_string(),
    }
}

fn plain_call(code: &Code, entry: &Function, case: &Case) -> String {
    let (parameters, arguments) =
        (parameters(code, entry), case.arguments.as_array().map_or(&[][..], Vec::as_slice));
    let (mut setup, mut passed) = (String::from("int grasp_size = -1; "), Vec::new());
    let outputs = parameters.iter().rev().take_while(|one| one.stars + one.brackets > 0).count();
    let mut first_list = None;
    for (place, argument) in arguments.iter().enumerate() {
        let is_plain = |one: &Parameter| one.stars + one.brackets == 0;
        let length_first =
            argument.as_array().filter(|_| parameters.get(passed.len()).is_some_and(is_plain));
        passed.extend(length_first.map(|rows| rows.len().to_string()));
        let Some(Parameter { base, stars, .. }) = parameters.get(passed.len()) else { break };
        let name = format!("grasp_{place}");
        match argument {
            Value::Array(rows) if *stars == 2 => {
                for (row, values) in rows.iter().enumerate() {
                    setup += &format!("{base} {name}_{row}[] = {}; ", literal(values));
                }
                let pointers =
                    String::from_iter((0..rows.len()).map(|row| format!("{name}_{row},")));
                setup += &format!("{base} *{name}[] = {{{pointers}0}}; ");
            }
            Value::Array(rows) => {
                let width =
                    rows.first().and_then(Value::as_array).map(|row| format!("[{}]", row.len()));
                setup += &format!(
                    "{base} {name}[{}]{} = {}; ",
                    rows.len() + SPARE,
                    width.unwrap_or_default(),
                    literal(argument)
                );
                first_list.get_or_insert((name.clone(), rows.len()));
            }
            Value::String(_) if *stars + parameters[passed.len()].brackets > 0 => {
                setup += &format!("char {name}[] = {}; ", literal(argument));
            }
            _ => setup += &format!("{base} {name} = {}; ", literal(argument)),
        }
        passed.push(if argument.is_array() { format!("GRASP_ANY({name})") } else { name });
        let is_spare =
            length_first.is_none() && parameters.len() - passed.len() > arguments.len() - place - 1;
        if let Some(rows) =
            argument.as_array().filter(|_| is_spare && passed.len() < parameters.len() - outputs)
        {
            passed.push(rows.len().to_string());
        }
    }
    // Only the length of a list that is expected is given away, and only where the function does not say it.
    let length = case.expected.as_array().map(Vec::len);
    let mut list = first_list
        .map(|(name, own)| (name, length.unwrap_or(0).clamp(own, own + SPARE).to_string()));
    let mut has_buffer = false;
    for Parameter { base, .. } in parameters.iter().skip(passed.len()) {
        if returns_pointer(code, entry) || has_buffer {
            passed.push("&grasp_size".to_owned());
        } else {
            setup += &format!("static {base} grasp_out[{ROOM}]; ");
            passed.push("grasp_out".to_owned());
            (list, has_buffer) =
                (Some(("grasp_out".to_owned(), length.unwrap_or(0).to_string())), true);
        }
    }
    let call = format!("{}({})", callee(code.language, entry), passed.join(", "));
    setup
        + &match (length, list) {
            (Some(length), _) if returns_pointer(code, entry) => {
                format!("__typeof__({call}) grasp_list = {call}; GRASP_LIST(grasp_list, {length});")
            }
            (Some(_), Some((name, _))) if !code.is_void(entry) => {
                format!("grasp_size = {call}; GRASP_LIST({name}, 0);")
            }
            // Whatever it wrote past the expected length is part of its list.
            (Some(_), Some((name, length))) if has_buffer => format!(
                "{call}; int grasp_end = {ROOM}; while (grasp_end > {length} && !{name}[grasp_end - 1]) grasp_end--; \
                 GRASP_LIST({name}, grasp_end);"
            ),
            (Some(_), Some((name, length))) => format!("{call}; GRASP_LIST({name}, {length});"),
            _ if returns_pointer(code, entry) => format!("grasp_text({call});"),
            _ => format!(
                "long double grasp_value = {call}; GRASP_REPORT; grasp_number(grasp_value);"
            ),
        }
}
