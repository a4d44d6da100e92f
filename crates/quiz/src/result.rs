//! Asking for a question's result in a known place.

use serde::{Deserialize, Serialize};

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
    Edges,
    Choice,
    Text,
}

impl ResultKind {
    pub const ALL: [Self; 6] =
        [Self::Number, Self::Fraction, Self::List, Self::Edges, Self::Choice, Self::Text];

    /// As a study file spells it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Fraction => "fraction",
            Self::List => "list",
            Self::Edges => "edges",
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
            Self::Choice => "one of the choices",
            Self::Text => "a word or a short phrase",
        }
    }

    /// Those that can read it.
    pub(crate) fn checkers(self) -> &'static [&'static str] {
        match self {
            Self::Number => {
                &["number", "fraction", "gcd-trace", "flow-trace", "gcd-most-steps", "gcd-calls"]
            }
            Self::Fraction => &["fraction", "number"],
            Self::List => &["ordering", "phrase"],
            Self::Edges => &["flow-example"],
            Self::Choice => &["phrase"],
            Self::Text => &["phrase", "number"],
        }
    }

    /// What a model is told after the question.
    pub(crate) fn instruction(self, choices: &[String]) -> String {
        let listed: String = choices.iter().map(|choice| format!("\n- {choice}")).collect();
        let stop = if choices.is_empty() { "." } else { ":" };
        format!("{INSTRUCTION} {}{stop}{listed}", self.form())
    }
}
