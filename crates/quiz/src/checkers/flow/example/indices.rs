//! Turns `s -> v_i` into one edge for each `i`.

use super::super::tokens::Tokens;
use super::mentions::{Link, Mention};
use super::names;

/// False if some indexed edges had to be dropped, because the range is unclear.
pub fn expand(tokens: &Tokens, mentions: &mut [Mention]) -> bool {
    let count = index_count(tokens);
    let mut is_complete = true;
    for mention in mentions {
        for link in std::mem::take(&mut mention.links) {
            if names::is_indexed(&link.from) || names::is_indexed(&link.to) {
                is_complete &= count.is_some();
                mention.links.extend((1..=count.unwrap_or(0)).map(|index| Link {
                    from: with_index(&link.from, index),
                    to: with_index(&link.to, index),
                    capacity: link.capacity,
                }));
            } else {
                mention.links.push(link);
            }
        }
    }
    is_complete
}

fn with_index(name: &str, index: u64) -> String {
    match name.strip_suffix('i') {
        Some(stem) if names::is_indexed(name) => format!("{stem}{index}"),
        _ => name.to_owned(),
    }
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
