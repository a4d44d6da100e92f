//! CSV, with any of the usual separators.

use std::io::{Cursor, Read};

use crate::cells::Packer;
use crate::header::{self, Candidate, HEADER_LINES};
use crate::{Error, IsKnown, Result, Table};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Gradescope writes nothing after this status.
const ENDS_A_ROW: &str = "Missing";
/// How many rows show whether a line could be their header.
const WITNESSES: usize = 10;
/// A stray quote must not make each guess at the header read the whole file.
const GLANCE: usize = 1024 * 1024;

/// The header decides the separator, unless a `sep=` line does.
pub fn read(text: String, is_known: IsKnown<'_>) -> Result<Table> {
    let (Candidate { line: header_line, cells, place: (offset, separator), .. }, note) =
        header::choose(candidates(&text), is_known)?;
    check_quotes(&text.as_bytes()[offset..], separator, header_line)?;

    let mut table = Table::under(cells, "Line");
    table.assumptions.extend(note);
    let (width, mut packer) = (table.columns.len(), Packer::new());
    let mut file = Cursor::new(text.into_bytes());
    file.set_position(offset as u64);
    let (mut reader, mut record) = (reader(file, separator), csv::StringRecord::new());
    loop {
        let before = reader.position().clone();
        if !reader.read_record(&mut record).map_err(|error| Error(error.to_string()))? {
            break;
        }
        let text = reader.get_mut().get_mut();
        let from_there = text[offset + before.byte() as usize..].iter();
        let empty_lines = from_there.take_while(|&&byte| byte == b'\n').count();
        let line = header_line + before.line() as usize - 1 + empty_lines;

        let mut cells = cells_of(&record);
        if table.passes_over(&cells) {
            continue;
        }
        if cells[..header::width(&cells)].last().is_some_and(|last| last.trim() == ENDS_A_ROW) {
            cells.resize(width.max(cells.len()), String::new());
        }
        if cells.len() < width || header::width(&cells) > width {
            let remedy = match cells.len() < width {
                true => "Add the missing cells, even if empty, or remove the line.",
                false => "A cell that holds the separator needs double quotes round it.",
            };
            return Err(Error(format!(
                "Line {line} has {} cells, but the header on line {header_line} has {width}. {remedy}",
                cells.len()
            )));
        }
        cells.truncate(width);
        // Its cells are never longer than its line was, so nothing that is still to be read is lost.
        packer.push(text, line, cells);
    }
    table.rows = packer.finish(reader.into_inner().into_inner());
    Ok(table)
}

fn reader<R: Read>(text: R, separator: u8) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

fn cells_of(record: &csv::StringRecord) -> Vec<String> {
    let mut cells = Vec::with_capacity(record.len());
    cells.extend(record.iter().map(str::to_owned));
    cells
}

/// Each of the first lines with each separator. The place is its offset and that separator.
fn candidates(text: &str) -> Vec<Candidate<(usize, u8)>> {
    let (mut candidates, mut separators, mut offset) = (Vec::new(), &SEPARATORS[..], 0);
    for (line, content) in (1..).zip(text.split_inclusive('\n')).take(HEADER_LINES) {
        let rest = &text[offset..text.floor_char_boundary(offset + GLANCE)];
        match content.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', declared @ ..]
                if line == 1 && declared.first().is_some_and(u8::is_ascii) =>
            {
                separators = &declared[..1]
            }
            _ if content.trim().is_empty() => {}
            _ => {
                for &separator in separators {
                    let mut rows = reader(rest.as_bytes(), separator)
                        .into_records()
                        .flatten()
                        .map(|record| cells_of(&record));
                    let cells = rows.next().unwrap_or_default();
                    let width = header::width(&cells);
                    let mut below =
                        rows.filter(|row| header::width(row) > 0).take(WITNESSES).peekable();
                    // Under a wrong separator the next row falls short.
                    let fits = below
                        .peek()
                        .is_none_or(|next| next.len() >= width && header::width(next) <= width)
                        && below.filter(|row| header::width(row) > width).count() <= 1;
                    candidates.push(Candidate { line, cells, fits, place: (offset, separator) });
                }
            }
        }
        offset += content.len();
    }
    candidates
}

/// The reader forgives a stray quote by taking the following rows into one cell, which loses them.
fn check_quotes(text: &[u8], separator: u8, first_line: usize) -> Result<()> {
    let ends_cell = |byte: Option<&u8>| byte.is_none_or(|&byte| byte == separator || byte == b'\n');
    let mut index = 0;
    while index < text.len() {
        if text[index] == b'"' && ends_cell(text[..index].last()) {
            let end = closing_quote(text, index + 1)
                .filter(|end| ends_cell(text[end + 1..].iter().find(|&&byte| byte != b' ')));
            index = end.ok_or_else(|| {
                let line = first_line + text[..index].iter().filter(|&&byte| byte == b'\n').count();
                Error(format!(
                    "On line {line} a cell begins with a double quote but does not end with one. \
                     Within quotes, write a double quote twice."
                ))
            })?;
        }
        index += 1;
    }
    Ok(())
}

fn closing_quote(text: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let quote = from + text[from..].iter().position(|&byte| byte == b'"')?;
        if text.get(quote + 1) != Some(&b'"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
