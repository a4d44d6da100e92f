//! A residual graph with numbered vertices, on which any chosen path can be pushed.

use std::collections::BTreeMap;

use crate::Network;

pub type Hop = (usize, usize);

pub fn hops(path: &[usize]) -> impl Iterator<Item = Hop> {
    path.windows(2).map(|hop| (hop[0], hop[1]))
}

/// Holds only the hops that have room, so equal states compare equal.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Residual(BTreeMap<Hop, u64>);

impl Residual {
    pub fn room(&self, hop: Hop) -> u64 {
        self.0.get(&hop).copied().unwrap_or(0)
    }

    pub fn bottleneck(&self, path: &[usize]) -> u64 {
        hops(path).map(|hop| self.room(hop)).min().unwrap_or(0)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn neighbours(&self, from: usize) -> impl Iterator<Item = usize> {
        self.0.range((from, 0)..(from + 1, 0)).map(|(&(_, to), _)| to)
    }

    pub fn push(&mut self, path: &[usize], amount: u64) {
        self.use_up(path, amount);
        for (from, to) in hops(path).filter(|_| amount > 0) {
            *self.0.entry((to, from)).or_default() += amount;
        }
    }

    /// Pushes without opening reverse edges.
    pub fn use_up(&mut self, path: &[usize], amount: u64) {
        for hop in hops(path) {
            match self.room(hop).saturating_sub(amount) {
                0 => self.0.remove(&hop),
                room => self.0.insert(hop, room),
            };
        }
    }

    /// How many hops from `start` each vertex is, for those that can be reached.
    pub fn distances(&self, start: usize) -> BTreeMap<usize, usize> {
        let mut distances = BTreeMap::from([(start, 0)]);
        let mut queue = std::collections::VecDeque::from([(start, 0)]);
        while let Some((from, distance)) = queue.pop_front() {
            for to in self.neighbours(from) {
                distances.entry(to).or_insert_with(|| {
                    queue.push_back((to, distance + 1));
                    distance + 1
                });
            }
        }
        distances
    }

    pub fn reversed(&self) -> Self {
        Self(self.0.iter().map(|(&(from, to), &room)| ((to, from), room)).collect())
    }
}

/// A network before any flow is sent.
pub struct Graph {
    pub names: Vec<String>,
    pub source: usize,
    pub sink: usize,
    pub capacities: Residual,
}

impl Graph {
    pub fn new(network: &Network) -> Self {
        let mut vertices = network.vertices();
        vertices.extend([network.source.as_str(), network.sink.as_str()]);
        let names: Vec<String> = vertices.into_iter().map(String::from).collect();
        let number = |name: &String| names.partition_point(|other| other < name);
        let mut capacities = BTreeMap::new();
        for edge in network.edges.iter().filter(|edge| edge.capacity > 0) {
            *capacities.entry((number(&edge.from), number(&edge.to))).or_default() += edge.capacity;
        }
        let (source, sink) = (number(&network.source), number(&network.sink));
        Self { names, source, sink, capacities: Residual(capacities) }
    }

    pub fn leaving_source(&self) -> u64 {
        (0..self.names.len()).map(|to| self.capacities.room((self.source, to))).sum()
    }

    pub fn entering_sink(&self) -> u64 {
        (0..self.names.len()).map(|from| self.capacities.room((from, self.sink))).sum()
    }

    pub fn is_edge(&self, hop: Hop) -> bool {
        self.capacities.room(hop) > 0
    }

    pub fn describe(&self, (from, to): Hop) -> String {
        format!("{} → {}", self.names[from], self.names[to])
    }
}
