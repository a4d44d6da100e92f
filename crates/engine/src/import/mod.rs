//! Brings in answers or grades that were collected elsewhere: into a study, or as a new one.

mod cells;
mod columns;
mod course_tools;
mod definition;
mod grades;
mod guess;
mod long_table;
mod matching;
mod newcomers;
mod order;
mod personal;
mod reasons;
mod respondents;
mod rows;
mod storing;
mod survey_tools;
pub mod uploads;
mod warnings;
mod wide_table;

pub use columns::{Column, Use};
pub use storing::{Stored, already_stored, store};
pub use warnings::warnings;

use std::collections::BTreeMap;
use std::sync::Arc;

use quiz::{Definition, Item, Score};
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::db::json;
use crate::error::ensure;
use crate::model::{AnswerState, Study};
use crate::{Error, Lane, Result, token, word};
use matching::Questions;
use respondents::{Answer, Distinct, Respondent, RowPlace};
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

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum TableShape {
    /// A row for each respondent.
    Wide,
    /// A row for each answer.
    Long,
}

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum Who {
    People,
    Models,
}

/// What is left out is guessed.
#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// The name to list it under.
    pub file: String,
    pub sheet: Option<String>,
    /// For rows that name none.
    pub population: Option<String>,
    pub wave: Option<String>,
    pub respondents: Option<Who>,
    pub shape: Option<TableShape>,
    pub blank: Option<Blank>,
    /// Columns, by heading or by letter, and what each is for.
    pub mapping: Vec<(String, String)>,
}

impl ImportOptions {
    /// If it says so, or the mapping has a use that only one shape of table has.
    fn asks_for_wide(&self) -> Option<bool> {
        if let Some(shape) = self.shape {
            return Some(shape == TableShape::Wide);
        }
        self.mapping.iter().find_map(|(_, purpose)| match purpose.to_lowercase().as_str() {
            "answer" | "level" | "question" | "grader" | "answer_id" => Some(false),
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
    /// In place of respondents, for answers that the study has.
    grades: Vec<grades::GivenGrade>,
    who: Option<Who>,
    /// The user said who they are, so it holds for those who were imported before too.
    is_who_given: bool,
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

    /// Hypotheses on all people or on each model pass over those who are not known to be either.
    fn remark_on(&self, who: Option<Who>, respondents: &[Respondent]) -> Option<String> {
        let study =
            self.definition().filter(|study| who.is_none() && !study.hypotheses.is_empty())?;
        let choices = study.population_question().into_iter().flat_map(|asked| &asked.choices);
        let known = Vec::from_iter(
            choices
                .map(|choice| &choice.value)
                .chain(study.groups.keys())
                .chain(&study.populations.models),
        );
        let unknown =
            respondents.iter().find(|respondent| !known.contains(&&respondent.population))?;
        Some(format!(
            "Nothing says whether {} are people or models, so tests of “all people” and “each model” leave them out. \
             Say which, as with --respondents people.",
            unknown.population
        ))
    }

    fn range(&self) -> (Score, Score) {
        match self {
            Self::New { range, .. } => *range,
            Self::Existing(study) => study.definition.score_range(),
        }
    }
}

/// Stores nothing. A large file takes a while, so a server calls `read_apart`.
pub fn read(target: &Target, file: impl Into<Vec<u8>>, options: &ImportOptions) -> Result<Preview> {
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
    let mut table = tables::read(file, options.sheet.as_deref(), &is_known)?;
    let is_wide = options
        .asks_for_wide()
        .unwrap_or_else(|| survey_tools::is_export(&table) || !long_table::is_long(&table));
    let export = if is_wide {
        SurveyExport::take_header(&mut table)
    } else {
        SurveyExport::plain(&table, "a table with a row for each answer")
    };
    if table.columns.iter().any(|name| name == "answer_id") {
        let is_guarded = |cell: &str| cells::unguarded(cell) != cell;
        for row in table.rows.iter_mut().filter(|row| row.cells.iter().any(is_guarded)) {
            row.cells = row.cells.iter().map(cells::unguarded).collect();
        }
    }
    let (mut columns, uses) =
        guess::columns(&table, &export, target, is_wide.then_some(&questions));
    columns::correct(&mut columns, &uses, &options.mapping)?;
    if target.definition().is_some()
        && columns.iter().any(|column| column.purpose == grades::ANSWER_ID)
    {
        let grades = long_table::check_decided(&table, &columns)
            .and_then(|()| grades::read(&table, &columns, target.range()));
        let import = grades.and_then(|grades| {
            let mut import = Import::new(target, options, None, Rows::default(), questions)?;
            (import.summary.grades, import.summary.remarks) = (grades.len(), table.assumptions);
            Ok(Import { grades, ..import })
        });
        return Ok(Preview {
            shape: "grades for answers that the study has",
            is_wide,
            columns,
            uses,
            import,
        });
    }
    let rows = match is_wide {
        _ if table.rows.is_empty() => Err(Error::invalid("The table has a header but no rows.")),
        true => wide_table::read(&table, &export, &columns, target, options, &mut questions),
        false => long_table::read(&mut table, &columns, target, options, &mut questions),
    };
    let import = rows.and_then(|mut rows| {
        rows.remarks
            .splice(0..0, table.assumptions.iter().cloned().chain(columns::remarks(&columns)));
        let usual = (is_wide && export.is_from_a_tool()).then_some(Who::People);
        Import::new(target, options, options.respondents.or(usual), rows, questions)
    });
    Ok(Preview { shape: export.shape, is_wide, columns, uses, import })
}

pub async fn read_apart(target: Target, bytes: Vec<u8>, options: ImportOptions) -> Result<Preview> {
    Lane::Tables.run(move || read(&target, bytes, &options)).await?
}

impl Import {
    /// What it would add, in the singular.
    pub fn noun(&self) -> &'static str {
        if self.grades.is_empty() { "respondent" } else { "grade" }
    }

    fn new(
        target: &Target,
        options: &ImportOptions,
        who: Option<Who>,
        rows: Rows,
        questions: Questions<'_>,
    ) -> Result<Self> {
        let Rows { mut respondents, mut remarks, labels } = rows;
        remarks.extend(questions.remark());
        let has_waves = respondents.iter().any(|respondent| respondent.wave.is_some());
        ensure(
            !has_waves || !target.definition().is_some_and(|study| study.has_factor("wave")),
            "The study has a condition or a background question named wave, so it can have no waves.",
        )?;
        ensure(
            !has_waves || labels == Labels::Ids,
            "A person’s waves are paired by their id, so map a column to respondent.",
        )?;
        remarks.extend(target.remark_on(who, &respondents));
        let mut conditions = Distinct::default();
        for respondent in &mut respondents {
            let items = respondent.answers.iter().map(|answer| answer.item);
            respondent.conditions = conditions.shared(questions.conditions_of(items));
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
            contents.push(
                json(&(who, respondent.fingerprint.stored()))?
                    + respondent.wave.as_deref().unwrap_or_default(),
            );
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
            file: options.file.chars().take(200).collect(),
            source,
            items,
            respondents,
            grades: Vec::new(),
            who,
            is_who_given: options.respondents.is_some(),
            labels,
            content_hash,
            summary,
        })
    }
}
