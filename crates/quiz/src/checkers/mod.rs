//! Checkers settle what can be proved of an answer. A certain verdict that is wrong is the worst
//! fault, so a checker is certain only of a result that is declared, or of text that it has wholly read.

mod code;
mod declared;
mod euclid;
mod flow;
mod number;
mod ordering;
mod phrase;
mod program;
mod prose;
mod runner;
mod verdict;

use std::ops::Range;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    Error, Item, Mark, Network, Question, Result, ResultKind, Rubric, ensure, listed, numbers,
};
use number::Rounding;
use verdict::{Checked, Finding};

pub(crate) use code::check_reference;
pub(crate) use declared::check_keys;
pub use flow::offered_network;
pub use runner::{Ending, Execution, Language, NoRunner, Program, Runner};
pub use verdict::Verdict;

/// Raise this whenever a checker's verdict on some answer changes. Grades record it.
pub const VERSION: u32 = 2;

/// In place of the value of a program that this server could not run to its end.
pub const NOT_RUN: &str = "not run";

/// The checkers that compare one stated value with `expected`, and so need nothing but an answer key.
pub const KEYED: [&str; 5] = ["number", "fraction", "program", "ordering", "phrase"];
pub const NAMES: [&str; 16] = [
    "key",
    "script",
    "tests",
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

/// A checker with its parameters.
#[derive(Deserialize)]
pub struct Checker(Kind);

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Key(declared::DeclaredParams),
    Script(declared::DeclaredParams),
    Tests(code::TestsParams),
    Number(number::NumberParams),
    Fraction(number::NumberParams),
    Program(number::NumberParams),
    Ordering(ordering::OrderingParams),
    Phrase(phrase::PhraseParams),
    GcdTrace(euclid::GcdTraceParams),
    GcdMostSteps(euclid::MostStepsParams),
    GcdCalls(euclid::CallsParams),
    GcdCounterexample(euclid::ClaimParams),
    FlowTrace(flow::FlowTraceParams),
    FlowExample(flow::ExampleParams),
    GcdCode {},
    MaskedCode(code::MaskedParams),
}

/// What an answer is checked in the light of.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// The question, whose words count as known.
    pub prompt: &'a str,
    /// The rubric gives nothing for working, so a wrong result is all that need be read.
    pub is_right_or_wrong: bool,
    pub runner: &'a dyn Runner,
}

impl Setting<'_> {
    /// No question, a rubric of 0, 1 and 2, and nothing to run code with.
    pub const BARE: Setting<'static> =
        Setting { prompt: "", is_right_or_wrong: false, runner: &NoRunner };
}

impl Checker {
    /// Passes over parameters that are not its own, since an item's hold all that was drawn for it.
    pub fn of_item(name: &str, params: &Map<String, Value>) -> Result<Self> {
        Self::noting_unknown(name, params, |_| {})
    }

    /// An error if one of `written` is none of its parameters.
    pub fn new(
        name: &str,
        params: &Map<String, Value>,
        written: &Map<String, Value>,
    ) -> Result<Self> {
        let mut unknown = Vec::new();
        let checker = Self::noting_unknown(name, params, |found| unknown.push(found));
        match unknown.iter().find(|found| written.contains_key(*found)) {
            Some(found) => {
                Err(Error::new(format!("the checker `{name}` has no parameter `{found}`")))
            }
            None => checker,
        }
    }

    fn noting_unknown(
        name: &str,
        params: &Map<String, Value>,
        mut note: impl FnMut(String),
    ) -> Result<Self> {
        ensure(NAMES.contains(&name), || {
            format!("there is no checker `{name}`; use one of: {}", listed(NAMES))
        })?;
        let ignored = |path: serde_ignored::Path| {
            if let serde_ignored::Path::Map { key, .. } = path {
                note(key);
            }
        };
        serde_ignored::deserialize(json!({ name: params }), ignored)
            .map_err(|error| Error::new(format!("the checker's `params`: {error}")))
    }

