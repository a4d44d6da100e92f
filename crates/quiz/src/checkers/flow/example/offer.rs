//! Puts the edges that an answer lists together into one network.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::super::residual::Graph;
use super::super::{Calculation, LARGEST_NUMBER, WORDS, name_at};
use crate::reading::{Clause, Grammar, Reading, Terminals, Token, text_at};
use crate::{Edge, Network};

const MOST_EDGES: usize = 120;
const MOST_VERTICES: usize = 40;

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(&[WORDS, include_str!("example.grammar")]));

/// All that an answer says of its network.
#[derive(Default)]
pub struct Offer {
    edges: Vec<(String, String, u64)>,
    /// Paths and edges without a capacity.
    bare: Vec<(String, String)>,
    /// What it says that every edge has.
    blankets: BTreeSet<u64>,
    sources: BTreeSet<String>,
    sinks: BTreeSet<String>,
    /// From a list of its vertices.
    listed: BTreeSet<String>,
    pub flows: Vec<u64>,
    pub has_false_sum: bool,
    /// It says that the claim holds, or that there is no such network.
    pub sees_no_example: bool,
    pub rejects: bool,
}

struct Vertices;

impl Terminals for Vertices {
    fn take(&self, name: &str, tokens: &[Token], at: usize) -> Option<usize> {
        let text = text_at(tokens, at);
        match name {
            "vertex" | "source" | "sink" => {
                let is_digits = text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit());
                let is_name =
                    tokens.get(at)?.is_letter() || is_digits || ["source", "sink"].contains(&text);
                name_at(tokens, at).filter(|_| is_name).map(|(_, end)| end)
            }
            // Such as `sa 1`, in a list of nothing else.
            "two_letters" => {
                let is_listed =
                    at == 0 || ["\n", ",", ";", ":", "."].contains(&text_at(tokens, at - 1));
                (is_listed && matches!(text.as_bytes(), [b'a'..=b'z', b'a'..=b'z']))
                    .then_some(at + 1)
            }
            _ => ().take(name, tokens, at),
        }
    }
}

impl Offer {
    pub fn read(reading: &mut Reading) -> Self {
        let mut offer = Self::default();
        reading.read(reading.working(), &GRAMMAR, &Vertices, |clause| {
            offer.note(clause).map(|()| vec![()])
        });
        offer
    }

    fn note(&mut self, clause: &Clause) -> Option<()> {
        let names = |name| -> Vec<String> {
            clause.all(name).filter_map(|part| Some(name_at(part, 0)?.0)).collect()
        };
        let size = |number: i64| u64::try_from(number).ok().filter(|size| *size <= LARGEST_NUMBER);
        let sizes = || clause.wholes("n")?.into_iter().map(size).collect::<Option<Vec<u64>>>();
        let hops = |path: Vec<String>| {
            Vec::from_iter(path.windows(2).map(|hop| (hop[0].clone(), hop[1].clone())))
        };
        let ends = match clause.tag {
            "Edges" if clause.part("spelt").is_some() => {
                hops(clause.part("spelt")?[0].text.chars().map(String::from).collect())
            }
            "Edges" | "Fan" => names("from").into_iter().cycle().zip(names("to")).collect(),
            "Chain" => hops(names("v")),
            other => {
                match other {
                    "Bare" => self.bare.extend(hops(names("v"))),
                    "Blanket" => self.blankets.extend(sizes()?),
                    "Source" => self.sources.extend(names("v")),
                    "Sink" => self.sinks.extend(names("v")),
                    "Vertices" => self.listed.extend(names("v")),
                    "Rejects" => self.rejects = true,
                    "Accepts" => self.sees_no_example = true,
                    "Flow" | "Sum" => {
                        let found = Calculation::of(clause.sides("n")?)?;
                        self.has_false_sum |= !found.is_true;
                        self.flows.extend((other == "Flow").then_some(found.value));
                    }
                    _ => return None,
                }
                return Some(());
            }
        };
        self.edges
            .extend(ends.into_iter().zip(sizes()?).map(|((from, to), size)| (from, to, size)));
        Some(())
    }

