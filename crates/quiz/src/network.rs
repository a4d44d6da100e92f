use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use serde::{Deserialize, Serialize};

/// A flow network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Network {
    pub edges: Vec<Edge>,
    pub source: String,
    pub sink: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub capacity: u64,
    pub dotted: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Augmentation {
    pub path: Vec<String>,
    pub amount: u64,
}

type SpareCapacity<'a> = BTreeMap<(&'a str, &'a str), u64>;

impl Network {
    pub fn vertices(&self) -> BTreeSet<&str> {
        self.edges.iter().flat_map(|edge| [edge.from.as_str(), edge.to.as_str()]).collect()
    }

    /// What its drawing does not say.
    pub fn caption(&self) -> String {
        format!("Source {}, sink {}. The numbers are capacities.", self.source, self.sink)
    }

    /// One complete run of Ford-Fulkerson, taking a shortest path each time.
    pub fn augmentations(&self) -> Vec<Augmentation> {
        let mut residual = SpareCapacity::new();
        for edge in &self.edges {
            *residual.entry((&edge.from, &edge.to)).or_default() += edge.capacity;
        }
        let mut augmentations = Vec::new();
        while let Some(path) = self.shortest_path(&residual) {
            let hops = || path.windows(2).map(|hop| (hop[0], hop[1]));
            let Some(amount) = hops().map(|hop| residual[&hop]).min() else { break };
            for (from, to) in hops() {
                *residual.entry((from, to)).or_default() -= amount;
                *residual.entry((to, from)).or_default() += amount;
            }
            augmentations
                .push(Augmentation { path: path.into_iter().map(String::from).collect(), amount });
        }
        augmentations
    }

    pub fn max_flow(&self) -> u64 {
        self.augmentations().iter().map(|step| step.amount).sum()
    }

    fn shortest_path<'a>(&'a self, residual: &SpareCapacity<'a>) -> Option<Vec<&'a str>> {
        let mut reached = BTreeSet::from([self.source.as_str()]);
        let mut paths = VecDeque::from([vec![self.source.as_str()]]);
        while let Some(path) = paths.pop_front() {
            let end = *path.last()?;
            if end == self.sink {
                return Some(path);
            }
            for (&(from, to), &room) in residual {
                if from == end && room > 0 && reached.insert(to) {
                    paths.push_back([path.as_slice(), &[to]].concat());
                }
            }
        }
        None
    }
}

/// The edge list that a model gets in place of the drawing.
impl fmt::Display for Network {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "The network has source {}, sink {} and these edges:",
            self.source, self.sink
        )?;
        for Edge { from, to, capacity, dotted } in &self.edges {
            let style = if *dotted { " (dotted)" } else { "" };
            write!(formatter, "\n- {from} -> {to}, capacity {capacity}{style}")?;
        }
        Ok(())
    }
}
