//! Names and scores, as people and programs write them.

use std::collections::HashMap;

use quiz::{Level, Score};
use unicode_normalization::UnicodeNormalization;

use super::{ImportOptions, Target};
use crate::model::{check_wave_name, is_name};
use crate::populations::likeness;

/// The problem, to follow the row and the column.
pub type Parsed<T> = std::result::Result<T, String>;

pub const UNNAMED_GRADER: &str = "imported";
/// How R, pandas, SPSS, survey tools and people write that a value is missing.
const MISSING: [&str; 15] = [
    "",
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "-",
    "--",
    ".",
    "not yet graded",
    "requires grading",
    "needs grading",
    "in progress",
    "ex",
];

/// The first spelling of each name of each kind, and its line.
#[derive(Default)]
pub struct Names(HashMap<(&'static str, String), (String, usize)>);

impl Names {
    /// Two spellings of one name would silently split a group in two.
    pub fn read(&mut self, kind: &'static str, cell: &str, line: usize) -> Parsed<String> {
        let name = if kind == "level" { plain_level(cell) } else { plain(cell) };
        // A control group may well be called none.
        if ["population", "level"].contains(&kind)
            && ["na", "n/a", "#n/a", "nan"].contains(&name.to_lowercase().as_str())
        {
            return Err(format!("the {kind} is missing."));
        }
        if name.is_empty() && kind == "respondent" {
            return Err(
                "the respondent is missing. Fill it in, or remove the row if it is nobody’s."
                    .into(),
            );
        }
        if !is_name(&name) {
            return Err(format!("the {kind} needs 1 to 200 characters."));
        }
        let likeness = if kind == "population" { likeness(&name) } else { name.to_lowercase() };
        let (first, line) = self.0.entry((kind, likeness)).or_insert((name.clone(), line));
        if *first != name {
            return Err(format!(
                "the {kind} `{name}` differs only in letter case or small marks from `{first}` on line {line}. \
                 Spell them alike if they are the same, or rename one."
            ));
        }
        Ok(name)
    }

    pub fn wave(
        &mut self,
        cell: &str,
        line: usize,
        options: &ImportOptions,
    ) -> Parsed<Option<String>> {
        let Some(name) =
            Some(cell.trim()).filter(|cell| !cell.is_empty()).or(options.wave.as_deref())
        else {
            return Ok(None);
        };
        check_wave_name(name).map_err(|error| error.to_string())?;
        self.read("wave", name, line).map(Some)
    }

    /// As the study spells it, even if the cell has the label that people chose it by.
    pub fn population(
        &mut self,
        cell: &str,
        line: usize,
        target: &Target,
        options: &ImportOptions,
    ) -> Parsed<String> {
        let given = if cell.trim().is_empty() {
            options.population.as_deref().unwrap_or(cell)
        } else {
            cell
        };
        let Target::Existing(study) = target else { return self.read("population", given, line) };
        let choices = study
            .definition
            .population_question()
            .into_iter()
            .flat_map(|question| &question.choices);
        let chosen = choices.into_iter().find(|choice| {
            [&choice.value, &choice.label].iter().any(|name| words(name) == words(given))
        });
        let name = self.read("population", chosen.map_or(given, |choice| &choice.value), line)?;
        Ok(study.population(&name))
    }
}

/// A missing score is never a 0.
pub fn score(cell: &str, (lowest, highest): (Score, Score)) -> Parsed<Option<Score>> {
    // Scores are below 1,000, so a comma can only be a decimal one.
    let number = |text: &str| {
        text.trim().replace(',', ".").replace('−', "-").parse().ok().and_then(Score::nearest)
    };
    // Google Forms writes `1.00 / 2`. Without the spaces, `1/2` could as well be ½.
    let (text, out_of) = cell
        .trim()
        .split_once(" / ")
        .map_or((cell.trim(), None), |(text, out_of)| (text, Some(out_of)));
    if MISSING.contains(&text.to_lowercase().as_str()) {
        return Ok(None);
    }
    if let Some(out_of) = out_of.filter(|out_of| number(out_of) != Some(highest)) {
        return Err(format!("the score is out of {out_of}, but the study's are out of {highest}."));
    }
    let score = number(text)
        .ok_or_else(|| format!("the score `{text}` is not a number such as 2 or 0.5."))?;
    if !(lowest..=highest).contains(&score) {
        return Err(format!(
            "the score {text} is outside {} to {}. A new study can have another scale, with \
             --min-score and --max-score.",
            lowest.to_f64(),
            highest.to_f64()
        ));
    }
    Ok(Some(score))
}

/// A score that is out of other points, on the study's scale.
pub fn score_out_of(
    cell: &str,
    out_of: Option<Score>,
    (lowest, highest): (Score, Score),
) -> Parsed<Option<Score>> {
    let Some(out_of) = out_of.filter(|out_of| *out_of != highest) else {
        return score(cell, (lowest, highest));
    };
    if lowest != 0.into() {
        return Err(format!(
            "the score is out of {out_of}, which does not fit a scale from {lowest}."
        ));
    }
    let scaled = |own: Score| Score::nearest(own.to_f64() / out_of.to_f64() * highest.to_f64());
    Ok(score(cell, (lowest, out_of))?.and_then(scaled))
}

/// Without the apostrophe that Grasp's own CSV puts before what could be a formula.
pub fn unguarded(cell: &str) -> &str {
    let is_guarded =
        |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']);
    cell.strip_prefix('\'').filter(is_guarded).unwrap_or(cell)
}

/// Without the differences that do not show.
pub fn plain(text: &str) -> String {
    text.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// In lower case, without punctuation or markup.
pub fn words(text: &str) -> Vec<String> {
    let lower = plain(text).to_lowercase();
    lower
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Spreadsheets write `4` as `4.0` or `04`, and people write `4a` as `4A`.
pub fn plain_level(cell: &str) -> String {
    let name = plain(cell);
    let lower = name.to_lowercase();
    let whole = lower
        .split_once(['.', ','])
        .filter(|(_, decimals)| decimals.bytes().all(|digit| digit == b'0'));
    match whole.map_or(lower.as_str(), |(whole, _)| whole).parse::<u32>().ok() {
        Some(number) => number.to_string(),
        None if Level::pool_of(&lower).is_some() => lower,
        None => name,
    }
}
