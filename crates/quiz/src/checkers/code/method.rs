//! Decides whether code that gives right values can only have got them by Euclid's algorithm.
//!
//! Looking for a remainder step would be fooled by dead code. So this rules out the rest: without
//! a library, a counter or constants, repeated remainders or differences are all that is left.

use std::sync::LazyLock;

use regex::Regex;

use super::blocks::KEYWORDS;
use super::functions::{Code, Function};
use super::tokens::{CodeToken, TokenKind, text_at, text_before};
use super::{excerpt, is_among, luck, pattern};

#[derive(Debug, PartialEq)]
pub enum Method {
    Euclid,
    /// Hands the work to this library function.
    Library(String),
    /// One expression, with no choice and no repetition.
    Formula,
    TrialDivision,
    /// What stands in the way of certainty, as in "it …".
    Unclear(String),
}

const HARMLESS_CALLS: &str = "abs labs llabs fabs min max swap divmod floor trunc floorMod mod \
    remainder subtract equals signum compareTo valueOf sorted tie make_pair make_tuple \
    int long float str list tuple map Number BigInt parseInt parseLong isinstance isInteger type \
    print printf println puts log write format toString throw switch typeof \
    input split strip trim readline readLine read readFileSync require createInterface question \
    on close prompt scanf Scanner nextInt nextLong BufferedReader InputStreamReader";

static LIBRARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"\b(math|fractions|numpy|np|sympy|std) *(\.|::) *(gcd|lcm)\b|\b__gcd\b",
        r"|\bfrom +\w+ +import\b[^\n]*\bgcd\b",
    ))
});

/// With no `entry`, the whole program is a script.
pub fn method(code: &Code, entry: Option<&Function>) -> Method {
    let reached = entry.map_or(code.functions.iter().collect(), |entry| code.reached_from(entry));
    let bodies: Vec<&[CodeToken]> = match entry {
        Some(_) => reached.iter().map(|function| code.body(function)).collect(),
        None => vec![&code.tokens],
    };
    let has = |list: &str| bodies.iter().copied().flatten().any(|token| is_among(token.text, list));
    let is_recursive = reached.iter().any(|function| {
        code.calls(function, function.name)
            || entry.is_some_and(|entry| code.calls(function, entry.name))
    });
    let loops = has("while for goto");
    let reduces = has("% %= - -= divmod floorMod mod remainder subtract");

    if let Some(library) = library(code) {
        let is_all = !loops && !reduces && code.functions.len() <= 1;
        return if is_all { Method::Library(library) } else { unclear("also uses", &library) };
    }
    if let Some(obstacle) = bodies.iter().find_map(|body| obstacle(code, body)) {
        let is_trial = loops && bodies.iter().any(|body| tries_divisors(body));
        return if is_trial { Method::TrialDivision } else { obstacle };
    }
    if let Some(function) = reached.iter().find(|function| is_redefined(code, function)) {
        return unclear("gives a second meaning to", function.name);
    }
    if let Some(name) = shadowed_call(code) {
        return unclear("gives a second meaning to", name);
    }
    if let Some(flaw) = reached.iter().find_map(|function| luck::flaw(code, function)) {
        return Method::Unclear(flaw);
    }
    if code.mentions("define") {
        return unclear("uses", "#define");
    }
    if (loops || is_recursive) && reduces {
        Method::Euclid
    } else if !is_recursive && matches!(bodies[..], [body] if is_one_expression(body)) {
        Method::Formula
    } else {
        Method::Unclear("repeats no remainder or subtraction step".into())
    }
}

fn unclear(verb: &str, what: &str) -> Method {
    Method::Unclear(format!("{verb} `{}`", excerpt(what)))
}

fn library(code: &Code) -> Option<String> {
    let tokens = &code.tokens;
    let has_big_integers = code.mentions("BigInteger");
    let mut text = String::new();
    for (index, token) in tokens.iter().enumerate() {
        // A string with braces may be a template, which runs code.
        if token.kind != TokenKind::Quoted || token.text.contains('{') {
            text.push(if token.indent.is_some() { '\n' } else { ' ' });
            text += token.text;
        }
        let receiver = text_before(tokens, index, 2);
        if token.text == "gcd" && text_before(tokens, index, 1) == "." && has_big_integers {
            let is_own = code.functions.iter().any(|function| function.owner == Some(receiver));
            if !is_own && receiver != "this" {
                return Some("BigInteger.gcd".into());
            }
        }
    }
    let found = LIBRARY.find(&text)?.as_str();
    Some(found.replace(" . ", ".").replace(" :: ", "::"))
}

/// The first thing that Euclid's algorithm has no use for.
fn obstacle(code: &Code, body: &[CodeToken]) -> Option<Method> {
    body.iter().enumerate().find_map(|(index, token)| match token.kind {
        TokenKind::Sign if matches!(token.text, "++" | "--") => {
            Some(unclear("counts with", token.text))
        }
        TokenKind::Number if !is_harmless_number(body, index) => {
            Some(unclear("computes with the constant", token.text))
        }
        TokenKind::Word
            if text_at(body, index + 1) == "(" && !is_harmless_call(code, body, index) =>
        {
            Some(unclear("calls", token.text))
        }
        _ => None,
    })
}

