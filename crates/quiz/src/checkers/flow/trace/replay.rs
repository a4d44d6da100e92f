//! Plays the stated paths on the residual graph, and holds the stated totals against them.

use super::super::Calculation;
use super::super::residual::{Graph, Hop, Residual, hops};
use super::statements::FlowStatement;
use crate::reading::Operator;

pub struct Step<'a> {
    path: &'a [usize],
    pub amount: u64,
    /// On each hop, before this step.
    pub rooms: Vec<u64>,
    pub bottleneck: u64,
}

pub struct FlowReplay<'a> {
    pub steps: Vec<Step<'a>>,
    residual: Residual,
    /// What it calls the maximum flow.
    pub results: Vec<u64>,
    /// The last total that it gives after its last step.
    pub closing_total: Option<u64>,
    ends_on_step: bool,
    /// By how much its totals are off, and how often that has changed.
    offset: i128,
    pub slips_in_total: usize,
    pub falsehoods: Vec<&'a Calculation>,
    /// A path that still has room was named, but never given an amount.
    pub has_idle_path: bool,
    /// An edge is given a number that is not its capacity, its flow or its room.
    pub has_false_note: bool,
    /// A true sum gives something else than the paths' total.
    pub has_other_sum: bool,
    pub has_other_working: bool,
}

impl<'a> FlowReplay<'a> {
    pub fn new(graph: &Graph, statements: &'a [FlowStatement]) -> Self {
        let mut replay = Self {
            steps: Vec::new(),
            residual: graph.capacities.clone(),
            results: Vec::new(),
            closing_total: None,
            ends_on_step: matches!(statements.last(), Some(FlowStatement::Amount(_))),
            offset: 0,
            slips_in_total: 0,
            falsehoods: Vec::new(),
            has_idle_path: false,
            has_false_note: false,
            has_other_sum: false,
            has_other_working: false,
        };
        let (mut waiting, mut idle) = (None, Vec::new());
        for statement in statements {
            match statement {
                FlowStatement::Path(path) => idle.extend(waiting.replace(path.as_slice())),
                FlowStatement::Amount(amount) | FlowStatement::Sum(amount)
                    if waiting.is_some() && !is_sum(amount) =>
                {
                    replay.push(waiting.take().unwrap_or_default(), amount.value)
                }
                FlowStatement::Amount(amount)
                    if replay.steps.last().is_some_and(|last| last.amount == amount.value) => {}
                FlowStatement::Amount(total) | FlowStatement::Total(total) => {
                    replay.hold_total(total)
                }
                FlowStatement::Sum(sum) if sum.is_true => replay.note_sum(sum),
                FlowStatement::Sum(sum) => replay.hold_total(sum),
                FlowStatement::Result(result) => replay.results.push(result.value),
                FlowStatement::Note(hop, found) => replay.note_edge(graph, *hop, found.as_ref()),
            }
            if let FlowStatement::Result(found) | FlowStatement::Total(found) = statement {
                replay.has_other_sum |=
                    is_sum(found) && found.is_true && found.value != replay.total();
            }
            let found = statement.calculation();
            replay.has_other_working |= found.is_none_or(|found| found.working.whole().is_none())
                || matches!(statement, FlowStatement::Note(..));
            replay.falsehoods.extend(found.filter(|found| !found.is_true));
        }
        if let Some(stated) = replay.stated().filter(|_| !replay.steps.is_empty()) {
            replay.hold_against_steps(stated);
        }
        replay.has_idle_path =
            idle.into_iter().chain(waiting).any(|path| replay.residual.bottleneck(path) > 0);
        replay
    }

    /// One path alone needs no total.
    pub fn stated(&self) -> Option<u64> {
        let only_path = || (self.steps.len() == 1 && self.ends_on_step).then(|| self.total());
        self.results.last().copied().or(self.closing_total).or_else(only_path)
    }

    fn push(&mut self, path: &'a [usize], amount: u64) {
        let bottleneck = self.residual.bottleneck(path);
        let is_recap = amount != bottleneck
            && self.steps.iter().any(|step| step.path == path && step.amount == amount);
        if amount > 0 && !is_recap {
            let rooms = hops(path).map(|hop| self.residual.room(hop)).collect();
            self.steps.push(Step { path, amount, rooms, bottleneck });
            self.residual.push(path, amount);
            self.closing_total = None;
        }
    }

    fn hold_total(&mut self, total: &Calculation) {
        self.closing_total = Some(total.value);
        if !self.steps.is_empty() {
            self.hold_against_steps(total.value);
        }
    }

    fn hold_against_steps(&mut self, total: u64) {
        let offset = i128::from(total) - i128::from(self.total());
        self.slips_in_total += usize::from(offset != self.offset);
        self.offset = offset;
    }

    /// It may as well be a cut's capacity, so it is the total only if nothing else is.
    fn note_sum(&mut self, sum: &Calculation) {
        if is_sum(sum) {
            self.has_other_sum |= sum.value != self.total();
            self.closing_total.get_or_insert(sum.value);
        }
    }

    fn note_edge(&mut self, graph: &Graph, hop: Hop, found: Option<&Calculation>) {
        let (capacity, room) = (graph.capacities.room(hop), self.residual.room(hop));
        let is_flow = |value| value > 0 && value == capacity.saturating_sub(room);
        self.has_false_note |= found
            .is_none_or(|found| ![capacity, room].contains(&found.value) && !is_flow(found.value));
    }

    pub fn total(&self) -> u64 {
        self.steps.iter().map(|step| step.amount).sum()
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

fn is_sum(calculation: &Calculation) -> bool {
    calculation.working.operands(Operator::Add).is_some()
}

impl FlowStatement {
    fn calculation(&self) -> Option<&Calculation> {
        match self {
            Self::Amount(found) | Self::Total(found) | Self::Result(found) | Self::Sum(found) => {
                Some(found)
            }
            Self::Note(_, found) => found.as_ref(),
            Self::Path(_) => None,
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
        let tightest = hops(self.path).zip(&self.rooms).min_by_key(|(_, room)| **room);
        let (from, to) = tightest.map_or((graph.source, graph.sink), |(hop, _)| hop);
        let edge = graph.describe((from, to));
        if graph.is_edge((from, to)) || graph.is_edge((to, from)) {
            format!("path {number}: {edge} has room for {}, not {}", self.bottleneck, self.amount)
        } else {
            format!("path {number}: there is no edge {edge}")
        }
    }
}
