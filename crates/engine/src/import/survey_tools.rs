//! What survey tools put in an export beside the answers.

use tables::{Row, Table};

use super::cells::{plain, words};
use super::personal;

/// Each list is of headings in lower case, without spaces or punctuation.
const IDS: &str = "responseid id respondent respondentid participant participantid antwortid";
const TIMES: &str = "timestamp zeitstempel horodateur marcatemporal starttime startzeit startdate \
    datestarted datumgestartet";
const BOOKKEEPING: &str = "completiontime lastmodifiedtime enddate recordeddate datesubmitted submitdate \
    datelastaction datestamp status progress durationinseconds finished distributionchannel userlanguage \
    collectorid responseset lastpage startlanguage seed totalscore score totalpoints quizfeedback gradepostedtime \
    totaltime interviewtime fertigstellungszeit gesamtpunktzahl punktzahl datumabgeschickt letzteseite \
    startsprache zufallsgeneratorstartwert datumletzteaktivität";
const BOOKKEEPING_STARTS: [&str; 6] =
    ["group time", "question time", "grouptime", "points -", "feedback -", "timing -"];
const BOOKKEEPING_ENDS: [&str; 8] = [
    "[score]",
    "[feedback]",
    "- topics",
    "- browser",
    "- version",
    "- operating system",
    "- resolution",
    "- display order",
];
const GOOGLE_TIMES: &str = "timestamp zeitstempel horodateur marcatemporal";
pub const GOOGLE: &str = "a Google Forms export";
const QUALTRICS: &str = "a Qualtrics export";
const PLAIN: &str = "a table with a row for each respondent";
/// What Qualtrics can write for a question that was seen and left empty.
const SEEN_BUT_UNANSWERED: &str = "-99";
const LIME: &str = "a LimeSurvey export";

pub struct SurveyExport {
    pub shape: &'static str,
    pub headings: Vec<Heading>,
    /// Then its ids are students' own, and it may have several rows for one.
    pub is_of_a_course: bool,
}

/// What the tool's own heading says that a column holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Marked {
    Answers,
    /// Of the answers in that column.
    ScoresOf(usize),
    ScoresAlone,
}

pub struct Heading {
    /// The tool's short name for the column, if it gives one beside the text.
    pub code: Option<String>,
    pub text: String,
    /// The export shows that it is no question, but embedded data or the tool's own.
    pub is_beside_questions: bool,
    pub marked: Option<Marked>,
    pub out_of: Option<quiz::Score>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnKind {
    Id,
    Time,
    Bookkeeping,
    Other,
}

fn is_in(list: &str, heading: &str) -> bool {
    let bare = words(heading).concat();
    list.split_whitespace().any(|name| name == bare)
}

pub fn is_known(name: &str) -> bool {
    [
        IDS,
        TIMES,
        BOOKKEEPING,
        "v1 email emailaddress ipaddress firstname lastname surname sisid sisuserid",
    ]
    .iter()
    .any(|list| is_in(list, name))
}

/// A survey tool's export has a row for each respondent, whatever its questions are called.
pub fn is_export(table: &Table) -> bool {
    let is_own = |name: &&String| name.as_str() != "score" && is_in(BOOKKEEPING, name);
    table.columns.first().is_some_and(|first| is_in(GOOGLE_TIMES, first))
        && !table.columns.iter().any(|name| name == "respondent")
        || table.columns.iter().filter(is_own).count() >= 3
        || table
            .columns
            .iter()
            .any(|name| ["n_correct", "response_1", "sis_user_id"].contains(&name.as_str()))
}

/// The question whose score a column holds, as Google and Microsoft head it.
fn scored_question(heading: &str) -> Option<&str> {
    heading.strip_suffix("[Score]").or(heading.strip_prefix("Points -")).map(str::trim)
}

impl SurveyExport {
    pub fn plain(table: &Table, shape: &'static str) -> Self {
        let heading = |text: &String| Heading {
            code: None,
            text: text.trim().to_owned(),
            is_beside_questions: false,
            marked: None,
            out_of: None,
        };
        Self {
            shape,
            headings: table.headings.iter().map(heading).collect(),
            is_of_a_course: false,
        }
    }

