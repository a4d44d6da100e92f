//! Pairs each path with its amount, and collects what the answer says the flow comes to.

use super::super::arithmetic::{Calculation, Operation};
use super::super::tokens::Tokens;
use super::items::{Content, Item, Role};

pub struct Mention {
    pub path: Vec<usize>,
    pub amount: Option<u64>,
    /// The minimum or difference that gave the amount.
    pub working: Option<Calculation>,
}

/// A number that is not any path's amount.
pub struct Remark {
    pub value: u64,
    pub role: Role,
    pub mentions_before: usize,
    /// It follows at most three words, or a clause that is only "it is".
    pub stands_alone: bool,
    /// Nothing but a unit follows it in its sentence.
    pub ends_sentence: bool,
    pub is_questioned: bool,
}

#[derive(Default)]
pub struct Reading {
    pub mentions: Vec<Mention>,
    pub remarks: Vec<Remark>,
    /// Some route or amount could be read only in part.
    pub has_fragment: bool,
    /// An amount may have a decimal comma.
    pub has_split_amount: bool,
}

const PREPOSITIONS: &str = "along through thru via on over using down across from for by";
const FILLERS: &str = "unit units of flow more additional extra the a an path route edge direct \
    directly straight go goes fit fits can be is are sent pushed routed augmenting first second \
    third then next ( ) : with";

pub fn read(tokens: &Tokens, mut items: Vec<Item>) -> Reading {
    demote_listed_edges(tokens, &mut items);
    let mut is_used = vec![false; items.len()];
    let paths: Vec<usize> =
        (0..items.len()).filter(|&at| matches!(items[at].content, Content::Path(_))).collect();
    let mut amounts = vec![None; items.len()];
    for (order, &at) in paths.iter().enumerate() {
        let until = paths.get(order + 1).copied().unwrap_or(items.len());
        let before = at
            .checked_sub(1)
            .filter(|&before| !is_used[before] && introduces(tokens, &items[before], &items[at]));
        amounts[at] = before.or_else(|| amount_after(tokens, &items, at, until));
        if let Some(amount) = amounts[at] {
            is_used[amount] = true;
        }
    }

    let fourth_word = (0..tokens.len()).filter(|&at| tokens[at].is_word()).nth(3);
    let mut reading = Reading { has_fragment: sends_in_words(tokens), ..Reading::default() };
    for (at, item) in items.iter().enumerate() {
        match &item.content {
            Content::Path(path) => {
                let (amount, working) = match amounts[at].map(|amount| &items[amount].content) {
                    Some(Content::Number { value, calculation, .. }) => {
                        (Some(*value), calculation.clone())
                    }
                    _ => (None, None),
                };
                reading.mentions.push(Mention { path: path.clone(), amount, working });
            }
            &Content::Number { value, role, ref calculation } if !is_used[at] => {
                reading.take_amounts_from(calculation.as_ref());
                reading.has_split_amount |=
                    at > 0 && is_used[at - 1] && tokens.is_comma_in_number(item.span.start - 1);
                let next = tokens.skip(item.span.end, "unit units of flow ) ]");
                reading.remarks.push(Remark {
                    value,
                    role,
                    mentions_before: reading.mentions.len(),
                    stands_alone: fourth_word.is_none_or(|word| item.span.start < word)
                        || follows_it_is(tokens, item.span.start),
                    ends_sentence: tokens[next].ends_sentence(),
                    is_questioned: tokens[next].is("? or * % / ^ ² squared cubed plus minus")
                        || tokens.is_comma_in_number(item.span.end)
                        || tokens.is_comma_in_number(item.span.start.wrapping_sub(1))
                        || tokens.before(item.span.start, 1).is("or *")
                        || tokens[next].is("is") && tokens[next + 1].is("not"),
                });
            }
            Content::Fragment => reading.has_fragment = true,
            _ => {}
        }
    }
    reading
}

impl Reading {
    /// `ABD and ACD, 7 + 3 = 10` gives the amounts only in the sum.
    fn take_amounts_from(&mut self, calculation: Option<&Calculation>) {
        if let Some(sum) = calculation.filter(|found| found.operation == Operation::Sum)
            && sum.terms.len() == self.mentions.len()
            && self.mentions.iter().all(|mention| mention.amount.is_none())
        {
            for (mention, &term) in self.mentions.iter_mut().zip(&sum.terms) {
                mention.amount = Some(term);
            }
        }
    }
}

fn follows_it_is(tokens: &Tokens, at: usize) -> bool {
    tokens.before(at, 1).is("is")
        && tokens.before(at, 2).is("it")
        && tokens.before(at, 3).is(", so")
}

