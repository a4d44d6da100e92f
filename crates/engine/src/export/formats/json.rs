use serde::Serialize;
use serde_json::Value;

use super::{TableWriter, take_if_large};
use crate::Result;
use crate::export::{OutputTable, TableName};

/// An array of objects, one to a line, with keys in the order of the columns.
#[derive(Default)]
pub struct JsonArray {
    bytes: Vec<u8>,
    has_rows: bool,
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

impl TableWriter for JsonArray {
    fn write(&mut self, _: TableName, part: &OutputTable) -> Result<()> {
        for row in &part.rows {
            self.bytes.extend(if std::mem::replace(&mut self.has_rows, true) {
                b",\n"
            } else {
                b"[\n"
            });
            serde_json::to_writer(&mut self.bytes, &Object(&part.columns, row))?;
        }
        Ok(())
    }

    fn take_ready(&mut self) -> Option<Vec<u8>> {
        take_if_large(&mut self.bytes)
    }

    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        Ok([self.bytes.as_slice(), if self.has_rows { b"\n]\n" } else { b"[\n]\n" }].concat())
    }
}
