//! A checker is certain only of a result that was declared, or of text that it has wholly read.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quiz::checkers::{Checker, Setting, Verdict};
use serde_json::{Value, json};

const PROMPT: &str = "Tom has 20 apples and gives 3 to Ann. How many apples does he have now?";

/// A checker, its parameters, and answers that it settles though they declare no result.
fn settled() -> Vec<(&'static str, Value, Vec<&'static str>)> {
    let edges = json!([["A", "B", 10], ["A", "C", 11], ["B", "D", 7], ["C", "D", 3]]);
    vec![
        (
            "number",
            json!({"expected": 17}),
            vec!["17", "20 - 3 = 17. So Tom has 17 apples now.", "He has 23 apples."],
        ),
        ("fraction", json!({"expected": "-3/4"}), vec!["x = -3/4", "3/4"]),
        (
            "ordering",
            json!({"expected": [-2, 5, 9]}),
            vec!["The sorted list is: -2, 5, 9", "5, 9, -2"],
        ),
        ("phrase", json!({"expected": "minimum cut"}), vec!["It is the minimum cut."]),
        (
            "gcd-trace",
            json!({"a": 24, "b": 15, "steps_required": true}),
            vec![
                "24 = 1*15 + 9, then 15 mod 9 = 6.\n9 / 6 = 1 remainder 3\n6 % 3 = 0, so the GCD is 3.",
                "24 mod 15 = 8, 15 mod 8 = 7, 8 mod 7 = 1, 7 mod 1 = 0. The gcd is 1.",
                "The gcd is 5.",
                "I don't know",
            ],
        ),
        (
            "gcd-most-steps",
            json!({"n": 55}),
            vec!["I choose 34, since 34 and 55 are Fibonacci numbers.", "x = 54"],
        ),
        (
            "gcd-calls",
            json!({"calls": [[13, "y"], ["y", 6], [6, 1]]}),
            vec!["y = 7, since 13 mod 7 = 6"],
        ),
        (
            "gcd-counterexample",
            json!({"claim": "doubling-takes-longer"}),
            vec!["No. Take x = 3, y = 2.", "Yes."],
        ),
        (
            "flow-trace",
            json!({"edges": edges, "source": "A", "sink": "D", "steps_required": true}),
            vec![
                "Send 7 along A -> B -> D. Then send 3 along A -> C -> D. The maximum flow is 10.",
            ],
        ),
        (
            "flow-example",
            json!({"property": "max-flow-six"}),
            vec!["s -> a: 6, a -> b: 7, b -> c: 8, c -> t: 9. The maximum flow is 6."],
        ),
    ]
}

fn check(checker: &str, params: &Value, answer: &str) -> Verdict {
    let checker = Checker::of_item(checker, params.as_object().unwrap()).unwrap();
    checker.check(answer, Setting { prompt: PROMPT, ..Setting::BARE }).unwrap()
}

/// The text with `insert` at each gap between its words in turn, and at either end.
fn with_insert(text: &str, insert: &str) -> Vec<String> {
    let gaps = text.match_indices([' ', '\n']).map(|(at, _)| at).chain([0, text.len()]);
    gaps.map(|at| format!("{} {insert} {}", &text[..at], &text[at..])).collect()
}

/// No English word begins with `zq`.
fn unknown_text() -> impl Strategy<Value = String> {
    prop_oneof!["zq[a-z]{2,6}", "Zq[a-z]{2,6}( the| is| 33| zq[a-z]{3}){1,4}\\.", "[а-я]{3,8}"]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn unknown_text_anywhere_takes_certainty_away(insert in unknown_text()) {
        for (checker, params, answers) in settled() {
            for answer in answers {
                prop_assert!(check(checker, &params, answer).is_certain, "{}", answer);
                for changed in with_insert(answer, &insert) {
                    prop_assert!(!check(checker, &params, &changed).is_certain, "{}", changed);
                }
            }
        }
    }

    #[test]
    fn a_declared_result_holds_whatever_came_before_but_not_whatever_follows(insert in unknown_text()) {
        for (checker, params, result) in [
            ("number", json!({"expected": 17}), "17 apples"),
            ("ordering", json!({"expected": [-2, 5, 9]}), "-2, 5, 9"),
            ("phrase", json!({"expected": "minimum cut"}), "minimum cut"),
            ("gcd-trace", json!({"a": 24, "b": 15, "steps_required": false}), "3"),
            ("gcd-most-steps", json!({"n": 55}), "x = 34"),
            ("flow-example", json!({"property": "max-flow-six"}), "s -> a 6, a -> b 7, b -> c 8, c -> t 9"),
        ] {
            let declared = format!("Answer: {result}");
            let verdict = check(checker, &params, &format!("{insert}\n{declared}"));
            prop_assert!(verdict.is_certain && verdict.score == Some(2.into()), "{}", result);
            for changed in with_insert(&declared, &insert).into_iter().filter(|text| text.starts_with("Answer")) {
                prop_assert!(!check(checker, &params, &changed).is_certain, "{}", changed);
            }
        }
    }
}
