//! The tables that leave Grasp. Their columns are a fixed interface: add to the end only.

mod agreement;
mod archive;
mod batches;
mod codebook;
mod formats;
mod long;
mod paper;
mod printed;
mod questions;
mod source;
mod summary;
mod zipped;

pub use archive::archive;
pub use paper::paper;

use std::collections::HashSet;
use std::time::Duration;

use serde_json::Value;
use strum::{EnumString, IntoStaticStr, VariantArray};
use tokio::sync::mpsc;

use crate::access::Permit;
use crate::recruiting::credit::{CheckedCode, Validity};
use crate::results::View;
use crate::{Error, Result, Word, activity, off_thread, word, work};
use source::TableSource;

/// How long a download may wait for its reader to take the next part.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum TableName {
    Levels,
    Wide,
    Comparisons,
    Contrasts,
    Headcounts,
    Agreement,
    Graders,
    Answers,
    Grades,
    Respondents,
    Samples,
    Codebook,
    Runs,
    Imports,
    Means,
    Hypotheses,
    Questions,
    Scales,
    Unscored,
    /// Every table, as the sheets of one workbook.
    All,
}

#[derive(Debug, Clone, Copy, PartialEq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case", parse_err_ty = Error, parse_err_fn = word::unknown::<Self>)]
pub enum Format {
    Csv,
    Json,
    Xlsx,
    Latex,
    Markdown,
}

impl TableName {
    pub fn each() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|table| *table != Self::All)
    }

    /// Whether a filter changes what it holds.
    fn follows_the_view(self) -> bool {
        !matches!(self, Self::Codebook | Self::Runs | Self::Imports | Self::All)
    }

    /// Whether its columns are the populations.
    fn is_wide(self) -> bool {
        matches!(self, Self::Wide | Self::Means)
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Levels => "Each population and level, with n, mean and interval",
            Self::Wide => "The same as a paper prints it, with a column for each population",
            Self::Comparisons => "Each difference between two populations",
            Self::Contrasts => "Each difference between levels or conditions, and each slope",
            Self::Headcounts => "Who was counted",
            Self::Agreement => "How far graders agree, by level and axis",
            Self::Graders => "Each grader’s leniency",
            Self::Answers => "Each answer, with its prompt and final score",
            Self::Grades => "Each grade, with its axes, tags and comment",
            Self::Respondents => "Each respondent, with background, exclusion and feedback",
            Self::Samples => "Each call to a model, with its tokens and any vote",
            Self::Codebook => "What each column means",
            Self::Runs => "Each run of a model, with who started it",
            Self::Imports => "Each table that was brought in, with who did that",
            Self::Means => "Means alone, with the highest in each row marked",
            Self::Hypotheses => "Each hypothesis, with its verdict",
            Self::Questions => {
                "Each question and population, with difficulty, discrimination and tags"
            }
            Self::Scales => "Whether the levels form a scale, in each population",
            Self::Unscored => "Each rating and free text that is not scored",
            Self::All => "Every table in one workbook",
        }
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Latex => "tex",
            Self::Markdown => "md",
            other => other.word(),
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Json => "application/json",
            Self::Xlsx => "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            Self::Latex => "application/x-tex; charset=utf-8",
            Self::Markdown => "text/markdown; charset=utf-8",
        }
    }

    fn is_printed(self) -> bool {
        matches!(self, Self::Latex | Self::Markdown)
    }
}

/// A table, or a part of a long one.
#[derive(Default)]
struct OutputTable {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// What a reader of the printed table must be told.
    note: String,
    /// Rows and columns, from 0.
    bold: HashSet<(usize, usize)>,
}

/// A name beside its value, so that a header and its content cannot drift apart.
type OutputColumn<'a, T> = (String, Box<dyn Fn(&T) -> Value + 'a>);

fn column<'a, T, V: Into<Value>>(
    name: impl Into<String>,
    value: impl Fn(&T) -> V + 'a,
) -> OutputColumn<'a, T> {
    (name.into(), Box::new(move |row| value(row).into()))
}

