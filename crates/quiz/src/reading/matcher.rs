//! Finds where a pattern can end.

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::Range;

use super::grammar::{Pattern, Terminal};
use super::opening::Opening;
use super::{Terminals, Token, amount, equation, expression, text_at};

const OPERATORS: [&str; 5] = ["^", "*", "/", "mod", "%"];

/// A longer list is no answer to a quiz, and would take long to read.
const MOST_REPEATS: usize = 150;

/// Matching seldom looks further back or ahead than this.
const PLACES_REMEMBERED: usize = 16;

/// One way in which a pattern has matched so far.
#[derive(Clone)]
pub(super) struct Match {
    pub end: usize,
    pub kept: Vec<(&'static str, Range<usize>)>,
}

/// Which terminals have been tried at a place, and which of them matched, a bit for each.
#[derive(Clone, Copy, Default)]
struct TriedTerminals {
    at: usize,
    known: u64,
    matching: u64,
}

pub(super) struct Matcher<'a> {
    tokens: &'a [Token],
    terminals: &'a dyn Terminals,
    tried: [Cell<TriedTerminals>; PLACES_REMEMBERED],
}

impl<'a> Matcher<'a> {
    pub fn new(tokens: &'a [Token], terminals: &'a dyn Terminals) -> Self {
        Self { tokens, terminals, tried: Default::default() }
    }

    /// Every place where the pattern can end.
    pub fn matches(&self, pattern: &Pattern, at: usize) -> Vec<Match> {
        let mut found = Vec::new();
        self.extend(pattern, &Match { end: at, kept: Vec::new() }, &mut found);
        found
    }

    /// Of two ways to one place, the first is kept. So the work stays polynomial.
    fn extend(&self, pattern: &Pattern, from: &Match, found: &mut Vec<Match>) {
        let (at, token) = (from.end, self.tokens.get(from.end));
        let mut reach = |end: Option<usize>| {
            if let Some(end) = end.filter(|&end| found.iter().all(|known| known.end != end)) {
                found.push(Match { end, kept: from.kept.clone() });
            }
        };
        match pattern {
            Pattern::Texts(texts) => {
                reach(token.filter(|token| texts.contains(&&*token.text)).map(|_| at + 1))
            }
            Pattern::Number => reach(token.filter(|token| token.number.is_some()).map(|_| at + 1)),
            Pattern::Terminal(terminal) if self.has(terminal, at) => {
                reach(self.terminal(terminal.name, at))
            }
            Pattern::Terminal(_) => {}
            Pattern::Guarded(opening, inner) if self.admits(opening, at) => {
                self.extend(inner, from, found)
            }
            Pattern::Guarded(..) => {}
            Pattern::Rule(rule) => self.extend(rule, from, found),
            Pattern::Either(patterns) => {
                patterns.iter().for_each(|one| self.extend(one, from, found))
            }
            Pattern::Optional(inner) => {
                self.extend(inner, from, found);
                self.extend_all(&[], from, found);
            }
            Pattern::Sequence(patterns) => self.extend_all(patterns, from, found),
            Pattern::Repeated(inner) => self.repeat(inner, from, found),
            Pattern::Kept(name, inner) => {
                let before = found.len();
                self.extend(inner, from, found);
                found[before..].iter_mut().for_each(|new| new.kept.push((name, at..new.end)));
            }
        }
    }

    fn extend_all(&self, patterns: &[Pattern], from: &Match, found: &mut Vec<Match>) {
        let Some((last, earlier)) = patterns.split_last() else {
            if found.iter().all(|known| known.end != from.end) {
                found.push(from.clone());
            }
            return;
        };
        let mut ways: Option<Vec<Match>> = None;
        for pattern in earlier {
            let (so_far, mut next) =
                (ways.as_deref().unwrap_or(std::slice::from_ref(from)), Vec::new());
            if let Pattern::Optional(inner) = pattern
                && let Pattern::Guarded(opening, _) = &**inner
                && so_far.iter().all(|way| !self.admits(opening, way.end))
            {
                continue;
            }
            for way in so_far {
                self.extend(pattern, way, &mut next);
            }
            if next.is_empty() {
                return;
            }
            ways = Some(next);
        }
        for way in ways.as_deref().unwrap_or(std::slice::from_ref(from)) {
            self.extend(last, way, found);
        }
    }

