//! The study file that a table implies: its levels and one rubric.

use std::collections::BTreeSet;

use quiz::{Item, Level, Score};
use serde_json::Value;

use super::Answer;

pub const RUBRIC: &str = "imported";
const MOST_POINTS: usize = 21;

/// In order.
pub fn levels(items: &[Item]) -> Vec<String> {
    let levels: BTreeSet<_> = items.iter().map(|item| Level::order(&item.level)).collect();
    levels.into_iter().map(|(.., id)| id.to_owned()).collect()
}

pub fn study_file<'a>(
    name: &str,
    levels: &[String],
    answers: impl Iterator<Item = &'a Answer>,
    (lowest, highest): (Score, Score),
) -> String {
    let levels: String =
        levels.iter().map(|id| format!("  {{ id = {}, name = \"\" }},\n", quoted(id))).collect();
    let scale: String = points(answers, lowest, highest)
        .into_iter()
        .map(|score| {
            format!(
                "  {{ score = \"{score}\", label = \"{} out of {}\" }},\n",
                rounded(score),
                rounded(highest)
            )
        })
        .collect();
    format!(
        "name = {name}\ntitle = {name}\nsummary = \"Made from an imported table.\"\nconsent = \"\"\n\
         default_forms = \"\"\nquestions = []\nforms = []\nlevels = [\n{levels}]\n\n\
         [rubrics.{RUBRIC}]\nscale = [\n{scale}]\n",
        name = quoted(name)
    )
}

/// What graders here can choose from: the whole numbers and the scores in use, if those are few.
fn points<'a>(
    answers: impl Iterator<Item = &'a Answer>,
    lowest: Score,
    highest: Score,
) -> BTreeSet<Score> {
    let (first, last) = (lowest.to_f64().ceil() as i64, highest.to_f64().floor() as i64);
    let step = ((last - first).max(1) as usize).div_ceil(MOST_POINTS - 1);
    let whole: BTreeSet<Score> =
        (first..=last).step_by(step).map(Score::from).chain([lowest, highest]).collect();
    let used = answers.flat_map(|answer| answer.grades.iter()).map(|(_, score)| *score);
    let all: BTreeSet<Score> =
        used.filter(|score| score.denominator() <= 12).chain(whole.iter().copied()).collect();
    if all.len() <= MOST_POINTS { all } else { whole }
}

fn rounded(score: Score) -> f64 {
    (score.to_f64() * 100.0).round() / 100.0
}

/// A JSON string is also a TOML one.
fn quoted(text: &str) -> String {
    Value::from(text).to_string()
}
