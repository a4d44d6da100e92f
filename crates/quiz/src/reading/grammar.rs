//! Patterns of whole clauses, written in text files.
//!
//! A line `name = pattern` is a rule, and `Tag: pattern` a clause. An indented line goes on the one
//! before, and `//` begins a comment. Spaces separate the parts of a pattern:
//!
//! | Part | Matches |
//! |---|---|
//! | `is/was` | One token with any of these texts. `NL`, `OPEN`, `CLOSE`, `BAR` and `SLASH` are signs. |
//! | `#` | A number |
//! | `<name>` | A rule that was defined above |
//! | `@name` | Whatever `Terminals` says |
//! | `( a b \| c )` | Either sequence |
//! | `x?`, `x*`, `x+` | At most one, any number, at least one |
//! | `name~x` | The same as `x`, kept under that name |

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::{Token, amount, equation, expression, text_at};

/// What every grammar begins with.
const COMMON: &str = include_str!("common.grammar");

const OPERATORS: [&str; 5] = ["^", "*", "/", "mod", "%"];

/// A longer list is no answer to a quiz, and would take long to read.
const MOST_REPEATS: usize = 150;

/// The classes of tokens that depend on the question.
pub trait Terminals {
    /// Where the match that begins at `at` ends.
    fn take(&self, name: &str, tokens: &[Token], at: usize) -> Option<usize>;
}

/// For a grammar that has only the common ones.
impl Terminals for () {
    fn take(&self, name: &str, _: &[Token], _: usize) -> Option<usize> {
        unreachable!("a grammar uses @{name}, which nothing defines")
    }
}

pub struct Grammar {
    pub(super) clauses: Vec<(&'static str, Pattern)>,
}

pub(super) enum Pattern {
    Texts(Vec<&'static str>),
    Number,
    Terminal(&'static str),
    Rule(Arc<Pattern>),
    Sequence(Vec<Pattern>),
    Either(Vec<Pattern>),
    Optional(Box<Pattern>),
    Repeated(Box<Pattern>),
    Kept(&'static str, Box<Pattern>),
}

/// One way in which a pattern has matched so far.
#[derive(Clone)]
pub(super) struct Match {
    pub end: usize,
    pub kept: Vec<(&'static str, Range<usize>)>,
}

impl Grammar {
    /// Panics on a fault in `sources`, which are part of the program.
    pub fn new(sources: &[&'static str]) -> Self {
        let mut entries: Vec<Vec<&'static str>> = Vec::new();
        for line in [COMMON].iter().chain(sources).flat_map(|source| source.lines()) {
            let parts = line.split_whitespace().take_while(|part| *part != "//");
            match entries.last_mut() {
                Some(entry) if line.starts_with(' ') => entry.extend(parts),
                _ => entries.push(parts.collect()),
            }
        }
        let (mut rules, mut clauses) = (HashMap::new(), Vec::new());
        for entry in entries {
            match entry[..] {
                [] => {}
                [name, "=", ref parts @ ..] if !name.ends_with(':') => {
                    let rule = parse(&mut parts.iter().copied(), &rules).0;
                    rules.insert(name, Arc::new(rule));
                }
                [tag, ref parts @ ..] => {
                    let tag = tag.strip_suffix(':').expect("a clause begins with its tag");
                    clauses.push((tag, parse(&mut parts.iter().copied(), &rules).0));
                }
            }
        }
        Self { clauses }
    }
}

/// Up to the end or a closing bracket, of which it also gives what follows the bracket.
fn parse(
    parts: &mut dyn Iterator<Item = &'static str>,
    rules: &HashMap<&str, Arc<Pattern>>,
) -> (Pattern, &'static str) {
    let (mut alternatives, mut sequence, mut count) = (Vec::new(), Vec::new(), "");
    while let Some(part) = parts.next() {
        if let Some(rest) = part.strip_prefix(')') {
            count = rest;
            break;
        }
        if part == "|" {
            alternatives.push(Pattern::Sequence(std::mem::take(&mut sequence)));
            continue;
        }
        let (name, part) =
            part.split_once('~').map_or((None, part), |(name, rest)| (Some(name), rest));
        let (pattern, count) = if part == "(" { parse(parts, rules) } else { atom(part, rules) };
        let pattern = match name {
            Some(name) => Pattern::Kept(name, Box::new(pattern)),
            None => pattern,
        };
        sequence.push(match count {
            "?" => Pattern::Optional(Box::new(pattern)),
            "+" => Pattern::Repeated(Box::new(pattern)),
            "*" => Pattern::Optional(Box::new(Pattern::Repeated(Box::new(pattern)))),
            _ => pattern,
        });
    }
    alternatives.push(Pattern::Sequence(sequence));
    (Pattern::Either(alternatives), count)
}

fn atom(part: &'static str, rules: &HashMap<&str, Arc<Pattern>>) -> (Pattern, &'static str) {
    let is_counted = |body: &&str| !body.is_empty() && !body.ends_with('/');
    let body = part.strip_suffix(['?', '*', '+']).filter(is_counted).unwrap_or(part);
    let rule = body.strip_prefix('<').and_then(|name| name.strip_suffix('>'));
    let sign = |text| match text {
        "NL" => "\n",
        "OPEN" => "(",
        "CLOSE" => ")",
        "BAR" => "|",
        "SLASH" => "/",
        "HASH" => "#",
        other => other,
    };
    let pattern = match (rule.filter(|name| !name.contains('/')), body.strip_prefix('@')) {
        (Some(name), _) => Pattern::Rule(rules.get(name).expect(name).clone()),
        (_, Some(name)) => Pattern::Terminal(name),
        _ if body == "#" => Pattern::Number,
        _ => Pattern::Texts(body.split('/').map(sign).collect()),
    };
    (pattern, &part[body.len()..])
}

pub(super) struct Matcher<'a> {
    pub tokens: &'a [Token],
    pub terminals: &'a dyn Terminals,
}

impl Matcher<'_> {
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
            Pattern::Terminal(name) => reach(self.terminal(name, at)),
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
            let mut next = Vec::new();
            for way in ways.as_deref().unwrap_or(std::slice::from_ref(from)) {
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
        let known: HashSet<usize> = found.iter().map(|known| known.end).collect();
        found.extend(ways.into_iter().rev().filter(|way| !known.contains(&way.end)));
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
