//! Calls a script's functions in the sandbox, and reads what comes back.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::checkers::{Ending, Language, Program, Runner};
use crate::{Error, Result};

/// A score with its reason, or `None` to ask a person.
pub type Scored = Option<(f64, String)>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum ScriptOutcome<T> {
    Done(T),
    Fault(String),
}

/// With whether the script has `check`.
pub fn generate(
    script: &str,
    question: &str,
    count: u32,
    runner: &dyn Runner,
) -> Result<(Vec<Map<String, Value>>, bool)> {
    let job = json!({ "script": script, "question": question, "count": count });
    run(&job, runner)
        .map_err(|cause| Error::new(format!("scripts need the sandbox, and {cause}")))?
}

/// Each call is the values and a result. The outer error says why nothing could be run.
pub fn check(
    script: &str,
    calls: &[(&Value, Value)],
    runner: &dyn Runner,
) -> std::result::Result<Result<Vec<Scored>>, String> {
    run(&json!({ "script": script, "calls": calls }), runner)
}

fn run<T: DeserializeOwned>(
    job: &Value,
    runner: &dyn Runner,
) -> std::result::Result<Result<T>, String> {
    let source = include_str!("harness.py").to_owned();
    let execution =
        runner.run(&Program { language: Language::Python, source, input: job.to_string() })?;
    let problem = match (execution.ending, serde_json::from_str(&execution.output)) {
        (Ending::Succeeded, Ok(ScriptOutcome::Done(done))) => return Ok(Ok(done)),
        (Ending::Succeeded, Ok(ScriptOutcome::Fault(fault))) => return Ok(Err(Error::new(fault))),
        (Ending::OutOfTime, _) => "it ran for over 5 seconds, perhaps in an endless loop",
        (Ending::OutOfMemory, _) => "it used over 512 MB of memory",
        (Ending::TooManyProcesses, _) => "it started too many processes",
        (Ending::TooMuchOutput, _) => {
            "it printed over 1 MB, or its items are that large; print less, or set `fixed` to make fewer"
        }
        _ => "it stopped without a result that Grasp can read",
    };
    Ok(Err(Error::new(problem)))
}
