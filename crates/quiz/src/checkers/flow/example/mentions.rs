//! Finds every place where an answer names edges, in any of the usual notations.

use std::ops::Range;

use super::super::tokens::{Token, Tokens};
use super::capacities::{self, CAPACITY};
use super::names::{self, Group, SINK_NAMES, SOURCE_NAMES};

const MOST_LINKS: usize = 200;

#[derive(Debug, Clone)]
pub struct Link {
    pub from: String,
    pub to: String,
    pub capacity: Option<u64>,
}

#[derive(Debug)]
pub struct Mention {
    pub links: Vec<Link>,
    pub span: Range<usize>,
    /// One number after a chain, which is either the capacity of its edges or its flow.
    pub shared: Option<u64>,
    pub is_chain: bool,
}

impl Mention {
    fn of(links: Vec<Link>, span: Range<usize>) -> Self {
        Self { links, span, shared: None, is_chain: false }
    }

    fn single(from: &str, to: &str, capacity: Option<u64>, span: Range<usize>) -> Self {
        Self::of(vec![Link { from: from.into(), to: to.into(), capacity }], span)
    }
}

pub fn read(tokens: &Tokens) -> Vec<Mention> {
    let (mut mentions, mut at) = (Vec::new(), 0);
    let runs_letters_together = (0..tokens.len())
        .filter(|&at| is_letter_pair(&tokens[at]) && capacities::after(tokens, at + 1).is_some())
        .count()
        >= 3;
    while at < tokens.len() {
        let mention = tuple(tokens, at)
            .or_else(|| row(tokens, at))
            .or_else(|| adjacency(tokens, at))
            .or_else(|| chain(tokens, at))
            .or_else(|| letter_pair(tokens, at, runs_letters_together));
        at = mention.as_ref().map_or(at + 1, |mention| mention.span.end);
        mentions.extend(mention.filter(|mention| !mention.links.is_empty()));
    }
    mentions
}

/// `(s, a, 3)`, `(s, a): 3` or `c(s, a) = 3`.
fn tuple(tokens: &Tokens, at: usize) -> Option<Mention> {
    let (from, to) = (&tokens[at + 1], &tokens[at + 3]);
    let is_shaped = tokens[at].is("( [") && tokens[at + 2].is(",") && tokens[at + 4].is(", ) ]");
    if !is_shaped || !names::is_possible(from) || !names::is_possible(to) {
        return None;
    }
    let is_triple = tokens[at + 4].is(",");
    let capacity = capacities::after(tokens, at + if is_triple { 4 } else { 5 });
    let end = match &capacity {
        Some(capacity) if !is_triple || tokens[capacity.end].is(") ]") => capacity.end,
        None if !is_triple => at + 5,
        _ => return None,
    };
    if tokens.before(at, 1).is("f flow cf min max cut") {
        return Some(Mention::of(Vec::new(), at..end));
    }
    let capacity = capacity.map(|capacity| capacity.value);
    Some(Mention::single(&from.written, &to.written, capacity, at..end))
}

/// `s a 3`, `s, a, 3` or `| s | a | 3 |`.
fn row(tokens: &Tokens, at: usize) -> Option<Mention> {
    let is_edge_of_row = |token: &Token| token.ends_line() || token.is("| & , ; : .");
    let next = |place: usize| place + 1 + usize::from(tokens[place + 1].is("| & , :"));
    let (to, capacity) = (next(at), next(next(at)));
    let is_table = tokens[at + 1].is("| &") && tokens[to + 1].is("| &");
    let is_whole_line = tokens.before(at, 1).ends_line() && tokens[capacity + 1].ends_line();
    let is_name = |token: &Token| {
        names::is_plain(token)
            || names::is_possible(token) && (is_table || is_whole_line && !token.is_word())
    };
    let is_row = is_edge_of_row(tokens.before(at, 1))
        && is_edge_of_row(&tokens[capacity + 1])
        && !tokens[at + 1].is(":")
        && is_name(&tokens[at])
        && is_name(&tokens[to])
        && !(tokens[at].is("source sink") && tokens[to].is("s t"));
    let value = tokens[capacity].number().filter(|_| is_row)?;
    Some(Mention::single(&tokens[at].written, &tokens[to].written, Some(value), at..capacity + 1))
}

/// `s: {a: 3, b: 2}`, `s: a(3), b(2)` or `s: [(a, 3), (b, 2)]`.
fn adjacency(tokens: &Tokens, at: usize) -> Option<Mention> {
    // `Source: s, 3 edges` names a vertex, but `source: {a: 3}` lists its edges.
    let is_title = tokens[at].is("source sink") && !tokens[at + 3].is(":");
    if !names::is_plain(&tokens[at]) || !tokens[at + 1].is(":") || is_title {
        return None;
    }
    let (mut links, mut end) = (Vec::new(), at + 2);
    while links.len() < MOST_LINKS {
        let to = tokens.skip(end, ", ( ) [ ] \n");
        let is_entry = names::is_plain(&tokens[to]) && !tokens[to + 1].is("-");
        let Some(capacity) = capacities::after(tokens, to + 1).filter(|_| is_entry) else { break };
        let (from, to) = (tokens[at].written.clone(), tokens[to].written.clone());
        links.push(Link { from, to, capacity: Some(capacity.value) });
        end = capacity.end;
    }
    (!links.is_empty()).then(|| Mention::of(links, at..end))
}

