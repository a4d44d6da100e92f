//! The first guess at what each column is for.

use tables::{Table, letters};

use super::cells::{plain_level, words};
use super::columns::{POPULATION, RESPONDENT, shortened};
use super::matching::Questions;
use super::personal::holds_addresses;
use super::survey_tools::{ColumnKind, GOOGLE, Heading, SurveyExport};
use super::{Column, Use, long_table};

const SAMPLE_LENGTH: usize = 80;
const USUAL_LEVELS: [&str; 9] = ["1", "2", "3", "4", "4a", "4b", "5", "5a", "5b"];

/// `questions` is given for a wide table. With the columns come the uses that they can have.
pub fn columns(
    table: &Table,
    export: &SurveyExport,
    questions: Option<&Questions<'_>>,
) -> (Vec<Column>, Vec<Use>) {
    let mut columns = Vec::<Column>::new();
    for (index, heading) in export.headings.iter().enumerate() {
        let has_addresses = holds_addresses(table, index);
        let is_personal = has_addresses || heading.is_personal();
        let purpose = match questions {
            Some(questions) if !has_addresses => guess_wide(heading, questions),
            Some(_) => Use::Skip,
            None => long_table::COLUMNS
                .into_iter()
                .find(|name| *name == table.columns[index])
                .map_or(Use::Skip, Use::Named),
        };
        let first =
            table.rows.iter().map(|row| row.cells[index].trim()).find(|cell| !cell.is_empty());
        // Google gives no id, so there it is one that people typed.
        let is_typed_id = purpose == RESPONDENT && export.shape == GOOGLE;
        let is_unwanted = match purpose {
            Use::Level(_) => first.is_none() || heading.text.is_empty(),
            RESPONDENT => {
                questions.is_some()
                    && (is_typed_id || columns.iter().any(|earlier| earlier.purpose == RESPONDENT))
            }
            _ => false,
        };
        columns.push(Column {
            letter: letters(index),
            code: heading.code.clone(),
            heading: heading.text.clone(),
            sample: shortened(first.unwrap_or_default(), SAMPLE_LENGTH),
            is_personal: is_typed_id || is_personal && (has_addresses || purpose == Use::Skip),
            purpose: if is_unwanted { Use::Skip } else { purpose },
            is_chosen: false,
            kind: heading.kind(),
        });
    }
    if let Some(questions) = questions {
        keep_the_likeliest(&mut columns, table, export, questions);
    }
    let uses = match questions {
        Some(questions) => wide_uses(questions, &columns),
        None => [Use::Skip].into_iter().chain(long_table::COLUMNS.map(Use::Named)).collect(),
    };
    (columns, uses)
}

/// Two columns for one question are versions of it only if nobody filled both.
fn keep_the_likeliest(
    columns: &mut [Column],
    table: &Table,
    export: &SurveyExport,
    questions: &Questions<'_>,
) {
    let mut ranked: Vec<(usize, f64)> = (0..columns.len())
        .filter(|&index| matches!(columns[index].purpose, Use::Question(_)))
        .filter_map(|index| Some((index, questions.matching(&export.headings[index])?.1)))
        .collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    for (rank, &(index, _)) in ranked.iter().enumerate() {
        let clashes = |&(better, _): &(usize, f64)| {
            columns[better].purpose == columns[index].purpose
                && table.rows.iter().any(|row| {
                    [better, index].iter().all(|&cell| !row.cells[cell].trim().is_empty())
                })
        };
        if ranked[..rank].iter().any(clashes) {
            columns[index].purpose = Use::Skip;
        }
    }
}

fn guess_wide(heading: &Heading, questions: &Questions<'_>) -> Use {
    let is_named = |name: &str| heading.names().any(|own| words(own) == words(name));
    let background = questions
        .study
        .into_iter()
        .flat_map(|study| &study.background)
        .find(|asked| is_named(&asked.id) || is_named(&asked.prompt));
    match (heading.kind(), background) {
        (_, Some(asked)) if asked.sets_population => POPULATION,
        (_, Some(asked)) if !heading.is_personal() => Use::Background(asked.id.clone()),
        _ if is_named("population") => POPULATION,
        (ColumnKind::Id, _) => RESPONDENT,
        (ColumnKind::Time | ColumnKind::Bookkeeping, _)
            if !(heading.is_beside_questions && questions.has_id(&heading.text)) =>
        {
            Use::Skip
        }
        _ => match questions.matching(heading) {
            Some((id, _)) => Use::Question(id.to_owned()),
            None if heading.is_personal() || !questions.takes_any() => Use::Skip,
            None => {
                let level = heading.names().find_map(level_in).unwrap_or_else(|| "1".into());
                if questions.study.is_none_or(|study| study.level(&level).is_some()) {
                    Use::Level(level)
                } else {
                    Use::Skip
                }
            }
        },
    }
}

/// From a heading that begins such as `Level 4a` or `L2`.
fn level_in(heading: &str) -> Option<String> {
    let words = words(heading);
    let number = match words.as_slice() {
        [first, second, ..] if first == "level" => second.as_str(),
        [first, ..] => first.strip_prefix("level").or(first.strip_prefix('l'))?,
        [] => return None,
    };
    quiz::Level::number(number).map(|_| plain_level(number))
}

fn wide_uses(questions: &Questions<'_>, columns: &[Column]) -> Vec<Use> {
    let mut uses = vec![Use::Skip, RESPONDENT, POPULATION, Use::Score];
    match questions.study {
        Some(study) => {
            uses.extend(
                study
                    .questions
                    .iter()
                    .filter(|question| question.scored)
                    .map(|question| Use::Question(question.id.clone())),
            );
            uses.extend(study.levels.iter().map(|level| Use::Level(level.id.clone())));
            uses.extend(
                study
                    .background
                    .iter()
                    .filter(|asked| !asked.sets_population)
                    .map(|asked| Use::Background(asked.id.clone())),
            );
        }
        None => uses.extend(USUAL_LEVELS.map(|level| Use::Level(level.into()))),
    }
    for column in columns {
        if !uses.contains(&column.purpose) {
            uses.push(column.purpose.clone());
        }
    }
    uses
}
