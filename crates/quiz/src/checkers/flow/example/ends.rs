//! Works out which vertices are the source and the sink.

use std::collections::BTreeSet;

use super::super::tokens::Tokens;
use super::names::{SINK_NAMES, SOURCE_NAMES};
use crate::Network;

pub struct Ends {
    pub source: String,
    pub sink: String,
    pub is_guess: bool,
}

pub fn find(tokens: &Tokens, network: &Network) -> Option<Ends> {
    let vertices = network.vertices();
    let never = |end: fn(&crate::Edge) -> &String| -> Vec<&str> {
        let is_unused = |vertex: &&str| network.edges.iter().all(|edge| end(edge) != vertex);
        vertices.iter().copied().filter(is_unused).collect()
    };
    let (source, is_source_sure) = choose(
        &declared(tokens, &vertices, "source"),
        &never(|edge| &edge.to),
        &vertices,
        SOURCE_NAMES,
    )?;
    let (sink, is_sink_sure) = choose(
        &declared(tokens, &vertices, "sink"),
        &never(|edge| &edge.from),
        &vertices,
        SINK_NAMES,
    )?;
    let is_guess = !is_source_sure || !is_sink_sure;
    (source != sink).then(|| Ends { source: source.into(), sink: sink.into(), is_guess })
}

/// What the answer says comes first, then the shape of the network, then the customary names.
fn choose<'a>(
    declared: &[&'a str],
    by_shape: &[&'a str],
    vertices: &BTreeSet<&'a str>,
    customary: &str,
) -> Option<(&'a str, bool)> {
    let is_customary =
        |vertex: &&str| customary.split(' ').any(|name| vertex.eq_ignore_ascii_case(name));
    let by_name = vertices.iter().copied().find(is_customary);
    match (declared, by_shape, by_name) {
        ([first, ..], [only], _) if declared.contains(only) => Some((only, first == only)),
        ([first, rest @ ..], ..) => Some((first, rest.iter().all(|other| other == first))),
        (_, [only], name) => Some((only, name.is_none_or(|name| name == *only))),
        (.., Some(name)) => Some((name, true)),
        _ => by_shape.first().map(|&first| (first, false)),
    }
}

/// `source: S`, `S is the source` or `S (source)`, in the order written.
fn declared<'a>(tokens: &Tokens, vertices: &BTreeSet<&'a str>, title: &str) -> Vec<&'a str> {
    let vertex = |at: usize| {
        vertices.iter().copied().find(|vertex| vertex.eq_ignore_ascii_case(&tokens[at].written))
    };
    if let Some(&named) = vertices.iter().find(|vertex| vertex.eq_ignore_ascii_case(title)) {
        return vec![named];
    }
    let places = (0..tokens.len()).filter(|&at| tokens[at].is(title));
    places
        .filter_map(|at| {
            let start = at - usize::from(tokens.before(at, 1).is("the our"));
            let is_linked = tokens.before(start, 1).is("is as be = (");
            let before = is_linked.then(|| vertex(start.wrapping_sub(2))).flatten();
            let name = tokens.skip(at + 1, "node vertex is be : = (");
            let is_article = tokens[name].written == "a" && tokens[name + 1].text.len() > 4;
            let after = vertex(name).filter(|_| !is_article && !tokens[name + 1].is("-> - +"));
            before.or(after)
        })
        .collect()
}
