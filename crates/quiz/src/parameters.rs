//! Random values and computed answers that a study file defines by itself, a line each.

use std::sync::{Arc, Mutex, PoisonError};

use minijinja::{ErrorKind, Value as Jinja, context};
use serde_json::{Map, Value};

use crate::template::Outcome;
use crate::{Error, Random, Result, ensure, template};

/// How often the values are drawn before a `require` is taken to be impossible.
const MOST_DRAWS: usize = 1000;
/// A respondent may be less lucky with `require` than any seed that the check tried, and gets so
/// many times the draws and the memory.
const RESPONDENTS_MARGIN: usize = 8;
const LARGEST_SAMPLE: usize = 1000;
/// The parameter that is the answer key.
pub const ANSWER: &str = "answer";
/// Python's functions, and what stands for each here.
const ADVICE: [(&str, &str); 9] = [
    ("min", "[a, b] | min"),
    ("max", "[a, b] | max"),
    ("sum", "items | sum"),
    ("len", "items | length"),
    ("sorted", "items | sort"),
    ("abs", "(a - b) | abs"),
    ("round", "(a / b) | round"),
    ("randint", "between(1, 9)"),
    ("choice", "choose([a, b])"),
];
const UNMET: &str = "_unmet";

#[derive(Clone, Copy, PartialEq)]
pub enum Faults {
    /// For checking a study: its author should hear of a division by zero that few seeds meet.
    Report,
    /// For a respondent, who should not.
    DrawAgain,
}

pub fn draw(lines: &str, seed: u64, faults: Faults) -> Result<Map<String, Value>> {
    let (program, names) = translate(lines)?;
    let source = template::Metered::new(&program);
    let margin = if faults == Faults::Report { 1 } else { RESPONDENTS_MARGIN };
    let (allowance, draws) = (template::ALLOWANCE * 4 * margin, MOST_DRAWS * margin);
    let mut compiled = source.compile(allowance).map_err(|error| fault(lines, &error))?;
    let random = Arc::new(Mutex::new(Random::new(Random::derive(seed, "parameters", 0))));
    let functions = functions(&random);
    let mut last_fault = Error::new(format!(
        "`require` was not met in {draws} draws; loosen it, or narrow the ranges"
    ));
    for _ in 0..draws {
        match compiled.run(functions.clone(), &names) {
            Ok((_, values)) => {
                return names
                    .iter()
                    .zip(values)
                    .map(|(name, value)| Ok((name.clone(), stored(name, value)?)))
                    .collect();
            }
            Err(error) if error.detail() == Some(UNMET) => {}
            Err(error) if faults == Faults::Report => return Err(fault(lines, &error)),
            Err(error) => last_fault = fault(lines, &error),
        }
    }
    Err(last_fault)
}

fn name_of(line: &str) -> &str {
    line.split_once('=').map_or("", |(name, _)| name.trim())
}

/// Those that are set straight from a random draw.
pub fn random_names(lines: &str) -> impl Iterator<Item = &str> {
    let draws =
        |line: &&str| ["between(", "choose(", "sample("].iter().any(|call| line.contains(call));
    lines.lines().filter(draws).map(name_of)
}

/// `lines`, with whatever they or the `earlier` ones draw at random set to what was drawn.
pub fn pinned(lines: &str, earlier: &str, drawn: &Map<String, Value>) -> String {
    let random: Vec<&str> = random_names(lines).chain(random_names(earlier)).collect();
    let pin = |line: &str| match (name_of(line), drawn.get(name_of(line))) {
        (name, Some(value)) if random.contains(&name) => format!("{name} = {value}\n"),
        _ => format!("{line}\n"),
    };
    lines.lines().filter(|line| !line.trim().starts_with("require ")).map(pin).collect()
}

