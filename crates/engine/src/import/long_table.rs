//! Reads a table with a row for each answer, or for each grade.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use quiz::{Level, Score};
use serde::Serialize;
use tables::{Row, Table};
use unicode_normalization::UnicodeNormalization;

use crate::attempts::AnswerState;
use crate::runs::is_name;
use crate::{Error, Result};

const REQUIRED: [&str; 3] = ["respondent", "population", "level"];
const OPTIONAL: [&str; 7] =
    ["question", "prompt", "answer", "score", "grader", "state", "excluded"];
/// How R, pandas, SPSS and people write that a value is missing.
const MISSING: [&str; 9] = ["", "na", "n/a", "#n/a", "nan", "null", "none", "-", "."];
/// Leaving a column of one of these names unused would change the numbers.
const OTHER_NAMES: [(&str, &str); 2] = [
    (
        "grader",
        "rater annotator marker coder observer judge ta graded_by grader_id grader_name rater_id",
    ),
    ("question", "item item_id question_id qid problem task"),
];
const UNNAMED_GRADER: &str = "imported";

#[derive(Default)]
pub struct LongTable {
    pub answers: Vec<Answer>,
    /// What the user should know about how it was read.
    pub remarks: Vec<String>,
}

#[derive(Serialize)]
pub struct Answer {
    pub population: String,
    pub respondent: String,
    pub level: String,
    pub question: String,
    pub prompt: String,
    pub text: String,
    pub state: &'static str,
    pub is_excluded: bool,
    pub grades: Vec<(String, Score)>,
}

struct Reader {
    columns: HashMap<&'static str, usize>,
    range: (Score, Score),
    /// The first spelling of each name in each column, and its line.
    spellings: HashMap<(&'static str, String), (String, usize)>,
    /// Each answer's position, and its first line.
    seen: HashMap<[String; 5], (usize, usize)>,
    /// By population and respondent.
    exclusions: HashMap<(String, String), bool>,
    answers: Vec<Answer>,
}

pub fn read(bytes: &[u8], range: (Score, Score)) -> Result<LongTable> {
    let table = tables::read(bytes, &REQUIRED)?;
    let mut columns = HashMap::new();
    for name in REQUIRED.into_iter().chain(OPTIONAL) {
        columns.extend(table.column(name)?.map(|index| (name, index)));
    }
    let mut remarks = table.assumptions.clone();
    let unused = unused_columns(&table);
    if !columns.contains_key("score") && !columns.contains_key("answer") {
        return Err(Error::Invalid(format!(
            "The table needs a column named score or answer. Its columns are: {}.",
            table.columns.join(", ")
        )));
    }
    for (name, others) in OTHER_NAMES.into_iter().filter(|(name, _)| !columns.contains_key(name)) {
        if let Some(other) = others.split(' ').find(|other| unused.contains(other)) {
            return Err(Error::Invalid(format!(
                "If the column {other} names the {name}, rename it to {name}. If not, remove it."
            )));
        }
    }
    if !unused.is_empty() {
        remarks.push(format!("These columns were not used: {}.", unused.join(", ")));
    }
    let mut reader = Reader {
        columns,
        range,
        spellings: HashMap::new(),
        seen: HashMap::new(),
        exclusions: HashMap::new(),
        answers: Vec::new(),
    };
    for row in &table.rows {
        reader
            .add(row)
            .map_err(|problem| Error::Invalid(format!("Line {}: {problem}", row.line)))?;
    }
    if reader.answers.is_empty() {
        return Err(Error::invalid("The table has a header but no rows."));
    }
    Ok(LongTable { answers: reader.answers, remarks })
}

fn unused_columns(table: &Table) -> Vec<&str> {
    let names = table.columns.iter().map(String::as_str);
    names
        .filter(|name| !name.is_empty() && !REQUIRED.contains(name) && !OPTIONAL.contains(name))
        .collect()
}

type Outcome<T> = std::result::Result<T, String>;

impl Reader {
    fn add(&mut self, row: &Row) -> Outcome<()> {
        let score = self.score(row)?;
        let state = self.state(row, score)?;
        let mut answer = Answer {
            population: self.name(row, "population")?,
            respondent: self.name(row, "respondent")?,
            level: self.name(row, "level")?,
            question: if self.cell(row, "question").trim().is_empty() {
                String::new()
            } else {
                self.name(row, "question")?
            },
            prompt: self.cell(row, "prompt").trim().nfc().collect(),
            text: self.cell(row, "answer").to_owned(),
            state: state.word(),
            is_excluded: false,
            grades: Vec::new(),
        };
        answer.is_excluded = self.exclusion(row, &answer)?;
        let has_graders = self.columns.contains_key("grader");
        if let Some(score) = score.filter(|_| state.is_gradable()) {
            let grader =
                if has_graders { self.name(row, "grader")? } else { UNNAMED_GRADER.to_owned() };
            answer.grades.push((grader, score));
        }
        // With nothing to tell a level's questions apart, each row is one more answer.
        if !has_graders && answer.question.is_empty() && answer.prompt.is_empty() {
            self.answers.push(answer);
            return Ok(());
        }
        let key = [
            &answer.population,
            &answer.respondent,
            &answer.level,
            &answer.question,
            &answer.prompt,
        ];
        match self.seen.entry(key.map(String::clone)) {
            Entry::Vacant(entry) => {
                entry.insert((self.answers.len(), row.line));
                self.answers.push(answer);
                Ok(())
            }
            Entry::Occupied(entry) => {
                let (position, line) = *entry.get();
                let problem = if has_graders {
                    merge(&mut self.answers[position], answer).err()
                } else {
                    Some("repeats it".into())
                };
                problem.map_or(Ok(()), |problem| Err(format!(
                    "this row has the respondent, level and question of line {line}, and {problem}. \
                     Name different answers in a `question` column, and different grades in a `grader` column."
                )))
            }
        }
    }

