//! Puts the mentioned edges together into one network, and notes any doubt about the reading.

use std::collections::BTreeMap;
use std::ops::Range;

use super::super::residual::Graph;
use super::super::tokens::{Token, Tokens};
use super::capacities::{self, Blanket};
use super::mentions::{self, Link, Mention};
use super::names::{self, MOST_VERTICES};
use super::{ends, leftovers};
use crate::{Edge, Network};

const MOST_EDGES: usize = 120;
const MOST_LINKS: usize = 2_000;

/// Words with which an answer turns from its network to running the algorithm on it.
const WORKING: &str = "residual augment~ push~ send~ iteration~ bfs dfs breadth depth edmonds \
    maximum max maxflow cut finds picks takes";
const LEFT_OVER: &str = "residual remaining left update~ flow flows after saturat~ carr~ \
    push~ send~ reverse back backward~ full bottleneck";

pub struct Offer {
    pub network: Network,
    pub doubt: Option<String>,
}

pub fn read(answer: &str, tokens: &Tokens) -> Option<Offer> {
    let mut mentions = mentions::read(tokens);
    if mentions.iter().map(|mention| mention.links.len()).sum::<usize>() > MOST_LINKS {
        return None;
    }
    let mut builder = Builder::new(tokens, &mentions);
    builder.expand_indices(&mut mentions);
    for mention in &mentions {
        builder.add_stated(mention);
    }
    let blankets = capacities::blankets(tokens);
    for mention in &mentions {
        builder.add_bare(mention, &blankets);
    }
    let Builder { edges, mut doubt, .. } = builder;
    let mut network = Network { edges, source: String::new(), sink: String::new() };
    if network.edges.len() > MOST_EDGES || network.vertices().len() > MOST_VERTICES {
        return None;
    }
    let ends = ends::find(tokens, &network)?;
    (network.source, network.sink) = (ends.source, ends.sink);
    doubt = doubt
        .or(ends.is_guess.then(|| "the source or the sink is a guess".into()))
        .or_else(|| stranded_vertex(&network))
        .or_else(|| leftovers::doubt(answer, tokens, &mentions, &network));
    Some(Offer { network, doubt })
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

struct Builder<'a> {
    tokens: &'a Tokens,
    lines: Vec<Range<usize>>,
    /// For each line, whether it or its heading speaks of flows or of what is left.
    is_about_flow: Vec<bool>,
    working_starts: usize,
    spellings: BTreeMap<String, String>,
    edges: Vec<Edge>,
    doubt: Option<String>,
}

impl<'a> Builder<'a> {
    fn new(tokens: &'a Tokens, mentions: &[Mention]) -> Self {
        let lines = tokens.split(Token::ends_line);
        let first = mentions.iter().find(|mention| {
            mention.shared.is_some() || mention.links.iter().any(|link| link.capacity.is_some())
        });
        let has_blanket = !capacities::blankets(tokens).is_empty();
        let first = if has_blanket { mentions.first() } else { first };
        let start = first.map_or(0, |mention| mention.span.end);
        let working_starts =
            (start..tokens.len()).find(|&at| tokens[at].is(WORKING)).unwrap_or(tokens.len());
        let mut is_under_heading = false;
        let is_about_flow = lines.iter().map(|line| {
            let has_words = line.end > start && tokens.has_within(line.clone(), LEFT_OVER);
            if tokens.before(line.end, 1).is(":") || has_words {
                is_under_heading = has_words;
            }
            is_under_heading
        });
        let is_about_flow = is_about_flow.collect();
        let (spellings, edges) = (BTreeMap::new(), Vec::new());
        Self { tokens, lines, is_about_flow, working_starts, spellings, edges, doubt: None }
    }

    fn doubt(&mut self, link: &Link, problem: &str) {
        self.doubt.get_or_insert_with(|| format!("{} → {} {problem}", link.from, link.to));
    }

    fn capacity(&self, from: &str, to: &str) -> Option<u64> {
        let is_same =
            |edge: &&Edge| edge.from.eq_ignore_ascii_case(from) && edge.to.eq_ignore_ascii_case(to);
        self.edges.iter().find(is_same).map(|edge| edge.capacity)
    }

    fn is_vertex(&self, name: &str) -> bool {
        self.spellings.contains_key(&name.to_ascii_lowercase())
    }

    fn add(&mut self, link: &Link, capacity: u64, at: usize) {
        if link.from.eq_ignore_ascii_case(&link.to) {
            return self.doubt(link, "is a loop");
        }
        if at > self.working_starts {
            self.doubt(link, "first appears in the working");
        }
        let [from, to] = [&link.from, &link.to].map(|name| {
            self.spellings.entry(name.to_ascii_lowercase()).or_insert_with(|| name.clone()).clone()
        });
        let is_respelled = |known: &str, name: &str| known != name && name.len() == 1;
        if is_respelled(&from, &link.from) || is_respelled(&to, &link.to) {
            self.doubt(link, "mixes capital and small letters");
        }
        if self.edges.len() <= MOST_EDGES {
            self.edges.push(Edge { from, to, capacity, dotted: false });
        }
    }

