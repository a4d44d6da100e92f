//! Reads capacities: the one beside an edge, and those given once for many edges.

use std::ops::Range;

use super::super::tokens::{Token, Tokens};
use super::names;

pub const CAPACITY: &str = "capacity capacities cap caps weight weights";

pub struct Capacity {
    pub value: u64,
    /// The word "capacity", or one like it, goes with the number.
    pub is_named: bool,
    pub end: usize,
}

pub fn after(tokens: &Tokens, at: usize) -> Option<Capacity> {
    let is_on_next_line = tokens[at].ends_line() && tokens[at + 1].is("capacity");
    let mut place = at + usize::from(is_on_next_line);
    let mut is_named = false;
    while place < at + 8 {
        let token = &tokens[place];
        let is_symbol = token.is("c w") && tokens[place + 1].is("=");
        is_named |= token.is(CAPACITY) || is_symbol;
        let is_article = token.is("a") && tokens[place + 1].is(CAPACITY);
        let joins = token
            .is(": = ( ) [ | & , - => @ with of has have having is are each both all edge edges")
            || token.is(CAPACITY);
        if !(joins || is_symbol || is_article) {
            break;
        }
        place += 1;
    }
    // `2/5` is a flow and a capacity.
    if let Some(flow) = tokens[place].number().filter(|_| tokens[place + 1].is("/")) {
        place += 2;
        tokens[place].number().filter(|&capacity| flow <= capacity)?;
    }
    let value = tokens[place].number()?;
    let next = &tokens[place + 1];
    let is_vertex = next.is("-> - > to")
        && names::is_possible(&tokens[place + 2])
        && !is_named
        && !tokens.has_within(at..place, ": =");
    let is_other = next.is("+ * paths augmenting edges vertices nodes")
        && !tokens[place + 2].is(": =")
        || next.is("-") && tokens[place + 2].number().is_some();
    let end = place + 1 + usize::from(next.is(") ]") && tokens.has_within(at..place, "( ["));
    (!is_vertex && !is_other).then_some(Capacity { value, is_named, end })
}

/// `an edge of capacity 3 from S to A`
pub fn before(tokens: &Tokens, at: usize) -> Option<u64> {
    let distance = if tokens.before(at, 2).is("edge") { 3 } else { 2 };
    let is_capacity =
        tokens.before(at, 1).is("from") && tokens.before(at, distance + 1).is(CAPACITY);
    tokens.before(at, distance).number().filter(|_| is_capacity)
}

/// `with capacities 10, 1 and 10`, after a chain of that many edges.
pub fn list_after(tokens: &Tokens, at: usize, count: usize) -> Option<(Vec<u64>, usize)> {
    let mut place = tokens.skip(at, ": ( [ , = with capacities capacity caps weights edge of");
    let (mut values, mut end) = (Vec::new(), at);
    while let Some(value) = tokens[place].number().filter(|_| values.len() <= count) {
        values.push(value);
        end = place + 1;
        place = tokens.skip(end, ", and /");
    }
    (values.len() == count).then_some((values, end))
}

/// Such as "all capacities 1".
pub struct Blanket {
    pub value: u64,
    pub sentence: Range<usize>,
    /// It speaks of every edge, not only of those beside it.
    pub is_general: bool,
}

pub fn blankets(tokens: &Tokens) -> Vec<Blanket> {
    let mut blankets = Vec::new();
    for sentence in tokens.split(Token::ends_sentence) {
        for at in sentence.clone() {
            let near = at.saturating_sub(7).max(sentence.start)..(at + 5).min(sentence.end);
            let has = |choices| tokens.has_within(near.clone(), choices);
            let value = if tokens[at].is("unit") {
                tokens[tokens.skip(at + 1, "-")].is("capacity capacities edges").then_some(1)
            } else {
                blanket_value(tokens, at).filter(|_| has("all every each both capacities caps"))
            };
            if let Some(value) = value.filter(|_| !has("total cut residual sum remaining")) {
                let is_partial = has("leaving entering into out outgoing incoming middle inner")
                    || has("from to") && has("source sink s t");
                let is_general = !is_partial
                    && (has("all every unit capacities caps") || has("each") && has("edge"));
                blankets.push(Blanket { value, sentence: sentence.clone(), is_general });
            }
        }
    }
    blankets
}

fn blanket_value(tokens: &Tokens, at: usize) -> Option<u64> {
    let value = tokens[at].number().or(tokens[at].is("one").then_some(1))?;
    let is_filler =
        |token: &Token| token.is("= : ( is are of be equal to exactly have has set all being");
    let cue =
        (1..=5).map(|distance| tokens.before(at, distance)).find(|token| !is_filler(token))?;
    let is_listed = tokens[at + 1].is(", and") && tokens[at + 2].number().is_some();
    let is_count = tokens[at + 1].is("paths edges routes vertices nodes augmenting");
    let is_cued = cue.is(CAPACITY)
        || cue.is("edge edges")
        || tokens[at + 1].is("each")
            && !tokens.has_within(at.saturating_sub(4)..at, "flow push~ send~ carr~")
        || tokens.before(at, 1).is("all");
    (is_cued && !is_listed && !is_count).then_some(value)
}
