//! Reads a table with a row for each respondent, as survey tools export.

use std::collections::HashMap;
use std::sync::Arc;

use quiz::Score;
use tables::{Row, Table, Text};

use super::cells::{self, Names, Parsed, UNNAMED_GRADER, plain, words};
use super::columns::{self, POPULATION, RESPONDENT, WAVE};
use super::matching::Questions;
use super::survey_tools::{ColumnKind, Marked, SurveyExport};
use super::{
    Answer, Blank, Column, Distinct, ImportOptions, Labels, Respondent, RowPlace, Rows, Target, Use,
};
use crate::model::AnswerState;
use crate::{Error, Result, token};

const UNNAMED_POPULATION: &str = "imported";
const NO_REAL_RESPONSE: &str = "The survey tool marked it as a preview, a test or spam";
const SUMMARIES: &str = "total totals sum mean median average avg maximum minimum possible out std stdev deviation \
    summe mittelwert durchschnitt gesamtdurchschnitt moyenne media média promedio";
const QUALIFIERS: &str = "overall class group grand standard dev of max points score globale générale general generale geral";
/// A heading up to this long can name its question.
const LONGEST_ID: usize = 40;

/// A column of answers, or of scores alone.
struct AskedColumn {
    column: usize,
    item: usize,
    score: Option<usize>,
}

struct WideReader<'a> {
    table: &'a Table,
    columns: &'a [Column],
    target: &'a Target,
    options: ImportOptions,
    asked: Vec<AskedColumn>,
    blank: Blank,
    id: Option<usize>,
    population: Option<usize>,
    wave: Option<usize>,
    names: Names,
    /// The lines on which each population, label and wave has been seen.
    seen: HashMap<(String, String, Option<String>), Vec<usize>>,
    grades: Distinct<Vec<(String, Score)>>,
    blanks: usize,
}

pub fn read(
    table: &Table,
    export: &SurveyExport,
    columns: &[Column],
    target: &Target,
    options: &ImportOptions,
    questions: &mut Questions<'_>,
) -> Result<Rows> {
    let (id, population) =
        (columns::only(columns, &RESPONDENT)?, columns::only(columns, &POPULATION)?);
    if options.wave.is_some() && id.is_some() && id == export.response_id() {
        return Err(Error::invalid(
            "The tool’s own id numbers its responses, so it cannot pair a person’s waves. Map a column that is \
             the same for them each time to respondent.",
        ));
    }
    let (mut options, mut remarks) = (options.clone(), Vec::new());
    if population.is_none() && options.population.is_none() {
        options.population = Some(UNNAMED_POPULATION.into());
        remarks.push(format!(
            "No column gives the population, so everyone is in \
            “{UNNAMED_POPULATION}”. You can name another."
        ));
    }
    let asked = asked(columns, questions)?;
    // Two columns for one question are versions of it, of which each respondent met one.
    let has_versions = columns.iter().any(|column| {
        matches!(column.purpose, Use::Question(_))
            && columns::only(columns, &column.purpose).is_err()
    });
    let blank = options.blank.unwrap_or(if questions.are_the_same_for_all() && !has_versions {
        Blank::Skipped
    } else {
        Blank::NotAsked
    });
    let (names, seen, grades) = Default::default();
    let mut reader = WideReader {
        table,
        columns,
        target,
        options,
        asked,
        blank,
        id,
        population,
        wave: columns::only(columns, &WAVE)?,
        names,
        seen,
        grades,
        blanks: 0,
    };
    let whole_table = token::hash(
        table
            .rows
            .iter()
            .flat_map(|row| row.cells.iter())
            .map(|cell| format!("{cell}\0"))
            .collect::<String>(),
    );
    let (summaries, rows): (Vec<_>, Vec<_>) =
        table.rows.iter().partition(|row| is_summary(row, columns));
    remarks.extend(
        summaries.iter().map(|row| {
            format!("{} {} sums up the others, and was left out.", table.unit, row.line)
        }),
    );
    if export.is_of_a_course && id.is_none() {
        refuse_second_attempts(&rows, columns)?;
    }
    let (_, highest) = target.range();
    let is_scaled = |asked: &AskedColumn| {
        asked.score.and_then(|score| columns[score].out_of).is_some_and(|out_of| out_of != highest)
    };
    remarks.extend(reader.asked.iter().any(is_scaled).then(|| {
        format!("Scores that are out of other points were scaled to be out of {highest}.")
    }));
    let respondents = rows
        .into_iter()
        .map(|row| reader.respondent(row, export, &whole_table))
        .collect::<Result<Vec<_>>>()?;

    let unreal = respondents.iter().filter(|respondent| respondent.exclusion.is_some()).count();
    remarks.extend((unreal > 0).then(|| {
        format!(
            "Responses that the tool marked as a preview, a \
        test or spam are imported as excluded: {unreal}."
        )
    }));
    remarks.extend((reader.blanks > 0).then(|| match blank {
        Blank::Skipped => format!(
            "Empty cells count as skipped questions: {}. If not everyone \
            saw every question, have them read as not-asked.",
            reader.blanks
        ),
        Blank::NotAsked => format!(
            "Empty cells are left out, as questions that were not asked: \
            {}. If everyone saw every question, have them read as skipped.",
            reader.blanks
        ),
    }));
    let has_times = columns.iter().any(|column| column.kind == ColumnKind::Time);
    let labels = match id {
        Some(_) => Labels::Ids,
        None if has_times => Labels::Times,
        None => Labels::Places,
    };
    Ok(Rows { respondents, remarks, labels })
}