    /// Fails only if the parameters are wrong, whatever the answer.
    pub fn check(&self, answer: &str, setting: Setting<'_>) -> Result<Verdict> {
        let (Kind::Key(params) | Kind::Script(params)) = &self.0 else {
            return Ok(self.checked(answer, setting)?.verdict());
        };
        let (checked, score) = declared::check(params, answer, setting)?;
        Ok(Verdict { score, ..checked.verdict() })
    }

    fn checked(&self, answer: &str, setting: Setting<'_>) -> Result<Checked> {
        match &self.0 {
            Kind::Key(params) | Kind::Script(params) => {
                Ok(declared::check(params, answer, setting)?.0)
            }
            Kind::Tests(params) => code::check_tests(params, answer, setting),
            Kind::Number(params) => number::check(params, answer, setting, Rounding::ForAPerson),
            Kind::Fraction(params) => number::check(params, answer, setting, Rounding::Wrong),
            Kind::Program(params) => program::check(params, answer, setting),
            Kind::Ordering(params) => ordering::check(params, answer),
            Kind::Phrase(params) => phrase::check(params, answer, setting),
            Kind::GcdTrace(params) => euclid::check_trace(params, answer, setting),
            Kind::GcdMostSteps(params) => euclid::check_most_steps(params, answer, setting),
            Kind::GcdCalls(params) => euclid::check_calls(params, answer, setting),
            Kind::GcdCounterexample(params) => Ok(euclid::check_counterexample(params, answer)),
            Kind::FlowTrace(params) => flow::check_trace(params, answer, setting),
            Kind::FlowExample(params) => Ok(flow::check_example(params, answer)),
            Kind::GcdCode {} => Ok(code::check_gcd(answer, setting)),
            Kind::MaskedCode(params) => code::check_masked(params, answer, setting),
        }
    }
}

impl Item {
    fn own_checker(&self) -> Result<Checker> {
        let name =
            self.checker.as_deref().ok_or_else(|| Error::new("the question has no checker"))?;
        Checker::of_item(name, &self.params)
    }

    /// The verdict of its checker, on the scale of `rubric`.
    pub fn check(&self, answer: &str, rubric: &Rubric, runner: &dyn Runner) -> Result<Verdict> {
        let setting = Setting {
            prompt: &self.wording(),
            is_right_or_wrong: is_right_or_wrong(rubric),
            runner,
        };
        let verdict = self.own_checker()?.check(answer, setting)?;
        if !self.reads_any_result() {
            return Ok(verdict.on(rubric));
        }
        let is_on_the_scale =
            verdict.score.is_none_or(|score| rubric.score(&Mark::Point(score)).is_ok());
        Ok(if is_on_the_scale {
            verdict
        } else {
            Verdict::undecided("the rubric no longer has the score that was given")
        })
    }

    /// Such a checker gives the rubric's own scores.
    fn reads_any_result(&self) -> bool {
        matches!(self.checker.as_deref(), Some("key" | "script"))
    }

    /// The options that an answer names.
    pub fn chosen(&self, answer: &str) -> Vec<String> {
        let kind = self.result.filter(|kind| kind.is_choice());
        kind.map(|kind| declared::chosen(kind, &self.choices, answer)).unwrap_or_default()
    }

    /// The byte ranges of an answer that its checker has not understood, unless it is certain anyway.
    pub fn unread(&self, answer: &str) -> Vec<Range<usize>> {
        let setting = Setting { prompt: &self.wording(), ..Setting::BARE };
        if self.reads_any_result() {
            return Vec::new();
        }
        let checked = self.own_checker().and_then(|checker| checker.checked(answer, setting));
        checked.map(|checked| checked.unread()).unwrap_or_default()
    }

