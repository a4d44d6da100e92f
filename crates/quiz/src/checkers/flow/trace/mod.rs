//! `flow-trace`: finds the stated maximum flow, and replays the paths that lead to it.

mod items;
mod reading;
mod replay;
mod routes;
mod total;

use std::collections::BTreeSet;

use serde::Deserialize;

use self::items::Role;
use self::reading::Reading;
use self::replay::{Replay, Step};
use self::total::Total;
use super::arithmetic::{Calculation, Operation};
use super::residual::Graph;
use super::tokens::{Kind, LARGEST_NUMBER, Tokens};
use super::{TOO_LONG, doubts};
use crate::checkers::Verdict;
use crate::{Edge, Network, Result, ensure};

const MOST_EDGES: usize = 1_000;
const MOST_MENTIONS: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    edges: Vec<(String, String, u64)>,
    source: String,
    sink: String,
    steps_required: bool,
}

pub fn check_trace(params: Params, answer: &str) -> Result<Verdict> {
    let steps_required = params.steps_required;
    let network = network(params)?;
    let graph = Graph::new(&network);
    let Some(tokens) = Tokens::read(answer) else { return Ok(Verdict::undecided(TOO_LONG)) };
    let reading = reading::read(&tokens, items::read(&tokens, &graph));
    if reading.mentions.len() > MOST_MENTIONS {
        return Ok(Verdict::undecided(TOO_LONG));
    }
    let replay = Replay::new(&graph, &reading.mentions);
    let maximum = network.max_flow();
    let Some(total) = total::find(&reading, &replay, maximum, steps_required) else {
        return Ok(if maximum > 0 && replay.faults().is_empty() && replay.total() == maximum {
            Verdict::hint(2, format!("the paths carry {}, but no total was found", replay.sum()))
        } else {
            Verdict::undecided(format!("no total was found; the maximum flow is {maximum}"))
        });
    };

    let has_odd_number =
        reading.has_split_amount || (0..tokens.len()).any(|at| tokens[at].kind == Kind::OddNumber);
    let doubt = doubts::in_the_wording(&tokens)
        .or(total.is_disputed.then_some("the answer gives more than one total"))
        .or(has_odd_number.then_some("a number could not be read"));
    let calculations = Calculation::all(&tokens);
    let trace = Trace { network, graph, maximum, reading: &reading, replay, total, calculations };
    let mut verdict = if trace.total.value == maximum {
        let is_declared = total::is_declared(maximum, &reading, &trace.replay, answer);
        trace.judge_right_total(steps_required, is_declared)
    } else if trace.replay.steps.is_empty() {
        trace.judge_wrong_total_alone()
    } else {
        trace.judge_wrong_total()
    };
    if let Some(doubt) = doubt {
        verdict.is_certain = false;
        verdict.reason = format!("{}; {doubt}", verdict.reason);
    }
    Ok(verdict)
}

fn network(Params { edges, source, sink, .. }: Params) -> Result<Network> {
    ensure(edges.len() <= MOST_EDGES && edges.iter().all(|edge| edge.2 <= LARGEST_NUMBER), || {
        format!("`edges` takes up to {MOST_EDGES} edges, with capacities up to {LARGEST_NUMBER}")
    })?;
    let edges =
        edges.into_iter().map(|(from, to, capacity)| Edge { from, to, capacity, dotted: false });
    let network = Network { edges: edges.collect(), source, sink };
    let vertices = network.vertices();
    ensure(!vertices.contains(""), || "a vertex in `edges` has no name".into())?;
    let ends = [network.source.as_str(), network.sink.as_str()];
    ensure(ends[0] != ends[1] && ends.iter().all(|end| vertices.contains(end)), || {
        "`source` and `sink` must be two different vertices of `edges`".into()
    })?;
    Ok(network)
}

struct Trace<'a> {
    network: Network,
    graph: Graph,
    maximum: u64,
    reading: &'a Reading,
    replay: Replay<'a>,
    total: Total,
    calculations: Vec<Calculation>,
}

fn verdict(score: i64, is_certain: bool, reason: String) -> Verdict {
    if is_certain { Verdict::certain(score, reason) } else { Verdict::hint(score, reason) }
}