/// It opens like one, and names nobody. Sum is a surname too.
fn is_summary(row: &Row, columns: &[Column]) -> bool {
    let mut filled =
        columns.iter().zip(row.cells.iter()).filter(|(_, cell)| !cell.trim().is_empty());
    let Some((column, first)) = filled.next() else { return false };
    let (said, is_in) =
        (words(first), |list: &str, own: &String| list.split_whitespace().any(|word| word == own));
    let names_someone = |(column, cell): (&Column, &str)| {
        (column.is_personal || column.purpose == RESPONDENT) && cell.contains(char::is_alphabetic)
    };
    !matches!(column.purpose, Use::Question(_) | Use::Level(_) | POPULATION)
        && said.iter().any(|own| is_in(SUMMARIES, own))
        && said.iter().all(|own| is_in(SUMMARIES, own) || is_in(QUALIFIERS, own))
        && !filled.any(names_someone)
}

/// A course's tools can give a row for each of a student's attempts.
fn refuse_second_attempts(rows: &[&Row], columns: &[Column]) -> Result<()> {
    let mut lines = HashMap::new();
    for row in rows {
        let who = Vec::from_iter(
            columns
                .iter()
                .zip(row.cells.iter())
                .filter(|(column, _)| column.is_personal)
                .map(|(_, cell)| cell),
        );
        if let Some(first) =
            lines.insert(who.clone(), row.line).filter(|_| who.iter().any(|cell| !cell.is_empty()))
        {
            return Err(Error::Invalid(format!(
                "Lines {first} and {} are the same student's. Keep one attempt for each, or map a column that tells them apart to respondent.",
                row.line
            )));
        }
    }
    Ok(())
}

fn asked(columns: &[Column], questions: &mut Questions<'_>) -> Result<Vec<AskedColumn>> {
    let mut asked = Vec::<AskedColumn>::new();
    for (index, column) in columns.iter().enumerate() {
        let refuse =
            |problem: String| Error::Invalid(format!("Column {}: {problem}", column.name()));
        let scored = match column.marked {
            Some(Marked::ScoresOf(answers)) => {
                asked.iter_mut().rfind(|asked| asked.column == answers)
            }
            _ => asked.last_mut(),
        };
        let item = match (&column.purpose, scored) {
            (Use::Question(id), _) => questions.item("", id, &column.heading),
            (Use::ScoresAlone(id), _) if questions.has_id(id) => questions.item("", id, ""),
            (Use::Level(level) | Use::ScoresAlone(level), _) => {
                questions.item(level, &own_id(column, columns, questions), &column.heading)
            }
            (Use::Score, Some(AskedColumn { score: score @ None, .. })) => {
                *score = Some(index);
                continue;
            }
            (Use::Score, _) => {
                Err("a score needs its own column of answers to its left, and that must be mapped to a question."
                    .into())
            }
            _ => continue,
        };
        let score = matches!(column.purpose, Use::ScoresAlone(_)).then_some(index);
        asked.push(AskedColumn { column: index, item: item.map_err(refuse)?, score });
    }
    if asked.is_empty() {
        let unused = columns
            .iter()
            .filter(|column| column.purpose == Use::Skip && column.kind == ColumnKind::Other);
        let unused = Vec::from_iter(unused.map(Column::name).take(20)).join(", ");
        return Err(Error::Invalid(format!(
            "No column is mapped to a question. Say which hold answers, as with --map \
             'Q2=question:ID' or --map 'Q2=level:1', or for scores alone --map 'Q2=score:ID'. Left out: {unused}."
        )));
    }
    Ok(asked)
}

/// For a question that the study does not define.
fn own_id(column: &Column, all: &[Column], questions: &Questions<'_>) -> String {
    let name = |column: &Column| plain(column.code.as_ref().unwrap_or(&column.heading));
    let is_unique = all
        .iter()
        .filter(|other| name(other).to_lowercase() == name(column).to_lowercase())
        .count()
        == 1
        && !questions.has_id(&name(column));
    match name(column).chars().count() {
        1..=LONGEST_ID if is_unique => name(column),
        // By its wording, so that it stays the same when columns are added.
        1.. if is_unique => format!(
            "{} {}",
            columns::shortened(&name(column), LONGEST_ID - 8),
            &token::hash(name(column).to_lowercase())[..6]
        ),
        _ => format!("column {}", column.letter),
    }
}