    /// Takes Qualtrics' second and third header rows out of the table.
    pub fn take_header(table: &mut Table) -> Self {
        let has = |name: &str| table.headings.iter().any(|heading| is_in(name, heading));
        let is_import_ids = |row: &Row| {
            row.cells.iter().any(|cell| cell.starts_with('{') && cell.contains("ImportId"))
        };
        // A response has a date, or at least an id that begins with `R_`.
        let start = table.headings.iter().position(|heading| is_in("startdate", heading));
        let is_texts = |row: &Row| match start {
            Some(index) => !row.cells[index].contains(|letter: char| letter.is_ascii_digit()),
            None => !row.cells.iter().any(|cell| cell.starts_with("R_")),
        };
        let is_qualtrics = table.columns.first().is_some_and(|first| first == "v1")
            && table.rows.first().is_some_and(|row| is_in(IDS, &row.cells[0]))
            || has("responseid") && has("startdate")
            || table.rows.iter().take(2).any(is_import_ids);
        let shape = match () {
            () if is_qualtrics => QUALTRICS,
            () if has("collectorid") => "a SurveyMonkey export",
            () if has("datesubmitted submitdate lastpage letzteseite submitdatedatesubmitted") => {
                LIME
            }
            () if has("starttime") && has("completiontime") => "a Microsoft Forms export",
            () if table.columns.first().is_some_and(|first| is_in(GOOGLE_TIMES, first)) => GOOGLE,
            () => PLAIN,
        };
        let mut export = Self::plain(table, shape);
        if is_qualtrics
            && table.rows.first().is_some_and(|row| is_texts(row) && !is_import_ids(row))
        {
            for (heading, text) in export.headings.iter_mut().zip(take_first_row(table)) {
                let code = std::mem::replace(&mut heading.text, text.trim().to_owned());
                heading.is_beside_questions =
                    code.eq_ignore_ascii_case(&heading.text) && !code.starts_with('Q');
                heading.code = Some(code);
            }
        }
        if table.rows.first().is_some_and(is_import_ids) {
            for (heading, id) in export.headings.iter_mut().zip(take_first_row(table)) {
                heading.is_beside_questions = !id.contains("QID");
            }
        }
        if shape == LIME {
            export.read_lime_codes();
        }
        if shape == PLAIN {
            export.read_course(table);
        }
        export.read_second_row(table);
        export.mark_scores();
        export
    }

    /// A first row with no id and no time goes on with the header. It names the parts of a question.
    fn read_second_row(&mut self, table: &mut Table) {
        let own = (0..self.headings.len()).filter(|&index| {
            matches!(self.headings[index].kind(), ColumnKind::Id | ColumnKind::Time)
        });
        let (own, mut question) = (Vec::from_iter(own), String::new());
        let is_header = |row: &Row| {
            own.len() > 1 && own.iter().all(|&index| row.cells[index].trim().is_empty())
        };
        if !table.rows.first().is_some_and(is_header) {
            return;
        }
        for (heading, part) in self.headings.iter_mut().zip(take_first_row(table)) {
            if !heading.text.is_empty() {
                question.clone_from(&heading.text);
            }
            if !part.trim().is_empty() && !part.trim().ends_with("Response") {
                heading.text = format!("{question} {}", part.trim());
            }
        }
    }

    fn mark_scores(&mut self) {
        for index in 0..self.headings.len() {
            let Some(name) = scored_question(&self.headings[index].text).map(plain) else {
                continue;
            };
            if let Some(answers) =
                self.headings[..index].iter().rposition(|other| plain(&other.text) == name)
            {
                self.headings[index].marked = Some(Marked::ScoresOf(answers));
            }
        }
    }

    /// The column in which the tool numbers its responses. It does not tell who gave them.
    pub fn response_id(&self) -> Option<usize> {
        let has_one = self.is_from_a_tool() && !self.is_of_a_course && self.shape != GOOGLE;
        self.headings.iter().position(|heading| has_one && heading.kind() == ColumnKind::Id)
    }

