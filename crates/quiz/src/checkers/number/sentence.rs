//! Which number one sentence gives as its result.

use std::sync::LazyLock;

use regex::Regex;

use super::mentions::{Mention, mentions};
use super::notation::BOLD;
use super::pattern;
use crate::numbers;

#[derive(Debug, Default)]
pub struct Reading {
    pub answer: Option<Mention>,
    /// The other numbers that a reader might take for the answer.
    pub rivals: Vec<Mention>,
    /// It is negated, questioned or taken back, or is only a step of the working.
    pub is_hedged: bool,
}

static ASIDE: LazyLock<Regex> = LazyLock::new(|| pattern(r"\([^()=]*\)([^=]*)$"));
/// What follows one of these explains or rounds what went before.
static EXPLANATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:since|because|where|or (?:about|approximately|roughly))\b|≈|= ?-?[0-9]*\.[0-9]+ ?\.\.\.",
    )
});
static CONSEQUENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)[,;] (?:and )?(?:so|hence|thus|therefore)\b"));
pub static HEDGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)\b(?:not|never|neither|either|between|maybe|perhaps|could be|might be|unless|assuming|at (?:least|most)|wrong|incorrect|impossible)\b|\b(?:more|less|fewer|greater) than [0-9]|n't\b|\? *$|[≠≤≥]|[<>] ?[0-9]|~~",
    )
});

/// A number after one of these says when, where or of what, and is not itself the answer.
const SUBORDINATING: &str = "after before in for of from with per each every than within over by on at among into across during \
    when if since because given as all the these those his her their its a buying giving selling using eating spending step day week base";
const CLAUSE_OPENERS: [&str; 6] = ["after", "because", "since", "if", "when", "who"];
const OPERATORS: [&str; 9] = ["+", "-", "*", "/", "x", "plus", "minus", "times", "divided"];

/// `is_marked` if it follows words such as "the answer is".
pub fn read(sentence: &str, is_marked: bool) -> Reading {
    let found = mentions(&main_clause(sentence));
    // What stands before the last equals sign is working.
    let result = found
        .iter()
        .rposition(|mention| mention.before.iter().any(|word| word == "=" || word == "equals"));
    let result = result.filter(|&index| index > 0 && !is_operand(&found[index]));
    let rest = &found[result.unwrap_or(0)..];
    if rest.len() > 1 && rest.last().is_some_and(is_operand) {
        return only_working(sentence, found);
    }
    let mut candidates: Vec<&Mention> =
        rest.iter().filter(|mention| !is_operand(mention)).collect();
    let is_first = |mention: &Mention| std::ptr::eq(mention, &rest[0]);
    let leads = |mention: &Mention| {
        is_first(mention) && (result.is_some() || is_marked && mention.before.is_empty())
    };
    let is_bold =
        |mention: &&Mention| mention.before.last().is_some_and(|word| word.starts_with(BOLD));
    if candidates.iter().any(is_bold) {
        candidates.retain(is_bold);
    } else if candidates.iter().any(|mention| leads(mention) || !is_subordinate(mention)) {
        candidates.retain(|mention| leads(mention) || !is_subordinate(mention));
    }
    if !is_marked && result.is_none() {
        candidates.reverse();
    }
    // In `17, as 20 - 3 = 17` the number that opens is the answer too, and in `D = 2, C = 3` each is a claim.
    let earlier = found[..result.unwrap_or(0)].iter().enumerate().filter(|(index, mention)| {
        let is_claim = mention.before.last().is_some_and(|word| word == "=")
            && mention.after.first().is_some_and(|word| word != "=");
        !is_operand(mention)
            && (*index == 0 && (is_marked || mention.before.is_empty()) || is_claim)
    });
    let mut candidates = candidates.into_iter().chain(earlier.map(|(_, mention)| mention)).cloned();
    Reading {
        answer: candidates.next(),
        rivals: candidates.collect(),
        is_hedged: HEDGE.is_match(sentence),
    }
}

fn main_clause(sentence: &str) -> String {
    let has_result = |text: &str| mentions(text).last().is_some_and(|last| !is_operand(last));
    let mut clause = sentence.trim_start().trim_start_matches("- ");
    if let Some(last) = CONSEQUENCE
        .find_iter(clause)
        .last()
        .map(|found| &clause[found.end()..])
        .filter(|last| has_result(last))
    {
        clause = last;
    }
    let shortened = EXPLANATION
        .find_iter(clause)
        .take(3)
        .map(|found| &clause[..found.start()])
        .find(|start| has_result(start));
    let clause = shortened.unwrap_or(clause).replace('≈', "=");
    let without_aside =
        clause.split_once(" (").map(|(start, _)| start.to_owned()).filter(|start| {
            has_result(start) && clause.trim_end_matches(['.', ' ', '\n']).ends_with(')')
        });
    without_aside
        .or_else(|| Some(ASIDE.replace(&clause, "$1").into_owned()).filter(|rest| has_result(rest)))
        .unwrap_or(clause)
}

/// An expression that is left as it is, which a person may or may not accept.
fn only_working(sentence: &str, found: Vec<Mention>) -> Reading {
    let value = numbers::expression_in(sentence.trim()).and_then(numbers::evaluate);
    let answer = value.map(|value| Mention {
        value,
        alternative: None,
        before: Vec::new(),
        after: Vec::new(),
    });
    Reading { answer, rivals: found, is_hedged: true }
}

pub fn is_operand(mention: &Mention) -> bool {
    let is_operator =
        |word: Option<&String>| word.is_some_and(|word| OPERATORS.contains(&word.as_str()));
    let is_word = |word: &&String| !["(", ")"].contains(&word.as_str());
    let after: Vec<&String> = mention.after.iter().filter(is_word).collect();
    // A unit may stand between a number and its operator.
    is_operator(mention.before.iter().rfind(is_word))
        || after.len() <= 2 && is_operator(after.last().copied())
}

fn is_subordinate(mention: &Mention) -> bool {
    let clause =
        mention.before.rsplit(|word| word == "," || word == ";").next().unwrap_or_default();
    match clause {
        [.., link, whole, of]
            if of == "of"
                && link != "the"
                && ["total", "sum", "value", "profit", "cost", "difference", "result"]
                    .contains(&whole.as_str()) =>
        {
            false
        }
        [.., last] => {
            SUBORDINATING.split_whitespace().any(|word| word == last)
                || clause.iter().any(|word| CLAUSE_OPENERS.contains(&word.as_str()))
        }
        [] => false,
    }
}
