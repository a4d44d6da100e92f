//! The Ford-Fulkerson checkers, on written answers and on generated ones.

mod generated_networks;
mod generated_traces;
mod written;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use quiz::checkers::{Checker, Setting, Verdict, offered_network};
use serde_json::{Value, json};

const PROPERTIES: [&str; 6] = [
    "six-augmenting-paths",
    "max-flow-six",
    "inner-bottleneck",
    "needs-reverse-edge",
    "more-paths-than-sink-edges",
    "depth-first-needs-fewer",
];

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn run(checker: &str, params: Value, answer: &str) -> quiz::Result<Verdict> {
    Checker::of_item(checker, params.as_object().unwrap())?.check(answer, Setting::BARE)
}

/// From A to the last letter. A network of two edges needs no steps.
fn check_trace(edges: &[(char, char, u64)], answer: &str) -> Verdict {
    let sink = edges.iter().map(|edge| edge.0.max(edge.1)).max();
    let params =
        json!({"edges": edges, "source": "A", "sink": sink, "steps_required": edges.len() > 2});
    run("flow-trace", params, answer).unwrap()
}

fn check_example(property: &str, answer: &str) -> Verdict {
    run("flow-example", json!({"property": property}), answer).unwrap()
}

fn certain_score(verdict: &Verdict) -> Option<i64> {
    verdict.score.filter(|_| verdict.is_certain).map(|score| score.numerator())
}

const DIAMOND: [(char, char, u64); 5] =
    [('A', 'B', 10), ('A', 'C', 5), ('B', 'C', 5), ('B', 'D', 7), ('C', 'D', 7)];

#[test]
fn bad_params_are_errors() {
    let trace =
        |edges, sink| json!({"edges": edges, "source": "A", "sink": sink, "steps_required": true});
    for (params, cause) in [
        (json!({}), "`edges`"),
        (trace(json!([["A", "B", 1]]), "A"), "two different"),
        (trace(json!([["A", "B", 1]]), "Z"), "two different"),
        (trace(json!([["A", "B", -1]]), "B"), "-1"),
        (trace(json!([["A", "B", u64::MAX]]), "B"), "capacities up to"),
    ] {
        let refusal = run("flow-trace", params.clone(), "1").unwrap_err();
        assert!(refusal.message.contains(cause), "{params}: {refusal}");
    }
    assert!(
        run("flow-example", json!({"property": "pretty"}), "")
            .unwrap_err()
            .message
            .contains("pretty")
    );
}

#[test]
fn reasons_point_at_the_fault() {
    let reason = |answer| check_trace(&DIAMOND, answer).reason;
    assert!(reason("ABCD 5, ACD 5, total 10").starts_with("path 2: C → D has room for 2, not 5"));
    assert_eq!(
        reason("ABD 7, ACD 5, ABCD 2, 7+5+2=13"),
        "every path fits, but they carry 7 + 5 + 2 = 14, not 13"
    );
    assert_eq!(
        check_example("max-flow-six", "s->a 6, a->t 6").reason,
        "it has 3 vertices and a maximum flow of 6"
    );
}

#[test]
fn a_malformed_or_huge_network_is_not_offered() {
    let long_chain: String = (0..50).map(|at| format!("v{at} -> v{}: 1\n", at + 1)).collect();
    for answer in ["s->a 1, a->a 1, a->t 1", "s->t 1, s->t 2", "s->t 1, s->t 1", "no", &long_chain]
    {
        assert_eq!(offered_network(answer), None, "{answer}");
    }
}

#[test]
fn too_many_orders_leave_a_hint() {
    let routes: String = (1..=30).map(|at| format!("s->v{at} 1, v{at}->t 1\n")).collect();
    assert!(!check_example("six-augmenting-paths", &routes).is_certain);
}

#[test]
fn long_repetitive_answers_are_left_to_a_person() {
    for piece in ["A->", "ABD 999999999999 ", "9", "min(", "1+", "a,b,c->", "𝔸é→"] {
        for bytes in [3_000, 1_000_000] {
            let answer = piece.repeat(bytes / piece.len());
            assert_ne!(certain_score(&check_trace(&DIAMOND, &answer)), Some(2));
            assert!(!check_example("max-flow-six", &answer).is_certain);
        }
    }
}

const SOUP: &str = "A B C D s t a b v1 v6 v_i i ABD SA -> -> -> - to , , : = ( ) [ ] | + / . ... \n \n 0 1 2 6 14 \
    999999999999 18446744073709551616 1.5 min max flow total path capacity all each source sink via from \
    and é ₁ ' \\to \\xrightarrow{3} s->a a->t (s,b,2) b->t";

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn token_soup_never_panics(
        pieces in prop::collection::vec(prop_oneof![
            20 => prop::sample::select(SOUP.split(' ').map(String::from).collect::<Vec<_>>()),
            1 => "\\PC{1,3}",
        ], 0..50),
        separator in prop::sample::select(&[" ", " ", ""]),
        property in prop::sample::select(&PROPERTIES),
    ) {
        let answer = pieces.join(separator);
        for verdict in [check_trace(&DIAMOND, &answer), check_example(property, &answer)] {
            prop_assert!(!verdict.reason.contains('\n') && verdict.reason.len() < 300);
        }
        if let Some(network) = offered_network(&answer) {
            let vertices = network.vertices();
            prop_assert!(network.source != network.sink);
            prop_assert!(vertices.contains(&*network.source) && vertices.contains(&*network.sink));
            prop_assert!(vertices.iter().all(|name| name.chars().count() <= 12));
            let pairs = network.edges.iter().filter(|edge| edge.from != edge.to).map(|edge| (&edge.from, &edge.to));
            prop_assert_eq!(pairs.collect::<std::collections::BTreeSet<_>>().len(), network.edges.len());
        }
    }
}
