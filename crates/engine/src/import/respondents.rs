//! What is read of each respondent. A table may have millions of answers, so each takes little room.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use quiz::{Conditions, Item, Score};
use serde::Serialize;
use sha2::{Digest, Sha256};
use tables::Text;

use crate::Result;
use crate::db::json;
use crate::model::AnswerState;

#[derive(Default)]
pub struct Respondent {
    pub place: RowPlace,
    pub population: String,
    pub label: String,
    pub wave: Option<String>,
    pub exclusion: Option<&'static str>,
    pub is_unfinished: bool,
    pub background: Arc<BTreeMap<String, String>>,
    pub conditions: Arc<Conditions>,
    pub answers: Vec<Answer>,
    /// A hash of the answers, made once all rows are read.
    pub fingerprint: Fingerprint,
}

/// It is stored in hexadecimal.
#[derive(Default, Clone, Copy)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub fn stored(self) -> String {
        hex::encode(self.0)
    }
}

/// Shown as `Line 4`.
#[derive(Default, Clone, Copy)]
pub struct RowPlace {
    pub unit: &'static str,
    pub line: usize,
}

pub struct Answer {
    /// Its position among the import's items.
    pub item: usize,
    /// Of a long table, its first.
    pub line: u32,
    pub state: AnswerState,
    pub text: Text,
    pub grades: Grades,
}

/// Each with its grader.
pub type Grades = Arc<Vec<(String, Score)>>;

/// Keeps each value once.
pub struct Distinct<T>(HashSet<Arc<T>>);

impl<T> Default for Distinct<T> {
    fn default() -> Self {
        Self(HashSet::new())
    }
}

impl<T: std::hash::Hash + Eq> Distinct<T> {
    pub fn shared(&mut self, value: T) -> Arc<T> {
        if let Some(known) = self.0.get(&value) {
            return known.clone();
        }
        let value = Arc::new(value);
        self.0.insert(value.clone());
        value
    }
}

impl std::fmt::Display for RowPlace {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.unit, self.line)
    }
}

impl Respondent {
    /// It leaves out the wording, which changes with the study's, and the order of rows.
    pub fn hash_answers(&self, items: &[Item]) -> Result<Fingerprint> {
        /// The hash is stored, so this must stay as it is.
        #[derive(Serialize)]
        struct Hashed<'a> {
            state: AnswerState,
            text: &'a str,
            grades: &'a [(String, Score)],
        }
        let written = |Answer { item, state, text, grades, .. }: &Answer| {
            let Item { level, question, .. } = &items[*item];
            json(&(level, question.to_lowercase(), Hashed { state: *state, text, grades }))
        };
        let mut answers = self.answers.iter().map(written).collect::<Result<Vec<String>>>()?;
        answers.sort();
        Ok(Fingerprint(Sha256::digest(answers.concat()).into()))
    }
}
