//! No answer makes a checker panic or fail, or earns a certain score without being run.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::checkers::{Checker, Ending, Execution, NoRunner, Program, Runner, Setting, Verdict};

fn check(
    checker: &str,
    params: &Value,
    answer: &str,
    runner: &dyn Runner,
) -> crate::Result<Verdict> {
    let checker = Checker::of_item(checker, params.as_object().unwrap())?;
    checker.check(answer, Setting { runner, ..Setting::BARE })
}

/// Reports a wrong value or a fault, so that the checkers go on to look for slips.
struct Failing(&'static str);

impl Runner for Failing {
    fn run(&self, program: &Program) -> Result<Execution, String> {
        let text = format!("{}{}", program.source, program.input);
        let mark = super::pattern("@[0-9a-f]{8,}").find(&text).map_or("", |found| found.as_str());
        let output = format!("{mark} {}\n", self.0);
        Ok(Execution { ending: Ending::Succeeded, output, errors: String::new() })
    }
}

const PIECES: &str = "def gcd(a, b):|int gcd(int a, int b) {|const f = (a, b) =>|class A|gcd(|\
    gcd(b, a % b)|return |while b|= lambda|```|```java\n|`|\n|\n    |\n  |(|)|{|}|[|]|,|:|;|a|b|%|\
    '|\"\"\"|/*|#|\\|é|“|\u{a0}| or |__MISSING__|input()|if b == 0:|return a| mod |&&|If a|if (a)";

fn check_all(answer: &str, runner: &dyn Runner) {
    let inline = "def gcd(a, b):\n    if b == 0:\n        return a\n    return __MISSING__";
    let header = "def gcd(a, b):\n    __MISSING__\n        a, b = b, a % b\n    return a";
    for (checker, params) in [
        ("gcd-code", json!({})),
        ("masked-code", json!({ "task": "gcd", "program": inline, "missing": "gcd(b, a % b)" })),
        ("masked-code", json!({ "task": "gcd", "program": header })),
    ] {
        let verdict = check(checker, &params, answer, runner).unwrap();
        assert!(!(verdict.is_certain && verdict.score == Some(2.into())), "{answer}");
        assert!(!verdict.reason.contains('\n'), "{answer}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_answer_causes_a_panic(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..24),
        noise in "\\PC{0,4}",
        report in prop::sample::select(vec!["value 0", "time"]),
    ) {
        check_all(&(pieces.concat() + &noise), &Failing(report));
    }
}

#[test]
fn a_huge_answer_is_left_to_a_person() {
    for piece in ["(", "```a", "def f(a, b):\n"] {
        check_all(&piece.repeat(50_000), &NoRunner);
    }
}

#[test]
fn the_runners_problem_is_the_reason() {
    let verdict = check("gcd-code", &json!({}), "def f(a, b): return a", &NoRunner).unwrap();
    assert_eq!(verdict.score, None);
    assert!(verdict.reason.contains("code is not run here"));
}

#[test]
fn bad_parameters_are_an_error() {
    for (params, cause) in [
        (json!({ "program": "def gcd(a, b): return __MISSING__" }), "`task`"),
        (json!({ "program": "def gcd(a, b): return a", "task": "gcd" }), "exactly once"),
        (
            json!({ "program": "def gcd(a, b): return __MISSING__", "task": "max-flow" }),
            "must define",
        ),
    ] {
        let refusal = check("masked-code", &params, "a", &NoRunner).unwrap_err();
        assert!(refusal.message.contains(cause), "{refusal}");
    }
}
