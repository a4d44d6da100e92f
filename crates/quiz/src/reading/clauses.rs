//! Covers tokens with clauses: as few tokens left over as can be, by as few clauses.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::matcher::{Match, Matcher};
use super::{Expression, Grammar, Terminals, Token, amount, equation};
use crate::numbers;

/// Stands between clauses, and is none itself.
const JOINT: &str = "Joint";
/// Bounds the work on a text that is one endless list. What is not reached stays unread.
const MOST_MATCHES: usize = 40_000;

pub struct Clause<'a> {
    pub tag: &'static str,
    tokens: &'a [Token],
    pub(super) range: Range<usize>,
    kept: Vec<(&'static str, Range<usize>)>,
}

impl<'a> Clause<'a> {
    pub(super) fn says_nothing(&self) -> bool {
        [JOINT, "Remark", "SignOff"].contains(&self.tag)
    }

    /// Each part that the pattern kept under this name.
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &'a [Token]> {
        let tokens = self.tokens;
        self.kept.iter().filter(move |(own, _)| *own == name).map(|(_, part)| &tokens[part.clone()])
    }

    pub fn part(&self, name: &'static str) -> Option<&'a [Token]> {
        self.all(name).next()
    }

    pub fn sides(&self, name: &'static str) -> Option<Vec<Expression>> {
        Some(equation(self.part(name)?, 0)?.0)
    }

    pub fn whole(&self, name: &'static str) -> Option<i64> {
        self.wholes(name)?.first().copied()
    }

    /// `None` if one of them is not a small whole number.
    pub fn wholes(&self, name: &'static str) -> Option<Vec<i64>> {
        let whole = |part: &[Token]| {
            let is_plain = !part.iter().any(Token::may_be_thousands);
            numbers::small(&amount(part, 0).filter(|_| is_plain)?.value)
        };
        self.all(name).map(whole).collect()
    }
}

/// Tokens left over, then clauses used.
type Cost = (usize, usize);

pub fn cover<'a>(
    tokens: &'a [Token],
    grammar: &Grammar,
    terminals: &dyn Terminals,
    must_be_whole: bool,
) -> Vec<Clause<'a>> {
    let matcher = Matcher::new(tokens, terminals);
    // The cheapest way to each place, by the clause that ends there or by passing over a token.
    let mut best: Vec<Option<(Cost, Option<Clause>)>> = (0..=tokens.len()).map(|_| None).collect();
    let (mut waiting, mut matches) = (BinaryHeap::from([Reverse(((0, 0), 0))]), 0);
    while let Some(Reverse((cost @ (left_over, used), at))) = waiting.pop() {
        if at == tokens.len() {
            break;
        }
        if best[at].as_ref().is_some_and(|(known, _)| *known < cost) {
            continue;
        }
        let mut offer = |end: usize, cost: Cost, clause| {
            if best[end].as_ref().is_none_or(|(known, _)| cost < *known) {
                best[end] = Some((cost, clause));
                waiting.push(Reverse((cost, end)));
            }
        };
        let clauses = if matches < MOST_MATCHES { &grammar.clauses[..] } else { &[] };
        for (tag, pattern) in clauses {
            for Match { end, kept } in
                matcher.matches(pattern, at).into_iter().filter(|found| found.end > at)
            {
                let cost = (left_over, used + usize::from(*tag != JOINT));
                offer(end, cost, Some(Clause { tag, tokens, range: at..end, kept }));
                matches += 1;
            }
        }
        if !must_be_whole {
            offer(at + 1, (left_over + 1, used), None);
        }
    }
    let (mut clauses, mut at) = (Vec::new(), tokens.len());
    while at > 0 {
        let clause = best[at].take().and_then(|(_, clause)| clause);
        at = clause.as_ref().map_or(at - 1, |clause| clause.range.start);
        clauses.extend(clause);
    }
    clauses.reverse();
    clauses
}
