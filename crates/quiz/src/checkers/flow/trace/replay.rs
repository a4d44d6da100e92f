//! Plays the stated paths on the residual graph.

use super::super::arithmetic::Calculation;
use super::super::residual::{Graph, Hop, Residual, hops};
use super::reading::Mention;

pub struct Step<'a> {
    pub path: &'a [usize],
    pub amount: u64,
    pub working: Option<&'a Calculation>,
    pub tightest: Hop,
    /// On each hop, before this step.
    pub rooms: Vec<u64>,
    pub bottleneck: u64,
}

pub struct Replay<'a> {
    pub steps: Vec<Step<'a>>,
    /// The flow sent after none, one, two... of the mentions.
    pub totals: Vec<u64>,
    pub residual: Residual,
    /// A path that still has room was named, but never given an amount.
    pub has_unread_path: bool,
}

impl<'a> Replay<'a> {
    pub fn new(graph: &Graph, mentions: &'a [Mention]) -> Self {
        let mut residual = graph.capacities.clone();
        let (mut steps, mut totals, mut total) = (Vec::<Step>::new(), vec![0], 0);
        for Mention { path, amount, working } in mentions {
            let bottleneck = residual.bottleneck(path);
            let is_recap = |amount| {
                amount != bottleneck
                    && steps.iter().any(|step| step.path == path && step.amount == amount)
            };
            if let Some(amount) = amount.filter(|&amount| amount > 0 && !is_recap(amount))
                && let Some(tightest) = hops(path).min_by_key(|&hop| residual.room(hop))
            {
                let rooms = hops(path).map(|hop| residual.room(hop)).collect();
                let working = working.as_ref();
                steps.push(Step { path, amount, working, tightest, rooms, bottleneck });
                residual.push(path, amount);
                total += amount;
            }
            totals.push(total);
        }
        let has_unread_path = mentions
            .iter()
            .any(|mention| mention.amount.is_none() && residual.bottleneck(&mention.path) > 0);
        Self { steps, totals, residual, has_unread_path }
    }

    pub fn total(&self) -> u64 {
        self.totals.last().copied().unwrap_or(0)
    }

    /// The steps that do not carry their bottleneck, numbered from 1.
    pub fn faults(&self) -> Vec<(usize, &Step<'a>)> {
        (1..).zip(&self.steps).filter(|(_, step)| step.amount != step.bottleneck).collect()
    }

    pub fn is_finished(&self, graph: &Graph) -> bool {
        !self.residual.distances(graph.source).contains_key(&graph.sink)
    }

    pub fn sum(&self) -> String {
        let amounts: Vec<_> = self.steps.iter().map(|step| step.amount.to_string()).collect();
        match amounts.len() {
            2..=8 => format!("{} = {}", amounts.join(" + "), self.total()),
            _ => self.total().to_string(),
        }
    }
}

impl Step<'_> {
    pub fn overfull_hops(&self) -> impl Iterator<Item = Hop> {
        hops(self.path)
            .zip(&self.rooms)
            .filter(|(_, room)| **room < self.amount)
            .map(|(hop, _)| hop)
    }

    pub fn describe_fault(&self, number: usize, graph: &Graph) -> String {
        let (from, to) = self.tightest;
        let edge = graph.describe(self.tightest);
        if graph.is_edge((from, to)) || graph.is_edge((to, from)) {
            format!("path {number}: {edge} has room for {}, not {}", self.bottleneck, self.amount)
        } else {
            format!("path {number}: there is no edge {edge}")
        }
    }
}