    pub fn is_from_a_tool(&self) -> bool {
        self.shape != PLAIN
    }

    pub fn is_skip(&self, cell: &str) -> bool {
        self.shape == QUALTRICS && cell.trim() == SEEN_BUT_UNANSWERED
            || cell.trim() == "<Unanswered>"
    }

    /// LimeSurvey may write `code. text`, and gives the time spent on `q` as `qTime`.
    fn read_lime_codes(&mut self) {
        let has_codes =
            self.headings.iter().any(|heading| heading.text.starts_with("submitdate. "));
        for heading in self.headings.iter_mut().filter(|_| has_codes) {
            if let Some((code, text)) = heading.text.split_once(". ") {
                (heading.code, heading.text) = (Some(code.to_owned()), text.to_owned());
            }
        }
        let names: Vec<String> = self
            .headings
            .iter()
            .filter_map(|heading| Some(heading.names().next()?.to_owned()))
            .collect();
        for (heading, name) in self.headings.iter_mut().zip(&names) {
            heading.is_beside_questions = name.strip_suffix("Time").is_some_and(|question| {
                names.iter().any(|other| other.split('[').next() == Some(question))
            });
        }
    }

    fn cell<'a>(&self, row: &'a Row, names: &str) -> Option<&'a str> {
        let index = self
            .headings
            .iter()
            .position(|heading| heading.names().any(|name| is_in(names, name)))?;
        Some(row.cells[index].trim())
    }

    pub fn is_unfinished(&self, row: &Row) -> bool {
        self.cell(row, "finished")
            .is_some_and(|cell| ["0", "false", "falsch"].contains(&cell.to_lowercase().as_str()))
            || self.cell(row, "datesubmitted submitdate").is_some_and(str::is_empty)
    }

    /// Qualtrics' statuses are bits: 1 is a preview, 2 a test and 8 spam.
    pub fn is_no_real_response(&self, row: &Row) -> bool {
        let is_marked = |status: &str| match status.parse::<u32>() {
            Ok(bits) => bits & 0b1011 != 0,
            Err(_) => {
                ["preview", "test", "spam"].iter().any(|word| status.to_lowercase().contains(word))
            }
        };
        // A status in words is in the account's language, but the channel is not.
        let is_trial =
            |channel: &str| ["preview", "test"].contains(&channel.to_lowercase().as_str());
        self.shape == QUALTRICS
            && (self.cell(row, "status").is_some_and(is_marked)
                || self.cell(row, "distributionchannel").is_some_and(is_trial))
    }
}

/// With its repeats, which files that were joined have.
fn take_first_row(table: &mut Table) -> Vec<String> {
    let cells = table.rows.remove(0).cells;
    table.rows.retain(|row| row.cells != cells);
    cells.to_vec()
}

impl Heading {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.code.as_deref().into_iter().chain([self.text.as_str()])
    }

    pub fn kind(&self) -> ColumnKind {
        let (is_any, lower) =
            (|list| self.names().any(|name| is_in(list, name)), self.text.to_lowercase());
        let is_beside_a_question = BOOKKEEPING_STARTS.iter().any(|start| lower.starts_with(start))
            || BOOKKEEPING_ENDS.iter().any(|end| lower.ends_with(end))
            || self
                .code
                .as_ref()
                .is_some_and(|code| code.ends_with("_DO") || code.contains("_DO_"));
        match () {
            () if matches!(self.marked, Some(Marked::Answers | Marked::ScoresAlone)) => {
                ColumnKind::Other
            }
            () if is_any(IDS) => ColumnKind::Id,
            () if is_any(TIMES) => ColumnKind::Time,
            () if is_any(BOOKKEEPING) || is_beside_a_question || self.is_beside_questions => {
                ColumnKind::Bookkeeping
            }
            () => ColumnKind::Other,
        }
    }

    pub fn is_personal(&self) -> bool {
        self.names().any(personal::is_heading)
    }
}
