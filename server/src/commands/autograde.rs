use std::io::{BufRead, Write};

use anyhow::{Context, Result, anyhow, ensure};
use engine::checking::Sandbox;
use engine::quiz::checkers::{Checker, Setting, Verdict};
use engine::quiz::without_instruction;
use serde_json::{Map, Value, json};

/// Every line gets a line back, even a faulty one, so that the output stays in step with the input.
pub fn grade_lines() -> Result<()> {
    let sandbox = Sandbox::hiding(std::env::current_dir().into_iter().collect());
    let mut output = std::io::stdout().lock();
    let mut faulty = 0;
    for (number, line) in (1..).zip(std::io::stdin().lock().split(b'\n')) {
        let line = String::from_utf8(line?)
            .map_err(|_| anyhow!("Line {number} is not UTF-8. Save the input as UTF-8."))?;
        let line = line.trim_start_matches('\u{feff}').trim();
        if line.is_empty() {
            continue;
        }
        let case =
            serde_json::from_str::<Map<String, Value>>(line).context("it is not one JSON object");
        let id = case.as_ref().ok().and_then(|case| case.get("id")).cloned();
        let verdict = case.and_then(|case| grade(&case, &sandbox)).unwrap_or_else(|error| {
            faulty += 1;
            tell!("line {number}: {error:#}");
            Verdict::undecided(format!("{error:#}"))
        });
        let score = verdict.score.map(|score| {
            if score.denominator() == 1 { json!(score.numerator()) } else { json!(score.to_f64()) }
        });
        writeln!(
            output,
            "{}",
            json!({"id": id, "score": score, "certain": verdict.is_certain, "reason": verdict.reason})
        )?;
    }
    ensure!(
        faulty == 0,
        "{faulty} of the lines could not be checked. Each needs a `checker`, the `params` that it takes, and an `answer`."
    );
    Ok(())
}

fn grade(case: &Map<String, Value>, sandbox: &Sandbox) -> Result<Verdict> {
    let field = |name: &str| case.get(name).with_context(|| format!("`{name}` is missing"));
    let answer = match field("answer")? {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => return Err(anyhow!("`answer` is not text")),
    };
    let params = match case.get("params") {
        None | Some(Value::Null) => &Map::new(),
        Some(params) => params.as_object().context("`params` is not an object")?,
    };
    match field("checker")? {
        // `grasp items` prints this for a question that only a person can score.
        Value::Null => Ok(Verdict::undecided("this question has no checker")),
        name => {
            let name = name.as_str().context("`checker` is not text")?;
            // What `grasp items` prints has all the values that were drawn among its `params`.
            let checker = Checker::of_item(name, params)?;
            let prompt = match case.get("prompt") {
                None | Some(Value::Null) => "",
                Some(prompt) => {
                    without_instruction(prompt.as_str().context("`prompt` is not text")?)
                }
            };
            Ok(checker.check(&answer, Setting { prompt, runner: sandbox, ..Setting::BARE })?)
        }
    }
}
