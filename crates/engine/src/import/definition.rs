//! The study file that a table implies: its levels and one rubric.

use std::collections::BTreeSet;

use quiz::{Level, Score};
use serde_json::Value;

use super::long_table::Answer;

pub const RUBRIC: &str = "imported";
const MOST_POINTS: usize = 21;

pub fn study_file(name: &str, answers: &[Answer], (lowest, highest): (Score, Score)) -> String {
    let levels: BTreeSet<_> = answers.iter().map(|answer| Level::order(&answer.level)).collect();
    let levels: String = levels
        .iter()
        .map(|(.., id)| format!("  {{ id = {}, name = \"\" }},\n", quoted(id)))
        .collect();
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
fn points(answers: &[Answer], lowest: Score, highest: Score) -> BTreeSet<Score> {
    let (first, last) = (lowest.to_f64().ceil() as i64, highest.to_f64().floor() as i64);
    let step = ((last - first).max(1) as usize).div_ceil(MOST_POINTS - 1);
    let whole: BTreeSet<Score> =
        (first..=last).step_by(step).map(Score::from).chain([lowest, highest]).collect();
    let used = answers.iter().flat_map(|answer| &answer.grades).map(|(_, score)| *score);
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
