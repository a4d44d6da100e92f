//! The table in a workbook of Excel's or LibreOffice's.

use std::io::{Cursor, Read, sink};

use calamine::{Reader, SheetType};

use crate::cells::Packer;
use crate::header::{self, Candidate, HEADER_LINES};
use crate::sheet::Sheet;
use crate::{Error, FILE_LIMIT, IsKnown, MOST_CELLS, Result, Table, letters, too_large};

pub fn read(bytes: &[u8], sheet: Option<&str>, is_known: IsKnown<'_>) -> Result<Table> {
    if bytes.starts_with(b"PK") {
        check_size(bytes)?;
    }
    let mut workbook =
        calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    if matches!(workbook, calamine::Sheets::Ods(_)) {
        refuse_merged_rows(bytes)?;
    }
    let worksheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    let is_wanted = |name: &&String| match sheet {
        Some(sheet) => sheet.trim().to_lowercase() == name.trim().to_lowercase(),
        None => names.len() == 1 || !name.eq_ignore_ascii_case("codebook"),
    };
    let mut sheets = Vec::new();
    for name in names.iter().filter(is_wanted) {
        let sheet = Sheet::read(&mut workbook, name)?;
        if !sheet.rows.is_empty() {
            sheets.push(sheet);
        }
    }
    match <[_; 1]>::try_from(sheets) {
        Ok([sheet]) => table(sheet, is_known),
        Err(sheets) if sheets.is_empty() && sheet.is_none() => {
            Err(Error("The workbook is empty.".into()))
        }
        Err(_) => Err(Error(format!(
            "Name the sheet that holds the answers. The workbook has: {}.",
            names.join(", ")
        ))),
    }
}

pub fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error(format!(
        "This is not a readable workbook ({cause}). Save it as .xlsx with no password, or as CSV UTF-8; if it \
         is a ZIP file, unpack it."
    ))
}

/// The reader of this format does not tell which they are, and their lower rows would come out empty.
fn refuse_merged_rows(bytes: &[u8]) -> Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let content = std::io::read_to_string(archive.by_name("content.xml").map_err(unreadable)?)
        .map_err(unreadable)?;
    match content.split("number-rows-spanned=").skip(1).all(|rest| rest.starts_with("\"1\"")) {
        true => Ok(()),
        false => Err(Error("This .ods file has cells that are merged over several rows. Save it as .xlsx, where those can be read.".into())),
    }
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

fn table(Sheet { rows, dates, .. }: Sheet, is_known: IsKnown<'_>) -> Result<Table> {
    let rows = Vec::from_iter(rows);
    let top = &rows[..rows.len().min(HEADER_LINES)];
    let candidate = |(index, (line, cells)): (usize, &(usize, Vec<String>))| {
        let fits = top[index..].iter().all(|(_, below)| below.len() <= cells.len());
        Candidate { line: *line, cells: cells.clone(), fits, place: index }
    };
    let (Candidate { cells, place, line: header_line, .. }, note) =
        header::choose(top.iter().enumerate().map(candidate).collect(), is_known)?;
    let mut table = Table { dates, ..Table::under(cells, "Row") };
    table.assumptions.extend(note);
    let width = table.columns.len();
    if width * rows.len() > MOST_CELLS {
        return Err(too_large());
    }
    let (mut packer, mut packed) = (Packer::new(), Vec::new());
    for (line, mut cells) in rows.into_iter().skip(place + 1) {
        if cells.len() > width {
            let column = letters(cells.len() - 1);
            return Err(Error(format!(
                "Row {line} has a cell in column {column}, which has no heading in row \
                 {header_line}. Give it one, or clear the cell."
            )));
        }
        if !table.passes_over(&cells) {
            cells.resize(width, String::new());
            packer.push(&mut packed, line, cells);
        }
    }
    table.rows = packer.finish(packed);
    Ok(table)
}
