//! Reads a table with a row for each answer, or for each grade.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use quiz::Score;
use tables::{Row, Table};
use unicode_normalization::UnicodeNormalization;

use super::cells::{self, Names, Parsed, UNNAMED_GRADER, plain};
use super::matching::Questions;
use super::{
    Answer, Column, Distinct, ImportOptions, Respondent, RowPlace, Rows, Target, Use, columns,
    course_tools,
};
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
/// Looking through so many of a respondent's answers is quick, and needs no memory.
const FIRST_FEW: usize = 32;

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
    positions: HashMap<Box<str>, usize>,
    /// By respondent and item, the position of each answer that is not among their first few.
    later_answers: HashMap<(u32, u32), u32>,
    grades: Distinct<Vec<(String, Score)>>,
    /// For every respondent's background and conditions.
    nothing: Arc<BTreeMap<String, String>>,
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

/// It takes the rows, so that they are freed once they are read.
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
    let (names, positions, later_answers, grades, nothing, respondents) = Default::default();
    let mut reader = LongReader {
        columns,
        target,
        options,
        questions,
        names,
        unit: table.unit,
        out_of: table.columns.iter().position(|name| OUT_OF.contains(&name.as_str())),
        positions,
        later_answers,
        grades,
        nothing,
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
        let has_graders = self.columns.contains_key("grader");
        let mut grades = Vec::new();
        if let Some(score) = score.filter(|_| state.is_gradable()) {
            let grader =
                if has_graders { self.name(row, "grader")? } else { UNNAMED_GRADER.to_owned() };
            grades.push((grader, score));
        }
        let text = self.columns.get("answer").map(|&index| row.cells.text(index));
        let (text, grades) = (text.unwrap_or_default(), self.grades.shared(grades));
        let answer = Answer { item, line: row.line as u32, state, text, grades };
        // With nothing to tell a level's questions apart, each row is one more answer.
        let is_one_more = !has_graders && question.is_empty() && prompt.is_empty();
        let Some(position) = self.earlier(who, item).filter(|_| !is_one_more) else {
            self.push(who, answer);
            return Ok(());
        };
        let earlier = &mut self.respondents[who].answers[position];
        let merged = match has_graders {
            true => merge(earlier, answer, &mut self.grades),
            false => Err("repeats it".into()),
        };
        merged.map_err(|problem| {
            ("", format!(
                "this row has the respondent, level and question of line {}, and {problem}. \
                 Name different answers in a `question` column, and different grades in a `grader` column.",
                earlier.line
            ))
        })
    }

    /// The position of their first answer to the item.
    fn earlier(&self, who: usize, item: usize) -> Option<usize> {
        let mut first_few = self.respondents[who].answers.iter().take(FIRST_FEW);
        let later = || self.later_answers.get(&(who as u32, item as u32));
        let position = first_few.position(|answer| answer.item == item);
        position.or_else(|| later().map(|&position| position as usize))
    }

    fn push(&mut self, who: usize, answer: Answer) {
        let answers = &mut self.respondents[who].answers;
        if answers.len() >= FIRST_FEW {
            let key = (who as u32, answer.item as u32);
            self.later_answers.entry(key).or_insert(answers.len() as u32);
        } else {
            // A short list that doubled would leave much room to spare.
            answers.reserve_exact(1);
        }
        answers.push(answer);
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
        // No name has a line break.
        let key = [&*population, &label, wave.as_deref().unwrap_or_default()].join("\n");
        let position = *self.positions.entry(key.into()).or_insert_with(|| {
            self.respondents.push(Respondent {
                place: RowPlace { unit: self.unit, line: row.line },
                population,
                label,
                wave,
                exclusion,
                is_unfinished: false,
                background: self.nothing.clone(),
                conditions: self.nothing.clone(),
                answers: Vec::new(),
                fingerprint: Default::default(),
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
fn merge(
    answer: &mut Answer,
    other: Answer,
    grades: &mut Distinct<Vec<(String, Score)>>,
) -> Parsed<()> {
    if answer.text.trim().is_empty() && answer.state == other.state {
        answer.text = other.text;
    } else if !other.text.trim().is_empty() && plain(&other.text) != plain(&answer.text)
        || answer.state != other.state
    {
        return Err("a different answer".into());
    }
    for (grader, _) in other.grades.iter() {
        if answer.grades.iter().any(|(earlier, _)| earlier == grader) {
            return Err(format!("{grader} has graded that answer already"));
        }
    }
    answer.grades = grades.shared([&answer.grades[..], &other.grades[..]].concat());
    Ok(())
}
