//! `key` and `script`: the declared result, held against the key or given to the question's `check`.

mod choices;
mod pieces;
mod shapes;

use serde::Deserialize;
use serde_json::{Value, json};

use super::prose::Vocabulary;
use super::{Checked, Finding, Runner, Setting, excerpt, number};
use crate::reading::{Needs, Reading, Token, lex, lex_grouping_if};
use crate::{Error, Item, Result, ResultKind, Score, ensure, listed, numbers, script};
use pieces::Labels;

#[derive(Deserialize)]
pub struct DeclaredParams {
    result: ResultKind,
    #[serde(default)]
    expected: Value,
    #[serde(default)]
    choices: Vec<String>,
    /// The rubric's, from the lowest.
    #[serde(default = "usual_scores")]
    scores: Vec<Score>,
    /// How respondents were told to give the result.
    #[serde(default)]
    result_form: String,
    script: Option<String>,
    #[serde(default)]
    values: Value,
}

fn usual_scores() -> Vec<Score> {
    vec![0.into(), 1.into(), 2.into()]
}

impl DeclaredParams {
    /// The result as a script gets it, if the answer declares one and all of that can be read.
    fn read(&self, answer: &str, prompt: &str) -> (Reading, Option<Value>) {
        let vocabulary = Vocabulary::of(&format!("{prompt}\n{}", self.result_form));
        if matches!(self.result, ResultKind::Number | ResultKind::Fraction) {
            let mut reading = Reading::new(lex(answer));
            let value = reading.declared(|tokens| match pieces::only_infinity(tokens) {
                Some(infinity) => Some(infinity),
                None => number::whole_value(tokens, &vocabulary).map(|value| match self.result {
                    ResultKind::Fraction => json!({ "fraction": value.to_string() }),
                    _ => pieces::number(&value),
                }),
            });
            return (reading, value);
        }
        let mut reading = Reading::new(lex_grouping_if(answer, &|_| false));
        if is_spread(answer) {
            return (reading, None);
        }
        if let Some((start, value)) = choices::copied(self.result, answer, &self.choices) {
            reading.declare_from(start);
            return (reading, Some(value));
        }
        let labels = Labels::of([&self.expected, &self.values]);
        let value = reading.declared(|tokens: &[Token]| match self.result {
            ResultKind::Choice => choices::one(tokens, answer, &self.choices).map(Value::from),
            ResultKind::Choices => choices::several(tokens, answer, &self.choices).map(Value::from),
            ResultKind::List => shapes::list(pieces::of(tokens, answer)?, &labels, &self.expected),
            ResultKind::Table => {
                shapes::table(pieces::of(tokens, answer)?, &labels, &self.expected, &vocabulary)
            }
            ResultKind::Edges => shapes::edges(pieces::of(tokens, answer)?),
            _ => choices::line(tokens, answer).map(Value::from),
        });
        // Without a marker, any line of words would pass for a text.
        let is_text = self.result == ResultKind::Text;
        let value = value.filter(|_| !is_text || answer.to_lowercase().contains("answer"));
        (reading, value)
    }

    /// The key, as it is read when a respondent gives it.
    fn key(&self, prompt: &str) -> Result<Option<Value>> {
        if self.expected.is_null() {
            return Ok(None);
        }
        let written = self.result.written(&self.expected);
        let key = self.read(&format!("Answer: {written}"), prompt).1.ok_or_else(|| {
            match self.result.is_choice() {
                true => Error::new(format!(
                    "the key `{}` is not among the `choices`; for several right ones, the result is `choices`",
                    excerpt(&written)
                )),
                false => Error::new(format!(
                    "the key `{}` cannot be read as a result of the kind `{}`",
                    excerpt(&written),
                    self.result.word()
                )),
            }
        });
        key.map(Some)
    }

    pub fn read_back(&self, result: &str, prompt: &str) -> Option<String> {
        self.stated(&format!("Answer: {result}"), prompt)
    }

