//! Reads tables as people save them. Whatever could be read in two ways is refused, with its line.
//! Nothing here opens a file.

mod cells;
mod delimited;
mod encoding;
mod header;
mod json;
mod sheet;
mod workbook;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::Read;

pub use cells::{Cells, Text};
pub use encoding::decode;
pub use header::column_name;

pub const FILE_LIMIT: usize = 200 * 1024 * 1024;
/// Empty cells take no room in a workbook or in JSON, but do once they are read.
const MOST_CELLS: usize = 30_000_000;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, PartialEq)]
pub struct Table {
    /// In lower case, with `_` for spaces. A column without a name has an empty one.
    pub columns: Vec<String>,
    /// The same, as written.
    pub headings: Vec<String>,
    /// Without the empty ones.
    pub rows: Vec<Row>,
    /// What had to be assumed, to tell the user.
    pub assumptions: Vec<String>,
    /// What a row's `line` counts: `Line` or `Row`.
    pub unit: &'static str,
    /// The line and the column of each cell that a workbook holds as a date.
    dates: BTreeSet<(usize, usize)>,
}

#[derive(Debug, PartialEq)]
pub struct Row {
    /// Where the row begins in the file, from 1.
    pub line: usize,
    /// One for each column.
    pub cells: Cells,
}

/// Whether a column of this name shows that its row is the header.
pub type IsKnown<'a> = &'a dyn Fn(&str) -> bool;

/// Reads CSV with any of the usual separators, JSON Lines, a JSON array or a workbook.
pub fn read(file: impl Into<Vec<u8>>, sheet: Option<&str>, is_known: IsKnown<'_>) -> Result<Table> {
    let bytes: Vec<u8> = file.into();
    if bytes.len() > FILE_LIMIT {
        return Err(too_large());
    }
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return workbook::read(&bytes, sheet, is_known);
    }
    if sheet.is_some() {
        return Err(Error(
            "This is not an Excel workbook, so it has no sheets to choose from.".into(),
        ));
    }
    let (text, assumption) = encoding::decode_owned(bytes)?;
    let mut table =
        if json::is_json(&text) { json::read(&text)? } else { delimited::read(text, is_known)? };
    table.assumptions.splice(0..0, assumption);
    Ok(table)
}

/// What a gzipped file holds, or any other file as it is.
pub fn unpack(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let mut unpacked = Cow::Borrowed(bytes);
    if bytes.starts_with(&[0x1f, 0x8b]) {
        let mut contents = Vec::new();
        let mut reader = flate2::read::MultiGzDecoder::new(bytes).take(FILE_LIMIT as u64 + 1);
        reader.read_to_end(&mut contents).map_err(|cause| {
            Error(format!("The file cannot be unpacked ({cause}). Download it again."))
        })?;
        unpacked = Cow::Owned(contents);
    }
    if unpacked.len() > FILE_LIMIT {
        Err(Error("A file may be at most 200 MB, unpacked. Split it.".into()))
    } else {
        Ok(unpacked)
    }
}

fn too_large() -> Error {
    Error("A table may be at most 200 MB, unpacked. Split it, or drop columns.".into())
}

/// A column as a spreadsheet names it, from 0: A, B, … Z, AA.
pub fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", letters(index / 26 - 1)) }
}

impl Table {
    /// The position of the column, if there is one. Two of that name are an error.
    pub fn column(&self, name: &str) -> Result<Option<usize>> {
        let mut found = (0..self.columns.len()).filter(|&index| self.columns[index] == name);
        match (found.next(), found.next()) {
            (Some(first), Some(second)) => Err(Error(format!(
                "Columns {} and {} are both named {name}. Remove or rename one.",
                letters(first),
                letters(second)
            ))),
            (first, _) => Ok(first),
        }
    }

    /// For a cell that should hold an answer or a score.
    pub fn check_no_date(&self, row: &Row, column: usize) -> Result<()> {
        if !self.dates.contains(&(row.line, column)) {
            return Ok(());
        }
        Err(Error(format!(
            "Cell {}{} holds the date {}, which a spreadsheet may have made of something like 3/4. \
             Format the column as text, and type it again.",
            letters(column),
            row.line,
            &row.cells[column]
        )))
    }

    fn under(mut headings: Vec<String>, unit: &'static str) -> Self {
        headings.truncate(header::width(&headings));
        let columns = headings.iter().map(|heading| column_name(heading)).collect();
        Self {
            columns,
            headings,
            rows: Vec::new(),
            assumptions: Vec::new(),
            unit,
            dates: BTreeSet::new(),
        }
    }

    /// An empty row, or the header again, as in files that were joined.
    fn passes_over(&self, cells: &[String]) -> bool {
        let cells = &cells[..header::width(cells)];
        cells.is_empty()
            || cells.iter().map(|cell| column_name(cell)).eq(self.columns.iter().cloned())
    }
}