    /// The value that an answer seems to give, right or wrong, in one spelling for each value.
    pub fn stated_value(&self, answer: &str, runner: &dyn Runner) -> Option<String> {
        let setting = Setting { prompt: &self.wording(), is_right_or_wrong: true, runner };
        match self.own_checker().ok()?.0 {
            Kind::Number(_) | Kind::Fraction(_) => number::stated(answer, setting.prompt),
            Kind::Key(params) | Kind::Script(params) => params.stated(answer, setting.prompt),
            Kind::Program(_) => program::stated(answer, runner),
            Kind::Ordering(params) => ordering::stated(&params, answer),
            Kind::Phrase(params) => phrase::stated(&params, answer),
            _ => None,
        }
    }

    /// How a result that a person has typed is read, to show them. `None` if it cannot be.
    pub fn read_back(&self, result: &str) -> Option<String> {
        match (self.result?, self.own_checker().ok().map(|checker| checker.0)) {
            (_, Some(Kind::Key(params) | Kind::Script(params))) => {
                params.read_back(result, &self.wording())
            }
            (ResultKind::Number, _) => {
                number::alone(result, &self.wording()).map(|value| numbers::written(&value))
            }
            (ResultKind::Fraction, _) => {
                number::alone(result, &self.wording()).map(|value| value.to_string())
            }
            (ResultKind::List, Some(Kind::Ordering(params))) => {
                ordering::alone(Some(&params), result)
            }
            (ResultKind::List, _) => ordering::alone(None, result),
            (ResultKind::Edges, _) => flow::described(result),
            (
                ResultKind::Choice | ResultKind::Choices | ResultKind::Table | ResultKind::Text,
                _,
            ) => Some(result.trim().to_owned()),
        }
    }

    /// The network in an answer, if the item asks for one and it can be read.
    pub fn offered_network(&self, answer: &str) -> Option<Network> {
        (self.checker.as_deref() == Some("flow-example")).then(|| offered_network(answer)).flatten()
    }
}

fn is_right_or_wrong(rubric: &Rubric) -> bool {
    matches!(rubric, Rubric::Scale(points) if points.len() == 2)
}

/// What is known of an item as it is posed.
pub(crate) struct Facts<'a> {
    pub key: &'a Value,
    pub choices: &'a [String],
    pub reference: &'a str,
    pub values: &'a Map<String, Value>,
}

/// Adds the parameters that follow from the question's key, choices and rubric.
pub(crate) fn complete_params(
    question: &Question,
    rubric: Option<&Rubric>,
    Facts { key, choices, reference, values }: Facts<'_>,
    params: &mut Map<String, Value>,
) {
    match question.checker.as_deref() {
        Some("tests") => drop(params.insert("vocabulary".into(), reference.into())),
        Some(checker @ ("key" | "script")) => {
            let points = match rubric {
                Some(Rubric::Scale(points)) => {
                    Vec::from_iter(points.iter().map(|point| point.score))
                }
                _ => Vec::new(),
            };
            let script = (checker == "script" && question.has_script()).then_some(&question.script);
            let own = [
                ("result", json!(question.result)),
                ("result_form", json!(question.result_form)),
                ("expected", key.clone()),
                ("choices", json!(choices)),
                ("scores", json!(points)),
                ("script", json!(script)),
                ("values", json!(values)),
            ];
            *params = own
                .into_iter()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.into(), value))
                .collect();
            params.extend(question.params.clone());
        }
        _ => {}
    }
    let Some(checker) = question.checker.as_deref().filter(|checker| KEYED.contains(checker))
    else {
        return;
    };
    params.entry("expected").or_insert_with(|| key.clone());
    if ["number", "fraction"].contains(&checker) && !rubric.is_some_and(is_right_or_wrong) {
        params.entry("bare_only").or_insert(true.into());
    }
    if checker == "phrase" && !choices.is_empty() {
        params.entry("choices").or_insert_with(|| json!(choices));
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Enough of a respondent's text for a one-line reason.
fn excerpt(text: &str) -> String {
    let mut letters = text.trim().chars().map(|letter| if letter < ' ' { ' ' } else { letter });
    let mut short: String = letters.by_ref().take(100).collect();
    short.extend(letters.next().map(|_| '…'));
    short
}