/// A template with the same line numbers, and the names that are set outside any loop.
fn translate(lines: &str) -> Result<(String, Vec<String>)> {
    let (mut program, mut names, mut loops) = (String::new(), Vec::new(), 0_usize);
    let mut outside = Vec::new();
    for line in lines.lines().map(str::trim) {
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let statement = match word {
            _ if line.is_empty() || line.starts_with('#') => String::new(),
            "require" => format!("{{{{ _require({rest}) }}}}"),
            "for" | "endfor" | "if" | "elif" | "else" | "endif" => {
                loops = (loops + usize::from(word == "for"))
                    .saturating_sub(usize::from(word == "endfor"));
                format!("{{% {line} %}}")
            }
            _ => {
                let name = line.split_once('=').map_or("", |(name, _)| name.trim());
                let is_plain =
                    |letter: char| letter.is_ascii_alphanumeric() || "_.".contains(letter);
                ensure(!name.is_empty() && name.chars().all(is_plain), || {
                    format!("`{line}` sets nothing; write a line such as `a = between(1, 9)`")
                })?;
                ensure(loops == 0 || !outside.contains(&name), || {
                    format!(
                        "`{line}` would be forgotten after each round of its loop; begin with \
                         `_kept = namespace({name}=0)`, and set `_kept.{name}`"
                    )
                })?;
                outside.extend((loops == 0 && !name.contains('.')).then_some(name));
                if loops == 0 && !name.contains('.') && !name.starts_with('_') {
                    names.push(name.to_owned());
                }
                format!("{{% set {line} %}}")
            }
        };
        program += &statement;
        program.push('\n');
    }
    Ok((program, names))
}

fn stored(name: &str, value: Option<Jinja>) -> Result<Value> {
    let value = value.and_then(|value| serde_json::to_value(value).ok());
    // A division by zero gives an infinity, which JSON turns into null.
    value.filter(|value| !value.is_null()).ok_or_else(|| {
        Error::new(format!(
            "`{name}` sometimes has no value; check for a misspelt name or a division by zero"
        ))
    })
}

fn fault(lines: &str, error: &minijinja::Error) -> Error {
    let line = error.line().and_then(|line| lines.lines().nth(line - 1)).unwrap_or_default();
    if template::is_runaway(error) {
        return Error::new(format!("`{}`: {}", line.trim(), template::RUNAWAY));
    }
    let detail = error.detail().map(|detail| format!(" ({detail})")).unwrap_or_default();
    let advice = ADVICE.iter().find(|(call, _)| {
        error.kind() == ErrorKind::UnknownFunction && line.contains(&format!("{call}("))
    });
    let advice =
        advice.map(|(_, form)| format!("; write `{form}`, or use a script")).unwrap_or_default();
    Error::new(format!("{}{detail} in `{}`{advice}", error.kind(), line.trim()))
}

fn refuse<T>(reason: &'static str) -> Outcome<T> {
    Err(minijinja::Error::new(ErrorKind::InvalidOperation, reason))
}

fn functions(random: &Arc<Mutex<Random>>) -> Jinja {
    let random = random.clone();
    let below =
        move |bound: u64| random.lock().unwrap_or_else(PoisonError::into_inner).below(bound);
    let pick = below.clone();
    let between = move |low: i32, high: i32| match low <= high {
        true => Ok(i64::from(low) + below(u64::from(low.abs_diff(high)) + 1) as i64),
        false => refuse("`between` takes the lower end first"),
    };
    let choose = move |options: Vec<Jinja>| match options.get(pick(options.len() as u64) as usize) {
        Some(option) => Ok(option.clone()),
        None => refuse("`choose` needs a list with something in it"),
    };
    let one = between.clone();
    let sample = move |count: usize, low: i32, high: i32| {
        if count > LARGEST_SAMPLE || count as i64 > i64::from(high) - i64::from(low) + 1 {
            return refuse(
                "`sample` takes a count, at most 1000, and a range with that many numbers",
            );
        }
        let mut numbers = Vec::new();
        while numbers.len() < count {
            let number = one(low, high)?;
            if !numbers.contains(&number) {
                numbers.push(number);
            }
        }
        Ok(Jinja::from(numbers))
    };
    let require = |holds: Jinja| if holds.is_true() { Ok("") } else { refuse(UNMET) };
    context! {
        between => Jinja::from_function(between),
        choose => Jinja::from_function(choose),
        sample => Jinja::from_function(sample),
        _require => Jinja::from_function(require),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_respondent_gets_values_where_the_check_would_have_given_up() {
        let lines = "a = between(1, 300)\nb = between(1, 99)\nrequire a == 1";
        let mut given_up = 0;
        for seed in 0..150 {
            let drawn = draw(lines, seed, Faults::DrawAgain).unwrap();
            match draw(lines, seed, Faults::Report) {
                Ok(checked) => assert_eq!(checked, drawn),
                Err(_) => given_up += 1,
            }
        }
        assert!(given_up > 0);
    }
}
