//! Looks through what was not read as an edge for signs that the network is more than was read.

use super::super::tokens::{Kind, Token, Tokens};
use super::mentions::Mention;
use super::names;
use crate::Network;

const CHANGES: &str = "chang~ modif~ adjust~ replac~ remov~ delet~ except alternativ~ undirected \
    bidirectional isolated disconnected unconnected dummy etc similarly likewise infinite infinity inf \
    unlimited <-> <- doubl~ twice halv~ swap~ tweak~ \
    option~ variant shortcut bypass";
/// Letters that are words or symbols more often than vertices.
const SYMBOLS: &str = "a i c e f g k m n o p s t u v w";
const DESCRIPTIONS: &str = "cut flow flows source sink vertices nodes v total path paths leaving \
    entering out into leave leaves enter enters outgoing incoming push~ send~ maxflow";

pub fn doubt(
    answer: &str,
    tokens: &Tokens,
    mentions: &[Mention],
    network: &Network,
) -> Option<String> {
    if answer.lines().any(is_drawing) {
        return Some("the answer has a drawing".into());
    }
    if may_alter_network(tokens) || adds_later(tokens, mentions) {
        return Some("the answer may alter its network, or offer another".into());
    }
    if (0..tokens.len()).any(|at| tokens[at].kind == Kind::OddNumber) {
        return Some("a number could not be read".into());
    }
    let mut is_read = vec![false; tokens.len()];
    for mention in mentions {
        is_read
            .iter_mut()
            .take(mention.span.end)
            .skip(mention.span.start)
            .for_each(|is| *is = true);
    }
    if mentions.iter().any(|mention| is_number_cut_short(tokens, mention.span.end, &is_read)) {
        return Some("a capacity may have been read only in part".into());
    }
    let vertices = network.vertices();
    let is_vertex =
        |token: &Token| vertices.iter().any(|name| name.eq_ignore_ascii_case(&token.written));
    let has_indices = vertices.iter().any(|name| names::split_index(name).1.is_some());
    for sentence in tokens.split(Token::ends_sentence) {
        let unread = || sentence.clone().filter(|&at| !is_read[at]);
        for at in unread() {
            let token = &tokens[at];
            let is_beside_vertex = tokens.before(at, 1).is(",")
                && is_vertex(tokens.before(at, 2))
                && !is_read[at - 2]
                && !tokens[at + 1].is_word()
                || tokens[at + 1].is(",") && is_vertex(&tokens[at + 2]) && !is_read[at + 2];
            let is_symbol = token.is(SYMBOLS) && !is_beside_vertex
                || token.text.starts_with(['p', 'f']) && token.text.len() > 1
                || names::is_indexed(&token.text) && has_indices;
            if names::is_letter(token) && !is_vertex(token) && !is_symbol {
                return Some(format!("no edge was read for {}", token.written));
            }
            if token.is("...") && !has_indices && !is_vertex(&tokens[tokens.skip(at + 1, ",")]) {
                return Some("the answer leaves some edges out".into());
            }
        }
        let is_name = |&at: &usize| {
            is_vertex(&tokens[at]) && !(tokens[at].written == "a" && tokens[at + 1].text.len() > 3)
        };
        let names = unread().filter(is_name).count();
        let has_number = unread().any(|at| tokens[at].number().is_some());
        let has = |choices| unread().any(|at| tokens[at].is(choices));
        let is_edge_like = names >= 2 && (has_number || has("connect~ join~ link~ between"))
            || names >= 1 && has("->");
        let is_addition = names >= 1 && has("add also plus extra another") && has("edge edges arc");
        let is_in_words = has_number
            && (has("from") && has("to") || has("between"))
            && !has("flow flows path paths cut total units maxflow push~ send~");
        let is_shortcut = has("source") && has("sink") && has("directly straight feeds");
        if is_edge_like && !has(DESCRIPTIONS) || is_addition || is_in_words || is_shortcut {
            return Some("an edge may have been missed".into());
        }
    }
    None
}

/// The number before `end` runs on, as in `6,5`, `1 000`, `10^3`, `1e6` or `2 million`.
fn is_number_cut_short(tokens: &Tokens, end: usize, is_read: &[bool]) -> bool {
    let is_unread = |at: usize| is_read.get(at) == Some(&false);
    let is_unread_number = |at: usize| is_unread(at) && tokens[at].number().is_some();
    let next = &tokens[end];
    let is_scale = next.is("^ ² ³ ½ k m e x hundred thousand million billion")
        || matches!(names::split_index(&next.text), ("e" | "x", Some(_)));
    tokens.before(end, 1).number().is_some()
        && (is_unread_number(end)
            || tokens.may_be_negative(end - 1)
            || is_scale && is_unread(end)
            || (tokens.is_comma_in_number(end) || next.is("or to")) && is_unread_number(end + 1))
}

fn may_alter_network(tokens: &Tokens) -> bool {
    tokens.has(CHANGES)
        || tokens.has_pair(
            "another second new different better simpler",
            "example graph network attempt",
        )
        || tokens.has_pair("example graph network option attempt", "2 two")
        || tokens.has_pair("both", "ways directions")
        || tokens.has_pair("so", "on")
        || tokens.has_pair("increase raise lower reduce decrease set make", "the capacity it")
}

/// "Add edges" ahead of the first edge only introduces the list.
fn adds_later(tokens: &Tokens, mentions: &[Mention]) -> bool {
    let start = mentions.first().map_or(0, |first| first.span.start);
    let is_addition = |at: usize| {
        tokens[at].is("add plus")
            && (tokens[at + 1].is("a an one another edge two")
                || at > start && tokens[at + 1].is("edges"))
    };
    (0..tokens.len()).any(is_addition) && !tokens.has_pair("edge", "from")
}

/// A line of slopes and uprights, which no list, table or formula has.
fn is_drawing(line: &str) -> bool {
    let line = line.trim();
    let is_stroke = |letter: char| "/\\|^↑↓↗↘↙↖│╱╲┌┐└┘".contains(letter);
    let is_table = line.starts_with('|')
        && line.ends_with('|')
        && line.contains(|letter: char| letter == '-' || letter.is_ascii_digit());
    !is_table
        && line != r"\\"
        && line.contains(is_stroke)
        && line.chars().all(|letter| {
            is_stroke(letter) || letter.is_ascii_digit() || " \t-_<>v()─".contains(letter)
        })
        && !matches!(line, r"\(" | r"\)")
}