    fn cell<'a>(&self, row: &'a Row, column: &str) -> &'a str {
        self.columns.get(column).map_or("", |&index| &row.cells[index])
    }

    /// Two spellings of one name would silently split a group in two.
    fn name(&mut self, row: &Row, column: &'static str) -> Outcome<String> {
        let mut name = plain(self.cell(row, column));
        if column == "level" {
            name = plain_level(name);
        }
        // A control group may well be called none.
        if ["population", "level"].contains(&column)
            && ["na", "n/a", "#n/a", "nan"].contains(&name.to_lowercase().as_str())
        {
            return Err(format!("the {column} is missing."));
        }
        if !is_name(&name) {
            return Err(format!("the {column} needs 1 to 200 characters."));
        }
        let (first, line) =
            self.spellings.entry((column, name.to_lowercase())).or_insert((name.clone(), row.line));
        if *first != name {
            return Err(format!(
                "the {column} `{name}` differs only in letter case from `{first}` on line {line}. \
                 Spell them alike if they are the same, or rename one."
            ));
        }
        Ok(name)
    }

    /// A missing score is never a 0.
    fn score(&self, row: &Row) -> Outcome<Option<Score>> {
        let text = self.cell(row, "score").trim();
        if MISSING.contains(&text.to_lowercase().as_str()) {
            return Ok(None);
        }
        // Scores are below 1,000, so a comma can only be a decimal one. `1/2` could be ½ or 1 out of 2.
        let number = text.replace(',', ".").replace('−', "-").parse().ok().and_then(Score::nearest);
        let score = number
            .ok_or_else(|| format!("the score `{text}` is not a number such as 2 or 0.5."))?;
        let (lowest, highest) = self.range;
        if !(lowest..=highest).contains(&score) {
            return Err(format!(
                "the score {text} is outside {} to {}. If the scale is another, give --min-score and --max-score.",
                lowest.to_f64(),
                highest.to_f64()
            ));
        }
        Ok(Some(score))
    }

    fn exclusion(&mut self, row: &Row, answer: &Answer) -> Outcome<bool> {
        let is_excluded = match self.cell(row, "excluded").trim().to_lowercase().as_str() {
            "true" | "yes" | "1" => true,
            "false" | "no" | "0" | "" => false,
            other => {
                return Err(format!(
                    "`{other}` does not say whether the respondent is excluded. Write true or false."
                ));
            }
        };
        match *self
            .exclusions
            .entry((answer.population.clone(), answer.respondent.clone()))
            .or_insert(is_excluded)
        {
            earlier if earlier == is_excluded => Ok(is_excluded),
            _ => Err("this respondent is excluded in some rows and not in others.".into()),
        }
    }

    fn state(&self, row: &Row, score: Option<Score>) -> Outcome<AnswerState> {
        let word = self.cell(row, "state").trim().to_lowercase().replace(' ', "_");
        let is_blank =
            !self.columns.contains_key("score") && self.cell(row, "answer").trim().is_empty();
        let state = match word.as_str() {
            "" if is_blank => AnswerState::Skipped,
            "" => AnswerState::Answered,
            word => word.parse().map_err(|error| format!("the state {error}"))?,
        };
        let is_as_skipped = state == AnswerState::Skipped && score == Some(self.range.0);
        if score.is_some() && !state.is_gradable() && !is_as_skipped {
            return Err(format!("an answer whose state is {word} cannot have that score."));
        }
        Ok(state)
    }
}

/// Without the differences that do not show.
fn plain(text: &str) -> String {
    text.nfkc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Spreadsheets write `4` as `4.0` or `04`, and people write `4a` as `4A`.
fn plain_level(name: String) -> String {
    let lower = name.to_lowercase();
    let whole =
        lower.split_once('.').filter(|(_, decimals)| decimals.bytes().all(|digit| digit == b'0'));
    match whole.map_or(lower.as_str(), |(whole, _)| whole).parse::<u32>().ok() {
        Some(number) => number.to_string(),
        None if Level::pool_of(&lower).is_some() => lower,
        None => name,
    }
}

/// A later grader's row may leave the text out.
fn merge(answer: &mut Answer, other: Answer) -> Outcome<()> {
    if answer.text.trim().is_empty() && answer.state == other.state {
        answer.text = other.text;
    } else if !other.text.trim().is_empty() && plain(&other.text) != plain(&answer.text)
        || answer.state != other.state
    {
        return Err("a different answer".into());
    }
    for (grader, score) in other.grades {
        if answer.grades.iter().any(|(earlier, _)| *earlier == grader) {
            return Err(format!("{grader} has graded that answer already"));
        }
        answer.grades.push((grader, score));
    }
    Ok(())
}
