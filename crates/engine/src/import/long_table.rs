//! Reads a table with a row for each answer, or for each grade.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use quiz::Score;
use tables::{Row, Table};
use unicode_normalization::UnicodeNormalization;

use super::cells::{self, Names, Parsed, UNNAMED_GRADER, plain};
use super::matching::Questions;
use super::{Answer, Column, ImportOptions, Respondent, Rows, Target, Use, columns, course_tools};
use crate::model::AnswerState;
use crate::{Error, Result};

pub const COLUMNS: [&str; 12] = [
    "respondent",
    "population",
    "level",
    "question",
    "prompt",
    "answer",
    "score",
    "grader",
    "state",
    "excluded",
    "wave",
    "answer_id",
];
/// Leaving a column of one of these names unused would change the numbers.
const OTHER_NAMES: [(&str, &str); 2] = [
    (
        "grader",
        "rater annotator marker coder observer judge ta graded_by grader_id grader_name rater_id",
    ),
    ("question", "item item_id question_id qid problem task"),
];
const OUT_OF: [&str; 4] = ["out_of", "max_points", "possible_points", "points_possible"];
const EXCLUDED: &str = "Excluded in the imported table";

/// A problem, and the column that has it.
type Placed<T> = std::result::Result<T, (&'static str, String)>;

struct LongReader<'a, 'study> {
    columns: HashMap<&'static str, usize>,
    target: &'a Target,
    options: &'a ImportOptions,
    questions: &'a mut Questions<'study>,
    names: Names,
    unit: &'static str,
    /// The column with the points that a score is out of.
    out_of: Option<usize>,
    /// Each respondent's position, by population, label and wave.
    positions: HashMap<(String, String, Option<String>), usize>,
    /// By respondent and item: the answer's position, and its first line.
    seen: HashMap<(u32, u32), (u32, u32)>,
    respondents: Vec<Respondent>,
}

pub fn is_column(name: &str) -> bool {
    COLUMNS.contains(&name)
}

/// A wide table may have a respondent and a population too, and Google Forms adds a score.
pub fn is_long(table: &Table) -> bool {
    let has = |name: &&str| table.columns.iter().any(|column| column == name);
    let telling = ["level", "question", "answer", "score", "grader", "answer_id"]
        .into_iter()
        .filter(has)
        .count();
    let has_any = |names: &str| names.split(' ').any(|name| has(&name));
    has_any(OTHER_NAMES[1].1) && has_any("score points mark marks grade")
        || telling >= 1
            && telling + ["respondent", "population"].into_iter().filter(has).count() >= 2
}

/// A new study has no answers for an `answer_id` to name.
pub fn guess(table: &Table, index: usize, target: &Target) -> Use {
    let name = table.columns[index].as_str();
    let may_stand_for = |(usual, others): (&str, &str)| {
        others.split(' ').any(|other| other == name)
            && !table.columns.iter().any(|own| own == usual)
    };
    match COLUMNS.into_iter().find(|known| *known == name) {
        Some("answer_id") if target.definition().is_none() => Use::Skip,
        Some(known) => Use::Named(known),
        None if OTHER_NAMES.into_iter().any(may_stand_for) => Use::Undecided,
        None => Use::Skip,
    }
}

pub fn check_decided(table: &Table, all: &[Column]) -> Result<()> {
    for (own, _) in
        table.columns.iter().zip(all).filter(|(_, column)| column.purpose == Use::Undecided)
    {
        let meant =
            OTHER_NAMES.into_iter().find(|(_, others)| others.split(' ').any(|other| other == own));
        if let Some((name, _)) =
            meant.filter(|(name, _)| all.iter().all(|column| column.purpose != Use::Named(name)))
        {
            return Err(Error::Invalid(format!(
                "If the column {own} names the {name}, rename it to {name} or map it to that. If not, map it to skip."
            )));
        }
    }
    Ok(())
}

/// It takes the rows, so that each is freed as it is read.
pub fn read(
    table: &mut Table,
    all: &[Column],
    target: &Target,
    options: &ImportOptions,
    questions: &mut Questions<'_>,
) -> Result<Rows> {
    let mut columns = HashMap::new();
    for name in COLUMNS {
        columns.extend(columns::only(all, &Use::Named(name))?.map(|index| (name, index)));
    }
    let has = |name: &str| columns.contains_key(name);
    let needs = [
        ("respondent", has("respondent")),
        ("population", has("population") || options.population.is_some()),
        ("level", has("level") || has("question") && !questions.takes_any()),
        ("score or answer", has("score") || has("answer")),
    ];
    if let Some((name, _)) = needs.iter().find(|(_, is_met)| !is_met) {
        return Err(Error::Invalid(format!(
            "The table needs a column named {name}, or one mapped to that. Its columns are: {}.",
            table.columns.join(", ")
        )));
    }
    check_decided(table, all)?;
    let (names, positions, seen, respondents) = Default::default();
    let mut reader = LongReader {
        columns,
        target,
        options,
        questions,
        names,
        unit: table.unit,
        out_of: table.columns.iter().position(|name| OUT_OF.contains(&name.as_str())),
        positions,
        seen,
        respondents,
    };
    let typed = Vec::from_iter(
        ["answer", "score"].iter().filter_map(|name| reader.columns.get(name).copied()),
    );
    for row in std::mem::take(&mut table.rows) {
        typed.iter().try_for_each(|&column| table.check_no_date(&row, column))?;
        reader.add(&row).map_err(|(column, problem)| {
            let column =
                reader.columns.get(column).map(|&index| format!(", column {}", all[index].name()));
            Error::Invalid(format!(
                "{} {}{}: {problem}",
                table.unit,
                row.line,
                column.unwrap_or_default()
            ))
        })?;
    }
    reader.respondents.iter_mut().for_each(|respondent| respondent.answers.shrink_to_fit());
    Ok(Rows { respondents: reader.respondents, ..Rows::default() })
}

fn at<T>(column: &'static str, outcome: Parsed<T>) -> Placed<T> {
    outcome.map_err(|problem| (column, problem))
}

impl LongReader<'_, '_> {
    fn add(&mut self, row: &Row) -> Placed<()> {
        let out_of = self.out_of.and_then(|index| course_tools::points(&row.cells[index]));
        let score =
            at("score", cells::score_out_of(self.cell(row, "score"), out_of, self.target.range()))?;
        let state = at("state", self.state(row, score))?;
        let who = self.respondent(row)?;
        let level = if self.columns.contains_key("level") {
            self.name(row, "level")?
        } else {
            String::new()
        };
        let question = if self.cell(row, "question").trim().is_empty() {
            String::new()
        } else {
            self.name(row, "question")?
        };
        let prompt: String = self.cell(row, "prompt").trim().nfc().collect();
        let item = at(
            if level.is_empty() { "question" } else { "level" },
            self.questions.item(&level, &question, &prompt),
        )?;
        let mut answer =
            Answer { item, state, text: self.cell(row, "answer").into(), grades: Box::default() };
        let has_graders = self.columns.contains_key("grader");
        if let Some(score) = score.filter(|_| state.is_gradable()) {
            let grader =
                if has_graders { self.name(row, "grader")? } else { UNNAMED_GRADER.to_owned() };
            answer.grades = Box::new([(grader.into(), score)]);
        }
        let answers = &mut self.respondents[who].answers;
        match self.seen.entry((who as u32, item as u32)) {
            Entry::Vacant(entry) => drop(entry.insert((answers.len() as u32, row.line as u32))),
            // With nothing to tell a level's questions apart, each row is one more answer.
            Entry::Occupied(_) if !has_graders && question.is_empty() && prompt.is_empty() => {}
            Entry::Occupied(entry) => {
                let (position, line) = *entry.get();
                let merged = if has_graders {
                    merge(&mut answers[position as usize], answer)
                } else {
                    Err("repeats it".into())
                };
                return merged.map_err(|problem| {
                    ("", format!(
                        "this row has the respondent, level and question of line {line}, and {problem}. \
                         Name different answers in a `question` column, and different grades in a `grader` column."
                    ))
                });
            }
        }
        answers.push(answer);
        Ok(())
    }

    fn cell<'a>(&self, row: &'a Row, column: &str) -> &'a str {
        self.columns.get(column).map_or("", |&index| &row.cells[index])
    }

    fn name(&mut self, row: &Row, column: &'static str) -> Placed<String> {
        at(column, self.names.read(column, self.cell(row, column), row.line))
    }

    /// Their position.
    fn respondent(&mut self, row: &Row) -> Placed<usize> {
        let cell = self.cell(row, "population");
        let population =
            at("population", self.names.population(cell, row.line, self.target, self.options))?;
        let label = self.name(row, "respondent")?;
        let exclusion = match self.cell(row, "excluded").trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => Some(EXCLUDED),
            "false" | "no" | "0" | "" => None,
            other => {
                return Err((
                    "excluded",
                    format!(
                        "`{other}` does not say whether the respondent is excluded. Write true or false."
                    ),
                ));
            }
        };
        let wave = at("wave", self.names.wave(self.cell(row, "wave"), row.line, self.options))?;
        let position = *self
            .positions
            .entry((population.clone(), label.clone(), wave.clone()))
            .or_insert_with(|| {
                let place = format!("{} {}", self.unit, row.line);
                self.respondents.push(Respondent {
                    place,
                    population,
                    label,
                    wave,
                    exclusion,
                    ..Respondent::default()
                });
                self.respondents.len() - 1
            });
        match self.respondents[position].exclusion == exclusion {
            true => Ok(position),
            false => Err((
                "excluded",
                "this respondent is excluded in some rows and not in others.".into(),
            )),
        }
    }

    fn state(&self, row: &Row, score: Option<Score>) -> Parsed<AnswerState> {
        let word = self.cell(row, "state").trim().to_lowercase().replace(' ', "_");
        let is_blank =
            !self.columns.contains_key("score") && self.cell(row, "answer").trim().is_empty();
        let state = match word.as_str() {
            "" if is_blank => AnswerState::Skipped,
            "" => AnswerState::Answered,
            word => word.parse().map_err(|error| format!("the state {error}"))?,
        };
        let is_as_skipped = state == AnswerState::Skipped && score == Some(self.target.range().0);
        if score.is_some() && !state.is_gradable() && !is_as_skipped {
            return Err(format!("an answer whose state is {word} cannot have that score."));
        }
        Ok(state)
    }
}

/// A later grader's row may leave the text out.
fn merge(answer: &mut Answer, other: Answer) -> Parsed<()> {
    if answer.text.trim().is_empty() && answer.state == other.state {
        answer.text = other.text;
    } else if !other.text.trim().is_empty() && plain(&other.text) != plain(&answer.text)
        || answer.state != other.state
    {
        return Err("a different answer".into());
    }
    for (grader, _) in &other.grades {
        if answer.grades.iter().any(|(earlier, _)| earlier == grader) {
            return Err(format!("{grader} has graded that answer already"));
        }
    }
    answer.grades = [&*answer.grades, &*other.grades].concat().into();
    Ok(())
}
