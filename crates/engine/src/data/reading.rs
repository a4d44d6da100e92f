//! Questions and answers from a table, or from alternate lines.

use std::collections::HashSet;

use quiz::numbers::{self, Exact, Notation};
use quiz::{DataAnswers, DataRow};
use tables::Table;
use unicode_normalization::UnicodeNormalization;

use super::options;
use crate::error::ensure;
use crate::{Error, Result};

pub const TOO_LARGE: &str = "A data set may be at most 200 MB, unpacked.";
const LONGEST_QUESTION: usize = 16 * 1024;
const MOST_REMARKS: usize = 10;
/// Each list has the names of one column, the likeliest first.
const QUESTION: &[&str] = &["question", "problem", "prompt", "input"];
const BODY: &[&str] = &["body", "passage", "context"];
const ANSWER: &[&str] = &[
    "answer",
    "target",
    "expected",
    "output",
    "solution",
    "answerkey",
    "answer_key",
    "correct",
    "correct_answer",
    "key",
];
const EQUATION: &[&str] = &["equation"];
const ID: &[&str] = &["id"];

/// A row as the file has it.
#[derive(Default)]
struct ReadRow {
    /// Such as `Row 680 (chal-680)`.
    place: String,
    question: String,
    answer: String,
    equation: String,
    options: Vec<String>,
    /// It is in the manner of GSM8K, whose commas set off thousands.
    has_working: bool,
}

/// With remarks on whatever seems wrong. Nothing is changed for them.
pub fn read(
    bytes: &[u8],
    sheet: Option<&str>,
    answers: DataAnswers,
) -> Result<(Vec<DataRow>, Vec<String>)> {
    let bytes = &tables::unpack(bytes)?;
    let table = tables::read(&bytes[..], sheet, &|name| {
        [QUESTION, BODY, ANSWER, EQUATION, ID, options::LISTS].concat().contains(&name)
    });
    let (mut entries, mut remarks) = match table
        .map_err(Error::from)
        .and_then(|table| Ok((entries(&table, answers)?, table.assumptions)))
    {
        Ok(found) => found,
        Err(error) => (alternate_lines(bytes).unwrap_or(Err(error))?, Vec::new()),
    };
    ensure(!entries.is_empty(), "The file has a header but no questions.")?;

    let (mut seen, mut doubts) = (HashSet::new(), Vec::new());
    for entry in &mut entries {
        entry.question = entry.question.replace(['\u{a0}', '\0'], " ").trim().nfc().collect();
        match entry.question.len() {
            0 => return Err(entry.fault("the question is empty.")),
            1..=LONGEST_QUESTION => {}
            _ => return Err(entry.fault("a question may be at most 16 KB.")),
        }
    }
    match answers {
        DataAnswers::Texts => as_texts(&mut entries)?,
        DataAnswers::Options => as_options(&mut entries, &mut doubts)?,
        DataAnswers::Numbers | DataAnswers::ForAGenerator => as_numbers(&mut entries, &mut doubts)?,
    }
    for ReadRow { place, .. } in
        entries.iter().filter(|entry| !seen.insert((&entry.question, &entry.options)))
    {
        doubts.push(format!("{place} repeats an earlier question. Results count them as one."));
    }
    let row = |ReadRow { question, answer, options, .. }| {
        let more = (!options.is_empty()).then(|| ("choices".to_owned(), options.into()));
        DataRow { question, answer, more: more.into_iter().collect() }
    };
    let rows = Vec::from_iter(entries.into_iter().map(row));
    remarks.extend(unspelt_digits(&rows).filter(|_| answers == DataAnswers::ForAGenerator));
    let more = doubts.len().saturating_sub(MOST_REMARKS);
    remarks.extend(
        doubts
            .into_iter()
            .take(MOST_REMARKS)
            .chain((more > 0).then(|| format!("There are {more} more such rows."))),
    );
    Ok((rows, remarks))
}

impl ReadRow {
    fn fault(&self, problem: &str) -> Error {
        Error::Invalid(format!("{}: {problem}", self.place))
    }
}

