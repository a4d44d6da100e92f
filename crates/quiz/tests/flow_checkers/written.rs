//! Tables of model-labelled answers. Each file explains its own layout.

use quiz::checkers::Verdict;

use crate::{certain_score, check_example, check_trace};

fn check_table(table: &str, check: impl Fn(&str, &str) -> Verdict) {
    let mut failures = Vec::new();
    for case in table.replace("\r\n", "\n").split("\n=== ").skip(1) {
        let (heading, answer) = case.split_once('\n').unwrap();
        let fields: Vec<_> = heading.split(" | ").collect();
        let verdict = check(fields[0], answer.trim_end());
        let is_acceptable = match certain_score(&verdict) {
            Some(score) => fields[1].contains(&score.to_string()),
            None => fields[1] == "none" || fields.get(2) == Some(&"open"),
        };
        if !is_acceptable {
            failures.push(format!("{case}\n{verdict:?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn written_traces_get_their_labels() {
    check_table(include_str!("traces.txt"), |network, answer| {
        let edges = network.split(", ").map(|edge| {
            let letters = edge.as_bytes();
            (letters[0].into(), letters[1].into(), edge[3..].parse().unwrap())
        });
        check_trace(&edges.collect::<Vec<_>>(), answer)
    });
}

#[test]
fn written_examples_get_their_labels() {
    check_table(include_str!("examples.txt"), check_example);
}