    /// A declared list of edges may leave it to the working to name the source and the sink.
    pub fn take_ends(&mut self, working: Self) {
        let has = |name: &String| self.edges.iter().any(|(from, to, _)| from == name || to == name);
        let (sources, sinks): (Vec<_>, Vec<_>) = (
            working.sources.into_iter().filter(has).collect(),
            working.sinks.into_iter().filter(has).collect(),
        );
        self.sources.extend(sources);
        self.sinks.extend(sinks);
        self.listed.extend(working.listed);
    }

    /// With any doubt that it is the network that was meant.
    pub fn network(&self) -> Option<(Network, Option<String>)> {
        let (mut edges, mut doubt) = (Vec::<Edge>::new(), None);
        let blanket = self.blankets.first().copied();
        let unsized_edges = self
            .bare
            .iter()
            .filter(|(from, to)| !self.edges.iter().any(|edge| (&edge.0, &edge.1) == (from, to)));
        let bare = unsized_edges.map(|(from, to)| (from.clone(), to.clone(), blanket));
        for (from, to, size) in
            self.edges.iter().cloned().map(|(from, to, size)| (from, to, Some(size))).chain(bare)
        {
            match (edges.iter().find(|edge| edge.from == from && edge.to == to), size) {
                (None, Some(capacity)) if from != to => {
                    edges.push(Edge { from, to, capacity, dotted: false })
                }
                (Some(_), _) if blanket.is_some() && size == blanket => {}
                _ => doubt = Some(format!("{from} → {to} has no one capacity")),
            }
        }
        if self.blankets.iter().any(|blanket| edges.iter().any(|edge| edge.capacity != *blanket)) {
            doubt = Some("not every edge has the capacity that is said of all".into());
        }
        let mut network = Network { edges, source: String::new(), sink: String::new() };
        if network.edges.len() > MOST_EDGES || network.vertices().len() > MOST_VERTICES {
            return None;
        }
        let (source, is_source_sure) =
            end(&network, &self.sources, ["s", "source"], |edge| &edge.to)?;
        let (sink, is_sink_sure) = end(&network, &self.sinks, ["t", "sink"], |edge| &edge.from)?;
        (network.source, network.sink) = (source, sink);
        let guess =
            (!is_source_sure || !is_sink_sure).then(|| "the source or the sink is a guess".into());
        let unused = self.listed.iter().find(|name| !network.vertices().contains(name.as_str()));
        let unused = unused.map(|name| format!("{name} is on no edge"));
        let doubt = doubt.or(guess).or(unused).or_else(|| stranded_vertex(&network));
        (network.source != network.sink).then_some((network, doubt))
    }
}

/// The vertex that is named as that end, has its usual name, or is alone in having no edge on one side.
fn end(
    network: &Network,
    named: &BTreeSet<String>,
    usual: [&str; 2],
    inner: fn(&Edge) -> &String,
) -> Option<(String, bool)> {
    let vertices = network.vertices();
    let free: Vec<&str> = vertices
        .iter()
        .copied()
        .filter(|vertex| network.edges.iter().all(|edge| inner(edge) != vertex))
        .collect();
    if let Some(name) = named.iter().find(|name| vertices.contains(name.as_str())) {
        return Some((name.clone(), named.len() == 1));
    }
    let chosen = match free[..] {
        [only] => only,
        _ => usual.into_iter().find(|name| vertices.contains(name)).or(free.first().copied())?,
    };
    let is_usual_elsewhere =
        usual.iter().any(|name| vertices.contains(name)) && !usual.contains(&chosen);
    Some((
        chosen.to_owned(),
        named.is_empty() && !is_usual_elsewhere && (free.len() == 1 || usual.contains(&chosen)),
    ))
}

/// A vertex on no route from source to sink suggests a missed edge.
fn stranded_vertex(network: &Network) -> Option<String> {
    let graph = Graph::new(network);
    let reached = graph.capacities.distances(graph.source);
    let reaching = graph.capacities.reversed().distances(graph.sink);
    let stranded = (0..graph.names.len())
        .find(|vertex| !reached.contains_key(vertex) || !reaching.contains_key(vertex))?;
    Some(format!("{} is on no route from source to sink", graph.names[stranded]))
}
