use super::{TableWriter, numeric_columns, printed, take_if_large};
use crate::Result;
use crate::export::{OutputTable, TableName};

#[derive(Default)]
pub struct Markdown {
    bytes: Vec<u8>,
    /// Known once the header is written.
    note: Option<String>,
}

impl Markdown {
    fn line(&mut self, cells: impl Iterator<Item = String>) {
        let cells: Vec<String> = cells.collect();
        self.bytes.extend(format!("| {} |\n", cells.join(" | ")).bytes());
    }
}

impl TableWriter for Markdown {
    fn write(&mut self, _: TableName, part: &OutputTable) -> Result<()> {
        if self.note.replace(part.note.clone()).is_none() {
            self.line(part.columns.iter().map(|name| escape(name)));
            let rules: String = numeric_columns(part)
                .into_iter()
                .map(|is_numeric| if is_numeric { "---:|" } else { "---|" })
                .collect();
            self.bytes.extend(format!("|{rules}\n").bytes());
        }
        for (index, row) in part.rows.iter().enumerate() {
            self.line((0..row.len()).map(|place| {
                let text = escape(&printed(&part.columns[place], &row[place]));
                if part.bold.contains(&(index, place)) { format!("**{text}**") } else { text }
            }));
        }
        Ok(())
    }

    fn take_ready(&mut self) -> Option<Vec<u8>> {
        take_if_large(&mut self.bytes)
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<u8>> {
        if let Some(note) = self.note.filter(|note| !note.is_empty()) {
            self.bytes.extend(format!("\n{}\n", escape(&note)).bytes());
        }
        Ok(self.bytes)
    }
}

fn escape(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '\\' | '|' | '*' | '_' | '`' | '[' | ']' | '<' | '&' | '~' | '$' => format!("\\{letter}"),
        '\n' => "<br>".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ => letter.to_string(),
    });
    escaped.collect()
}
