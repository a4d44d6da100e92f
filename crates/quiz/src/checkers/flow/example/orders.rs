//! Explores every order in which the algorithm might take its paths, within a fixed budget.

use std::collections::{BTreeSet, HashMap};

use super::super::residual::{Graph, Residual};

/// Roughly the number of edges that one answer may have looked at.
const BUDGET: usize = 400_000;
const MOST_PATHS: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    /// Depth-first search finds any path, given the right order of neighbours.
    Any,
    Shortest,
    ShortestWithoutReverseEdges,
}

/// How one run ends.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct OrderOutcome {
    pub paths: usize,
    pub flow: u64,
}

pub struct Budget(usize);

impl Budget {
    pub fn new() -> Self {
        Self(BUDGET)
    }

    pub fn spend(&mut self, work: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(work);
        (self.0 > 0).then_some(())
    }
}

/// `None` if the budget runs out.
pub fn outcomes(
    graph: &Graph,
    search: Search,
    budget: &mut Budget,
) -> Option<BTreeSet<OrderOutcome>> {
    Explorer { graph, search, budget, known: HashMap::new() }.explore(&graph.capacities, 0)
}

struct Explorer<'a> {
    graph: &'a Graph,
    search: Search,
    budget: &'a mut Budget,
    known: HashMap<Residual, BTreeSet<OrderOutcome>>,
}

impl Explorer<'_> {
    fn explore(&mut self, residual: &Residual, depth: usize) -> Option<BTreeSet<OrderOutcome>> {
        self.budget.spend(residual.size() + 1).filter(|()| depth < MOST_PATHS)?;
        if let Some(known) = self.known.get(residual) {
            return Some(known.clone());
        }
        let mut paths = Vec::new();
        let to_sink = residual.reversed().distances(self.graph.sink);
        let is_onward =
            |from: usize, to: usize, search| match (to_sink.get(&from), to_sink.get(&to)) {
                (Some(here), Some(there)) => search == Search::Any || there < here,
                _ => false,
            };
        let mut partial = vec![vec![self.graph.source]];
        while let Some(path) = partial.pop() {
            self.budget.spend(path.len())?;
            let end = *path.last()?;
            if end == self.graph.sink {
                paths.push(path);
                continue;
            }
            let onward = residual
                .neighbours(end)
                .filter(|&to| is_onward(end, to, self.search) && !path.contains(&to));
            partial.extend(onward.map(|to| [path.as_slice(), &[to]].concat()));
        }

        let mut outcomes = BTreeSet::new();
        for path in &paths {
            let (mut next, amount) = (residual.clone(), residual.bottleneck(path));
            match self.search {
                Search::ShortestWithoutReverseEdges => next.use_up(path, amount),
                Search::Any | Search::Shortest => next.push(path, amount),
            }
            let rest = self.explore(&next, depth + 1)?;
            self.budget.spend(rest.len())?;
            outcomes.extend(
                rest.iter()
                    .map(|rest| OrderOutcome { paths: rest.paths + 1, flow: rest.flow + amount }),
            );
        }
        if paths.is_empty() {
            outcomes.insert(OrderOutcome { paths: 0, flow: 0 });
        }
        self.known.insert(residual.clone(), outcomes.clone());
        Some(outcomes)
    }
}