    /// Takes the edges that come with a capacity of their own.
    fn add_stated(&mut self, mention: &Mention) {
        let at = mention.span.start;
        let line = self.lines.partition_point(|line| line.end < at);
        let is_about_flow = self.is_about_flow.get(line).is_some_and(|&is| is);
        for link in &mention.links {
            let Some(capacity) = link.capacity else { continue };
            let opposite = self.capacity(&link.to, &link.from);
            match self.capacity(&link.from, &link.to) {
                Some(known) if known == capacity => {
                    if at < self.working_starts && !is_about_flow && !mention.is_chain {
                        self.doubt(link, "is listed twice");
                    }
                }
                Some(known) if capacity < known && is_about_flow => {}
                Some(_) => self.doubt(link, "is given two capacities"),
                None if is_about_flow && opposite.is_some_and(|known| capacity <= known) => {}
                None => self.add(link, capacity, at),
            }
        }
    }

    /// Takes the edges whose capacity is given elsewhere. Most bare mentions are only paths.
    fn add_bare(&mut self, mention: &Mention, blankets: &[Blanket]) {
        let at = mention.span.start;
        for link in mention.links.iter().filter(|link| link.capacity.is_none()) {
            let is_prose = [&link.from, &link.to].iter().all(|name| !self.is_vertex(name))
                && link.from.len().max(link.to.len()) > 3
                && blankets.is_empty()
                && mention.shared.is_none();
            if is_prose || self.capacity(&link.from, &link.to).is_some() {
                let known = self.capacity(&link.from, &link.to);
                if at < self.working_starts
                    && mention.shared.zip(known).is_some_and(|(shared, known)| shared > known)
                {
                    self.doubt(link, "is given two capacities");
                }
            } else if self.capacity(&link.to, &link.from).is_some() {
                if at < self.working_starts {
                    self.doubt(link, "may be an edge or a reverse edge");
                }
            } else if let Some(capacity) = mention.shared.or_else(|| blanket_at(blankets, at)) {
                let is_shared_edge =
                    mention.shared.is_some() && self.is_shared_between_chains(mention);
                if is_shared_edge {
                    self.doubt(link, "is in a chain whose number may be a flow");
                }
                self.add(link, capacity, at);
            } else {
                self.doubt(link, "has no capacity that could be read");
            }
        }
    }

    /// Some edge of the chain has another capacity already, or is still to come from elsewhere.
    fn is_shared_between_chains(&self, mention: &Mention) -> bool {
        mention.links.iter().any(|link| {
            self.capacity(&link.from, &link.to).is_some_and(|known| Some(known) != mention.shared)
        })
    }

    /// Turns `s -> v_i` into one edge for each `i`.
    fn expand_indices(&mut self, mentions: &mut [Mention]) {
        let count = index_count(self.tokens);
        for mention in mentions {
            for link in std::mem::take(&mut mention.links) {
                if !names::is_indexed(&link.from) && !names::is_indexed(&link.to) {
                    mention.links.push(link);
                    continue;
                }
                if count.is_none() {
                    self.doubt(&link, "stands for an unknown number of edges");
                }
                mention.links.extend((1..=count.unwrap_or(0)).map(|index| {
                    let [from, to] =
                        [&link.from, &link.to].map(|name| match name.strip_suffix('i') {
                            Some(stem) if names::is_indexed(name) => format!("{stem}{index}"),
                            _ => name.clone(),
                        });
                    Link { from, to, capacity: link.capacity }
                }));
            }
        }
    }
}

/// The one value that the blankets of this sentence give, or else that all of them give.
fn blanket_at(blankets: &[Blanket], at: usize) -> Option<u64> {
    let own: Vec<_> = blankets.iter().filter(|blanket| blanket.sentence.contains(&at)).collect();
    let candidates = if own.is_empty() && blankets.iter().any(|blanket| blanket.is_general) {
        blankets.iter().collect()
    } else {
        own
    };
    let value = candidates.first()?.value;
    candidates.iter().all(|blanket| blanket.value == value).then_some(value)
}

/// The 6 of `i = 1, ..., 6`, `1 ≤ i ≤ 6` or `v1, ..., v6`, if the answer gives just one such number.
fn index_count(tokens: &Tokens) -> Option<u64> {
    let mut counts = (0..tokens.len()).filter_map(|at| {
        if tokens[at].is("i") {
            let first = tokens.skip(at + 1, "= in from ∈ [ (");
            if tokens[first].is("≤") && tokens.before(at, 2).number() == Some(1) {
                return tokens[first + 1].number();
            }
            let is_range =
                |&place: &usize| tokens[place].number().is_some() || tokens[place].is(", ... to -");
            let last = (first..first + 40)
                .take_while(is_range)
                .filter_map(|place| tokens[place].number())
                .last();
            last.filter(|_| tokens[first].number() == Some(1))
        } else {
            let list = (names::split_index(&tokens[at].text).1 == Some(1))
                .then(|| names::list(tokens, at))??;
            let indices = list.names.iter().map_while(|name| names::split_index(name).1);
            indices.max().map(u64::from).filter(|&count| count > 1)
        }
    });
    let count = counts.next()?;
    (count <= 20 && counts.all(|other| other == count)).then_some(count)
}
