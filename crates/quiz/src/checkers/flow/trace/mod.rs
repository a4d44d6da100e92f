//! `flow-trace`: finds the stated maximum flow, and replays the paths that lead to it.

mod replay;
mod statements;

use std::collections::BTreeSet;

use serde::Deserialize;

use self::replay::{FlowReplay, Step};
use self::statements::FlowStatement;
use super::LARGEST_NUMBER;
use super::residual::Graph;
use crate::checkers::{Checked, Finding, Setting};
use crate::reading::{Needs, Operator, Reading, lex};
use crate::{Edge, Network, Result, ensure};

const MOST_EDGES: usize = 1_000;

#[derive(Deserialize)]
pub struct FlowTraceParams {
    edges: Vec<(String, String, u64)>,
    source: String,
    sink: String,
    steps_required: bool,
}

pub fn check_trace(
    params: &FlowTraceParams,
    answer: &str,
    setting: Setting<'_>,
) -> Result<Checked> {
    let network = network(params)?;
    let (graph, maximum) = (Graph::new(&network), network.max_flow());
    let mut reading = Reading::new(lex(answer));
    let declared = reading.declared(|tokens| {
        let mut value = Reading::whole_or_nothing(tokens);
        let [only] = statements::read(&mut value, &graph).try_into().ok()?;
        let (FlowStatement::Result(total)
        | FlowStatement::Total(total)
        | FlowStatement::Sum(total)) = only
        else {
            return None;
        };
        (value.is_complete() && total.is_true).then_some(total)
    });
    let is_declared = declared.is_some();
    let mut statements = statements::read(&mut reading, &graph);
    statements.extend(declared.map(FlowStatement::Result));
    let replay = FlowReplay::new(&graph, &statements);
    let Some(stated) = replay.stated() else {
        return Ok(Checked::without_result(reading, &format!("the maximum flow is {maximum}")));
    };
    let loose_total = replay.closing_total.iter().filter(|_| replay.steps.is_empty());
    let last_sum = match statements.last() {
        Some(FlowStatement::Sum(sum)) => Some(&sum.value),
        _ => None,
    };
    let mut offered = replay.results.iter().chain(loose_total).chain(last_sum);
    let rival = offered.find(|other| **other != stated && !is_declared);
    let trace = Trace { network: &network, graph: &graph, maximum, stated, replay: &replay };
    let right = format!("the maximum flow {maximum} is right");
    let finding = match stated == maximum {
        true if params.steps_required && maximum > 0 => trace.right_with_steps(&right),
        true => {
            Finding::proved(Needs::Result, 2, right).unless(trace.flaw().filter(|_| !is_declared))
        }
        false if setting.is_right_or_wrong => Finding::proved(Needs::Result, 0, trace.wrong()),
        // With one path there is no sum to slip in.
        false if replay.steps.is_empty() || network.edges.len() <= 2 => trace.wrong_alone(),
        false => trace.wrong_with_steps(),
    };
    let finding = finding.unless(rival.map(|other| format!("it also gives {other}")));
    Ok(Checked { coverage: reading.coverage(), finding })
}

fn network(FlowTraceParams { edges, source, sink, .. }: &FlowTraceParams) -> Result<Network> {
    ensure(edges.len() <= MOST_EDGES && edges.iter().all(|edge| edge.2 <= LARGEST_NUMBER), || {
        format!("`edges` takes up to {MOST_EDGES} edges, with capacities up to {LARGEST_NUMBER}")
    })?;
    let edges = edges.iter().cloned().map(|(from, to, capacity)| Edge {
        from,
        to,
        capacity,
        dotted: false,
    });
    let network = Network { edges: edges.collect(), source: source.clone(), sink: sink.clone() };
    let vertices = network.vertices();
    ensure(!vertices.contains(""), || "a vertex in `edges` has no name".into())?;
    let ends = [network.source.as_str(), network.sink.as_str()];
    ensure(ends[0] != ends[1] && ends.iter().all(|end| vertices.contains(end)), || {
        "`source` and `sink` must be two different vertices of `edges`".into()
    })?;
    Ok(network)
}

struct Trace<'a> {
    network: &'a Network,
    graph: &'a Graph,
    maximum: u64,
    stated: u64,
    replay: &'a FlowReplay<'a>,
}

