//! What each column is for, and how the user corrects that.

use std::fmt;

use tables::letters;

use super::cells::plain_level;
use super::survey_tools::{ColumnKind, Marked};
use crate::{Error, Result};

const MOST_NAMED: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub enum Use {
    Skip,
    /// It may name the grader or the question, which the user must say.
    Undecided,
    /// A long table's column of that name, or a wide one's `respondent` or `population`.
    Named(&'static str),
    /// The score of the nearest answer to its left.
    Score,
    /// The scores alone of the question with this id, or else of its own question at this level.
    ScoresAlone(String),
    Question(String),
    /// A question that the study does not define, at this level.
    Level(String),
    Background(String),
}

pub const RESPONDENT: Use = Use::Named("respondent");
pub const WAVE: Use = Use::Named("wave");
pub const POPULATION: Use = Use::Named("population");

#[derive(Debug, Clone)]
pub struct Column {
    pub letter: String,
    pub code: Option<String>,
    pub heading: String,
    /// The start of its first value.
    pub sample: String,
    /// It seems to say who or where someone is.
    pub is_personal: bool,
    pub purpose: Use,
    /// The user has set its purpose.
    pub(super) is_chosen: bool,
    pub(super) kind: ColumnKind,
    pub(super) marked: Option<Marked>,
    pub(super) out_of: Option<quiz::Score>,
}

impl fmt::Display for Use {
    /// As `--map` takes it.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Skip => formatter.write_str("skip"),
            Self::Named(name) => formatter.write_str(name),
            Self::Score => formatter.write_str("score"),
            Self::Undecided => formatter.write_str("undecided"),
            Self::ScoresAlone(id) => write!(formatter, "score:{id}"),
            Self::Question(id) => write!(formatter, "question:{id}"),
            Self::Level(id) => write!(formatter, "level:{id}"),
            Self::Background(id) => write!(formatter, "background:{id}"),
        }
    }
}

impl Column {
    /// Such as `R (Q1)`.
    pub fn name(&self) -> String {
        format!("{} ({})", self.letter, shortened(self.code.as_ref().unwrap_or(&self.heading), 40))
    }
}

pub fn shortened(text: &str, length: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(length).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

pub fn correct(columns: &mut [Column], uses: &[Use], mapping: &[(String, String)]) -> Result<()> {
    // A new study has whatever levels its columns are given.
    let takes_any_level = !uses.iter().any(|purpose| matches!(purpose, Use::Question(_)))
        && uses.contains(&Use::Score);
    for (name, wanted) in mapping {
        let is_wanted = |purpose: &&Use| purpose.to_string().eq_ignore_ascii_case(wanted);
        let by_id = || {
            uses.iter().find(
                |purpose| matches!(purpose, Use::Question(id) if id.eq_ignore_ascii_case(wanted)),
            )
        };
        let new_level = || match wanted.split_once(':').filter(|_| takes_any_level)? {
            ("level", level) => Some(Use::Level(plain_level(level))),
            ("score", level) => Some(Use::ScoresAlone(plain_level(level))),
            _ => None,
        };
        let purpose =
            uses.iter().find(is_wanted).or_else(by_id).cloned().or_else(new_level).ok_or_else(
                || {
                    let known: Vec<String> = uses.iter().map(Use::to_string).collect();
                    Error::Invalid(format!(
                        "A column cannot be mapped to `{wanted}`. It can be one of: {}.",
                        known.join(", ")
                    ))
                },
            )?;
        let index = position(columns, name)?;
        // There is one of each of these, so a correction takes the place of the guess.
        for other in columns.iter_mut().filter(|other| {
            matches!(purpose, Use::Named(_)) && other.purpose == purpose && !other.is_chosen
        }) {
            other.purpose = Use::Skip;
        }
        (columns[index].purpose, columns[index].is_chosen) = (purpose, true);
    }
    Ok(())
}

/// By heading, else by letter. `#C` is a letter even if a heading is `C`.
fn position(columns: &[Column], name: &str) -> Result<usize> {
    let is_named = |column: &Column| {
        column
            .code
            .iter()
            .chain([&column.heading])
            .any(|own| tables::column_name(own) == tables::column_name(name))
    };
    let named: Vec<usize> = (0..columns.len())
        .filter(|&index| !name.starts_with('#') && is_named(&columns[index]))
        .collect();
    match named[..] {
        [index] => Ok(index),
        [first, second, ..] => Err(Error::Invalid(format!(
            "Columns {} and {} are both named {name}. Give the letter of the one that you mean.",
            letters(first),
            letters(second)
        ))),
        [] => {
            let found = columns.iter().position(|column| {
                column.letter.eq_ignore_ascii_case(name.trim_start_matches('#'))
            });
            found.ok_or_else(|| {
                Error::Invalid(format!(
                    "The table has no column {name}. Give its heading or its letter."
                ))
            })
        }
    }
}

/// The one column with this purpose, if there is one.
pub fn only(columns: &[Column], purpose: &Use) -> Result<Option<usize>> {
    let mut found = (0..columns.len()).filter(|&index| columns[index].purpose == *purpose);
    match (found.next(), found.next()) {
        (Some(first), Some(second)) => Err(Error::Invalid(format!(
            "Columns {} and {} both give the {purpose}. Leave one out.",
            columns[first].name(),
            columns[second].name()
        ))),
        (first, _) => Ok(first),
    }
}

pub fn remarks(columns: &[Column]) -> impl Iterator<Item = String> {
    let about = |opening: &str, is_meant: fn(&Column) -> bool| {
        let names: Vec<String> =
            columns.iter().filter(|column| is_meant(column)).map(Column::name).collect();
        let more = if names.len() > MOST_NAMED {
            format!(" and {} more", names.len() - MOST_NAMED)
        } else {
            String::new()
        };
        (!names.is_empty()).then(|| {
            format!("{opening}: {}{more}.", names[..names.len().min(MOST_NAMED)].join(", "))
        })
    };
    [
        about("These columns could identify someone, and were dropped", |column| {
            column.is_personal && column.purpose == Use::Skip
        }),
        about("These columns could identify someone, but are kept", |column| {
            column.is_personal && column.purpose != Use::Skip
        }),
        about("These columns were read as scores, and not as answers", |column| {
            matches!(column.purpose, Use::ScoresAlone(_)) && !column.is_chosen
        }),
        about("These columns were not used; map any that holds answers", |column| {
            matches!(column.purpose, Use::Skip | Use::Undecided)
                && !column.is_personal
                && !column.sample.is_empty()
                && column.kind == ColumnKind::Other
        }),
        about("These columns are empty, and were left out", |column| {
            column.purpose == Use::Skip
                && !column.is_personal
                && column.sample.is_empty()
                && !column.heading.is_empty()
                && column.kind == ColumnKind::Other
        }),
        about(
            "These columns hold the tool's scores, and count only if you map them to score",
            |column| {
                column.purpose == Use::Skip
                    && !column.is_chosen
                    && matches!(column.marked, Some(Marked::ScoresOf(_)))
            },
        ),
    ]
    .into_iter()
    .flatten()
}