fn as_texts(entries: &mut [ReadRow]) -> Result<()> {
    for entry in entries {
        entry.answer = entry.answer.replace(['\u{a0}', '\0'], " ").trim().nfc().collect();
        if entry.answer.is_empty() {
            return Err(entry.fault("the answer is empty."));
        }
    }
    Ok(())
}

fn as_options(entries: &mut [ReadRow], doubts: &mut Vec<String>) -> Result<()> {
    let rows = entries
        .iter()
        .map(|entry| (entry.place.as_str(), entry.answer.as_str(), &entry.options[..]));
    let right = options::right(&Vec::from_iter(rows))?;
    for (entry, right) in entries.iter_mut().zip(right) {
        entry.answer = right.join(drafts::BETWEEN_CHOICES);
        entry.options.retain(|option| !option.is_empty());
        if entry.options.iter().any(|option| options::names_others(option)) {
            doubts.push(format!("{} has an option that names others by letter, but options are shown without letters.", entry.place));
        }
    }
    Ok(())
}

fn as_numbers(entries: &mut [ReadRow], doubts: &mut Vec<String>) -> Result<()> {
    for entry in entries.iter_mut() {
        // GSM8K puts the working before its answer.
        entry.has_working = entry.answer.contains("####");
        let answer = entry.answer.rsplit("####").next().unwrap_or_default();
        entry.answer =
            answer.replace(['$', '€', '£', '\u{a0}', '\u{202f}'], "").trim().nfkc().collect();
    }
    let commas = Commas::of(entries)?;
    for entry in entries {
        let value = commas.read(&entry.answer).ok_or_else(|| {
            entry.fault(&format!(
                "the answer `{:.60}` is not a number such as 17, 2.5 or -3/4.",
                entry.answer
            ))
        })?;
        entry.answer =
            if entry.answer.contains('/') { value.to_string() } else { numbers::written(&value) };
        let ReadRow { place, question, answer, equation, .. } = entry;
        let worth = numbers::evaluate(numbers::expression_in(question).unwrap_or(equation));
        if let Some(worth) =
            worth.filter(|worth| (numbers::to_f64(worth) - numbers::to_f64(&value)).abs() > 1e-6)
        {
            doubts.push(format!(
                "{place} has an equation worth {worth}, but the answer {answer}. \
                The answer was kept."
            ));
        }
    }
    Ok(())
}

