//! Generators turn a question's settings and a seed into the values that its templates use.

mod arithmetic;
mod flow;
mod gcd;
mod masked_code;
pub mod numerals;
mod place_value;
mod word_problem;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{DataRow, Definition, Error, Figure, Random, Result, ensure};

pub use arithmetic::draw as draw_arithmetic;
pub use masked_code::GAP;

#[derive(Default)]
pub struct Generated {
    /// What the prompt, the reference answer and the notes can name.
    pub values: Map<String, Value>,
    pub figure: Option<Figure>,
    pub key: Value,
    /// The problem itself, in the form that a checker takes.
    pub params: Map<String, Value>,
    /// In place of the question's.
    pub level: Option<String>,
    pub pairing: Option<String>,
}

impl Generated {
    pub fn of_parameters(values: Map<String, Value>) -> Self {
        let key = values.get(crate::parameters::ANSWER).cloned().unwrap_or_default();
        Self { params: values.clone(), values, key, ..Self::default() }
    }

    /// An edit to the script leaves it the same problem.
    pub fn of_script(question: &str, values: Map<String, Value>) -> Self {
        let problem = Random::derive(0, &Value::from(values.clone()).to_string(), 0);
        Self { pairing: Some(format!("{question}:{problem:x}")), ..Self::of_parameters(values) }
    }

    pub fn of_row(row: &DataRow) -> Self {
        let mut values = row.more.clone();
        values.insert(crate::parameters::ANSWER.into(), row.answer.clone().into());
        let figure = Some(Figure::Passage(row.question.clone()));
        Self { figure, pairing: Some(row.pairing_key()), ..Self::of_parameters(values) }
    }
}

pub struct Materials<'a> {
    pub study: &'a Definition,
    pub row: Option<&'a DataRow>,
    /// Decides the problem.
    pub random: Random,
    /// Decides what changes each time that one problem is asked.
    pub disguise: Random,
}

pub fn generate(
    name: &str,
    settings: &Map<String, Value>,
    mut materials: Materials<'_>,
) -> Result<Generated> {
    let (row, random) = (materials.row, &mut materials.random);
    match (name, row) {
        ("arithmetic", _) => arithmetic::generate(read(settings)?, row, random),
        ("word-problem", Some(row)) => Ok(word_problem::generate(read(settings)?, row)),
        ("word-problem", None) => Err(Error::new("the generator `word-problem` needs `data`")),
        (_, Some(_)) => {
            Err(Error::new("only the generators `word-problem` and `arithmetic` take `data`"))
        }
        ("gcd", _) => gcd::generate(read(settings)?, random),
        ("flow", _) => flow::generate(read(settings)?, random),
        ("masked-code", _) => {
            masked_code::generate(read(settings)?, &materials.study.programs, random)
        }
        ("place-value", _) => place_value::generate(read(settings)?, random),
        ("numerals", _) => {
            numerals::puzzle::generate(read(settings)?, random, &mut materials.disguise)
        }
        ("minimal-pair", _) => {
            numerals::minimal_pair::generate(read(settings)?, random, &mut materials.disguise)
        }
        _ => Err(Error::new(format!(
            "there is no generator `{name}`; use gcd, flow, masked-code, place-value, \
             word-problem, numerals, minimal-pair or arithmetic"
        ))),
    }
}

fn read<T: DeserializeOwned>(settings: &Map<String, Value>) -> Result<T> {
    T::deserialize(settings).map_err(|error| Error::new(format!("`with`: {error}")))
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Map<String, Value> {
    fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

fn check_range([low, high]: [u32; 2]) -> Result<()> {
    ensure(1 <= low && low <= high, || {
        format!("[{low}, {high}] is not a range; write [low, high], from 1 up")
    })
}

/// Builds every alternative before choosing one, so that a faulty one fails for every seed and
/// is found when the study is checked, not in the middle of a class.
fn choose_built<T: Clone>(
    built: impl Iterator<Item = Result<T>>,
    list: &str,
    random: &mut Random,
) -> Result<T> {
    let built = built.collect::<Result<Vec<T>>>()?;
    random.choose(&built).cloned().ok_or_else(|| Error::new(format!("`{list}` is empty")))
}
