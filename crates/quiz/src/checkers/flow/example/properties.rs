//! Tests a network for the property that a question asks for.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::super::residual::Graph;
use super::orders::{Budget, OrderOutcome, Search, outcomes};
use crate::Network;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Property {
    SixAugmentingPaths,
    MaxFlowSix,
    InnerBottleneck,
    NeedsReverseEdge,
    MorePathsThanSinkEdges,
    DepthFirstNeedsFewer,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holds {
    Always,
    InSomeOrders,
    /// It fails, but so narrowly that a miscount could explain it.
    Nearly,
    Never,
}

pub struct Tested {
    pub holds: Holds,
    pub facts: String,
}

impl Property {
    /// `None` if there are too many orders to explore.
    pub fn test(self, network: &Network, budget: &mut Budget) -> Option<Tested> {
        let graph = Graph::new(network);
        let flow = network.max_flow();
        let mut counts = |search| -> Option<BTreeSet<usize>> {
            Some(outcomes(&graph, search, budget)?.iter().map(|outcome| outcome.paths).collect())
        };
        let (holds, facts) = match self {
            Self::MaxFlowSix => {
                let vertices = graph.names.len();
                let is_near = vertices >= 5 && flow.abs_diff(6) == 1;
                let facts = format!("it has {vertices} vertices and a maximum flow of {flow}");
                (settled(vertices >= 5 && flow == 6, is_near), facts)
            }
            Self::InnerBottleneck => {
                let (leaving, entering) = (graph.leaving_source(), graph.entering_sink());
                let facts = format!(
                    "the maximum flow is {flow}; {leaving} can leave {} and {entering} can enter {}",
                    network.source, network.sink
                );
                (settled(flow < leaving && flow < entering, false), facts)
            }
            Self::SixAugmentingPaths if flow < 5 => {
                (Holds::Never, format!("a maximum flow of {flow} cannot take six paths"))
            }
            Self::SixAugmentingPaths => {
                let counts = counts(Search::Any)?;
                let is_near = counts.contains(&5) || counts.contains(&7);
                let holds = across(counts.iter().map(|&count| count == 6), is_near);
                (holds, format!("it takes {}", describe(&counts)))
            }
            Self::NeedsReverseEdge => {
                let ends = outcomes(&graph, Search::ShortestWithoutReverseEdges, budget)?;
                let least = ends.iter().map(|end| end.flow).min()?;
                let holds = across(ends.iter().map(|end: &OrderOutcome| end.flow < flow), false);
                let ending = match holds {
                    Holds::Always => {
                        format!("always stop short, at as little as {least} of {flow}")
                    }
                    Holds::InSomeOrders => {
                        format!("stop at {least} of {flow} only if ties fall badly")
                    }
                    _ => format!("still reach the maximum flow of {flow}"),
                };
                (holds, format!("without reverse edges, shortest paths {ending}"))
            }
            Self::MorePathsThanSinkEdges => {
                let counts = counts(Search::Shortest)?;
                let edges = network.edges.iter().filter(|edge| edge.to == network.sink).count();
                let facts = format!(
                    "edges into the sink: {edges}; Edmonds-Karp takes {}",
                    describe(&counts)
                );
                (across(counts.iter().map(|&count| count > edges), false), facts)
            }
            Self::DepthFirstNeedsFewer => {
                let breadth = counts(Search::Shortest)?;
                let widest = network.edges.iter().map(|edge| edge.capacity).max()?.max(1);
                if flow.div_ceil(widest) >= u64::try_from(*breadth.last()?).ok()? {
                    let facts = format!(
                        "breadth-first search takes {}, and no search takes fewer",
                        describe(&breadth)
                    );
                    return Some(Tested { holds: Holds::Never, facts });
                }
                let depth = counts(Search::Any)?;
                // Depth-first search may happen on the shortest paths, so it never always wins.
                let holds =
                    if depth.first() < breadth.last() { Holds::InSomeOrders } else { Holds::Never };
                let facts = format!(
                    "breadth-first search takes {}; depth-first takes {}",
                    describe(&breadth),
                    describe(&depth)
                );
                (holds, facts)
            }
        };
        Some(Tested { holds, facts })
    }

    /// Whether one other capacity on one edge could give the property. `None` if past the budget.
    pub fn is_one_capacity_away(self, network: &Network, budget: &mut Budget) -> Option<bool> {
        let ample: u64 = network.edges.iter().map(|edge| edge.capacity).sum::<u64>() + 6;
        let mut repaired = network.clone();
        for (index, edge) in network.edges.iter().enumerate() {
            let near = [edge.capacity.saturating_sub(1).max(1), edge.capacity + 1, ample];
            for capacity in (1..=6).chain(near).collect::<BTreeSet<_>>() {
                budget.spend(network.edges.len().pow(2))?;
                repaired.edges[index].capacity = capacity;
                if matches!(
                    self.test(&repaired, budget)?.holds,
                    Holds::Always | Holds::InSomeOrders
                ) {
                    return Some(true);
                }
            }
            repaired.edges[index].capacity = edge.capacity;
        }
        Some(false)
    }
}

fn settled(holds: bool, is_near: bool) -> Holds {
    across([holds].into_iter(), is_near)
}

fn across(orders: impl Iterator<Item = bool>, is_near: bool) -> Holds {
    let results: BTreeSet<bool> = orders.collect();
    match (results.contains(&true), results.contains(&false)) {
        (true, false) => Holds::Always,
        (true, true) => Holds::InSomeOrders,
        _ if is_near => Holds::Nearly,
        _ => Holds::Never,
    }
}

fn describe(counts: &BTreeSet<usize>) -> String {
    match (counts.first(), counts.last()) {
        (Some(1), Some(1)) => "1 path in every order".into(),
        (Some(least), Some(most)) if least < most => format!("{least} to {most} paths, by order"),
        (least, _) => format!("{} paths in every order", least.unwrap_or(&0)),
    }
}
