use std::borrow::Cow;

use serde_json::Value;

use super::{TableWriter, take_if_large};
use crate::export::{OutputTable, TableName};
use crate::{Error, Result};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[derive(Default)]
pub struct Csv {
    bytes: Vec<u8>,
    has_header: bool,
    has_sent: bool,
}

impl TableWriter for Csv {
    fn write(&mut self, _: TableName, part: &OutputTable) -> Result<()> {
        let mut writer = csv::Writer::from_writer(&mut self.bytes);
        if !std::mem::replace(&mut self.has_header, true) {
            writer
                .write_record(part.columns.iter().map(|name| guarded(name).into_owned()))
                .map_err(Error::internal)?;
        }
        for row in &part.rows {
            writer
                .write_record(row.iter().map(|value| cell(value).into_owned()))
                .map_err(Error::internal)?;
        }
        writer.flush().map_err(Error::internal)
    }

    /// What follows is not yet known, so a long file always gets the mark.
    fn take_ready(&mut self) -> Option<Vec<u8>> {
        let bytes = take_if_large(&mut self.bytes)?;
        Some(if std::mem::replace(&mut self.has_sent, true) {
            bytes
        } else {
            [BYTE_ORDER_MARK, &bytes].concat()
        })
    }

    /// Without the mark Excel garbles φ and ≤. Plain ASCII needs none, and some scripts trip on it.
    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        Ok(if self.has_sent || self.bytes.is_ascii() {
            self.bytes
        } else {
            [BYTE_ORDER_MARK, &self.bytes].concat()
        })
    }
}

fn cell(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => guarded(text),
        other => other.to_string().into(),
    }
}

/// Text that a spreadsheet would run as a formula gets an apostrophe in front. Numbers never do.
fn guarded(text: &str) -> Cow<'_, str> {
    if text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
