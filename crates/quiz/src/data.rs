//! Fixed sets of questions with their answers.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::locate::Located;
use crate::{Definition, Error, Question, Random, Result, Slot, ensure, listed, numbers};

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
    /// A number, as `numbers::parse` reads it.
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
        format!("row:{:x}", Random::derive(0, &self.question, 0))
    }
}

impl Definition {
    pub fn data_set(&self, name: &str) -> Result<&DataSet> {
        self.data.get(name).ok_or_else(|| {
            Error::new(format!(
                "there is no data set `{name}`; this study has {}",
                listed(self.data.keys())
            ))
        })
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
        for DataRow { answer, .. } in &set.rows {
            ensure(numbers::parse(answer).is_some(), || {
                format!("the data set `{name}`: the answer `{answer}` is not a number such as 17, 2.5 or -3/4")
            }).at(&["data", name])?;
        }
    }
    Ok(())
}
