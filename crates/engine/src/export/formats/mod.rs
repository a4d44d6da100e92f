//! Each format takes a table in parts, and keeps text as text.

mod csv;
mod json;
mod latex;
mod markdown;
mod workbook;

use serde_json::Value;

use super::{Format, OutputTable, TableName};
use crate::Result;
use crate::results::p_value;

/// Less than this is held back, so that a small file is sent whole or not at all.
const PART_SIZE: usize = 1024 * 1024;

pub trait TableWriter: Send {
    fn write(&mut self, name: TableName, part: &OutputTable) -> Result<()>;

    /// What can be sent on already.
    fn take_ready(&mut self) -> Option<Vec<u8>>;

    fn finish(self: Box<Self>) -> Result<Vec<u8>>;
}

pub fn writer(format: Format) -> Box<dyn TableWriter> {
    match format {
        Format::Csv => Box::<csv::Csv>::default(),
        Format::Json => Box::<json::JsonArray>::default(),
        Format::Xlsx => Box::<workbook::Sheets>::default(),
        Format::Latex => Box::<latex::Latex>::default(),
        Format::Markdown => Box::<markdown::Markdown>::default(),
    }
}

fn take_if_large(bytes: &mut Vec<u8>) -> Option<Vec<u8>> {
    (bytes.len() >= PART_SIZE).then(|| std::mem::take(bytes))
}

/// A value as a page shows it, with numbers to three decimals.
fn printed(column: &str, value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::Null, _) => String::new(),
        (Value::Bool(flag), _) => if *flag { "yes" } else { "no" }.to_owned(),
        (Value::String(text), _) => text.clone(),
        (_, Some(p)) if ["p", "p_holm", "p_welch"].contains(&column) => p_value(p),
        (_, Some(number)) if value.is_f64() => figures::decimals(number, 3),
        _ => value.to_string(),
    }
}

/// For each column, whether it holds numbers, which are set to the right.
fn numeric_columns(part: &OutputTable) -> Vec<bool> {
    (0..part.columns.len())
        .map(|index| part.rows.iter().any(|row| row[index].is_number()))
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn awkward() -> Value {
        json!(["=1+1", "- step one", "'=kept", "φ≤", "two\nlines", -0.35, null])
    }

    /// Each value arrives in a part of its own.
    fn written(format: Format, values: Value) -> String {
        let mut writer = writer(format);
        let rows =
            values.as_array().unwrap().iter().map(|value| vec![vec![value.clone(), 1.into()]]);
        for rows in rows.chain([vec![]]) {
            writer
                .write(
                    TableName::Answers,
                    &OutputTable {
                        columns: vec!["the_value".into(), "n".into()],
                        rows,
                        note: "Note.".into(),
                        ..OutputTable::default()
                    },
                )
                .unwrap();
        }
        String::from_utf8(writer.finish().unwrap()).unwrap()
    }

    #[test]
    fn a_spreadsheet_gets_text_as_text_and_numbers_as_numbers() {
        let expected = "\u{feff}the_value,n\n'=1+1,1\n'- step one,1\n''=kept,1\nφ≤,1\n\"two\nlines\",1\n-0.35,1\n,1\n";
        assert_eq!(written(Format::Csv, awkward()), expected);
        assert_eq!(written(Format::Csv, json!([])), "the_value,n\n");
    }

    #[test]
    fn json_is_untouched_and_keeps_the_order_of_columns() {
        assert_eq!(
            written(Format::Json, json!(["=1+1", -0.35])),
            "[\n{\"the_value\":\"=1+1\",\"n\":1},\n{\"the_value\":-0.35,\"n\":1}\n]\n"
        );
        assert_eq!(written(Format::Json, json!([])), "[\n]\n");
    }

    #[test]
    fn latex_gets_no_command_from_a_name() {
        let latex = written(
            Format::Latex,
            json!(["[a]_b % & #1 \\input{x} $~^ <|> a--b", "*φ≤ é 模", "two\n\nlines", -0.35]),
        );
        for expected in [
            "the\\_value & n \\\\\n\\midrule\n",
            "{[}a{]}\\_b \\% \\& \\#1 \\textbackslash{}input\\{x\\} \
             \\$\\textasciitilde{}\\textasciicircum{} \\textless{}\\textbar{}\\textgreater{} \
             a-{}-b & 1",
            "{*}$\\varphi$$\\leq$ é {[}U+6A21{]} & 1",
            "two  lines & 1",
            "$-$0.350 & 1 \\\\\n\\bottomrule",
        ] {
            assert!(latex.contains(expected), "{expected} in {latex}");
        }
    }

    #[test]
    fn markdown_gets_no_markup_or_new_cell_from_a_name() {
        assert_eq!(
            written(Format::Markdown, json!(["a|b *c* <i> ![x](y)\nz"])),
            "| the\\_value | n |\n|---|---:|\n| a\\|b \\*c\\* \\<i> !\\[x\\](y)<br>z | 1 |\n\nNote.\n"
        );
    }
}