/// As in "plus a last unit through C".
fn sends_in_words(tokens: &Tokens) -> bool {
    tokens.has("plus") || tokens.has_pair("a another last final extra additional single", "unit")
}

/// An edge from source to sink is no path where it stands in a list of edges.
fn demote_listed_edges(tokens: &Tokens, items: &mut [Item]) {
    let is_edge = |item: &Item| matches!(item.content, Content::Edge(_));
    let is_route = |item: &&Item| !matches!(item.content, Content::Number { .. });
    let is_bare = |from: usize, to: usize| {
        to <= from + 12
            && (from..to).all(|at| {
                !(tokens[at].is(".") || tokens[at].ends_line() && tokens[at + 1].ends_line())
            })
            && (from..to)
                .all(|at| !tokens[at].is_word() || tokens[at].is("capacity cap with and c"))
    };
    for at in 0..items.len() {
        let Content::Path(path) = &items[at].content else { continue };
        let (&[from, to], span) = (&path[..], items[at].span.clone()) else { continue };
        let previous = items[..at].iter().rev().take(4).find(is_route);
        let next = items[at + 1..].iter().take(4).find(is_route);
        let is_listed = previous
            .is_some_and(|item| is_edge(item) && is_bare(item.span.end, span.start))
            || next.is_some_and(|item| is_edge(item) && is_bare(span.end, item.span.start));
        let opening = span.start.saturating_sub(3)..span.start;
        if is_listed && !tokens.has_within(opening, "path along via") {
            items[at].content = Content::Edge((from, to));
            if let Some(Item { content: Content::Number { role, .. }, .. }) = items.get_mut(at + 1)
                && !matches!(role, Role::Result | Role::Total)
            {
                *role = Role::OnEdge((from, to));
            }
        }
    }
}

/// Whether `number` is the 5 of `send 5 units along` this path, or of a line like `5: ABD`.
fn introduces(tokens: &Tokens, number: &Item, path: &Item) -> bool {
    let Content::Number { role: Role::Amount | Role::Unmarked, .. } = number.content else {
        return false;
    };
    let between = number.span.end..path.span.start;
    number.sentence == path.sentence
        && between.clone().all(|at| tokens[at].is(PREPOSITIONS) || tokens[at].is(FILLERS))
        && (tokens.has_within(between, PREPOSITIONS)
            || tokens.before(number.span.start, 1).is("push send")
            || tokens.before(number.span.start, 1).ends_line() && tokens[path.span.end].ends_line())
}

fn amount_after(tokens: &Tokens, items: &[Item], path: usize, until: usize) -> Option<usize> {
    let mut fallback = None;
    for at in path + 1..until {
        let Content::Number { role, .. } = items[at].content else { continue };
        let is_adjacent = at == path + 1;
        let is_same_sentence = items[at].sentence == items[path].sentence;
        // In `ABD 6 along...` the number is this path's, whatever follows.
        let is_attached = is_adjacent
            && (items[path].span.end..items[at].span.start)
                .all(|between| tokens[between].is(": = ( - with"));
        if !is_attached && items.get(until).is_some_and(|next| introduces(tokens, &items[at], next))
        {
            break;
        }
        let is_in_list = tokens[items[at].span.end].is(",")
            && tokens[items[at].span.end + 1].number().is_some()
            && tokens.before(items[at].span.start, 1).is("(");
        let is_near = is_same_sentence
            && (is_adjacent || tokens[items[at].span.end].ends_sentence())
            || is_adjacent && items[at].sentence == items[path].sentence + 1;
        match role {
            Role::Amount if fallback.is_none() || is_same_sentence => {
                return match fallback {
                    // `ABD 7, flow 7` then `ACD 3, flow 10`
                    Some(first) if is_plain(tokens, &items[at]) => Some(first),
                    _ => Some(at),
                };
            }
            Role::Amount
                if tokens
                    .has_within(items[at - 1].span.end..items[at].span.end, "bottleneck min~") =>
            {
                return Some(at);
            }
            Role::Unmarked | Role::Capacity if fallback.is_none() && !is_in_list && is_near => {
                fallback = Some(at);
            }
            Role::Result | Role::Total => break,
            _ => {}
        }
    }
    fallback
}

/// Marked by nothing stronger than the word "flow".
fn is_plain(tokens: &Tokens, number: &Item) -> bool {
    tokens.has_within(number.span.start.saturating_sub(2)..number.span.start, "flow f")
        && number.span.len() == 1
}
