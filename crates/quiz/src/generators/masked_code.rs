use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Generated, choose_built, object};
use crate::{Error, Random, Result, ensure};

/// Stands in a program for the part that the respondent supplies.
pub const GAP: &str = "__MISSING__";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MaskedCodeSettings {
    gaps: Vec<Gap>,
    /// Variables that each get a different one of `names`.
    #[serde(default)]
    rename: Vec<String>,
    #[serde(default)]
    names: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Gap {
    program: String,
    /// The text to mask or, with `through`, how it begins.
    hide: String,
    through: Option<String>,
}

pub fn generate(
    mut settings: MaskedCodeSettings,
    programs: &BTreeMap<String, String>,
    random: &mut Random,
) -> Result<Generated> {
    ensure(settings.names.len() >= settings.rename.len(), || {
        "`names` is shorter than `rename`".into()
    })?;
    let parts = choose_built(settings.gaps.iter().map(|gap| cut(gap, programs)), "gaps", random)?;
    random.shuffle(&mut settings.names);
    let new_names = settings
        .rename
        .iter()
        .zip(&settings.names)
        .map(|(old, new)| (old.as_str(), new.as_str()))
        .collect();
    let [before, hidden, after] = parts.map(|part| rename(part, &new_names));

    let last_line = before.rsplit('\n').next().unwrap_or_default();
    let indent = &last_line[..last_line.len() - last_line.trim_start().len()];
    let missing = hidden.replace(&format!("\n{indent}"), "\n");
    let program = format!("{before}{GAP}{after}");
    let params = object([("program", program.into()), ("missing", missing.clone().into())]);
    let mut values = object([("lines", missing.lines().count().into())]);
    values.extend(params.clone());
    Ok(Generated { values, key: missing.into(), params, ..Generated::default() })
}

/// The program before the gap, in it, and after it.
fn cut<'a>(gap: &Gap, programs: &'a BTreeMap<String, String>) -> Result<[&'a str; 3]> {
    let program = programs
        .get(&gap.program)
        .ok_or_else(|| Error::new(format!("there is no `{}` under [programs]", gap.program)))?
        .trim_end();
    let starts: Vec<_> = program.match_indices(&gap.hide).collect();
    let [(start, _)] = starts[..] else {
        return Err(Error::new(format!(
            "`{}` must occur exactly once in the program `{}`",
            gap.hide, gap.program
        )));
    };
    let last = gap.through.as_ref().unwrap_or(&gap.hide);
    let length = program[start..].find(last).ok_or_else(|| {
        Error::new(format!("`{last}` does not follow `{}` in `{}`", gap.hide, gap.program))
    })?;
    let end = start + length + last.len();
    Ok([&program[..start], &program[start..end], &program[end..]])
}

fn rename(code: &str, new_names: &BTreeMap<&str, &str>) -> String {
    let ends_word = |letter: char| !letter.is_alphanumeric() && letter != '_';
    code.split_inclusive(ends_word)
        .flat_map(|piece| {
            let (word, rest) = piece.split_at(piece.trim_end_matches(ends_word).len());
            [new_names.get(word).copied().unwrap_or(word), rest]
        })
        .collect()
}
