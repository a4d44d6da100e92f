//! Runs code on test cases, and compares what comes back with the values kept out here.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::functions::Code;
use super::harness::{self, Target};
use super::{cases, excerpt, pattern};
use crate::Random;
use crate::checkers::{Ending, Execution, Runner};

pub struct Case {
    pub arguments: Value,
    pub expected: Value,
    pub label: String,
}

#[derive(Debug, PartialEq)]
pub enum TrialOutcome {
    Right,
    /// Nothing was learnt, for this reason.
    Untested(String),
    Failed(Failure),
}

#[derive(Debug, PartialEq)]
pub struct Failure {
    /// How many cases were right before it.
    pub passed: usize,
    pub symptom: Symptom,
    pub reason: String,
    /// What it gave in each case, as far as it got.
    pub values: Vec<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Symptom {
    WrongValue,
    OtherType,
    /// An error or an endless loop, which the harness saw within one call.
    Fault,
    /// A misspelt name or a missing import, which a grader may count as a syntax slip.
    UnknownName,
    /// The run was cut short, perhaps only because the machine was busy.
    Stopped,
}

impl Symptom {
    pub fn proves_error(self) -> bool {
        !matches!(self, Self::UnknownName | Self::Stopped)
    }
}

/// Fails with the runner's own words if it cannot run the code.
pub fn run(
    code: &Code,
    target: Target,
    cases: &[Case],
    runner: &dyn Runner,
) -> Result<TrialOutcome, String> {
    // An answer cannot print this by chance, since it depends on the answer's own text.
    let mark = format!("@{:x}", Random::derive(0, code.source, 0));
    let program = harness::program(code, target, cases, &mark);
    let execute =
        || runner.run(&program).map_err(|problem| format!("the code was not run: {problem}"));
    let execution = execute()?;
    let outcome = compare(&execution, cases, &mark);
    if !execution.output.contains(&format!("{mark} time")) {
        return Ok(outcome);
    }
    // A stalled virtual machine can be charged as processor time, but hardly twice in one place.
    let mut again = compare(&execute()?, cases, &mark);
    if again != outcome
        && let TrialOutcome::Failed(failure) = &mut again
    {
        failure.symptom = Symptom::Stopped;
    }
    Ok(again)
}

/// The harness writes a line for each case: the mark, a word, and a detail.
fn compare(execution: &Execution, cases: &[Case], mark: &str) -> TrialOutcome {
    if execution.ending == Ending::DidNotCompile {
        let error = execution.errors.lines().find_map(|line| line.split_once("error: "));
        return does_not_compile(error.map_or("see the code", |(_, message)| message));
    }
    let fail = |passed: usize, symptom, what: &str| {
        let subject = cases.get(passed).map_or("the code around the function", |case| &case.label);
        let reports =
            execution.output.split(mark).filter_map(|piece| piece.strip_prefix(" value "));
        let values = reports.map_while(|report| serde_json::from_str(report.lines().next()?).ok());
        let (reason, values) = (format!("{subject} {what}"), values.collect());
        TrialOutcome::Failed(Failure { passed, symptom, reason, values })
    };
    let limit = match execution.ending {
        Ending::OutOfMemory => Some(fault("memory", "")),
        Ending::TooManyProcesses => Some(fault("processes", "")),
        Ending::TooMuchOutput => Some("prints far too much output".into()),
        _ => None,
    };
    let mut pieces = execution.output.split(mark);
    let mut printed = pieces.next().unwrap_or_default();
    let mut passed = 0;
    for piece in pieces {
        let Some((report, rest)) = piece.split_once('\n') else { break };
        let (word, detail) = report.trim().split_once(' ').unwrap_or((report.trim(), ""));
        let value = match word {
            "syntax" => return does_not_compile(detail),
            "value" => detail,
            "printed" => last_number(printed).unwrap_or("no number"),
            _ if limit.is_some() => break,
            _ if detail.starts_with("NameError") || detail.starts_with("ReferenceError") => {
                return fail(passed, Symptom::UnknownName, &fault(word, detail));
            }
            _ => return fail(passed, Symptom::Fault, &fault(word, detail)),
        };
        let Some(case) = cases.get(passed) else {
            return fail(passed, Symptom::Stopped, "disturbs the test");
        };
        let given =
            serde_json::from_str(value).ok().or_else(|| value.parse::<f64>().ok().map(Value::from));
        let is_right = given.and_then(|given| cases::is_same(&given, &case.expected));
        if is_right != Some(true) {
            let symptom = if is_right.is_some() { Symptom::WrongValue } else { Symptom::OtherType };
            let what =
                format!("gives {}, not {}", excerpt(value), excerpt(&case.expected.to_string()));
            return limit.map_or(fail(passed, symptom, &what), |limit| {
                fail(passed, Symptom::Stopped, &limit)
            });
        }
        passed += 1;
        printed = rest;
    }
    let what = match execution.ending {
        Ending::Succeeded if passed == cases.len() => return TrialOutcome::Right,
        Ending::OutOfTime => "runs out of time, perhaps in an endless loop",
        _ => limit.as_deref().unwrap_or("stops without a result"),
    };
    fail(passed, Symptom::Stopped, what)
}

fn does_not_compile(message: &str) -> TrialOutcome {
    TrialOutcome::Untested(format!("the code does not compile: {}", excerpt(message)))
}

fn fault(word: &str, detail: &str) -> String {
    match word {
        "time" => "runs out of time, as in an endless loop".into(),
        "recursion" => "recurses until the stack overflows".into(),
        "memory" => "uses too much memory".into(),
        "processes" => "starts too many processes".into(),
        _ => format!("fails with {}", excerpt(detail)),
    }
}

fn last_number(printed: &str) -> Option<&str> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"-?[0-9]+(\.[0-9]+)?"));
    NUMBER.find_iter(printed).last().map(|found| found.as_str())
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::checkers::code::pairs;
    use crate::checkers::{Language, Program};

    fn reason(ending: Ending, output: &str) -> Option<String> {
        let execution = Execution { ending, output: output.into(), errors: String::new() };
        match compare(&execution, &pairs::with_zero()[..2], "@m") {
            TrialOutcome::Right => None,
            TrialOutcome::Untested(reason) | TrialOutcome::Failed(Failure { reason, .. }) => {
                Some(reason)
            }
        }
    }

    /// Each run gives the next of these reports.
    struct Scripted(RefCell<Vec<&'static str>>);

    impl Runner for Scripted {
        fn run(&self, program: &Program) -> Result<Execution, String> {
            let job: Value = serde_json::from_str(&program.input).unwrap();
            let output = self.0.borrow_mut().remove(0).replace('@', job["mark"].as_str().unwrap());
            Ok(Execution { ending: Ending::Succeeded, output, errors: String::new() })
        }
    }

    #[test]
    fn a_timeout_proves_a_fault_only_if_it_is_repeated() {
        for (second, expected) in [
            ("@ time\n", Some(Symptom::Fault)),
            ("@ value 5\n@ time\n", Some(Symptom::Stopped)),
            ("@ value 5\n@ value 5\n", None),
        ] {
            let runner = Scripted(vec!["@ time\n", second].into());
            let code = Code::read("", Language::Python);
            let outcome = run(&code, Target::Script(" "), &pairs::with_zero()[..2], &runner);
            let symptom = match outcome.unwrap() {
                TrialOutcome::Failed(failure) => Some(failure.symptom),
                _ => None,
            };
            assert_eq!(symptom, expected, "{second}");
        }
    }

    #[test]
    fn only_marked_lines_count() {
        assert_eq!(reason(Ending::Succeeded, "value 9\n@m value 5\nIt is 5.\n@m printed\n"), None);
        for (ending, output, expected) in [
            (Ending::Succeeded, "@m value 5\n5\n@m value 0\n", "gcd(0, 5) gives 0, not 5"),
            (Ending::Succeeded, "5\n5\n", "gcd(5, 0) stops without a result"),
            (Ending::TooMuchOutput, "@m value 5\n@m val", "gcd(0, 5) prints far too much output"),
        ] {
            assert_eq!(reason(ending, output).as_deref(), Some(expected));
        }
    }
}
