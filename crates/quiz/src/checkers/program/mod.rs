//! `program`: runs the Python in a reply, and compares its result with the key.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::number::{self, NumberParams};
use super::prose::Vocabulary;
use super::{Checked, Ending, Finding, Language, NOT_RUN, Program, Runner, Setting, code, pattern};
use crate::Result;
use crate::numbers::{self, Exact};
use crate::reading::{Grammar, Needs, Reading, lex};

const LONGEST_REPLY: usize = 32 * 1024;
/// The last fence may be missing.
static FENCED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)```[ \t]*([\w+]*)[ \t]*\n(.*?)(?:```|\z)"));

static REMARKS: LazyLock<Grammar> = LazyLock::new(|| {
    Grammar::new(&[include_str!("../prose/working.grammar"), "Remark: @technical"])
});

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

/// Without a report, what can be said.
fn run(reply: &str, runner: &dyn Runner) -> std::result::Result<Report, Finding> {
    if reply.len() > LONGEST_REPLY {
        return Err(Finding::undecided("the answer is too long to check"));
    }
    let input = serde_json::Value::from(blocks(reply)).to_string();
    let program =
        Program { language: Language::Python, source: include_str!("harness.py").into(), input };
    let execution = runner.run(&program).map_err(Finding::undecided)?;
    let report =
        execution.output.lines().next_back().and_then(|line| serde_json::from_str(line).ok());
    match (execution.ending, report) {
        (Ending::Succeeded, Some(report)) => Ok(report),
        // A busy server can make a sound program slow.
        (Ending::OutOfTime, _) => Err(Finding::hint(0, "the program did not end in time")),
        _ => Err(Finding::hint(
            0,
            "the program was stopped, or passed a limit on memory, processes or output",
        )),
    }
}

pub fn stated(reply: &str, runner: &dyn Runner) -> Option<String> {
    match run(reply, runner) {
        Ok(Report { error: Some(_), .. }) => None,
        Ok(Report { missing: None, value, .. }) => number::stated(&value, ""),
        _ => Some(NOT_RUN.into()),
    }
}

pub fn check(params: &NumberParams, reply: &str, setting: Setting<'_>) -> Result<Checked> {
    let (key, code) = (params.key()?, blocks(reply).join("\n"));
    let finding =
        run(reply, setting.runner).map_or_else(|finding| finding, |report| judge(report, &key));
    let comments = code::comments(&code);
    let bare = comments.iter().fold(code.clone(), |code, comment| code.replacen(comment, "", 1));
    let is_stated = finding.score == Some(2) && !computes(&bare);

    let prose = if FENCED.is_match(reply) { FENCED.replace_all(reply, "\n") } else { "".into() };
    let remarks = format!("{prose}\n{}", comments.join("\n"));
    let mut reading = Reading::new(lex(&remarks));
    // The program's own names are known too.
    let vocabulary = Vocabulary::of(&format!("{bare}\n{}", setting.prompt));
    reading.pass_over(reading.working(), &REMARKS, &vocabulary);
    Ok(Checked {
        coverage: reading.coverage().located_in(reply, &remarks),
        finding: finding.unless(is_stated.then_some("it states that, and computes nothing")),
    })
}

fn computes(code: &str) -> bool {
    static OPERATION: LazyLock<Regex> = LazyLock::new(|| pattern(r"[+*/%<>\[]|[\w)] *-|(\w+) *\("));
    let only_passes_on = ["print", "solver", "solution", "int", "float"];
    OPERATION
        .captures_iter(code)
        .any(|found| found.get(1).is_none_or(|name| !only_passes_on.contains(&name.as_str())))
}

fn judge(report: Report, key: &Exact) -> Finding {
    let is_near = |value: &Exact| {
        let (value, key) = (numbers::to_f64(value), numbers::to_f64(key));
        (value - key).abs() <= 1e-9 * key.abs().max(1.0)
    };
    let right = numbers::written(key);
    let result = match (number::alone(&report.value, ""), number::stated(&report.value, "")) {
        (Some(value), _) if !(value.is_integer() && key.is_integer()) && is_near(&value) => {
            Finding::proved(Needs::Everything, 2, format!("{right} is right"))
        }
        (Some(value), _) => number::compare_value(key, value),
        (None, Some(guess)) => Finding::hint(
            if guess == right { 2 } else { 0 },
            format!("the answer is {right}, and its output is no bare number"),
        ),
        (None, None) => {
            Finding::undecided(format!("the answer is {right}, and its output is no number"))
        }
    };
    // What was left out as prose has not been read.
    let is_whole = !report.is_partial;
    match report {
        Report { missing: Some(module), .. } => Finding::undecided(format!(
            "the server’s Python lacks what the program needs ({module}); install it, and check again"
        )),
        // It may have failed after its work was done, or be an answer in words.
        Report { error: Some(error), .. } => {
            Finding::proved(Needs::Everything, 0, format!("the program fails: {error}"))
                .only_if(is_whole && result.score != Some(2) && !error.starts_with("it is no"))
        }
        Report { value, variables, .. } if value.trim().is_empty() => {
            let is_wrong =
                |value: &String| numbers::parse(value).is_some_and(|value| !is_near(&value));
            let reason = "the program sets neither `ans` nor `answer`, has no `solver()`, and prints nothing";
            Finding::proved(Needs::Everything, 0, reason)
                .only_if(is_whole && variables.is_some_and(|values| values.iter().all(is_wrong)))
        }
        _ => Finding { reason: format!("the program ran: {}", result.reason), ..result }
            .only_if(is_whole),
    }
}
