//! Brings in answers or grades that were collected elsewhere: into a study, or as a new one.

mod cells;
mod columns;
mod definition;
mod guess;
mod long_table;
mod matching;
mod personal;
mod rows;
mod storing;
mod survey_tools;
pub mod uploads;
mod wide_table;

pub use columns::{Column, Use};
pub use storing::{Stored, already_stored, store, warnings};

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{Conditions, Definition, Item, Score};
use serde::Serialize;
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::db::json;
use crate::error::ensure;
use crate::model::{AnswerState, Study};
use crate::{Error, Result, off_thread, token, word};
use matching::Questions;
use survey_tools::SurveyExport;

#[derive(Clone)]
pub enum Target {
    /// `range` is the lowest and the highest score.
    New {
        name: String,
        range: (Score, Score),
    },
    Existing(Arc<Study>),
}

/// What an empty cell of a wide table means.
#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum Blank {
    Skipped,
    NotAsked,
}

/// What is left out is guessed.
#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// The name to list it under.
    pub file: String,
    pub sheet: Option<String>,
    /// For rows that name none.
    pub population: Option<String>,
    pub blank: Option<Blank>,
    /// Columns, by heading or by letter, and what each is for.
    pub mapping: Vec<(String, String)>,
}

impl ImportOptions {
    /// If the mapping has a use that only one shape of table has.
    fn asks_for_wide(&self) -> Option<bool> {
        self.mapping.iter().find_map(|(_, purpose)| match purpose.to_lowercase().as_str() {
            "answer" | "level" | "question" | "grader" => Some(false),
            other => other.contains(':').then_some(true),
        })
    }
}

/// How a file was read. The columns are known even if the rows have a fault, so that a wrong guess
/// can be corrected.
pub struct Preview {
    /// Such as `a Qualtrics export`.
    pub shape: &'static str,
    pub is_wide: bool,
    pub columns: Vec<Column>,
    /// All that a column could be for.
    pub uses: Vec<Use>,
    pub import: Result<Import>,
}

/// A table that has been read and checked, and can be stored.
pub struct Import {
    target: Target,
    file: String,
    /// The study file of a new study.
    source: Option<String>,
    items: Vec<Item>,
    respondents: Vec<Respondent>,
    labels: Labels,
    /// The same for the same answers, however the file was saved.
    content_hash: String,
    pub summary: ImportSummary,
}

#[derive(Debug, PartialEq)]
pub struct ImportSummary {
    /// Each with its number of respondents.
    pub populations: BTreeMap<String, usize>,
    pub levels: Vec<String>,
    pub answers: usize,
    pub grades: usize,
    pub ungraded: usize,
    pub skipped: usize,
    pub remarks: Vec<String>,
}

/// What a reader makes of a table.
#[derive(Default)]
struct Rows {
    respondents: Vec<Respondent>,
    remarks: Vec<String>,
    labels: Labels,
}

/// Where the respondents' labels come from. All but ids may differ when the table is saved again.
#[derive(Clone, Copy, Default, PartialEq)]
enum Labels {
    #[default]
    Ids,
    Times,
    Places,
}

#[derive(Default)]
struct Respondent {
    /// Such as `Line 4`.
    place: String,
    population: String,
    label: String,
    exclusion: Option<&'static str>,
    is_unfinished: bool,
    background: BTreeMap<String, String>,
    conditions: Conditions,
    answers: Vec<Answer>,
    /// A hash of the answers, made once all rows are read.
    fingerprint: String,
}

#[derive(Serialize)]
struct Answer {
    /// Its position among the import's items.
    #[serde(skip)]
    item: usize,
    state: AnswerState,
    text: String,
    grades: Vec<(String, Score)>,
}

impl Target {
    pub fn name(&self) -> &str {
        match self {
            Self::New { name, .. } => name,
            Self::Existing(study) => &study.name,
        }
    }

    fn definition(&self) -> Option<&Definition> {
        match self {
            Self::New { .. } => None,
            Self::Existing(study) => Some(&study.definition),
        }
    }

    fn range(&self) -> (Score, Score) {
        match self {
            Self::New { range, .. } => *range,
            Self::Existing(study) => study.definition.score_range(),
        }
    }
}

