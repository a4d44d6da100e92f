//! A worksheet's cells, as its spreadsheet shows them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, Sheets, Style};

use crate::workbook::unreadable;
use crate::{FILE_LIMIT, MOST_CELLS, Result, too_large};

pub type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;

#[derive(Default)]
pub struct Sheet {
    /// By their number, from 1.
    pub rows: BTreeMap<usize, Vec<String>>,
    /// The row and column of each cell that holds a date.
    pub dates: BTreeSet<(usize, usize)>,
    size: usize,
}

impl Sheet {
    pub fn read(workbook: &mut Workbook<'_>, name: &str) -> Result<Self> {
        let mut sheet = Self::default();
        // Cell by cell where it can, because one stray cell in a far corner makes a full grid enormous.
        if let Sheets::Xlsx(book) = workbook {
            let mut reader = book.worksheet_cells_reader(name).map_err(unreadable)?;
            let percentages = Vec::from_iter(reader.styles().iter().map(is_percentage));
            while let Some((cell, style)) = reader.next_cell_with_style_id().map_err(unreadable)? {
                let (row, column) = cell.get_position();
                let is_percentage = percentages.get(style) == Some(&true);
                sheet.add(
                    row as usize + 1,
                    column as usize,
                    cell.get_value().clone().into(),
                    is_percentage,
                )?;
            }
        } else {
            let range = workbook.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, value) in range.used_cells() {
                sheet.add(top as usize + row + 1, left as usize + column, value.clone(), false)?;
            }
        }
        let merged = match workbook {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(unreadable)?,
            _ => Vec::new(),
        };
        merged.into_iter().try_for_each(|area| sheet.fill_down(area))?;
        Ok(sheet)
    }

    fn add(&mut self, row: usize, column: usize, value: Data, is_percentage: bool) -> Result<()> {
        if matches!(value, Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_)) {
            self.dates.insert((row, column));
        }
        let text = match value {
            // Rounded, since 0.07 × 100 is not quite 7.
            Data::Float(share) if is_percentage => format!("{}%", (share * 1e12).round() / 1e10),
            Data::DateTime(time) => {
                let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
            other => other.to_string().replace("\r\n", "\n"),
        };
        self.put(row, column, text)
    }

    fn put(&mut self, row: usize, column: usize, text: String) -> Result<()> {
        if text.trim().is_empty() {
            return Ok(());
        }
        let cells = self.rows.entry(row).or_default();
        self.size +=
            text.len() + (column + 1).saturating_sub(cells.len()) * (FILE_LIMIT / MOST_CELLS);
        if self.size > FILE_LIMIT {
            return Err(too_large());
        }
        cells.resize(cells.len().max(column + 1), String::new());
        cells[column] = text;
        Ok(())
    }

    /// A merged cell holds for each of its rows. It is not spread sideways, where it is a title.
    fn fill_down(
        &mut self,
        Dimensions { start: (top, column), end: (bottom, _) }: Dimensions,
    ) -> Result<()> {
        let (top, column) = (top as usize + 1, column as usize);
        let text =
            self.rows.get(&top).and_then(|cells| cells.get(column)).cloned().unwrap_or_default();
        let below = self
            .rows
            .range(top + 1..)
            .map(|(row, _)| *row)
            .take_while(|row| *row <= bottom as usize + 1);
        Vec::from_iter(below).into_iter().try_for_each(|row| self.put(row, column, text.clone()))
    }
}

fn is_percentage(style: &Style) -> bool {
    // A sign in quotes is only printed, and does not multiply.
    let is_bare =
        |code: &str| code.split('"').step_by(2).any(|part| part.replace("\\%", "").contains('%'));
    style.number_format.as_ref().is_some_and(|format| is_bare(&format.format_code))
}