fn is_letter_pair(token: &Token) -> bool {
    token.text.len() == 2
        && token.text.bytes().all(|byte| byte.is_ascii_lowercase())
        && !token.is("is of to in so or by on be it if as")
}

/// `SA 3`. Two small letters are an edge only in an answer that keeps writing them so.
fn letter_pair(tokens: &Tokens, at: usize, is_habit: bool) -> Option<Mention> {
    let written = &tokens[at].written;
    let is_upper_case = written.len() == 2
        && written.bytes().all(|byte| byte.is_ascii_uppercase())
        && !tokens[at].is("ff ek no ok is of to so");
    let capacity = capacities::after(tokens, at + 1);
    let is_listed = tokens.before(at, 1).is(",") || tokens[at + 1].is(",");
    let is_edge = is_upper_case && (capacity.is_some() || is_listed)
        || is_habit && is_letter_pair(&tokens[at]) && capacity.is_some();
    let (from, to) = written.split_at_checked(1).filter(|_| is_edge)?;
    let end = capacity.as_ref().map_or(at + 1, |capacity| capacity.end);
    Some(Mention::single(from, to, capacity.map(|capacity| capacity.value), at..end))
}

struct Joint {
    capacity: Option<u64>,
    /// A real arrow, beside which any word is a vertex.
    is_arrow: bool,
    end: usize,
}

/// `->`, `-`, `to`, `connects to`, `-3->` or `--(3)-->`.
fn joint(tokens: &Tokens, at: usize) -> Option<Joint> {
    let label = tokens.skip(tokens.skip(at, "- ( ["), "cap capacity =");
    let arrow = tokens.skip(label + 1, ") ]");
    if let Some(capacity) = tokens[label].number()
        && tokens[at].is("-")
        && tokens[arrow].is("-> - >")
    {
        let is_arrow = tokens[arrow].is("->");
        return Some(Joint { capacity: Some(capacity), is_arrow, end: arrow + 1 });
    }
    if tokens[at].is("->") && tokens[at + 1].is("(") && tokens[at + 3].is(")") {
        return Some(Joint {
            capacity: Some(tokens[at + 2].number()?),
            is_arrow: true,
            end: at + 4,
        });
    }
    let verb = tokens
        .skip(at, "each all both is are connect~ goes go points leads has have an edge edges");
    let place = if tokens[verb].is("to") { verb } else { at };
    let is_arrow = tokens[place].is("->");
    tokens[place].is("-> - > to").then_some(Joint { capacity: None, is_arrow, end: place + 1 })
}

fn first_group(tokens: &Tokens, at: usize) -> Option<Group> {
    let is_joined = |group: &Group| joint(tokens, group.end).is_some();
    let starts_list = names::is_letter(&tokens[at]) && !tokens.before(at, 1).is(", source sink is");
    let list = starts_list.then(|| names::list(tokens, at)).flatten().filter(is_joined);
    list.or_else(|| names::single(tokens, at, names::is_plain).filter(is_joined)).or_else(|| {
        let group = names::single(tokens, at, names::is_possible)?;
        let joint = joint(tokens, group.end)?;
        // `1-2: 5`, but not `10 - 5 = 5`.
        let is_numbered_edge = tokens[at].number().is_some()
            && (tokens[joint.end + 1].is(": (") || tokens[joint.end].is(SINK_NAMES));
        (joint.is_arrow || is_numbered_edge || tokens[at].is("node vertex")).then_some(group)
    })
}

fn next_group(tokens: &Tokens, before: &Group, link: &Joint) -> Option<Group> {
    // In `s -> a, b -> t` the comma parts two edges.
    let list = names::list(tokens, link.end).filter(|list| {
        (list.names.len() > 2 || joint(tokens, list.end).is_none())
            && !list.names.iter().any(|name| before.names.contains(name))
            && !tokens[list.end].is("(") | capacities::after(tokens, list.end).is_some()
    });
    let number = &tokens[link.end];
    let is_numbered = number.number().is_some() && !tokens[link.end + 1].is("= +");
    let is_free = link.is_arrow || is_numbered || number.is("node vertex");
    list.or_else(|| {
        names::single(tokens, link.end, if is_free { names::is_possible } else { names::is_plain })
    })
}

