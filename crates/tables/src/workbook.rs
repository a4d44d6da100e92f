//! One sheet of an Excel workbook.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, sink};

use calamine::{DataRef, Reader, SheetType, Xlsx};

use crate::header::{self, Candidate, HEADER_LINES};
use crate::{Error, FILE_LIMIT, IsKnown, MOST_CELLS, Result, Row, Table, letters, too_large};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], sheet: Option<&str>, is_known: IsKnown<'_>) -> Result<Table> {
    check_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let worksheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    let is_wanted = |name: &&String| match sheet {
        Some(sheet) => sheet.trim().to_lowercase() == name.trim().to_lowercase(),
        None => names.len() == 1 || !name.eq_ignore_ascii_case("codebook"),
    };
    let mut sheets = Vec::new();
    for name in names.iter().filter(is_wanted) {
        let rows = rows_of(&mut workbook, name)?;
        if !rows.is_empty() {
            sheets.push(rows);
        }
    }
    match <[_; 1]>::try_from(sheets) {
        Ok([rows]) => table(rows, is_known),
        Err(sheets) if sheets.is_empty() && sheet.is_none() => {
            Err(Error("The workbook is empty.".into()))
        }
        Err(_) => Err(Error(format!(
            "Name the sheet that holds the answers. The workbook has: {}.",
            names.join(", ")
        ))),
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error(format!(
        "This is not a readable Excel workbook ({cause}). Save it as .xlsx or as CSV UTF-8; if it \
         is a ZIP file, unpack it."
    ))
}

/// By unpacking, since an archive's own figures may be false.
fn check_size(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = FILE_LIMIT as u64;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(unreadable)?.take(room + 1);
        let size = std::io::copy(&mut part, &mut sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(too_large)?;
    }
    Ok(())
}

/// Cell by cell, because one stray cell in a far corner would make a full grid enormous.
fn rows_of(workbook: &mut Workbook<'_>, name: &str) -> Result<Vec<Row>> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut rows, mut size) = (BTreeMap::<usize, Vec<String>>::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(unreadable)? {
        let (text, (row, column)) = (text_of(cell.get_value()), cell.get_position());
        if text.trim().is_empty() {
            continue;
        }
        let (cells, column) = (rows.entry(row as usize + 1).or_default(), column as usize);
        size += text.len() + (column + 1).saturating_sub(cells.len()) * (FILE_LIMIT / MOST_CELLS);
        if size > FILE_LIMIT {
            return Err(too_large());
        }
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
    }
    Ok(rows.into_iter().map(|(line, cells)| Row { line, cells }).collect())
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => text.replace("\r\n", "\n"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.replace("\r\n", "\n")
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(is_true) => is_true.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}

fn table(rows: Vec<Row>, is_known: IsKnown<'_>) -> Result<Table> {
    let top = &rows[..rows.len().min(HEADER_LINES)];
    let candidate = |(index, row): (usize, &Row)| {
        let fits = top[index..].iter().all(|below| below.cells.len() <= row.cells.len());
        Candidate { line: row.line, cells: row.cells.clone(), fits, place: index }
    };
    let (Candidate { cells, place, line: header_line, .. }, note) =
        header::choose(top.iter().enumerate().map(candidate).collect(), is_known)?;
    let mut table = Table::under(cells, "Row");
    table.assumptions.extend(note);
    let width = table.columns.len();
    if width * rows.len() > MOST_CELLS {
        return Err(too_large());
    }
    for Row { line, mut cells } in rows.into_iter().skip(place + 1) {
        if cells.len() > width {
            let column = letters(cells.len() - 1);
            return Err(Error(format!(
                "Row {line} has a cell in column {column}, which has no heading in row \
                 {header_line}. Give it one, or clear the cell."
            )));
        }
        if !table.passes_over(&cells) {
            cells.resize(width, String::new());
            table.rows.push(Row { line, cells });
        }
    }
    Ok(table)
}
