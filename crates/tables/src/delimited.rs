//! CSV, with any of the usual separators.

use crate::encoding::decode;
use crate::{Error, Result, Row, Table};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How far down the header may be, under titles and notes.
const HEADER_LINES: usize = 50;

struct Header {
    line: usize,
    offset: usize,
    separator: u8,
    columns: Vec<String>,
}

/// The header is the first line that names all of `required`, and it decides the separator.
pub fn read(bytes: &[u8], required: &[&str]) -> Result<Table> {
    let (text, assumption) = decode(bytes)?;
    let header = find_header(&text, required)?;
    let body = &text[header.offset..];
    check_quotes(body.as_bytes(), header.separator, header.line)?;

    let width = header.columns.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    let (mut rows, mut line, mut counted) = (Vec::new(), header.line, 0);
    for record in reader(body, header.separator).into_records() {
        let record = record.map_err(|error| Error(error.to_string()))?;
        // The reader's position is before the empty lines that it passed over.
        let position = record.position().map_or(counted, |position| position.byte() as usize);
        let start = body.len() - body[position..].trim_start_matches('\n').len();
        line += body[counted..start].matches('\n').count();
        counted = start;

        let is_blank = |cell: &str| cell.trim().is_empty();
        let is_header = record.iter().map(column_name).eq(header.columns.iter().cloned());
        if is_header || record.iter().all(is_blank) {
            continue;
        }
        if record.len() < width || !record.iter().skip(width).all(is_blank) {
            let remedy = match record.len() < width {
                true => "Add the missing cells, even if empty, or remove the line.",
                false => "A cell that holds the separator needs double quotes round it.",
            };
            return Err(Error(format!(
                "Line {line} has {} cells, but the header on line {} has {width}. {remedy}",
                record.len(),
                header.line
            )));
        }
        rows.push(Row { line, cells: record.iter().take(width).map(str::to_owned).collect() });
    }
    Ok(Table {
        columns: header.columns[..width].to_vec(),
        rows,
        assumptions: assumption.into_iter().collect(),
    })
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes())
}

fn column_name(cell: &str) -> String {
    let bare = cell.trim().trim_matches(['"', '\u{feff}']);
    bare.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase()
}

fn find_header(text: &str, required: &[&str]) -> Result<Header> {
    let mut fewest_missing = required.to_vec();
    let mut offset = 0;
    for (line, content) in (1..).zip(text.split_inclusive('\n')).take(HEADER_LINES) {
        for separator in SEPARATORS {
            let record = reader(content, separator).into_records().flatten().next();
            let columns: Vec<String> = record.iter().flatten().map(column_name).collect();
            let mut missing = required.to_vec();
            missing.retain(|name| columns.iter().all(|column| column != name));
            if missing.is_empty() {
                return Ok(Header { line, offset, separator, columns });
            }
            if missing.len() < fewest_missing.len() {
                fewest_missing = missing;
            }
        }
        offset += content.len();
    }
    Err(Error(format!(
        "The table has no column named {}. Its header needs these: {}.",
        fewest_missing.join(" or "),
        required.join(", ")
    )))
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
