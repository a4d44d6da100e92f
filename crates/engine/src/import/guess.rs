//! The first guess at what each column is for.

use tables::{Table, letters};

use super::cells::{plain_level, words};
use super::columns::{POPULATION, RESPONDENT, WAVE, shortened};
use super::matching::Questions;
use super::personal::holds_addresses;
use super::survey_tools::{ColumnKind, GOOGLE, Heading, Marked, SurveyExport};
use super::{Column, Target, Use, long_table, reasons};

const SAMPLE_LENGTH: usize = 80;
const USUAL_LEVELS: [&str; 9] = ["1", "2", "3", "4", "4a", "4b", "5", "5a", "5b"];

/// `questions` is given for a wide table. With the columns come the uses that they can have.
pub fn columns(
    table: &Table,
    export: &SurveyExport,
    target: &Target,
    questions: Option<&Questions<'_>>,
) -> (Vec<Column>, Vec<Use>) {
    let mut columns = Vec::<Column>::new();
    for (index, heading) in export.headings.iter().enumerate() {
        let has_addresses = holds_addresses(table, index);
        let is_personal = has_addresses
            || heading.is_personal()
            || heading.kind() == ColumnKind::Other
                && reasons::is_about_the_person(table, index, heading);
        let purpose = match questions {
            Some(questions) if !has_addresses => guess_wide(table, index, export, questions),
            Some(_) => Use::Skip,
            None => long_table::guess(table, index, target),
        };
        // A condition of the study may have that name.
        let is_taken =
            purpose == WAVE && target.definition().is_some_and(|study| study.has_factor("wave"));
        let first =
            table.rows.iter().map(|row| row.cells[index].trim()).find(|cell| !cell.is_empty());
        // Google gives no id, so there it is one that people typed.
        let is_typed_id = purpose == RESPONDENT
            && (export.shape == GOOGLE
                || export.is_of_a_course
                || is_beside_names(table, index, export));
        let is_unwanted = match purpose {
            Use::Level(_) => first.is_none() || heading.text.is_empty(),
            RESPONDENT => {
                questions.is_some()
                    && (is_typed_id || columns.iter().any(|earlier| earlier.purpose == RESPONDENT))
            }
            _ => is_taken,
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
            marked: heading.marked,
            out_of: heading.out_of,
        });
    }
    if let Some(questions) = questions {
        keep_the_likeliest(&mut columns, table, export, questions);
        find_scores(&mut columns, table, export, target);
    }
    let uses = match questions {
        Some(questions) => wide_uses(questions, &columns),
        None => {
            let undecided = columns
                .iter()
                .any(|column| column.purpose == Use::Undecided)
                .then_some(Use::Undecided);
            undecided
                .into_iter()
                .chain([Use::Skip])
                .chain(long_table::COLUMNS.map(Use::Named))
                .collect()
        }
    };
    (columns, uses)
}

/// In a table of a course's own, a bare `ID` is then the students' number.
fn is_beside_names(table: &Table, index: usize, export: &SurveyExport) -> bool {
    let is_a_number = export.headings.iter().any(Heading::is_personal)
        || reasons::seems_to_identify(table, index);
    !export.is_from_a_tool() && table.columns[index] == "id" && is_a_number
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

/// Those that their tool marks, or all of a plain table's if every cell could be a score.
fn find_scores(columns: &mut [Column], table: &Table, export: &SurveyExport, target: &Target) {
    let is_asked = |column: &Column| matches!(column.purpose, Use::Question(_) | Use::Level(_));
    let mut asked = (0..columns.len())
        .filter(|&index| is_asked(&columns[index]) && !columns[index].sample.is_empty());
    let are_all = !export.is_from_a_tool()
        && asked.all(|index| reasons::holds_scores(table, index, target.range()));
    for column in
        columns.iter_mut().filter(|column| are_all || column.marked == Some(Marked::ScoresAlone))
    {
        if let Use::Question(id) | Use::Level(id) = &column.purpose {
            column.purpose = Use::ScoresAlone(id.clone());
        }
    }
}

fn guess_wide(
    table: &Table,
    index: usize,
    export: &SurveyExport,
    questions: &Questions<'_>,
) -> Use {
    let heading: &Heading = &export.headings[index];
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
        _ if is_named("wave") => WAVE,
        (ColumnKind::Id, _) => RESPONDENT,
        (ColumnKind::Time | ColumnKind::Bookkeeping, _)
            if export.is_of_a_course
                || !(heading.is_beside_questions && questions.has_id(&heading.text)) =>
        {
            Use::Skip
        }
        _ => match questions.matching(heading) {
            Some((id, _)) => Use::Question(id.to_owned()),
            None if heading.is_personal() => Use::Skip,
            None => {
                let named = heading.names().find_map(level_in);
                let has_reason = named.is_some()
                    || questions.takes_any()
                        && match heading.marked {
                            Some(Marked::ScoresAlone) => true,
                            // A quiz may ask for a name too.
                            Some(Marked::Answers) => {
                                !reasons::is_about_the_person(table, index, heading)
                            }
                            _ => reasons::is_question(table, index, heading),
                        };
                let level = named.unwrap_or_else(|| "1".into());
                if has_reason && questions.study.is_none_or(|study| study.level(&level).is_some()) {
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
    let mut uses = vec![Use::Skip, RESPONDENT, POPULATION, WAVE, Use::Score];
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
    let scores = uses.iter().filter_map(|purpose| match purpose {
        Use::Question(id) | Use::Level(id) => Some(Use::ScoresAlone(id.clone())),
        _ => None,
    });
    uses.extend(Vec::from_iter(scores));
    for column in columns {
        if !uses.contains(&column.purpose) {
            uses.push(column.purpose.clone());
        }
    }
    uses
}
