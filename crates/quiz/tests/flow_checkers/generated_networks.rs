//! Random networks, written out in each notation and read back.

use std::collections::BTreeSet;

use petgraph::algo::ford_fulkerson;
use petgraph::graph::{DiGraph, NodeIndex};
use proptest::prelude::*;
use quiz::checkers::offered_network;

use crate::{certain_score, check_example, config};

const NAMES: [[&str; 6]; 4] = [
    ["s", "a", "b", "c", "d", "t"],
    ["A", "B", "C", "D", "E", "F"],
    ["s", "v1", "v2", "v3", "v4", "t"],
    ["source", "u", "v", "w", "x", "sink"],
];

/// A pattern for one edge, and what stands between two.
const NOTATIONS: [(&str, &str); 14] = [
    ("FROM->TO SIZE", ", "),
    ("FROM-TO:SIZE", " "),
    ("- **FROM → TO** (capacity SIZE)", "\n"),
    ("(FROM, TO, SIZE)", ", "),
    ("(FROM,TO): SIZE", "\n"),
    ("$c(FROM, TO) = SIZE$", ", "),
    (r"FROM \xrightarrow{SIZE} TO", r",\quad "),
    ("FROM --SIZE--> TO", "; "),
    ("| FROM | TO | SIZE |", "\n"),
    ("| FROM → TO | SIZE |", "\n"),
    ("FROM TO SIZE", "\n"),
    ("There is an edge from FROM to TO with capacity SIZE.", " "),
    ("('FROM', 'TO'): SIZE", ",\n"),
    ("G.add_edge('FROM', 'TO', capacity=SIZE)", "\n"),
];

/// A chain through all six vertices, and some of the other forward edges.
fn networks() -> impl Strategy<Value = Vec<(usize, usize, u64)>> {
    let draws = prop::collection::vec((1..30_u64, any::<bool>()), 15);
    let edges = draws.prop_map(|draws| {
        let pairs = (0..6).flat_map(|from| (from + 1..6).map(move |to| (from, to)));
        let kept = pairs.zip(draws).filter(|&((from, to), (_, is_kept))| is_kept || to == from + 1);
        kept.map(|((from, to), (capacity, _))| (from, to, capacity)).collect::<Vec<_>>()
    });
    edges.prop_shuffle()
}

fn write(
    edges: &[(usize, usize, u64)],
    names: [&str; 6],
    (pattern, separator): (&str, &str),
) -> String {
    let written = edges.iter().map(|&(from, to, capacity)| {
        pattern
            .replace("FROM", names[from])
            .replace("TO", names[to])
            .replace("SIZE", &capacity.to_string())
    });
    written.collect::<Vec<_>>().join(separator)
}

fn write_dictionary(edges: &[(usize, usize, u64)], names: [&str; 6]) -> String {
    let entries = (0..6).map(|from| {
        let own: Vec<_> = edges.iter().copied().filter(|edge| edge.0 == from).collect();
        format!("'{}': {{{}}}", names[from], write(&own, names, ("'TO': SIZE", ", ")))
    });
    format!("{{{}}}", entries.collect::<Vec<_>>().join(",\n"))
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn a_network_is_read_back_exactly(edges in networks(), names in prop::sample::select(&NAMES)) {
        let expected: BTreeSet<_> = edges.iter().map(|&(from, to, capacity)| (names[from], names[to], capacity)).collect();
        let answers = NOTATIONS.map(|notation| write(&edges, names, notation));
        for answer in answers.into_iter().chain([write_dictionary(&edges, names)]) {
            let network = offered_network(&answer).unwrap_or_else(|| panic!("unread: {answer}"));
            let read: BTreeSet<_> = network.edges.iter().map(|edge| (&*edge.from, &*edge.to, edge.capacity)).collect();
            prop_assert_eq!(&read, &expected, "{}", answer);
            prop_assert_eq!((&*network.source, &*network.sink), (names[0], names[5]), "{}", answer);
        }
    }

    #[test]
    fn verdicts_agree_with_an_independent_solver(edges in networks(), notation in prop::sample::select(&NOTATIONS)) {
        let graph = DiGraph::<(), u64, usize>::from_edges(edges.iter().copied());
        let (flow, _) = ford_fulkerson(&graph, NodeIndex::new(0), NodeIndex::new(5));
        let leaving: u64 = edges.iter().filter(|edge| edge.0 == 0).map(|edge| edge.2).sum();
        let entering: u64 = edges.iter().filter(|edge| edge.1 == 5).map(|edge| edge.2).sum();
        let answer = write(&edges, NAMES[0], notation);
        for (property, holds) in [("max-flow-six", flow == 6), ("inner-bottleneck", flow < leaving.min(entering))] {
            let verdict = check_example(property, &answer);
            prop_assert_eq!(certain_score(&verdict) == Some(2), holds, "{}\n{:?}", answer, verdict);
        }
    }
}
