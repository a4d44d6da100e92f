//! A data set's row, with its numbers in digits, in words, or with their place value written out.

use serde::Deserialize;
use serde_json::Value;

use super::Generated;
use crate::numbers::{Notation, rewrite};
use crate::{DataRow, Figure};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WordProblemSettings {
    #[serde(default)]
    numbers: Notation,
}

pub fn generate(WordProblemSettings { numbers }: WordProblemSettings, row: &DataRow) -> Generated {
    let mut values = row.more.clone();
    if let Some(Value::String(working)) = values.get_mut("working") {
        *working = rewrite(working, numbers);
    }
    values.insert("answer".into(), row.answer.clone().into());
    values.insert("written_answer".into(), rewrite(&row.answer, numbers).into());
    Generated {
        values,
        figure: Some(Figure::Passage(rewrite(&row.question, numbers))),
        key: row.answer.clone().into(),
        pairing: Some(row.pairing_key()),
        ..Generated::default()
    }
}