fn unspelt_digits(rows: &[DataRow]) -> Option<String> {
    let mut with_digits = rows.iter().filter(|row| {
        numbers::rewrite(&row.question, Notation::Words)
            .contains(|letter: char| letter.is_ascii_digit())
    });
    let (first, count) = (&with_digits.next()?.question, 1 + with_digits.count());
    Some(format!(
        "Digits within a word, as in 4th or number0, are never spelt out. \
        Questions that have some: {count}, such as “{first:.60}”."
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Commas {
    Thousands,
    Decimal,
}

impl Commas {
    /// One answer such as `2,5`, `0,125` or `1.5` shows what they all mean.
    fn of(entries: &[ReadRow]) -> Result<Self> {
        let is_decimal = |entry: &ReadRow| {
            entry.answer.split_once(',').is_some_and(|(whole, rest)| {
                (rest.len() != 3 || !(1..=3).contains(&whole.trim_start_matches(['-', '0']).len()))
                    && rest.bytes().all(|byte| byte.is_ascii_digit())
            })
        };
        let has_thousands = |entry: &ReadRow| {
            entry.answer.contains('.') || entry.answer.matches(',').count() > 1 || entry.has_working
        };
        // Nobody writes 1.2 as 1.200, unless the other answers have such decimals too.
        let is_grouped = |entry: &&ReadRow| {
            let (whole, rest) = entry.answer.split_once('.').unwrap_or_default();
            rest.len() == 3 && (1..=3).contains(&whole.trim_start_matches(['-', '0']).len())
        };
        let mut pointed = entries.iter().filter(|entry| entry.answer.contains('.'));
        let doubtful =
            pointed.clone().find(|entry| entry.answer.ends_with('0') && !entry.has_working);
        if let Some(ReadRow { place, answer, .. }) =
            doubtful.filter(|_| pointed.all(|entry| is_grouped(&entry)))
        {
            return Err(Error::Invalid(format!(
                "{place}: the point in the answer {answer} could be a decimal one, or set off thousands. \
                 Write whole numbers without a point, and decimals without a final 0."
            )));
        }
        match entries.iter().find(|entry| entry.answer.contains(',')) {
            _ if entries.iter().any(is_decimal) => Ok(Self::Decimal),
            Some(ReadRow { place, answer, .. })
                if !entries.iter().any(has_thousands) && Self::Thousands.read(answer).is_some() =>
            {
                Err(Error::Invalid(format!(
                    "{place}: the comma in the answer {answer} could be a decimal one, or set off \
                     thousands. Write the answers without commas, and with decimal points."
                )))
            }
            _ => Ok(Self::Thousands),
        }
    }

    fn read(self, answer: &str) -> Option<Exact> {
        match self {
            Self::Thousands => numbers::parse_grouped(answer),
            Self::Decimal => {
                // Points set off thousands only where a decimal comma follows them.
                let is_plain = answer.rsplit(',').next().is_some_and(|last| !last.contains('.'));
                numbers::parse(&answer.replace('.', "").replace(',', ".")).filter(|_| is_plain)
            }
        }
    }
}

/// `None` unless the file begins as DeepMind's do.
fn alternate_lines(bytes: &[u8]) -> Option<Result<Vec<ReadRow>>> {
    let (text, _) =
        tables::decode(bytes).ok().filter(|(text, _)| quiz::has_alternate_lines(text))?;
    let entry = |(line, DataRow { question, answer, .. })| ReadRow {
        place: format!("Line {line}"),
        question,
        answer,
        ..ReadRow::default()
    };
    let rows = quiz::alternate_lines(&text).map_err(|error| Error::Invalid(error.to_string()));
    Some(rows.map(|rows| rows.into_iter().map(entry).collect()))
}

fn entries(table: &Table, answers: DataAnswers) -> Result<Vec<ReadRow>> {
    let find =
        |names: &[&str]| names.iter().find_map(|name| table.column(name).transpose()).transpose();
    let (Some(question), Some(answer)) = (find(QUESTION)?, find(ANSWER)?) else {
        return Err(Error::Invalid(format!(
            "The table needs the columns question and answer, but has: {}.",
            table.columns.join(", ").chars().take(200).collect::<String>()
        )));
    };
    table.rows.iter().try_for_each(|row| table.check_no_date(row, answer))?;
    let has_options = answers == DataAnswers::Options;
    let holds_options =
        |name: &String| options::is_column(name) || options::LISTS.contains(&name.as_str());
    ensure(
        !has_options || table.columns.iter().any(holds_options),
        "The table needs its options: in columns A, B, C and so on, or as a list in a column named choices.",
    )?;
    let (body, equation, id) = (find(BODY)?, find(EQUATION)?, find(ID)?);
    let entry = |row: &tables::Row| {
        let cell = |index: Option<usize>| index.map_or("", |index| row.cells[index].trim());
        let (body, name) = (
            Some(cell(body))
                .filter(|body| !cell(Some(question)).starts_with(body))
                .unwrap_or_default(),
            cell(id),
        );
        let stop = if body.ends_with(char::is_alphanumeric) { "." } else { "" };
        ReadRow {
            place: format!(
                "{} {}{}",
                table.unit,
                row.line,
                if name.is_empty() { String::new() } else { format!(" ({name})") }
            ),
            question: format!("{body}{stop} {}", cell(Some(question))).trim().to_owned(),
            answer: cell(Some(answer)).to_owned(),
            options: if has_options { options::of_row(table, row) } else { Vec::new() },
            has_working: false,
            equation: cell(equation).to_owned(),
        }
    };
    Ok(table.rows.iter().map(entry).collect())
}