impl OutputTable {
    fn new<T>(columns: &[OutputColumn<'_, T>], rows: impl IntoIterator<Item = T>) -> Self {
        let mut names = HashSet::new();
        // A stored study may have used the name of a column that came later, and then keeps it.
        let columns = Vec::from_iter(columns.iter().filter(|(name, _)| names.insert(name)));
        Self {
            columns: columns.iter().map(|(name, _)| name.clone()).collect(),
            rows: rows
                .into_iter()
                .map(|row| columns.iter().map(|(_, value)| value(&row)).collect())
                .collect(),
            ..Self::default()
        }
    }

    fn add_constant(&mut self, name: &str, value: String) {
        let is_taken = self.columns.iter().any(|other| other == name);
        self.columns.push(if is_taken {
            format!("{name} (of the export)")
        } else {
            name.to_owned()
        });
        self.rows.iter_mut().for_each(|row| row.push(value.clone().into()));
    }
}

/// A file that is written as it is read, all from one moment of the database.
pub struct Download {
    first: Option<Vec<u8>>,
    /// `None` marks the end, so that a writer that broke off is not taken for a whole file.
    rest: mpsc::Receiver<Result<Option<Vec<u8>>>>,
}

impl Download {
    pub async fn next_part(&mut self) -> Result<Option<Vec<u8>>> {
        match self.first.take() {
            Some(first) => Ok(Some(first)),
            None => self
                .rest
                .recv()
                .await
                .unwrap_or_else(|| Err(Error::internal("The export broke off."))),
        }
    }

    pub async fn whole(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while let Some(part) = self.next_part().await? {
            bytes.extend(part);
        }
        Ok(bytes)
    }
}

/// The view's splits apply to the summary tables. The long ones hold every condition anyway.
pub async fn export(
    permit: &Permit,
    table: TableName,
    format: Format,
    view: View,
) -> Result<Download> {
    let tables: Vec<TableName> = match (table, format) {
        (TableName::All, Format::Xlsx) => TableName::each().collect(),
        (TableName::All, _) => {
            return Err(Error::invalid(
                "Only a workbook holds all the tables. Choose the format xlsx.",
            ));
        }
        (TableName::Codebook, _) => vec![table],
        (_, Format::Xlsx) => vec![table, TableName::Codebook],
        _ => vec![table],
    };
    let mut source = TableSource::open(permit, view).await?;
    let (sender, rest) = mpsc::channel(2);
    tokio::spawn(work::on_own_thread(async move {
        let send = async |part| {
            sender
                .send_timeout(part, PATIENCE)
                .await
                .map_err(|_| Error::internal("The reader has gone."))
        };
        let mut writer = formats::writer(format);
        let writing = async {
            for table in tables {
                source.turn_to(table, format);
                while let Some(part) = source.next_part().await? {
                    writer.write(table, &part)?;
                    if let Some(bytes) = writer.take_ready() {
                        send(Ok(Some(bytes))).await?;
                    }
                }
            }
            drop(source);
            send(Ok(Some(off_thread(move || writer.finish()).await??))).await
        };
        tokio::select! {
            outcome = writing => drop(send(outcome.map(|()| None)).await),
            () = sender.closed() => {}
        }
    }));
    // A bad request fails here, before any of the file has been promised.
    let mut download = Download { first: None, rest };
    download.first = download.next_part().await?;
    activity::note_export(permit, &format!("{}.{}", table.word(), format.extension())).await?;
    Ok(download)
}

/// The verdicts on completion codes, as CSV.
pub fn completion_codes(checked: &[CheckedCode]) -> Result<Vec<u8>> {
    let row = |found: &CheckedCode| {
        let (verdict, first) = match found.validity {
            Validity::Valid => ("valid", None),
            Validity::Repeats(first) => ("repeated", Some(first)),
            Validity::Invalid => ("false", None),
        };
        let CheckedCode { line, handed_in, code, .. } = found.clone();
        vec![line.into(), handed_in.into(), code.into(), verdict.into(), first.into()]
    };
    let columns = ["line", "handed_in", "code", "verdict", "first_line"];
    let (columns, rows) = (columns.map(str::to_owned).into(), checked.iter().map(row).collect());
    let mut writer = formats::writer(Format::Csv);
    writer.write(TableName::Answers, &OutputTable { columns, rows, ..OutputTable::default() })?;
    writer.finish()
}
