use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use super::TableWriter;
use crate::export::{OutputTable, TableName};
use crate::{Error, Result, Word};

const MOST_ROWS: u32 = 1_048_576;
/// Excel's limit is 32,767 UTF-16 units, and the rest is room for saying that it was reached.
const LONGEST_CELL: usize = 32_000;
const CUT: &str = " [… cut at Excel's limit; CSV and JSON have the whole text]";

/// Each table is a sheet. Rows go to temporary files as they come.
#[derive(Default)]
pub struct Sheets {
    workbook: Workbook,
    table: Option<TableName>,
    next_row: u32,
}

impl From<XlsxError> for Error {
    fn from(error: XlsxError) -> Self {
        Self::internal(error)
    }
}

impl TableWriter for Sheets {
    fn write(&mut self, name: TableName, part: &OutputTable) -> Result<()> {
        if self.table.replace(name) != Some(name) {
            start(self.workbook.add_worksheet_with_constant_memory()?, name, part)?;
            self.next_row = 1;
        }
        let sheet = self.workbook.worksheet_from_name(name.word())?;
        for (index, values) in part.rows.iter().enumerate() {
            if self.next_row == MOST_ROWS {
                return Err(Error::TooLarge(format!(
                    "The table {} has more rows than a sheet holds. Export it as CSV.",
                    name.word()
                )));
            }
            for (column, value) in (0..).zip(values) {
                match (value, value.as_f64()) {
                    (Value::String(text), _) => {
                        sheet.write_string(self.next_row, column, fitted(text))?
                    }
                    (Value::Bool(flag), _) => sheet.write_boolean(self.next_row, column, *flag)?,
                    (_, Some(number)) if part.bold.contains(&(index, column.into())) => sheet
                        .write_number_with_format(
                            self.next_row,
                            column,
                            number,
                            &Format::new().set_bold(),
                        )?,
                    (_, Some(number)) => sheet.write_number(self.next_row, column, number)?,
                    _ => continue,
                };
            }
            self.next_row += 1;
        }
        Ok(())
    }

    fn take_ready(&mut self) -> Option<Vec<u8>> {
        None
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<u8>> {
        Ok(self.workbook.save_to_buffer()?)
    }
}

fn start(sheet: &mut Worksheet, name: TableName, first_part: &OutputTable) -> Result<()> {
    sheet.set_name(name.word())?.set_freeze_panes(1, 0)?;
    for (column, heading) in (0..).zip(&first_part.columns) {
        let texts = first_part.rows.iter().filter_map(|row| row[usize::from(column)].as_str());
        let longest = texts
            .chain([heading.as_str()])
            .map(|text| text.chars().count())
            .max()
            .unwrap_or_default();
        sheet.set_column_width(column, (longest as f64 + 2.0).clamp(9.0, 60.0))?;
        sheet.write_string_with_format(0, column, heading, &Format::new().set_bold())?;
    }
    Ok(())
}

fn fitted(text: &str) -> String {
    let mut units = 0;
    let end = text.find(|letter: char| {
        units += letter.len_utf16();
        units > LONGEST_CELL
    });
    end.map_or(text.to_owned(), |end| format!("{}{CUT}", &text[..end]))
}
