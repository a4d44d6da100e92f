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

use std::collections::HashMap;
use std::sync::Arc;

use super::Token;
use super::opening::{Opening, guarded};

/// What every grammar begins with.
const COMMON: &str = include_str!("common.grammar");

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
    Terminal(Terminal),
    Rule(Arc<Pattern>),
    Sequence(Vec<Pattern>),
    Either(Vec<Pattern>),
    Optional(Box<Pattern>),
    Repeated(Box<Pattern>),
    Kept(&'static str, Box<Pattern>),
    /// Matches what its pattern does, but fails sooner.
    Guarded(Opening, Box<Pattern>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terminal {
    pub name: &'static str,
    /// Its own within the grammar.
    pub bit: u64,
}

/// What the lines so far have defined or used.
#[derive(Default)]
struct Names {
    rules: HashMap<&'static str, Arc<Pattern>>,
    terminals: HashMap<&'static str, u64>,
}

impl Names {
    fn terminal(&mut self, name: &'static str) -> Terminal {
        let next = 1 << self.terminals.len();
        Terminal { name, bit: *self.terminals.entry(name).or_insert(next) }
    }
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
        let (mut names, mut clauses) = (Names::default(), Vec::new());
        for entry in entries {
            match entry[..] {
                [] => {}
                [name, "=", ref parts @ ..] if !name.ends_with(':') => {
                    let rule = parse(&mut parts.iter().copied(), &mut names).0;
                    names.rules.insert(name, Arc::new(rule));
                }
                [tag, ref parts @ ..] => {
                    let tag = tag.strip_suffix(':').expect("a clause begins with its tag");
                    clauses.push((tag, parse(&mut parts.iter().copied(), &mut names).0));
                }
            }
        }
        Self { clauses }
    }
}

/// Up to the end or a closing bracket, of which it also gives what follows the bracket.
fn parse(
    parts: &mut dyn Iterator<Item = &'static str>,
    names: &mut Names,
) -> (Pattern, &'static str) {
    let (mut alternatives, mut sequence, mut count) = (Vec::new(), Vec::new(), "");
    while let Some(part) = parts.next() {
        if let Some(rest) = part.strip_prefix(')') {
            count = rest;
            break;
        }
        if part == "|" {
            alternatives.push(guarded(Pattern::Sequence(std::mem::take(&mut sequence))));
            continue;
        }
        let (name, part) =
            part.split_once('~').map_or((None, part), |(name, rest)| (Some(name), rest));
        let (pattern, count) = if part == "(" { parse(parts, names) } else { atom(part, names) };
        let pattern = match name {
            Some(name) => Pattern::Kept(name, Box::new(pattern)),
            None => pattern,
        };
        sequence.push(match count {
            "?" => Pattern::Optional(Box::new(guarded(pattern))),
            "+" => Pattern::Repeated(Box::new(pattern)),
            "*" => Pattern::Optional(Box::new(guarded(Pattern::Repeated(Box::new(pattern))))),
            _ => pattern,
        });
    }
    alternatives.push(guarded(Pattern::Sequence(sequence)));
    let whole = if alternatives.len() == 1 {
        alternatives.remove(0)
    } else {
        guarded(Pattern::Either(alternatives))
    };
    (whole, count)
}

fn atom(part: &'static str, names: &mut Names) -> (Pattern, &'static str) {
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
        (Some(name), _) => Pattern::Rule(names.rules.get(name).expect(name).clone()),
        (_, Some(name)) => Pattern::Terminal(names.terminal(name)),
        _ if body == "#" => Pattern::Number,
        _ => Pattern::Texts(body.split('/').map(sign).collect()),
    };
    (pattern, &part[body.len()..])
}
