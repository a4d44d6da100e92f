//! Reads vertex names, alone and in lists such as `a, b and c` or `v1, ..., v6`.

use super::super::tokens::{Token, Tokens};

pub const MOST_VERTICES: usize = 40;
const LONGEST_NAME: usize = 12;
pub const SOURCE_NAMES: &str = "s source src start";
pub const SINK_NAMES: &str = "t sink snk end target";

/// `v12` gives `v` and 12.
pub fn split_index(name: &str) -> (&str, Option<u32>) {
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem, name[stem.len()..].parse().ok())
}

/// `v_i`, which stands for several vertices.
pub fn is_indexed(name: &str) -> bool {
    matches!(name.as_bytes(), [stem, b'i'] if stem.is_ascii_alphabetic() && *stem != b'h')
}

/// A name that can hardly be anything else: a letter, perhaps with an index or a prime.
pub fn is_letter(token: &Token) -> bool {
    let (stem, _) = split_index(token.text.trim_end_matches('\''));
    token.is_word() && token.text.len() <= 5 && (stem.chars().count() == 1 || is_indexed(stem))
}

pub fn is_plain(token: &Token) -> bool {
    is_letter(token) || token.is(SOURCE_NAMES) || token.is(SINK_NAMES)
}

/// A name where the notation leaves no doubt that a vertex is meant.
pub fn is_possible(token: &Token) -> bool {
    let is_prose = token.is("flow capacity cap total max maximum so the and edge edges path paths");
    token.text.chars().count() <= LONGEST_NAME
        && (token.is_word() && !is_prose || token.number().is_some_and(|number| number < 100))
}

/// One end of an edge, or of a bundle of edges.
#[derive(Clone)]
pub struct Group {
    pub names: Vec<String>,
    pub end: usize,
}

/// One name, with any title: `the sink T`, `node 3`, `S (source)` or `Source (S)`.
pub fn single(tokens: &Tokens, at: usize, is_name: fn(&Token) -> bool) -> Option<Group> {
    let group = |name: usize, end| Some(Group { names: vec![tokens[name].written.clone()], end });
    let mut at = at + usize::from(tokens[at].is("the"));
    if tokens[at].is("source sink") {
        let next = tokens.skip(at + 1, "node vertex");
        if tokens[next].is("(") && is_letter(&tokens[next + 1]) && tokens[next + 2].is(")") {
            return group(next + 1, next + 3);
        }
        let starts_edge = tokens.before(at, 1).is("-> - > to") && tokens[next + 1].is("-> - >");
        if is_letter(&tokens[next]) && !starts_edge {
            at = next;
        }
    } else if tokens[at].is("node vertex") && is_possible(&tokens[at + 1]) {
        at += 1;
    }
    let has_title =
        tokens[at + 1].is("(") && tokens[at + 2].is("source sink") && tokens[at + 3].is(")");
    is_name(&tokens[at]).then(|| group(at, at + if has_title { 4 } else { 1 }))?
}

/// Two or more letters. The list stops before a name that it already holds.
pub fn list(tokens: &Tokens, at: usize) -> Option<Group> {
    let at = tokens.skip(at, "each all of the nodes vertices");
    let mut group = single(tokens, at, is_letter)?;
    while group.names.len() <= MOST_VERTICES {
        let next = tokens.skip(group.end, ", and ... through");
        let name = &tokens[next].written;
        if next == group.end || !is_letter(&tokens[next]) || group.names.contains(name) {
            break;
        }
        if tokens.has_within(group.end..next, "... through") {
            let between = between(group.names.last()?, name)?;
            group.names.extend(between);
        }
        group.names.push(name.clone());
        group.end = next + 1;
    }
    (group.names.len() > 1).then_some(group)
}

fn between(first: &str, last: &str) -> Option<Vec<String>> {
    match (split_index(first), split_index(last), first.as_bytes(), last.as_bytes()) {
        ((stem, Some(from)), (other, Some(to)), ..) if stem == other && to <= 40 => {
            Some((from + 1..to).map(|index| format!("{stem}{index}")).collect())
        }
        (.., &[from], &[to]) if from < to && to - from < 26 => {
            Some((from + 1..to).map(|letter| char::from(letter).to_string()).collect())
        }
        _ => None,
    }
}