impl Trace<'_> {
    fn false_calculations(&self) -> usize {
        self.calculations.iter().filter(|calculation| calculation.is_false()).count()
    }

    fn judge_right_total(&self, steps_required: bool, is_declared: bool) -> Verdict {
        let right = format!("the maximum flow {} is right", self.maximum);
        if !steps_required || self.maximum == 0 && self.replay.steps.is_empty() {
            return match is_declared {
                true => Verdict::certain(2, right),
                false => {
                    Verdict::hint(2, format!("{right}, if that number is meant as the result"))
                }
            };
        }
        if let Some(&(number, step)) = self.replay.faults().first() {
            let reason = format!("{right}, but {}", step.describe_fault(number, &self.graph));
            let fits = self.replay.steps.iter().all(|step| step.amount <= step.bottleneck);
            return if fits && self.replay.total() == self.maximum {
                Verdict::hint(2, reason)
            } else {
                Verdict::undecided(reason)
            };
        }
        if self.replay.steps.is_empty() {
            Verdict::undecided(format!("{right}, but no paths with amounts were found"))
        } else if self.replay.total() != self.maximum {
            Verdict::undecided(format!("{right}, but the paths found carry {}", self.replay.sum()))
        } else if self.total.has_stray_amount
            || self.total.running_slips + self.false_calculations() > 0
        {
            Verdict::hint(2, format!("{right} and the paths fit, but another number does not"))
        } else {
            Verdict::certain(
                2,
                format!("every path fits, and the maximum flow is {}", self.replay.sum()),
            )
        }
    }

    /// Working that was not understood could hide a slip, so certainty needs there to be none.
    fn judge_wrong_total_alone(&self) -> Verdict {
        let stated = self.total.value;
        let is_capacity = |value| self.network.edges.iter().any(|edge| edge.capacity == value);
        let values = || self.reading.remarks.iter().map(|remark| remark.value);
        let is_bare = values().all(|value| value == stated) && self.calculations.is_empty();
        let only_copies = values().all(|value| value == stated || is_capacity(value));
        let is_trivial = self.network.edges.len() <= 2;
        let is_certain = self.total.is_named
            && self.false_calculations() == 0
            && (is_bare && self.reading.mentions.is_empty()
                || only_copies && (is_trivial || self.is_sum_of_capacities()));
        verdict(0, is_certain, format!("the maximum flow is {}, not {stated}", self.maximum))
    }

    fn is_sum_of_capacities(&self) -> bool {
        let all = self.network.edges.iter().map(|edge| edge.capacity).sum();
        [self.graph.leaving_source(), self.graph.entering_sink(), all].contains(&self.total.value)
    }

    fn judge_wrong_total(&self) -> Verdict {
        let (stated, replay) = (self.total.value, &self.replay);
        let wrong = format!("the maximum flow is {}, not {stated}", self.maximum);
        let adds_up = stated == replay.total() && self.total.running_slips == 0;
        let is_all_read = !self.total.has_stray_amount && !self.reading.has_fragment;
        match replay.faults()[..] {
            [] if replay.is_finished(&self.graph) => {
                let reason =
                    format!("every path fits, but they carry {}, not {stated}", replay.sum());
                verdict(1, is_all_read && self.is_addition_slip(), reason)
            }
            [] => {
                let is_certain = adds_up
                    && is_all_read
                    && !replay.has_unread_path
                    && self.false_calculations() == 0
                    && !self.has_false_residual();
                verdict(0, is_certain, format!("it stops while a path still has room: {wrong}"))
            }
            [(number, step)] => {
                let reason = format!("{}; {wrong}", step.describe_fault(number, &self.graph));
                let is_only_fault = adds_up
                    && step.bottleneck > 0
                    && (replay.is_finished(&self.graph)
                        || stated + step.bottleneck == self.maximum + step.amount);
                let is_certain = is_only_fault && is_all_read && self.shows_slip(step);
                verdict(is_only_fault.into(), is_certain, reason)
            }
            ref faults @ [(number, first), ..] => {
                // One miscopied capacity can overfill the same edge twice.
                let overfull = || faults.iter().filter(|(_, step)| step.amount > step.bottleneck);
                let edges: BTreeSet<_> =
                    overfull().flat_map(|(_, step)| step.overfull_hops()).collect();
                let is_separate = overfull().count() > 1 && edges.len() > 1;
                let fault = first.describe_fault(number, &self.graph);
                let reason = format!("{fault} (first of {} faults); {wrong}", faults.len());
                verdict(0, adds_up && is_separate, reason)
            }
        }
    }

    /// The total is meant as the sum of the paths, and goes wrong just once.
    fn is_addition_slip(&self) -> bool {
        let (stated, steps) = (self.total.value, &self.replay.steps);
        let is_written_out = self.calculations.iter().any(|sum| {
            sum.operation == Operation::Sum && sum.value == stated && sum.true_value == self.maximum
        });
        let is_near = matches!(stated.abs_diff(self.maximum), 1 | 2)
            && (self.total.running_slips == 1 || !self.is_sum_of_capacities())
            && steps.iter().all(|step| step.amount != stated);
        let has_other_sum = self.calculations.iter().any(|sum| sum.true_value == stated);
        steps.len() > 1
            && self.total.running_slips + usize::from(self.total.ends_on_slip) == 1
            && self
                .calculations
                .iter()
                .all(|found| !found.is_false() || found.operation == Operation::Sum)
            && (is_written_out || is_near && !has_other_sum)
    }

    /// The answer writes out the one false calculation that gave this step its amount.
    fn shows_slip(&self, step: &Step) -> bool {
        let false_ones: Vec<_> =
            self.calculations.iter().filter(|found| found.is_false()).collect();
        let [slip] = false_ones[..] else { return false };
        let has_right_terms = step.working.is_some_and(|working| working.terms == step.rooms);
        self.replay.steps.len() > 1
            && slip.value == step.amount
            && match slip.operation {
                // Taking the largest may be a misunderstanding.
                Operation::Minimum => has_right_terms && !step.rooms.contains(&step.amount),
                Operation::Difference => step.rooms.contains(&slip.true_value),
                Operation::Sum => false,
            }
    }

    /// An edge is said to be full, and is not: stopping early may follow from one slip.
    fn has_false_residual(&self) -> bool {
        self.reading.remarks.iter().any(|remark| {
            matches!(remark.role, Role::OnEdge(hop)
                if remark.value == 0 && self.graph.is_edge(hop) && self.replay.residual.room(hop) > 0)
        })
    }
}
