//! Asking for a question's result in a known place.

use serde::{Deserialize, Serialize};
use serde_json::Value;

const INSTRUCTION: &str = "Close with a line of the form \"Answer: …\" that gives only";

/// A question as a model got it, without the line on how to give its result.
pub fn without_instruction(text: &str) -> &str {
    text.rsplit_once(INSTRUCTION).map_or(text, |(question, _)| question.trim_end())
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ResultKind {
    Number,
    Fraction,
    List,
    Table,
    Edges,
    Choice,
    /// Any number of the options.
    Choices,
    Text,
}

impl ResultKind {
    pub const ALL: [Self; 8] = [
        Self::Number,
        Self::Fraction,
        Self::List,
        Self::Table,
        Self::Edges,
        Self::Choice,
        Self::Choices,
        Self::Text,
    ];

    pub fn is_choice(self) -> bool {
        matches!(self, Self::Choice | Self::Choices)
    }

    /// A key, as a respondent would give it.
    pub(crate) fn written(self, key: &Value) -> String {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let parts =
            |value: &Value| Vec::from_iter(value.as_array().into_iter().flatten().map(plain));
        let edge = |edge: &Value| match &parts(edge)[..] {
            [from, to, weight] => format!("{from} -> {to}: {weight}"),
            ends => ends.join(" -> "),
        };
        match (self, key) {
            (_, Value::Array(none)) if none.is_empty() => "[]".to_owned(),
            (Self::Table, Value::Array(rows)) => {
                Vec::from_iter(rows.iter().map(|row| parts(row).join(", "))).join("\n")
            }
            (Self::Edges, Value::Array(edges)) => Vec::from_iter(edges.iter().map(edge)).join(", "),
            (Self::Choices, Value::Array(_)) => parts(key).join("; "),
            (_, Value::Array(_)) => parts(key).join(", "),
            _ => plain(key),
        }
    }

    /// As a study file spells it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Fraction => "fraction",
            Self::List => "list",
            Self::Table => "table",
            Self::Edges => "edges",
            Self::Choices => "choices",
            Self::Choice => "choice",
            Self::Text => "text",
        }
    }

    /// What to give, in the same words for people and models. No example may suggest a key.
    pub fn form(self) -> &'static str {
        match self {
            Self::Number => "one number",
            Self::Fraction => "a whole number, or a fraction such as -a/b",
            Self::List => "the values in order, separated by commas",
            Self::Edges => "every edge with its capacity, as in s -> a: 9, a -> t: 4",
            Self::Table => "one row to a line, with its values separated by commas",
            Self::Choice => "one of the choices",
            Self::Choices => "every right choice, separated by semicolons",
            Self::Text => "a word or a short phrase",
        }
    }

    /// Those that can read it, beside `key` and `script`, which read any.
    pub(crate) fn checkers(self) -> &'static [&'static str] {
        match self {
            Self::Number => {
                &["number", "fraction", "gcd-trace", "flow-trace", "gcd-most-steps", "gcd-calls"]
            }
            Self::Fraction => &["fraction", "number"],
            Self::List => &["ordering", "phrase"],
            Self::Table | Self::Choices => &[],
            Self::Edges => &["flow-example"],
            Self::Choice => &["phrase"],
            Self::Text => &["phrase", "number"],
        }
    }

    /// What a model is told after the question.
    pub(crate) fn instruction(form: &str, choices: &[String]) -> String {
        let listed: String = choices.iter().map(|choice| format!("\n- {choice}")).collect();
        let stop = if choices.is_empty() { "." } else { ":" };
        format!("{INSTRUCTION} {form}{stop}{listed}")
    }
}
