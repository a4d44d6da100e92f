//! A question's Python script. `generate` runs when the study is saved, and what it made is kept in the study file.

mod running;

pub(crate) use running::check;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};

use crate::checkers::{self, Runner};
use crate::edit::StudyFile;
use crate::locate::Located;
use crate::study::plain;
use crate::{Definition, Error, Item, Question, Result, ResultKind, ensure, parameters};

const USUAL_COUNT: u32 = 100;
const MOST_ITEMS: u32 = 2000;

/// What one question's script came to.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Made {
    /// The fingerprint of the script and of the number of items.
    pub(crate) from: String,
    pub(crate) has_check: bool,
    /// Empty without `generate`. In the file each is a line of JSON.
    #[serde(deserialize_with = "json_lines")]
    pub(crate) items: Arc<Vec<Map<String, Value>>>,
}

fn json_lines<'de, D: serde::Deserializer<'de>>(
    field: D,
) -> std::result::Result<Arc<Vec<Map<String, Value>>>, D::Error> {
    let lines = String::deserialize(field)?;
    let items: serde_json::Result<_> = lines.lines().map(serde_json::from_str).collect();
    items.map(Arc::new).map_err(serde::de::Error::custom)
}

impl Question {
    pub fn has_script(&self) -> bool {
        !self.script.trim().is_empty()
    }

    fn item_count(&self) -> u32 {
        self.fixed.unwrap_or(USUAL_COUNT)
    }

    fn fingerprint(&self) -> String {
        let digest = Sha256::digest(format!("{} {}", self.item_count(), self.script.trim_end()));
        digest[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Definition {
    /// Runs the scripts that have changed, and checks the study and its keys. Gives the file with
    /// the scripts' items in it. `earlier` is the study as it is stored, whose items are kept where they can be.
    pub fn prepare(
        source: &str,
        earlier: Option<&Self>,
        runner: &dyn Runner,
    ) -> Result<(String, Self)> {
        let located = |error: Error| error.with_line_in(&plain(source));
        let written = Self::parse_accepted(source)?;
        let mut generated = std::collections::BTreeMap::new();
        for question in written.questions.iter().filter(|question| question.has_script()) {
            let known = [Some(&written), earlier]
                .into_iter()
                .flatten()
                .find_map(|study| study.made(question));
            let made = known.cloned().map_or_else(|| make(question, runner), Ok);
            generated.insert(question.id.clone(), in_script(question, made).map_err(located)?);
        }
        let source = match generated == written.generated {
            true => source.to_owned(),
            false => StudyFile::parse(source)?.with_generated(&generated),
        };
        let study = Self::parse(&source)?;
        for question in &study.questions {
            if earlier.is_none_or(|earlier| !earlier.asks_alike(&study, &question.id)) {
                in_script(question, study.check_keys(question, runner)).map_err(located)?;
            }
        }
        Ok((source, study))
    }

    /// `None` if its script has not been run as it now is.
    pub(crate) fn made(&self, question: &Question) -> Option<&Made> {
        self.generated.get(&question.id).filter(|made| made.from == question.fingerprint())
    }

    /// None without a script that has `generate`.
    pub(crate) fn generated_items(&self, question: &Question) -> &[Map<String, Value>] {
        self.generated
            .get(&question.id)
            .filter(|_| question.has_script())
            .map_or(&[], |made| &made.items)
    }

    /// Each of them, posed.
    pub fn scripted_items(&self, question: &Question) -> impl Iterator<Item = Result<Item>> {
        (0..self.generated_items(question).len() as u64).map(|place| self.problem(question, place))
    }

    /// A script with `check` or a key needs no `checker`, and nor does a choice with a key.
    pub(crate) fn imply_checkers(&mut self) {
        for place in 0..self.questions.len() {
            let question = &self.questions[place];
            let first = self.generated_items(question).first();
            let has_key = question.key.is_some()
                || first.is_some_and(|values| values.contains_key(parameters::ANSWER))
                || question.has_plain_rows();
            let is_choice = question.result.is_some_and(ResultKind::is_choice);
            let is_keyed = has_key
                && question.result.is_some()
                && (is_choice || question.has_script() || question.has_plain_rows())
                && self.rubrics.get(&question.rubric).is_some_and(crate::Rubric::is_scale);
            let implied = match self.generated.get(&question.id) {
                Some(made) if made.has_check && question.has_script() => Some("script"),
                _ => is_keyed.then_some("key"),
            };
            let question = &mut self.questions[place];
            question.checker = question.checker.take().or(implied.map(str::to_owned));
        }
    }

    fn check_keys(&self, question: &Question, runner: &dyn Runner) -> Result<()> {
        let Some(checker @ ("script" | "tests")) = question.checker.as_deref() else {
            return Ok(());
        };
        let mut items = self.scripted_items(question).collect::<Result<Vec<_>>>()?;
        if items.is_empty() {
            items = (0..10)
                .map(|seed| self.example(question, &question.with, seed))
                .collect::<Result<_>>()?;
        }
        match checker {
            "script" => checkers::check_keys(&items, runner),
            _ => checkers::check_reference(&items[0], runner),
        }
    }
}

fn make(question: &Question, runner: &dyn Runner) -> Result<Made> {
    ensure((1..=MOST_ITEMS).contains(&question.item_count()), || {
        format!("with a script, `fixed` is from 1 to {MOST_ITEMS}")
    })?;
    let (items, has_check) =
        running::generate(&question.script, &question.id, question.item_count(), runner)?;
    ensure(has_check || !items.is_empty(), || {
        "it defines neither `generate(random)` nor `check(values, result)`".into()
    })?;
    Ok(Made { from: question.fingerprint(), has_check, items: items.into() })
}

fn in_script<T>(question: &Question, outcome: Result<T>) -> Result<T> {
    let field = if question.has_script() { "script" } else { "reference" };
    let within = |error: Error| error.within(format_args!("question `{}`: {field}", question.id));
    outcome.map_err(within).at(&["questions", &question.id, field])
}

pub(crate) fn check_question(study: &Definition, question: &Question) -> Result<()> {
    if !question.has_script() {
        return Ok(());
    }
    let check = || {
        let made = study
            .made(question)
            .ok_or_else(|| Error::new("it has not been run; save the study with Grasp"))?;
        let has_other_values = question.generator.is_some()
            || question.data.is_some()
            || !question.parameters.trim().is_empty();
        ensure(made.items.is_empty() || !has_other_values, || {
            "`generate` takes the place of `parameters`, `generator` and `data`; keep one".into()
        })?;
        ensure(!made.has_check || question.result.is_some(), || {
            "`check` is given the result, so the question must say which `result` it asks for"
                .into()
        })?;
        ensure(!made.has_check || question.checker.as_deref() == Some("script"), || {
            "`check` takes the place of the `checker`; keep one".into()
        })
    };
    in_script(question, check())
}
