//! Generators turn a question's settings and a seed into the values that its templates use.

mod flow;
mod gcd;
mod masked_code;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Figure, Random, Result, Study, ensure};

pub use masked_code::GAP;

#[derive(Default)]
pub struct Generated {
    /// What the prompt, the reference answer and the notes can name.
    pub values: Map<String, Value>,
    pub figure: Option<Figure>,
    pub key: Value,
    /// The problem itself, in the form that a checker takes.
    pub params: Map<String, Value>,
}

pub fn generate(
    name: &str,
    settings: &Map<String, Value>,
    study: &Study,
    random: &mut Random,
) -> Result<Generated> {
    match name {
        "gcd" => gcd::generate(read(settings)?, random),
        "flow" => flow::generate(read(settings)?, random),
        "masked-code" => masked_code::generate(read(settings)?, &study.programs, random),
        _ => {
            Err(Error::new(format!("there is no generator `{name}`; use gcd, flow or masked-code")))
        }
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