/// Stores nothing. A large file takes a while, so a server calls `read_apart`.
pub fn read(target: &Target, bytes: &[u8], options: &ImportOptions) -> Result<Preview> {
    let (lowest, highest) = target.range();
    ensure(lowest < highest, "The lowest score must be below the highest.")?;
    ensure(
        [lowest, highest].iter().all(|score| score.to_f64().abs() < 1000.0),
        "Scores must lie between −999 and 999.",
    )?;
    let mut questions = Questions::of(target.definition())?;
    let is_known = |name: &str| {
        long_table::is_column(name) || survey_tools::is_known(name) || questions.has_id(name)
    };
    let mut table = tables::read(bytes, options.sheet.as_deref(), &is_known)?;
    let is_wide = options
        .asks_for_wide()
        .unwrap_or_else(|| survey_tools::is_export(&table) || !long_table::is_long(&table));
    let export = if is_wide {
        SurveyExport::take_header(&mut table)
    } else {
        SurveyExport::plain(&table, "a table with a row for each answer")
    };
    let (mut columns, uses) = guess::columns(&table, &export, is_wide.then_some(&questions));
    columns::correct(&mut columns, &uses, &options.mapping)?;
    let rows = match is_wide {
        _ if table.rows.is_empty() => Err(Error::invalid("The table has a header but no rows.")),
        true => wide_table::read(&table, &export, &columns, target, options, &mut questions),
        false => long_table::read(&table, &columns, target, options, &mut questions),
    };
    let import = rows.and_then(|mut rows| {
        rows.remarks
            .splice(0..0, table.assumptions.iter().cloned().chain(columns::remarks(&columns)));
        Import::new(target, &options.file, rows, questions)
    });
    Ok(Preview { shape: export.shape, is_wide, columns, uses, import })
}

pub async fn read_apart(target: Target, bytes: Vec<u8>, options: ImportOptions) -> Result<Preview> {
    off_thread(move || read(&target, &bytes, &options)).await?
}

impl Import {
    fn new(target: &Target, file: &str, rows: Rows, questions: Questions<'_>) -> Result<Self> {
        let Rows { mut respondents, mut remarks, labels } = rows;
        remarks.extend(questions.remark());
        for respondent in &mut respondents {
            respondent.conditions =
                questions.conditions_of(respondent.answers.iter().map(|answer| answer.item));
        }
        let items = questions.into_items();
        for respondent in &mut respondents {
            respondent.fingerprint = respondent.hash_answers(&items)?;
        }
        let answers = || respondents.iter().flat_map(|respondent| &respondent.answers);
        let levels = definition::levels(&items);
        let source = match target {
            Target::New { name, range } => {
                Some(definition::study_file(name, &levels, answers(), *range))
            }
            Target::Existing(_) => None,
        };
        source
            .as_deref()
            .map(Definition::parse)
            .transpose()
            .map_err(|error| Error::from(error).without_line())?;

        let mut populations = BTreeMap::new();
        let mut contents = Vec::new();
        for respondent in &respondents {
            *populations.entry(respondent.population.clone()).or_default() += 1;
            let who = (
                (labels == Labels::Ids).then_some(&respondent.population),
                (labels != Labels::Places).then_some(&respondent.label),
            );
            contents.push(json(&(who, &respondent.fingerprint))?);
        }
        contents.sort();
        let summary = ImportSummary {
            populations,
            levels,
            answers: answers().count(),
            grades: answers().map(|answer| answer.grades.len()).sum(),
            ungraded: answers()
                .filter(|answer| answer.grades.is_empty() && answer.state.is_gradable())
                .count(),
            skipped: answers().filter(|answer| answer.state == AnswerState::Skipped).count(),
            remarks,
        };
        let content_hash = token::hash(contents.concat());
        Ok(Self {
            target: target.clone(),
            file: file.chars().take(200).collect(),
            source,
            items,
            respondents,
            labels,
            content_hash,
            summary,
        })
    }
}

impl Respondent {
    /// It leaves out the wording, which changes with the study's, and the order of rows.
    fn hash_answers(&self, items: &[Item]) -> Result<String> {
        let written = |answer: &Answer| {
            json(&(&items[answer.item].level, items[answer.item].question.to_lowercase(), answer))
        };
        let mut answers = self.answers.iter().map(written).collect::<Result<Vec<String>>>()?;
        answers.sort();
        Ok(token::hash(answers.concat()))
    }
}
