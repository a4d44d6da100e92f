//! What survey tools put in an export beside the answers.

use std::net::IpAddr;

use tables::{Row, Table};

use super::cells::words;

/// Each list is of headings in lower case, without spaces or punctuation.
const IDS: &str = "responseid id respondent respondentid participant participantid antwortid";
const TIMES: &str =
    "timestamp zeitstempel horodateur marcatemporal starttime startdate datestarted";
const BOOKKEEPING: &str = "completiontime lastmodifiedtime enddate recordeddate datesubmitted submitdate \
    datelastaction datestamp status progress durationinseconds finished distributionchannel userlanguage \
    responseset lastpage startlanguage seed totalscore score totalpoints quizfeedback gradepostedtime \
    totaltime interviewtime";
const BOOKKEEPING_STARTS: [&str; 6] =
    ["group time", "question time", "grouptime", "points -", "feedback -", "timing -"];
const BOOKKEEPING_ENDS: [&str; 3] = ["[score]", "[feedback]", "- topics"];
/// Any of these words makes a short heading personal.
const PERSONAL_WORDS: &str = "name names surname firstname lastname fullname username nickname email mail \
    emailaddress ip ipaddr ipaddress address location latitude longitude phone telephone token referrer refurl \
    postcode zip nom vorname nachname nombre correo courriel netid";
const PERSONAL_STARTS: [&str; 5] = ["recipient", "location", "external", "prolific", "workerid"];
const PERSONAL_PHRASES: [&str; 14] = [
    "your name",
    "your full name",
    "your first name",
    "your last name",
    "your surname",
    "your email",
    "your e mail",
    "email address",
    "mail address",
    "your address",
    "your phone",
    "student id",
    "student number",
    "date of birth",
];

pub struct Export {
    pub shape: &'static str,
    pub headings: Vec<Heading>,
}

pub struct Heading {
    /// The tool's short name for the column, if it gives one beside the text.
    pub code: Option<String>,
    pub text: String,
    /// Qualtrics says that it is no question, but embedded data or its own.
    is_embedded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Id,
    Time,
    Bookkeeping,
    Other,
}

fn is_in(list: &str, heading: &str) -> bool {
    let bare = words(heading).concat();
    list.split_whitespace().any(|name| name == bare)
}

fn is_legacy_code(name: &str) -> bool {
    name.strip_prefix(['v', 'V']).is_some_and(|number| number.parse::<u8>().is_ok())
}

pub fn is_known(name: &str) -> bool {
    is_legacy_code(name)
        || [IDS, TIMES, BOOKKEEPING, "email emailaddress ipaddress"]
            .iter()
            .any(|list| is_in(list, name))
}

impl Export {
    pub fn plain(table: &Table, shape: &'static str) -> Self {
        let heading = |text: &String| Heading {
            code: None,
            text: text.trim().to_owned(),
            is_embedded: false,
        };
        Self { shape, headings: table.headings.iter().map(heading).collect() }
    }

    /// Takes Qualtrics' second and third header rows out of the table.
    pub fn take_header(table: &mut Table) -> Self {
        let has = |name: &str| table.headings.iter().any(|heading| is_in(name, heading));
        let is_import_ids = |row: &Row| {
            row.cells.iter().any(|cell| cell.starts_with('{') && cell.contains("ImportId"))
        };
        // Its ids begin with `R_`, so a row without one is not a response.
        let is_texts = |row: &Row| !row.cells.iter().any(|cell| cell.starts_with("R_"));
        let is_qualtrics = table.columns.first().is_some_and(|first| first == "v1")
            && table.rows.first().is_some_and(|row| is_in(IDS, &row.cells[0]))
            || has("responseid") && has("startdate")
            || table.rows.iter().take(2).any(is_import_ids);
        let shape = match () {
            () if is_qualtrics => "a Qualtrics export",
            () if has("datesubmitted submitdate lastpage") => "a LimeSurvey export",
            () if has("starttime") && has("completiontime") => "a Microsoft Forms export",
            () if has("timestamp zeitstempel horodateur marcatemporal") => "a Google Forms export",
            () => "a table with a row for each respondent",
        };
        let mut export = Self::plain(table, shape);
        if is_qualtrics
            && table.rows.first().is_some_and(|row| is_texts(row) && !is_import_ids(row))
        {
            for (heading, text) in export.headings.iter_mut().zip(table.rows.remove(0).cells) {
                heading.code = Some(std::mem::replace(&mut heading.text, text.trim().to_owned()));
            }
        }
        if table.rows.first().is_some_and(is_import_ids) {
            for (heading, id) in export.headings.iter_mut().zip(table.rows.remove(0).cells) {
                heading.is_embedded = !id.contains("QID");
            }
        }
        export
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
        self.shape == "a Qualtrics export" && self.cell(row, "status").is_some_and(is_marked)
    }
}

impl Heading {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.code.as_deref().into_iter().chain([self.text.as_str()])
    }

    pub fn kind(&self) -> Kind {
        let (is_any, lower) =
            (|list| self.names().any(|name| is_in(list, name)), self.text.to_lowercase());
        let is_beside_a_question = BOOKKEEPING_STARTS.iter().any(|start| lower.starts_with(start))
            || BOOKKEEPING_ENDS.iter().any(|end| lower.ends_with(end));
        match () {
            () if is_any(IDS) => Kind::Id,
            () if is_any(TIMES) => Kind::Time,
            () if is_any(BOOKKEEPING)
                || is_beside_a_question
                || self.is_embedded
                || lower.is_empty() =>
            {
                Kind::Bookkeeping
            }
            () => Kind::Other,
        }
    }

    pub fn is_personal(&self) -> bool {
        self.names().any(|name| {
            let words = words(name);
            let is_named_so = words.iter().any(|word| is_in(PERSONAL_WORDS, word))
                || PERSONAL_STARTS.iter().any(|start| words.concat().starts_with(start));
            words.len() <= 4 && is_named_so
                || PERSONAL_PHRASES.iter().any(|phrase| words.join(" ").contains(phrase))
        })
    }
}

/// Most of a column's values are e-mail or network addresses, whatever its heading.
pub fn holds_addresses(table: &Table, column: usize) -> bool {
    let values = || {
        table
            .rows
            .iter()
            .map(|row| row.cells[column].trim())
            .filter(|cell| !cell.is_empty())
            .take(200)
    };
    let is_mail = |cell: &str| {
        !cell.contains(' ') && cell.split_once('@').is_some_and(|(_, host)| host.contains('.'))
    };
    2 * values().filter(|cell| is_mail(cell) || cell.parse::<IpAddr>().is_ok()).count()
        > values().count()
}
