//! Fixed sets of questions with their answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::locate::Located;
use crate::{
    Definition, Error, Question, Random, Result, ResultKind, Slot, ensure, listed, numbers,
};

/// The one row of a set that a form has made.
pub(crate) const NOT_LOADED: &str = "[Load a data set to replace this.]";

/// From the least demanding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DataAnswers {
    Texts,
    /// Each row has `choices`, of which its answer is the right ones.
    Options,
    Numbers,
    /// Numbers, in questions that may be rewritten.
    ForAGenerator,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataSet {
    #[serde(default)]
    pub description: String,
    /// The study file's own.
    rows: Vec<DataRow>,
    /// What someone has loaded in their place, which is stored beside the file.
    #[serde(skip)]
    pub loaded: Option<Loaded>,
}

#[derive(Debug, Clone)]
pub struct Loaded {
    pub hash: String,
    pub rows: Arc<Vec<DataRow>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DataRow {
    pub question: String,
    /// For a generator, a number as `numbers::parse` reads it.
    pub answer: String,
    /// Such as a worked example's `working`.
    #[serde(flatten)]
    pub more: Map<String, Value>,
}

/// A study file is the same file, whatever has been loaded for it.
impl PartialEq for DataSet {
    fn eq(&self, other: &Self) -> bool {
        (&self.description, &self.rows) == (&other.description, &other.rows)
    }
}

impl DataSet {
    pub fn rows(&self) -> &[DataRow] {
        self.loaded.as_ref().map_or(&self.rows, |loaded| &loaded.rows)
    }
}

impl DataRow {
    pub(crate) fn pairing_key(&self) -> String {
        // Many of a bank's questions may be “Which of these is true?”.
        let options = self.more.get("choices").map(Value::to_string).unwrap_or_default();
        format!("row:{:x}", Random::derive(0, &(self.question.clone() + &options), 0))
    }
}

impl Definition {
    pub fn data_set(&self, name: &str) -> Result<&DataSet> {
        self.data.get(name).ok_or_else(|| {
            Error::new(format!(
                "there is no data set `{name}`; this study has {}, and `[data.{name}]` with one of its `rows` would add it",
                listed(self.data.keys())
            ))
        })
    }

    /// What the questions that draw from it need of its answers.
    pub fn answers_in(&self, name: &str) -> DataAnswers {
        let need = |question: &Question| match question.result {
            _ if question.generator.is_some() => DataAnswers::ForAGenerator,
            Some(ResultKind::Number | ResultKind::Fraction) => DataAnswers::Numbers,
            Some(kind) if kind.is_choice() && question.choices.is_empty() => DataAnswers::Options,
            _ => DataAnswers::Texts,
        };
        let drawing =
            self.questions.iter().filter(|question| question.data.as_deref() == Some(name));
        drawing.map(need).max().unwrap_or(DataAnswers::Texts)
    }

    /// Whether it still has a placeholder for its text, or for its data.
    pub fn is_to_write(&self, question: &Question) -> bool {
        let first = self.rows_of(question).ok().and_then(<[DataRow]>::first);
        question.draft || first.is_some_and(|row| row.question == NOT_LOADED)
    }

    /// None for a question without a data set.
    pub(crate) fn rows_of(&self, question: &Question) -> Result<&[DataRow]> {
        let Some(name) = &question.data else { return Ok(&[]) };
        let rows = self.data_set(name)?.rows();
        Ok(&rows[..rows.len().min(question.fixed.map_or(usize::MAX, |size| size as usize))])
    }

    /// The sets that questions are drawn from. Those of worked examples need their solutions, and stay as they are.
    pub fn loadable_data(&self) -> Vec<&str> {
        let is_worked = |name: &&String| {
            let ids = self.forms.iter().flat_map(|form| &form.worked).flat_map(Slot::question_ids);
            ids.filter_map(|id| self.question(id).ok())
                .any(|question| question.data.as_ref() == Some(*name))
        };
        self.data.keys().filter(|name| !is_worked(name)).map(String::as_str).collect()
    }
}

pub(crate) fn check(study: &Definition) -> Result<()> {
    for (name, set) in &study.data {
        ensure(!set.rows.is_empty(), || format!("the data set `{name}` needs at least one row"))
            .at(&["data", name])?;
        for DataRow { answer, .. } in
            set.rows.iter().filter(|_| study.answers_in(name) == DataAnswers::ForAGenerator)
        {
            ensure(numbers::parse(answer).is_some(), || {
                format!("the data set `{name}`: the answer `{answer}` is not a number such as 17, 2.5 or -3/4")
            }).at(&["data", name])?;
        }
    }
    Ok(())
}