impl Trace<'_> {
    fn wrong(&self) -> String {
        format!("the maximum flow is {}, not {}", self.maximum, self.stated)
    }

    fn flaw(&self) -> Option<String> {
        let replay = self.replay;
        let fault =
            replay.faults().first().map(|(number, step)| step.describe_fault(*number, self.graph));
        fault.or_else(|| {
            (replay.slips_in_total > 0 || !replay.falsehoods.is_empty())
                .then(|| "a sum in it is wrong".into())
        })
    }

    fn right_with_steps(&self, right: &str) -> Finding {
        let replay = self.replay;
        if replay.steps.is_empty() {
            return Finding::undecided(format!("{right}, but no paths with amounts were found"));
        }
        let fits = replay.steps.iter().all(|step| step.amount <= step.bottleneck);
        match (self.flaw(), replay.total() == self.maximum) {
            (None, true) => Finding::proved(
                Needs::Result,
                2,
                format!("every path fits, and the maximum flow is {}", replay.sum()),
            ),
            (Some(flaw), true) if fits => Finding::hint(2, format!("{right}, but {flaw}")),
            (Some(flaw), _) if !replay.faults().is_empty() => {
                Finding::undecided(format!("{right}, but {flaw}"))
            }
            _ => Finding::undecided(format!("{right}, but the paths found carry {}", replay.sum())),
        }
    }

    /// Working that is no path could hide a slip, unless it is a known misunderstanding.
    fn wrong_alone(&self) -> Finding {
        let is_misunderstanding = self.network.edges.len() <= 2 || self.is_sum_of_capacities();
        Finding::proved(Needs::Numbers, 0, self.wrong()).only_if(
            self.replay.falsehoods.is_empty()
                && (!self.replay.has_other_working || is_misunderstanding),
        )
    }

    fn is_sum_of_capacities(&self) -> bool {
        let all = self.network.edges.iter().map(|edge| edge.capacity).sum();
        [self.graph.leaving_source(), self.graph.entering_sink(), all].contains(&self.stated)
    }

    fn wrong_with_steps(&self) -> Finding {
        let (stated, replay, wrong) = (self.stated, self.replay, self.wrong());
        let adds_up = stated == replay.total() && replay.slips_in_total == 0;
        match replay.faults()[..] {
            [] if replay.is_finished(self.graph) => {
                let reason =
                    format!("every path fits, but they carry {}, not {stated}", replay.sum());
                Finding::proved(Needs::Numbers, 1, reason).only_if(self.is_addition_slip())
            }
            [] => Finding::proved(
                Needs::Numbers,
                0,
                format!("it stops while a path still has room: {wrong}"),
            )
            .only_if(
                adds_up
                    && !replay.has_idle_path
                    && replay.falsehoods.is_empty()
                    && !replay.has_false_note,
            ),
            [(number, step)] => {
                let is_only_fault = adds_up
                    && step.bottleneck > 0
                    && (replay.is_finished(self.graph)
                        || stated + step.bottleneck == self.maximum + step.amount);
                let reason = format!("{}; {wrong}", step.describe_fault(number, self.graph));
                Finding::proved(Needs::Numbers, is_only_fault.into(), reason)
                    .only_if(is_only_fault && self.shows_slip(step))
            }
            ref faults @ [(number, first), ..] => {
                // One miscopied capacity can overfill the same edge twice.
                let overfull = || faults.iter().filter(|(_, step)| step.amount > step.bottleneck);
                let edges: BTreeSet<_> =
                    overfull().flat_map(|(_, step)| step.overfull_hops()).collect();
                let fault = first.describe_fault(number, self.graph);
                Finding::proved(
                    Needs::Numbers,
                    0,
                    format!("{fault} (first of {} faults); {wrong}", faults.len()),
                )
                .only_if(adds_up && overfull().count() > 1 && edges.len() > 1)
            }
        }
    }

    /// The total is meant as the sum of the paths, and goes wrong just once.
    fn is_addition_slip(&self) -> bool {
        let replay = self.replay;
        let sums = replay
            .falsehoods
            .iter()
            .filter(|found| found.working.operands(Operator::Add).is_some());
        let is_written_out = sums.clone().any(|sum| {
            sum.value == self.stated
                && sum.working.value() == Some(crate::numbers::exact(self.maximum))
        });
        let is_near = matches!(self.stated.abs_diff(self.maximum), 1 | 2)
            && !self.is_sum_of_capacities()
            && replay.steps.iter().all(|step| step.amount != self.stated);
        replay.steps.len() > 1
            && replay.slips_in_total == 1
            && sums.count() == replay.falsehoods.len()
            && (is_written_out || is_near && !replay.has_other_sum)
    }

    /// The answer writes out the one false calculation that gave this step its amount.
    fn shows_slip(&self, step: &Step) -> bool {
        let [slip] = self.replay.falsehoods[..] else { return false };
        let terms =
            slip.working.arguments("min").unwrap_or_default().iter().map(|term| term.whole());
        // Taking the largest may be a misunderstanding.
        let is_wrong_minimum = terms.eq(step.rooms.iter().map(|room| i64::try_from(*room).ok()))
            && !step.rooms.contains(&step.amount);
        self.replay.steps.len() > 1 && slip.value == step.amount && is_wrong_minimum
    }
}
