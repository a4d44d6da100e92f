//! Puts the mentioned edges together into one network, and notes any doubt about the reading.

use std::collections::BTreeMap;
use std::ops::Range;

use super::super::residual::Graph;
use super::super::tokens::{Token, Tokens};
use super::capacities::{self, Blanket};
use super::mentions::{self, Link, Mention};
use super::names::MOST_VERTICES;
use super::{ends, indices, leftovers};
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
    /// No loop, parallel edge or second capacity had to be left out.
    pub is_well_formed: bool,
}

pub fn read(answer: &str, tokens: &Tokens) -> Option<Offer> {
    let mut mentions = mentions::read(tokens);
    if mentions.iter().map(|mention| mention.links.len()).sum::<usize>() > MOST_LINKS {
        return None;
    }
    let is_expanded = indices::expand(tokens, &mut mentions);
    let blankets = capacities::blankets(tokens);
    let mut builder = Builder::new(tokens, &mentions, !blankets.is_empty());

    for (index, mention) in mentions.iter().enumerate() {
        builder.add_stated(mention, mentions[..index].last());
    }
    for (index, mention) in mentions.iter().enumerate() {
        builder.add_bare(mention, mentions.get(index + 1), &blankets);
    }
    let Builder { edges, mut doubt, is_well_formed, .. } = builder;
    let mut network = Network { edges, source: String::new(), sink: String::new() };
    if network.edges.len() > MOST_EDGES || network.vertices().len() > MOST_VERTICES {
        return None;
    }
    let ends = ends::find(tokens, &network)?;
    (network.source, network.sink) = (ends.source, ends.sink);
    doubt = doubt
        .or((!is_expanded).then(|| "an index has no clear range".into()))
        .or(ends.is_guess.then(|| "the source or the sink is a guess".into()))
        .or_else(|| stranded_vertex(&network))
        .or_else(|| leftovers::doubt(answer, tokens, &mentions, &network));
    Some(Offer { network, doubt, is_well_formed })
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
    is_well_formed: bool,
}

impl<'a> Builder<'a> {
    fn new(tokens: &'a Tokens, mentions: &[Mention], has_blanket: bool) -> Self {
        let lines = tokens.split(Token::ends_line);
        let first = mentions.iter().find(|mention| {
            mention.shared.is_some() || mention.links.iter().any(|link| link.capacity.is_some())
        });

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
        Self {
            tokens,
            lines,
            is_about_flow,
            working_starts,
            spellings,
            edges,
            doubt: None,
            is_well_formed: true,
        }
    }

    fn doubt(&mut self, link: &Link, problem: &str) {
        self.doubt.get_or_insert_with(|| format!("{} → {} {problem}", link.from, link.to));
    }

    fn leave_out(&mut self, link: &Link, problem: &str) {
        self.is_well_formed = false;
        self.doubt(link, problem);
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
            return self.leave_out(link, "is a loop");
        }
        if at > self.working_starts {
            self.doubt(link, "first appears in the working");
        }
        if is_negated(self.tokens, at) {
            self.doubt(link, "may not be part of the network");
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
    fn add_stated(&mut self, mention: &Mention, previous: Option<&Mention>) {
        let at = mention.span.start;
        let line = self.lines.partition_point(|line| line.end < at);
        let is_about_flow = self.is_about_flow.get(line).is_some_and(|&is| is);
        for link in &mention.links {
            let Some(capacity) = link.capacity else { continue };
            let opposite = self.capacity(&link.to, &link.from);
            match self.capacity(&link.from, &link.to) {
                Some(known) if known == capacity => {
                    // Twice in a row means parallel edges. Later, it is only a reminder.
                    let is_repeat = previous.is_some_and(|previous| {
                        previous.span.end + 2 >= at
                            && previous.links.last().is_some_and(|last| {
                                (&last.from, &last.to) == (&link.from, &link.to)
                            })
                    });
                    if is_repeat {
                        self.leave_out(link, "is listed twice");
                    }
                }
                Some(known) if capacity < known && is_about_flow => {}
                Some(_) => self.leave_out(link, "is given two capacities"),
                None if is_about_flow && opposite.is_some_and(|known| capacity <= known) => {}
                None => self.add(link, capacity, at),
            }
        }
    }

    /// Takes the edges whose capacity is given elsewhere. Most bare mentions are only paths.
    fn add_bare(&mut self, mention: &Mention, next: Option<&Mention>, blankets: &[Blanket]) {
        let overlaps =
            mention.links.iter().any(|link| self.capacity(&link.from, &link.to).is_some());
        // In `a -> t and b -> t are 2`, the number may be meant for both.
        let next_capacity = next
            .filter(|next| self.tokens.skip(mention.span.end, ", and") >= next.span.start)
            .and_then(|next| next.links.first()?.capacity);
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
                if mention.shared.is_none() && next_capacity.is_some_and(|next| next != capacity) {
                    self.doubt(link, "may share the next edge's capacity");
                }
                if mention.shared.is_some() && overlaps {
                    self.doubt(link, "is in a chain whose number may be a flow");
                }
                self.add(link, capacity, at);
            } else {
                self.doubt(link, "has no capacity that could be read");
            }
        }
    }
}

/// The "No" of `No. s -> a 1` answers the question, and denies no edge.
fn is_negated(tokens: &Tokens, at: usize) -> bool {
    (at.saturating_sub(4)..at).any(|word| {
        let next = &tokens[word + 1];
        let is_reply = word == 0 && (next.ends_sentence() || next.is(", : -"));
        tokens[word].is("no not without or instead") && !is_reply
    })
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