/// `s -> a: 3`, `s -> a -> t`, `from s to a with capacity 3` or `s -> a, b, c`.
fn chain(tokens: &Tokens, at: usize) -> Option<Mention> {
    let first = first_group(tokens, at)?;
    let (mut last, mut links, mut joints) = (first.clone(), Vec::new(), 0);
    let mut last_links = 0;
    while links.len() < MOST_LINKS {
        // `s -> a (3) -> t (2)`
        let inline = capacities::after(tokens, last.end)
            .filter(|found| joints > 0 && tokens.before(found.end, 1).is(") ]"))
            .filter(|found| tokens[found.end].is("->"));
        let Some(link) = joint(tokens, inline.as_ref().map_or(last.end, |found| found.end)) else {
            break;
        };
        let Some(next) = next_group(tokens, &last, &link) else { break };
        // The dash of `s -> a - 3` comes before a capacity.
        let is_number = tokens[link.end].number().is_some();
        if joints > 0 && is_number && !link.is_arrow && joint(tokens, next.end).is_none() {
            break;
        }
        if let Some(inline) = inline {
            give(&mut links[last_links..], inline.value);
        }
        last_links = links.len();
        for from in &last.names {
            let to_each =
                |to: &String| Link { from: from.clone(), to: to.clone(), capacity: link.capacity };
            links.extend(next.names.iter().map(to_each));
        }
        (last, joints) = (next, joints + 1);
    }
    let mut mention = Mention { links, span: at..last.end, shared: None, is_chain: joints > 1 };
    if joints == 0 {
        return None;
    } else if joints == 1 && is_about_flow(tokens, &first, &last, at) {
        mention.links.clear();
    } else if mention.links[last_links].capacity.is_none() {
        add_capacities(tokens, &mut mention, last_links);
    }
    Some(mention)
}

fn give(links: &mut [Link], capacity: u64) {
    for link in links {
        link.capacity = Some(capacity);
    }
}

/// `the flow from s to t is 6` and `an s-t cut` name no edge.
fn is_about_flow(tokens: &Tokens, first: &Group, last: &Group, at: usize) -> bool {
    let words = at.saturating_sub(3)..at;
    let is_from = tokens.before(at, 1).is("from") || tokens.before(at, 2).is("from");
    let is_end = |group: &Group, ends: &str| {
        ends.split(' ').any(|end| group.names[0].eq_ignore_ascii_case(end))
    };
    let joins_ends = is_end(first, SOURCE_NAMES) && is_end(last, SINK_NAMES);
    let capacity = capacities::after(tokens, last.end);
    let is_edge = tokens.has_within(words.clone(), "edge edges arc direct")
        || capacity.as_ref().is_some_and(|found| found.is_named);
    !is_edge
        && (tokens.has_within(words.clone(), "flow flows maxflow path paths route routes")
            && (is_from
                || joins_ends
                    && !tokens.before(at, 1).ends_line()
                    && !tokens.before(at, 1).is(":"))
            || joins_ends && tokens[last.end].is("cut cuts path paths flow route routes network")
            || joins_ends && is_from && capacity.is_none())
}

fn add_capacities(tokens: &Tokens, mention: &mut Mention, last_links: usize) {
    let count = mention.links.len();
    if count > 1
        && let Some((values, end)) = capacities::list_after(tokens, mention.span.end, count)
    {
        for (link, value) in mention.links.iter_mut().zip(values) {
            link.capacity = Some(value);
        }
        mention.span.end = end;
    } else if let Some(capacity) = capacities::after(tokens, mention.span.end) {
        mention.span.end = capacity.end;
        if mention.is_chain && mention.links[0].capacity.is_none() {
            mention.shared = Some(capacity.value);
        } else {
            give(&mut mention.links[last_links..], capacity.value);
        }
        if count == 1 {
            add_siblings(tokens, mention);
        }
    } else if let Some(value) =
        capacities::before(tokens, mention.span.start).filter(|_| !mention.is_chain)
    {
        give(&mut mention.links, value);
    }
}

/// The rest of `s -> a (3), b (2)`, or of `s to a with capacity 3 and to b with capacity 2`.
fn add_siblings(tokens: &Tokens, mention: &mut Mention) {
    while mention.links.len() < MOST_LINKS && tokens[mention.span.end].is(", and") {
        let to = tokens.skip(mention.span.end, ", and to ->");
        let is_label = tokens[to].is("a") && tokens[to + 1].is(CAPACITY)
            || tokens[to].is("f") && tokens[to + 1].is("=");
        let is_name = names::is_letter(&tokens[to]) && !tokens[to + 1].is("-") && !is_label;
        let Some(capacity) = capacities::after(tokens, to + 1).filter(|_| is_name) else { return };
        let (from, to) = (mention.links[0].from.clone(), tokens[to].written.clone());
        mention.links.push(Link { from, to, capacity: Some(capacity.value) });
        mention.span.end = capacity.end;
    }
}
