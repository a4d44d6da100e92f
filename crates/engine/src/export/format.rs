use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use super::Table;
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub fn csv(table: &Table) -> Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(&table.columns).map_err(Error::internal)?;
    for row in &table.rows {
        for value in row {
            writer.write_field(spreadsheet_cell(value).as_bytes()).map_err(Error::internal)?;
        }
        writer.write_record(None::<&[u8]>).map_err(Error::internal)?;
    }
    let bytes = writer.into_inner().map_err(Error::internal)?;
    // Without the mark Excel garbles φ and ≤. Plain ASCII needs none, and some scripts trip on it.
    Ok(if bytes.is_ascii() { bytes } else { [BYTE_ORDER_MARK, &bytes].concat() })
}

/// An array of objects, one to a line, with keys in the order of the columns.
pub fn json(table: &Table) -> Result<Vec<u8>> {
    let mut bytes = b"[".to_vec();
    for (index, row) in table.rows.iter().enumerate() {
        bytes.extend(if index == 0 { &b"\n"[..] } else { b",\n" });
        serde_json::to_writer(&mut bytes, &Object(&table.columns, row))?;
    }
    bytes.extend(b"\n]\n");
    Ok(bytes)
}

struct Object<'a>(&'a [String], &'a [Value]);

impl Serialize for Object<'_> {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().zip(self.1))
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers never do.
fn spreadsheet_cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text)
            if text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']) =>
        {
            format!("'{text}").into()
        }
        Value::String(text) => text.into(),
        other => other.to_string().into(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn table(values: Value) -> Table {
        let rows = values.as_array().unwrap().iter().map(|value| vec![value.clone(), 1.into()]);
        Table { columns: vec!["value".into(), "n".into()], rows: rows.collect() }
    }

    #[test]
    fn a_spreadsheet_gets_text_as_text_and_numbers_as_numbers() {
        let table = table(json!(["=1+1", "- step one", "'=kept", "φ≤", "two\nlines", -0.35, null]));
        let expected = "\u{feff}value,n\n'=1+1,1\n'- step one,1\n''=kept,1\nφ≤,1\n\"two\nlines\",1\n-0.35,1\n,1\n";
        assert_eq!(String::from_utf8(csv(&table).unwrap()).unwrap(), expected);
    }

    #[test]
    fn json_is_untouched_and_keeps_the_order_of_columns() {
        let text = |values| String::from_utf8(json(&table(values)).unwrap()).unwrap();
        assert_eq!(
            text(json!(["=1+1", -0.35])),
            "[\n{\"value\":\"=1+1\",\"n\":1},\n{\"value\":-0.35,\"n\":1}\n]\n"
        );
        assert_eq!(text(json!([])), "[\n]\n");
    }
}
