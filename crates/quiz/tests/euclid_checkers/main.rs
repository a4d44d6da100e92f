//! The Euclid checkers, on model-labelled answers and on generated ones.

mod generated;

use quiz::Score;
use quiz::checkers::{Checker, Setting, Verdict};
use serde_json::{Value, json};

fn try_check(checker: &str, params: &Value, answer: &str) -> quiz::Result<Verdict> {
    Checker::of_item(checker, params.as_object().unwrap())?.check(answer, Setting::BARE)
}

/// `question` is two inputs (then `steps`, if required), `most-steps N`, `calls FIRST` or a claim.
fn verdict(question: &str, answer: &str) -> Verdict {
    let number = |text: &str| text.parse::<i64>().unwrap();
    let (checker, params) = match question.split(' ').collect::<Vec<_>>()[..] {
        ["most-steps", n] => ("gcd-most-steps", json!({ "n": number(n) })),
        ["calls", "13"] => ("gcd-calls", json!({ "calls": [[13, "y"], ["y", 6], [6, 1]] })),
        ["calls", "36"] => {
            ("gcd-calls", json!({ "calls": [[36, "y"], ["y", 10], [10, 3], [3, 1]] }))
        }
        [a, b, ref steps @ ..] => (
            "gcd-trace",
            json!({ "a": number(a), "b": number(b), "steps_required": !steps.is_empty() }),
        ),
        _ => ("gcd-counterexample", json!({ "claim": question })),
    };
    try_check(checker, &params, answer).unwrap()
}

fn certain_score(verdict: &Verdict) -> Option<Score> {
    verdict.score.filter(|_| verdict.is_certain)
}

/// Each answer follows a line `=== LABEL | QUESTION`. The label is the certain score, `-` if no
/// verdict may be certain, or a score with `?` if the answer may also be left to a person.
fn check_table(table: &str) {
    let mut failures = Vec::new();
    for case in table.split("=== ").skip(1) {
        let (heading, answer) = case.split_once('\n').unwrap();
        let (label, question) = heading.split_once(" | ").unwrap();
        let verdict = verdict(question, answer.trim_end());
        let score = certain_score(&verdict);
        let may_be_left = label.ends_with('?') && score.is_none();
        if score != label.trim_end_matches('?').parse().ok() && !may_be_left {
            failures.push(format!("{case}{verdict:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn traces_get_their_labels() {
    check_table(include_str!("traces.txt"));
}

#[test]
fn examples_get_their_labels() {
    check_table(include_str!("examples.txt"));
}

#[test]
fn reasons_can_be_verified_at_a_glance() {
    for (question, answer, reason) in [
        (
            "462 946 steps",
            "946%462=22, 462%22=2, 22%2=0, so 2",
            "step 2: 462 mod 22 is 0, not 2; carried through, it gives 2, not 22",
        ),
        ("most-steps 55", "54", "GCD(55, 54) takes 2 steps; 34 takes 8 steps"),
        ("calls 13", "y = 19", "with y = 19, 13 mod 19 is 13, not 6"),
        ("doubling-takes-longer", "No: x=3, y=2", "GCD(3, 2) takes 2 steps and GCD(6, 2) takes 1"),
    ] {
        assert_eq!(verdict(question, answer).reason, reason);
    }
}

#[test]
fn every_tie_for_the_most_steps_is_right() {
    for x in [4, 5, 7] {
        let expected = if x == 4 { 0 } else { 2 };
        assert_eq!(certain_score(&verdict("most-steps 9", &x.to_string())), Some(expected.into()));
    }
}

#[test]
fn bad_parameters_are_errors() {
    for (checker, params, cause) in [
        ("gcd-trace", json!({ "a": 4, "b": 6 }), "`steps_required`"),
        ("gcd-trace", json!({ "a": 0, "b": 0, "steps_required": true }), "not both 0"),
        ("gcd-trace", json!({ "a": -4, "b": i64::MAX, "steps_required": true }), "from 0 to"),
        ("gcd-most-steps", json!({ "n": 1 }), "`n` from 2"),
        ("gcd-most-steps", json!({ "n": i64::MAX }), "`n` from 2"),
        ("gcd-calls", json!({ "calls": [[13, 7], [7, 6]] }), "one letter"),
        ("gcd-calls", json!({ "calls": [[13, "y"], ["z", 6]] }), "one letter"),
        ("gcd-calls", json!({ "calls": [[13, "y"], ["y", 12]] }), "no y makes"),
        ("gcd-counterexample", json!({ "claim": "another" }), "another"),
    ] {
        let refusal = try_check(checker, &params, "7").unwrap_err();
        assert!(refusal.message.contains(cause), "{params}: {refusal}");
    }
}

#[test]
fn huge_and_deeply_nested_answers_are_left_to_a_person() {
    let nested = ["(", "1+2*3^(", "gcd(", "0,00", "9"].map(|piece| piece.repeat(400));
    for answer in nested.into_iter().chain(["é9 ".repeat(250_000)]) {
        for question in generated::QUESTIONS {
            assert!(!verdict(question, &answer).is_certain, "{question}");
        }
    }
}