fn is_harmless_number(body: &[CodeToken], index: usize) -> bool {
    let value = body[index].text.trim_end_matches(['n', 'l', 'L', 'u', 'U']);
    let before = text_before(body, index, 1);
    let is_minus_one = value == "1" && before == "-";
    value == "0"
        || value == "1" && text_before(body, index, 2) == "while"
        || matches!(value, "1" | "2") && is_among(before, "== === != !== < <= > >= return [")
        || is_minus_one && is_among(text_before(body, index, 2), "* *= return")
        || is_minus_one && text_before(body, index, 2) == "=" && text_at(body, index + 1) == "*"
}

fn is_harmless_call(code: &Code, body: &[CodeToken], index: usize) -> bool {
    let name = body[index].text;
    if code.defines(name) {
        // Another object's method of the same name is not the answer's own function.
        let receiver = text_before(body, index, 2);
        return !matches!(text_before(body, index, 1), "." | "::")
            || matches!(receiver, "self" | "cls" | "this")
            || code.functions.iter().any(|function| function.owner == Some(receiver));
    }
    is_among(name, KEYWORDS)
        || is_among(name, HARMLESS_CALLS)
        || is_among(text_before(body, index, 1), "raise throw")
        || text_before(body, index, 2) == "throw"
        || name == "invalid_argument"
}

/// Whether two numbers are tested against one divisor, as in `a % d == 0 and b % d == 0`.
fn tries_divisors(body: &[CodeToken]) -> bool {
    let tests: Vec<_> = (body.windows(4))
        .filter(|run| run[1].text == "%" && is_among(run[3].text, "== === != !=="))
        .filter(|run| run[2].kind == TokenKind::Word)
        .map(|run| (run[0].text, run[2].text))
        .collect();
    tests.windows(2).any(|pair| pair[0].0 != pair[1].0 && pair[0].1 == pair[1].1)
}

/// Whether the function that runs may be another than the one that was read.
fn is_redefined(code: &Code, function: &Function) -> bool {
    let tokens = &code.tokens;
    let is_rebound = |index: usize| {
        let is_local = code.functions.iter().any(|other| other.body.contains(&index));
        let is_export = text_before(tokens, index, 2) == "exports";
        tokens[index].text == function.name
            && index != function.position
            && (text_at(tokens, index + 1) == "=" && !is_local && !is_export
                || is_among(text_before(tokens, index, 1), "as import global"))
    };
    let imports_all_later = (function.position..tokens.len())
        .any(|index| tokens[index].text == "import" && text_at(tokens, index + 1) == "*");
    let is_decorated = (0..function.position).any(|index| {
        tokens[index].text == "@"
            && !is_among(text_at(tokens, index + 1), "staticmethod classmethod")
    });
    code.functions.iter().filter(|other| other.name == function.name).count() > 1
        || (0..tokens.len()).any(is_rebound)
        || imports_all_later
        || is_decorated
}

/// A harmless name that is called, but has been made to stand for something else.
fn shadowed_call<'a>(code: &Code) -> Option<&'a str> {
    let tokens = &code.tokens;
    let is_rebound = |name: &str| {
        tokens.windows(3).any(|run| {
            let is_assigned = run[2].text == "=" && run[1].depth == 0;
            run[1].text == name && (is_assigned || run[0].text == "as")
        })
    };
    let is_called =
        |name: &str| tokens.windows(2).any(|run| [run[0].text, run[1].text] == [name, "("]);
    HARMLESS_CALLS
        .split(' ')
        .find(|name| is_called(name) && !code.defines(name) && is_rebound(name))
}

fn is_one_expression(body: &[CodeToken]) -> bool {
    let is_plain = |(index, token): (usize, &CodeToken)| match token.kind {
        TokenKind::Sign => {
            is_among(token.text, "+ - * / // % ( ) . ;")
                || token.text == "," && body.iter().any(|call| is_among(call.text, "min max"))
        }
        TokenKind::Word => index == 0 || !is_among(token.text, KEYWORDS),
        TokenKind::Number => true,
        TokenKind::Quoted => false,
    };
    text_at(body, 0) == "return" && body.iter().enumerate().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checkers::Language;

    fn of(source: &str) -> Method {
        let code = Code::read(source, Language::Python);
        method(&code, code.entries().first().copied())
    }

    const LOOP: &str = "def gcd(a, b):\n  x, y = a, b\n  while y: x, y = y, x % y\n";

    #[test]
    fn the_method_is_recognised() {
        assert_eq!(of(&format!("{LOOP}  return abs(x)\nprint(gcd(4, 6))")), Method::Euclid);
        assert_eq!(of("def f(a, b): return a * b / (a + b)"), Method::Formula);
        assert_eq!(of("def gcd(a, b): return math.gcd(a, b)"), Method::Library("math.gcd".into()));
        assert_eq!(
            of("def f(a, b):\n  d = a\n  while a % d != 0 or b % d != 0: d -= 1\n  return d"),
            Method::TrialDivision
        );
    }

    #[test]
    fn halving_is_not_trial_division() {
        let binary = "def f(a, b):\n  while a % 2 == 0 and b % 2 == 0: a, b = a // 2, b // 2";
        assert!(matches!(of(binary), Method::Unclear(_)));
    }

    #[test]
    fn dead_code_does_not_vouch_for_the_rest() {
        for rest in [
            "  return math.gcd(a, b)",
            "  return __import__('math').gcd(a, b)",
            "  return m.gcd(a, b)",
            "  return int(f'{math.gcd(a, b)}')",
            "  return a // Fraction(a, b).numerator",
            "  return {(24, 15): 3}[a, b]",
            "  return x\ngcd = other",
            "  return x\nfrom math import *",
        ] {
            assert!(matches!(of(&format!("{LOOP}{rest}")), Method::Unclear(_)), "{rest}");
        }
    }
}
