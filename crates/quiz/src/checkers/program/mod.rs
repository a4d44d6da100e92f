//! `program`: runs the Python in a reply, and compares its result with the key.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::number::{self, Params, Rounding};
use super::{Ending, Language, NOT_RUN, Program, Runner, Verdict, pattern};
use crate::Result;
use crate::numbers::{self, Exact};

const LONGEST_REPLY: usize = 32 * 1024;
/// The last fence may be missing.
static FENCED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)```[ \t]*([\w+]*)[ \t]*\n(.*?)(?:```|\z)"));

#[derive(Deserialize)]
struct Report {
    /// The result as text; after an error, what had been assigned to `ans` by then.
    #[serde(default)]
    value: String,
    error: Option<String>,
    missing: Option<String>,
    /// Those of a program that gave no result, if it can have hidden one nowhere else.
    variables: Option<Vec<String>>,
    /// Some of the reply was left out, as prose or as broken code.
    is_partial: bool,
}

fn blocks(reply: &str) -> Vec<String> {
    let reply = reply.replace("\r\n", "\n").replace('\u{a0}', " ");
    let is_python = |tag: &str| tag.is_empty() || tag.to_lowercase().starts_with("py");
    let fenced: Vec<String> = FENCED
        .captures_iter(&reply)
        .filter(|found| is_python(&found[1]) && !found[2].trim().is_empty())
        .map(|found| unindented(&found[2]))
        .collect();
    if fenced.is_empty() { vec![unindented(reply.trim_end().trim_matches('`'))] } else { fenced }
}

fn unindented(code: &str) -> String {
    let indents = code
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| line.len() - line.trim_start_matches(' ').len());
    let margin = indents.min().unwrap_or(0);
    code.lines().map(|line| line.get(margin..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

/// Without a report, the verdict.
fn run(reply: &str, runner: &dyn Runner) -> std::result::Result<Report, Verdict> {
    if reply.len() > LONGEST_REPLY {
        return Err(Verdict::undecided("the answer is too long to check"));
    }
    let input = serde_json::Value::from(blocks(reply)).to_string();
    let program =
        Program { language: Language::Python, source: include_str!("harness.py").into(), input };
    let execution = runner.run(&program).map_err(Verdict::undecided)?;
    let report =
        execution.output.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
    match (execution.ending, report) {
        (Ending::Succeeded, Some(report)) => Ok(report),
        // A busy server can make a sound program slow.
        (Ending::OutOfTime, _) => Err(Verdict::hint(0, "the program did not end in time")),
        _ => Err(Verdict::hint(
            0,
            "the program was stopped, or passed a limit on memory, processes or output",
        )),
    }
}

pub fn stated(reply: &str, runner: &dyn Runner) -> Option<String> {
    match run(reply, runner) {
        Ok(Report { error: Some(_), .. }) => None,
        Ok(Report { missing: None, value, .. }) => number::stated(&value).map(numbers::written),
        _ => Some(NOT_RUN.into()),
    }
}

pub fn check(params: Params, reply: &str, runner: &dyn Runner) -> Result<Verdict> {
    let key = params.key()?;
    let report = match run(reply, runner) {
        Ok(report) => report,
        Err(verdict) => return Ok(verdict),
    };
    let is_near = |value: Exact| {
        (numbers::to_f64(value) - numbers::to_f64(key)).abs()
            <= 1e-9 * numbers::to_f64(key).abs().max(1.0)
    };
    let result = match numbers::parse(&report.value) {
        Some(value) if !(value.is_integer() && key.is_integer()) && is_near(value) => {
            Verdict::certain(2, format!("{} is right", numbers::written(key)))
        }
        _ => number::compare(key, &report.value, Rounding::ForAPerson),
    };
    let is_right = |verdict: &Verdict| verdict.score == Some(2.into());
    Ok(match report {
        Report { missing: Some(module), .. } => Verdict::undecided(format!(
            "the server’s Python lacks what the program needs ({module}); install it, and check again"
        )),
        Report { error: Some(error), is_partial, .. } => {
            // It may have failed after its work was done, or be a right answer without a program.
            let has_merit = is_right(&result)
                || is_partial
                || error.starts_with("it is no")
                    && is_right(&number::compare(key, reply, Rounding::ForAPerson));
            Verdict {
                is_certain: !has_merit,
                ..Verdict::hint(0, format!("the program fails: {error}"))
            }
        }
        Report { value, variables, is_partial, .. } if value.trim().is_empty() => {
            let is_wrong =
                |value: &String| numbers::parse(value).is_some_and(|value| !is_near(value));
            Verdict {
                is_certain: !is_partial
                    && variables.is_some_and(|values| values.iter().all(is_wrong)),
                ..Verdict::hint(
                    0,
                    "the program sets neither `ans` nor `answer`, has no `solver()`, and prints nothing",
                )
            }
        }
        Report { is_partial, .. } => Verdict {
            is_certain: result.is_certain && (!is_partial || is_right(&result)),
            reason: format!("the program ran: {}", result.reason),
            ..result
        },
    })
}