    fn repeat(&self, pattern: &Pattern, from: &Match, found: &mut Vec<Match>) {
        let (mut ways, mut tried) = (Vec::new(), 0);
        self.extend(pattern, from, &mut ways);
        while let Some(way) = ways.get(tried).filter(|_| tried < MOST_REPEATS).cloned() {
            self.extend(pattern, &way, &mut ways);
            tried += 1;
        }
        if ways.is_empty() {
            return;
        }
        let known: HashSet<usize> = found.iter().map(|known| known.end).collect();
        found.extend(ways.into_iter().rev().filter(|way| !known.contains(&way.end)));
    }

    fn admits(&self, opening: &Opening, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| opening.admits(token))
            || opening.terminals.iter().any(|terminal| self.has(terminal, at))
    }

    fn has(&self, &Terminal { name, bit }: &Terminal, at: usize) -> bool {
        let remembered = &self.tried[at % PLACES_REMEMBERED];
        let mut tried = Some(remembered.get()).filter(|tried| tried.at == at).unwrap_or_default();
        if tried.known & bit == 0 {
            let matching = tried.matching | if self.terminal(name, at).is_some() { bit } else { 0 };
            tried = TriedTerminals { at, known: tried.known | bit, matching };
            remembered.set(tried);
        }
        tried.matching & bit != 0
    }

    fn terminal(&self, name: &str, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let (before, here) =
            (at.checked_sub(1).map_or("\n", |at| text_at(tokens, at)), text_at(tokens, at));
        let is_in =
            |texts: &str, text: &str| text == "\n" || texts.split(' ').any(|known| known == text);
        let here_if = |holds: bool| holds.then_some(at);
        match name {
            "line" => here_if(before == "\n"),
            "listing" => here_if(is_in(": ; | -> ( [", before)),
            "sentence" => here_if(is_in(". !", before)),
            "opens" => here_if(is_in(". ! , : ; ( -> => so then therefore thus hence", before)),
            "closes" => {
                here_if(here.is_empty() || is_in(". ! , : ; ) bc because since as i", here))
            }
            "heading" => here_if(is_in(":", here)),
            "after_reason" if before != "," => None,
            "after_reason" => {
                let sentence = tokens.get(..at)?.rsplit(Token::ends_sentence).next()?;
                let pauses = sentence.iter().filter(|token| token.text == ",").count();
                let is_reason = ["since", "because"].contains(&text_at(sentence, 0));
                here_if(is_reason && pauses == 1)
            }
            "here" => Some(at),
            "end" => here_if(tokens.get(at..)?.iter().all(Token::ends_sentence)),
            "joined" => here_if(tokens.get(at)?.is_joined),
            "letter" => tokens.get(at)?.is_letter().then_some(at + 1),
            // One that touches a number is its sign.
            "dash" => (here == "-" && amount(tokens, at).is_none()).then_some(at + 1),
            "amount" => amount(tokens, at).map(|amount| amount.end),
            "expression" => expression(tokens, at).map(|(_, end)| end),
            // Part of an expression is none.
            "calculation" | "arithmetic" if OPERATORS.contains(&before) => None,
            "alone" => here_if(!OPERATORS.contains(&here)),
            // These two have numbers only.
            "calculation" => expression(tokens, at)
                .filter(|(found, _)| found.value().is_some())
                .map(|(_, end)| end),
            "arithmetic" => equation(tokens, at)
                .filter(|(sides, _)| {
                    sides.len() > 1 && sides.iter().all(|side| side.value().is_some())
                })
                .map(|(_, end)| end),
            "equation" => {
                equation(tokens, at).filter(|(sides, _)| sides.len() > 1).map(|(_, end)| end)
            }
            _ => self.terminals.take(name, tokens, at),
        }
    }
}