impl WideReader<'_> {
    fn respondent(
        &mut self,
        row: &Row,
        export: &SurveyExport,
        whole_table: &str,
    ) -> Result<Respondent> {
        let (place, columns) = (RowPlace { unit: self.table.unit, line: row.line }, self.columns);
        let fault = |column: Option<usize>| {
            let column = column
                .map(|index| format!(", column {}", columns[index].name()))
                .unwrap_or_default();
            move |problem: String| Error::Invalid(format!("{place}{column}: {problem}"))
        };
        let cell = self.population.map_or("", |index| &row.cells[index]);
        let population = self
            .names
            .population(cell, row.line, self.target, &self.options)
            .map_err(|problem| {
                fault(self.population)(if cell.trim().is_empty() {
                    "the population is missing. Name one for such rows, as with --population."
                        .into()
                } else {
                    problem
                })
            })?;
        let wave = self.wave.map_or("", |index| &row.cells[index]);
        let wave = self.names.wave(wave, row.line, &self.options).map_err(fault(self.wave))?;
        let label = self.label(row, (&population, &wave), whole_table).map_err(fault(self.id))?;

        let is_unfinished = export.is_unfinished(row);
        let is_filled = |asked: &AskedColumn| !row.cells[asked.column].trim().is_empty();
        let reached = if is_unfinished {
            self.asked.iter().rposition(is_filled).map_or(0, |last| last + 1)
        } else {
            self.asked.len()
        };
        let mut answers = Vec::new();
        for (position, asked) in self.asked.iter().enumerate() {
            let score = asked.score.map_or("", |index| &row.cells[index]);
            [Some(asked.column), asked.score]
                .into_iter()
                .flatten()
                .try_for_each(|column| self.table.check_no_date(row, column))?;
            let out_of = asked.score.and_then(|index| columns[index].out_of);
            let score = if export.is_skip(score) { "" } else { score };
            let score = cells::score_out_of(score, out_of, self.target.range())
                .map_err(fault(asked.score))?;
            let (item, cell) = (asked.item, &row.cells[asked.column]);
            let mut add = |state, text, score: Option<Score>| {
                let grades = Vec::from_iter(score.map(|score| (UNNAMED_GRADER.into(), score)));
                let (line, grades) = (row.line as u32, self.grades.shared(grades));
                answers.push(Answer { item, line, state, text, grades });
            };
            if export.is_skip(cell) {
                add(AnswerState::Skipped, Text::default(), None);
                continue;
            }
            if asked.score == Some(asked.column) {
                if score.is_some() {
                    add(AnswerState::Answered, Text::default(), score);
                } else if self.options.blank == Some(Blank::Skipped) {
                    add(AnswerState::Skipped, Text::default(), None);
                }
                continue;
            }
            let is_given =
                is_filled(asked) || score.is_some_and(|score| score > self.target.range().0);
            self.blanks += usize::from(!is_given && position < reached);
            let state = match self.blank {
                _ if is_given => AnswerState::Answered,
                Blank::NotAsked => continue,
                Blank::Skipped if position < reached => AnswerState::Skipped,
                Blank::Skipped => AnswerState::NotReached,
            };
            add(state, row.cells.text(asked.column), score.filter(|_| is_given));
        }
        let background = columns.iter().zip(row.cells.iter()).filter_map(|(column, cell)| {
            match &column.purpose {
                Use::Background(id) if !export.is_skip(cell) => {
                    Some((id.clone(), self.background_value(id, cell)))
                }
                _ => None,
            }
        });
        Ok(Respondent {
            place,
            population,
            label,
            wave,
            exclusion: export.is_no_real_response(row).then_some(NO_REAL_RESPONSE),
            is_unfinished,
            background: Arc::new(background.collect()),
            answers,
            ..Respondent::default()
        })
    }

    /// Without ids, a row is known by its time, and without that by its place in this very table.
    fn label(
        &mut self,
        row: &Row,
        (population, wave): (&str, &Option<String>),
        whole_table: &str,
    ) -> Parsed<String> {
        let time = self.columns.iter().position(|column| column.kind == ColumnKind::Time);
        let name = match (self.id, time) {
            (Some(index), _) => self.names.read("respondent", &row.cells[index], row.line)?,
            (None, Some(index)) => token::hash(row.cells[index].trim())[..10].to_owned(),
            (None, None) => whole_table[..10].to_owned(),
        };
        let lines =
            self.seen.entry((population.to_owned(), name.clone(), wave.clone())).or_default();
        lines.push(row.line);
        match (self.id, &lines[..]) {
            (Some(_), [first, _, ..]) => Err(format!(
                "the respondent {name} is on line {first} too. Remove one of the rows, or skip this column."
            )),
            (Some(_), _) => Ok(name),
            (None, lines) => Ok(format!("{name}-{}", lines.len())),
        }
    }

    /// A choice's value, if the cell has its label.
    fn background_value(&self, id: &str, cell: &str) -> String {
        let asked = self
            .target
            .definition()
            .into_iter()
            .flat_map(|study| &study.background)
            .filter(|asked| asked.id == id);
        let chosen = asked
            .flat_map(|asked| &asked.choices)
            .find(|choice| words(&choice.label) == words(cell));
        chosen.map_or_else(|| plain(cell), |choice| choice.value.clone())
    }
}
