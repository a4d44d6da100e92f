//! The range of scores, which all of a study's rubrics must change together.

use toml_edit::{DocumentMut, Item};

use super::{Values, lists, text};
use crate::locate::entries;
use crate::numbers::{self, Exact};
use crate::{Definition, Error, Result, Rubric, Score, ensure};

pub fn read(study: &Definition) -> Values {
    let (lowest, highest) = study.score_range();
    Values::from([("lowest".into(), lowest.to_string()), ("highest".into(), highest.to_string())])
}

/// Each score keeps its place between the ends, and each axis its share.
pub fn write(file: &mut DocumentMut, study: &Definition, values: &Values) -> Result<()> {
    let exact =
        |score: Score| numbers::exact(score.numerator()) / numbers::exact(score.denominator());
    let given = |name: &str| -> Result<Exact> {
        let score = values.get(name).map_or("", |text| text.trim()).replace(',', ".").parse();
        score.map(exact).map_err(|error: Error| error.within(format_args!("the {name} score")))
    };
    let (low, high, (old_low, old_high)) =
        (given("lowest")?, given("highest")?, study.score_range());
    ensure(low < high, || "the highest score must be above the lowest".into())?;
    let stretch = (&high - &low) / (exact(old_high) - exact(old_low));
    for (name, rubric) in &study.rubrics {
        let (list, field, moved): (_, _, Vec<Exact>) = match rubric {
            Rubric::Scale(points) => {
                let moved = points
                    .iter()
                    .map(|point| &low + (exact(point.score) - exact(old_low)) * &stretch);
                ("scale", "score", moved.collect())
            }
            Rubric::Axes(axes) => {
                ensure(low == numbers::exact(0), || {
                    format!("the rubric `{name}` adds up axes, so the lowest score must be 0")
                })?;
                ("axes", "weight", axes.iter().map(|axis| exact(axis.weight) * &stretch).collect())
            }
        };
        let rows: &mut Item = &mut file["rubrics"][name][list];
        for (row, score) in (0..entries(rows).count()).zip(moved) {
            if let Some(entry) = rows[row].as_table_like_mut() {
                text::replace(entry, field, lists::score(&score.to_string())?);
            }
        }
    }
    Ok(())
}
