//! Checkers read an answer as people and chat models write it, and settle what can be proved.
//! A certain verdict that is wrong is the worst fault: in any doubt they give a hint instead.

mod code;
mod euclid;
mod flow;
mod number;
mod ordering;
mod phrase;
mod plain_text;
mod program;
mod runner;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Item, Mark, Network, Question, Result, Rubric, Score, listed, numbers};
use number::Rounding;

pub use flow::offered_network;
pub use runner::{Ending, Execution, Language, NoRunner, Program, Runner};

/// Raise this whenever a checker's verdict on some answer changes. Grades record it.
pub const VERSION: u32 = 1;

/// In place of the value of a program that this server could not run to its end.
pub const NOT_RUN: &str = "not run";

/// The checkers that compare one stated value with `expected`, and so need nothing but an answer key.
pub const KEYED: [&str; 5] = ["number", "fraction", "program", "ordering", "phrase"];
pub const NAMES: [&str; 13] = [
    "number",
    "fraction",
    "program",
    "ordering",
    "phrase",
    "gcd-trace",
    "gcd-most-steps",
    "gcd-calls",
    "gcd-counterexample",
    "flow-trace",
    "flow-example",
    "gcd-code",
    "masked-code",
];

#[derive(Debug, Clone, PartialEq)]
pub struct Verdict {
    /// Out of 2.
    pub score: Option<Score>,
    /// Any careful grader would give the same score.
    pub is_certain: bool,
    /// One line that a grader can verify at a glance.
    pub reason: String,
}

impl Verdict {
    fn certain(score: i64, reason: impl Into<String>) -> Self {
        Self { score: Some(score.into()), is_certain: true, reason: reason.into() }
    }

    fn hint(score: i64, reason: impl Into<String>) -> Self {
        Self { is_certain: false, ..Self::certain(score, reason) }
    }

    pub fn undecided(reason: impl Into<String>) -> Self {
        Self { score: None, is_certain: false, reason: reason.into() }
    }

    /// On a right-or-wrong scale only a 2 is right.
    pub fn on(self, rubric: &Rubric) -> Self {
        let (wrong, right) = rubric.range();
        match is_right_or_wrong(rubric) {
            true => Self {
                score: self.score.map(|score| if score == 2.into() { right } else { wrong }),
                ..self
            },
            false => self,
        }
    }
}

fn is_right_or_wrong(rubric: &Rubric) -> bool {
    matches!(rubric, Rubric::Scale(points) if points.len() == 2)
}

pub fn can_score(rubric: &Rubric) -> bool {
    is_right_or_wrong(rubric)
        || rubric.range() == (0.into(), 2.into()) && rubric.score(&Mark::Point(1.into())).is_ok()
}

/// Fails only if the checker is unknown or its parameters are wrong, whatever the answer.
pub fn check(
    checker: &str,
    params: &Map<String, Value>,
    answer: &str,
    runner: &dyn Runner,
) -> Result<Verdict> {
    match checker {
        "number" => number::check(read(params)?, answer, Rounding::ForAPerson),
        "fraction" => number::check(read(params)?, answer, Rounding::Wrong),
        "program" => program::check(read(params)?, answer, runner),
        "ordering" => ordering::check(read(params)?, answer),
        "phrase" => phrase::check(read(params)?, answer),
        "gcd-trace" => euclid::check_trace(read(params)?, answer),
        "gcd-most-steps" => euclid::check_most_steps(read(params)?, answer),
        "gcd-calls" => euclid::check_calls(read(params)?, answer),
        "gcd-counterexample" => euclid::check_counterexample(read(params)?, answer),
        "flow-trace" => flow::check_trace(read(params)?, answer),
        "flow-example" => flow::check_example(read(params)?, answer),
        "gcd-code" => code::check_gcd(answer, runner),
        "masked-code" => code::check_masked(read(params)?, answer, runner),
        _ => Err(Error::new(format!(
            "there is no checker `{checker}`; use one of: {}",
            listed(NAMES)
        ))),
    }
}

/// The value that an answer gives, right or wrong, in one spelling for each value.
pub fn stated_value(item: &Item, answer: &str, runner: &dyn Runner) -> Option<String> {
    match item.checker.as_deref()? {
        "number" | "fraction" => number::stated(answer).map(numbers::written),
        "program" => program::stated(answer, runner),
        "ordering" => ordering::stated(read(&item.params).ok()?, answer),
        "phrase" => phrase::stated(read(&item.params).ok()?, answer),
        _ => None,
    }
}

/// Adds the parameters that follow from the question's key and rubric.
pub(crate) fn complete_params(
    question: &Question,
    rubric: Option<&Rubric>,
    key: &Value,
    params: &mut Map<String, Value>,
) {
    let Some(checker) = question.checker.as_deref().filter(|checker| KEYED.contains(checker))
    else {
        return;
    };
    params.entry("expected").or_insert_with(|| key.clone());
    if ["number", "fraction"].contains(&checker) && !rubric.is_some_and(is_right_or_wrong) {
        params.entry("bare_only").or_insert(true.into());
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The network in an answer, if the item asks for one and it can be read.
pub fn network_offered_for(item: &Item, answer: &str) -> Option<Network> {
    (item.checker.as_deref() == Some("flow-example")).then(|| offered_network(answer)).flatten()
}

fn read<T: DeserializeOwned>(params: &Map<String, Value>) -> Result<T> {
    T::deserialize(params).map_err(|error| Error::new(format!("the checker's `params`: {error}")))
}