    pub fn stated(&self, answer: &str, prompt: &str) -> Option<String> {
        let value = self.read(answer, prompt).1?;
        let value = value.get("fraction").unwrap_or(&value);
        Some(self.result.written(value).replace('\n', "; "))
    }

    fn score(&self, given: f64) -> Result<Score> {
        self.scores.iter().copied().find(|score| (score.to_f64() - given).abs() < 1e-6).ok_or_else(
            || {
                let scores = listed(self.scores.iter().map(Score::to_string));
                Error::new(format!("`check` gave the score {given}, but the rubric has {scores}"))
            },
        )
    }

    fn ends(&self) -> Result<(Score, Score)> {
        let ends = self.scores.iter().min().copied().zip(self.scores.iter().max().copied());
        ends.ok_or_else(|| Error::new("the checker needs a rubric that is a scale, and not axes"))
    }
}

/// The score is on the rubric's own scale, so it comes beside the finding.
pub fn check(
    params: &DeclaredParams,
    answer: &str,
    setting: Setting<'_>,
) -> Result<(Checked, Option<Score>)> {
    let (key, (lowest, highest)) = (params.key(setting.prompt)?, params.ends()?);
    ensure(key.is_some() || params.script.is_some(), || {
        "the checker `key` needs a key: set `answer` in the values, or `key`".into()
    })?;
    let (reading, result) = params.read(answer, setting.prompt);
    let shown =
        key.as_ref().map(|_| excerpt(&params.result.written(&params.expected).replace('\n', "; ")));
    let (finding, score) = match (result, &params.script) {
        (None, _) => {
            let hint = shown
                .map_or("it needs a person".to_owned(), |key| format!("one right result is {key}"));
            let checked = Checked::without_result(reading, &hint);
            let score = checked.finding.score.map(|_| lowest);
            return Ok((checked, score));
        }
        (Some(result), Some(script)) => by_script(params, script, result, setting.runner),
        (Some(result), None)
            if key.as_ref().is_some_and(|key| is_same(params.result, &result, key)) =>
        {
            (Finding::proved(Needs::Result, 2, "the result is right"), Some(highest))
        }
        (Some(_), None) if params.result == ResultKind::Edges => {
            let reason = format!("it may be the same graph as {}", shown.unwrap_or_default());
            (Finding::undecided(reason), None)
        }
        (Some(result), None) => {
            let reason = format!("the result is {}", shown.unwrap_or_default());
            // The working may show a slip that earns a score in between.
            let is_all_or_nothing = params.scores.len() == 2 || params.result == ResultKind::Choice;
            let needs = if is_all_or_nothing { Needs::Result } else { Needs::Everything };
            let doubt = key.and_then(|key| doubt(params.result, &result, &key, is_all_or_nothing));
            (Finding::proved(needs, 0, reason).unless(doubt), Some(lowest))
        }
    };
    Ok((Checked { coverage: reading.coverage(), finding }, score))
}

pub fn chosen(kind: ResultKind, choices: &[String], answer: &str) -> Vec<String> {
    let params = DeclaredParams::deserialize(json!({ "result": kind, "choices": choices }));
    match params.ok().and_then(|params| params.read(answer, "").1) {
        Some(Value::String(option)) => vec![option],
        several => several.and_then(|several| Vec::deserialize(several).ok()).unwrap_or_default(),
    }
}

fn by_script(
    params: &DeclaredParams,
    script: &str,
    result: Value,
    runner: &dyn Runner,
) -> (Finding, Option<Score>) {
    let said = match script::check(script, &[(&params.values, result)], runner) {
        Ok(said) => said.map(|mut said| said.pop().flatten()),
        Err(cause) => {
            return (Finding::undecided(format!("the script was not run: {cause}")), None);
        }
    };
    match said
        .and_then(|said| said.map(|(score, reason)| Ok((params.score(score)?, reason))).transpose())
    {
        Ok(Some((score, reason))) => {
            (Finding::proved(Needs::Result, 2, reason.replace('\n', " ")), Some(score))
        }
        Ok(None) => (Finding::undecided("the script leaves this to a person"), None),
        Err(fault) => (Finding::undecided(format!("the script failed: {fault}")), None),
    }
}

