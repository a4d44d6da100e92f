//! The networks on which a maximum-flow program is tried.

use serde_json::json;

use crate::checkers::code::trial::Case;
use crate::{Edge, Network, Random};

/// Each edge is its two ends and its capacity. The source is S and the sink T.
const DESIGNED: [&str; 11] = [
    "ST4",
    "SA5 AT3",
    "SA3 AT5",
    "SA7 AB2 BT6",
    "SA4 BT4",
    "SA10 SB5 AB5 AT7 BT7",
    // Cycles and antiparallel edges, which trap a search that does not remember where it has been.
    "SA4 AB4 BC4 CA4 BA2 AS3 CT1 TS2",
    // The first path must be undone: by a depth-first search, then by a breadth-first one.
    "SA1 SB1 AB1 AT1 BT1",
    "SA2 AB2 BT2 SC2 CD2 DB2 AE2 EF2 FT2",
    // No more may be undone than was sent.
    "SA2 AB2 BT2 SC9 CD9 DB9 AE9 EF9 FT9",
    // Undoing adds to the capacity of an antiparallel edge.
    "SA2 AB2 BT2 BA3 SC9 CD9 DB9 AE9 EF9 FT9",
];
const LARGE: &str = "SA3000000 AT2000000 AB5000000 BT700000";

/// Which path a search takes first depends on how the vertices are numbered.
const NUMBERINGS: usize = 16;
const RANDOM_NETWORKS: usize = 60;

type Edges = Vec<(char, char, u64)>;

pub fn cases() -> Vec<Case> {
    let mut random = Random::new(0);
    let designed = DESIGNED.map(parse);
    let mut cases: Vec<_> = designed.iter().map(|edges| case(edges, None)).collect();
    for edges in &designed {
        cases.extend((0..NUMBERINGS).map(|_| case(edges, Some(&mut random))));
    }
    for _ in 0..RANDOM_NETWORKS {
        let edges = draw(&mut random);
        cases.push(case(&edges, Some(&mut random)));
    }
    cases.push(case(&parse(LARGE), None));
    cases
}

fn parse(list: &str) -> Edges {
    let edge = |text: &str| {
        let mut letters = text.chars();
        Some((letters.next()?, letters.next()?, letters.as_str().parse().ok()?))
    };
    list.split(' ').map(|text| edge(text).expect("a valid edge")).collect()
}

fn draw(random: &mut Random) -> Edges {
    let vertices = &"STABCD"[..random.between([4, 6]) as usize];
    let pairs = vertices.chars().flat_map(|from| vertices.chars().map(move |to| (from, to)));
    let edges = pairs.map(|(from, to)| (from, to, random.below(18).saturating_sub(8)));
    edges.filter(|&(from, to, capacity)| from != to && capacity > 0).collect()
}

fn case(edges: &Edges, shuffler: Option<&mut Random>) -> Case {
    let is_used = |name: &char| edges.iter().any(|(from, to, _)| from == name || to == name);
    let mut order: Vec<_> = ['S'].into_iter().chain(('A'..='F').filter(is_used)).collect();
    order.push('T');
    if let Some(random) = shuffler {
        random.shuffle(&mut order);
    }
    let number = |name: char| order.iter().position(|&other| other == name).unwrap_or_default();
    let mut matrix = vec![vec![0; order.len()]; order.len()];
    let mut network = Network { edges: Vec::new(), source: "S".into(), sink: "T".into() };
    let mut listed = Vec::new();
    for &(from, to, capacity) in edges {
        matrix[number(from)][number(to)] = capacity;
        network.edges.push(Edge { from: from.into(), to: to.into(), capacity, dotted: false });
        listed.push(format!("{}→{}: {capacity}", number(from), number(to)));
    }
    let (source, sink) = (number('S'), number('T'));
    Case {
        arguments: json!([matrix, source, sink]),
        expected: network.max_flow().into(),
        label: format!("max_flow from {source} to {sink} on ({})", listed.join(", ")),
    }
}