/// Whether each part of the result has an `Answer:` line of its own, of which only the last would be read.
fn is_spread(answer: &str) -> bool {
    let is_marked =
        |line: &&str| line.trim_start_matches([' ', '*', '-']).to_lowercase().starts_with("answer");
    answer.lines().rev().filter(|line| !line.trim().is_empty()).take_while(is_marked).count() > 1
}

fn is_same(kind: ResultKind, result: &Value, key: &Value) -> bool {
    let sorted = |edges: &Value| {
        let mut edges =
            Vec::from_iter(edges.as_array().into_iter().flatten().map(Value::to_string));
        edges.sort();
        edges
    };
    match kind {
        ResultKind::Text => {
            result.as_str().map(str::to_lowercase) == key.as_str().map(str::to_lowercase)
        }
        ResultKind::Edges => sorted(result) == sorted(key),
        _ => result == key,
    }
}

/// Why a result that is not the key may still earn something.
fn doubt(
    kind: ResultKind,
    result: &Value,
    key: &Value,
    is_all_or_nothing: bool,
) -> Option<&'static str> {
    let length = |list: &Value| list.as_array().map_or(0, Vec::len);
    match kind {
        ResultKind::Text => Some("this may mean the same"),
        _ if is_rounded(result, key) => Some("this may be it, rounded"),
        ResultKind::Number | ResultKind::Fraction => None,
        // As with a decimal comma, or a comma between thousands.
        ResultKind::List if length(result) > length(key) => {
            Some("its commas may mean something else")
        }
        _ => (!is_all_or_nothing).then_some("part of this may be right"),
    }
}

fn is_rounded(result: &Value, key: &Value) -> bool {
    let size = |value: &Value| {
        let fraction = value["fraction"].as_str().and_then(numbers::parse);
        fraction.map(|exact| numbers::to_f64(&exact)).or(value.as_f64())
    };
    match (result, key, size(result).zip(size(key))) {
        (Value::Array(own), Value::Array(key), _) => {
            own.len() == key.len()
                && own.iter().zip(key).all(|(own, key)| own == key || is_rounded(own, key))
        }
        (.., sizes) => {
            sizes.is_some_and(|(own, key)| key.fract() != 0.0 && (own - key).abs() < 0.051)
        }
    }
}

/// An error unless each item's key earns full marks from `check`. Without a sandbox there is nothing to say.
pub fn check_keys(items: &[Item], runner: &dyn Runner) -> Result<()> {
    let all = items.iter().map(|item| {
        DeclaredParams::deserialize(&item.params).map_err(|error| Error::new(error.to_string()))
    });
    let all = all.collect::<Result<Vec<_>>>()?;
    let (mut keyed, mut calls) = (Vec::new(), Vec::new());
    for (params, item) in all.iter().zip(items) {
        if let Some(key) = params.key(&item.wording())? {
            keyed.push(params);
            calls.push((&params.values, key));
        }
    }
    let Some(script) = keyed.first().and_then(|params| params.script.as_deref()) else {
        return Ok(());
    };
    let Ok(verdicts) = script::check(script, &calls, runner) else { return Ok(()) };
    for (params, said) in keyed.into_iter().zip(verdicts?) {
        let key = excerpt(&params.result.written(&params.expected).replace('\n', "; "));
        let (score, reason) = said.ok_or_else(|| {
            Error::new(format!(
                "`check` leaves the key `{key}` to a person; it must earn full marks"
            ))
        })?;
        ensure(params.score(score)? == params.ends()?.1, || {
            format!(
                "`check` gives the key `{key}` only {score} ({reason}); it must earn full marks"
            )
        })?;
    }
    Ok(())
}
