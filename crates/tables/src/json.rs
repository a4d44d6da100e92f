//! JSON Lines, or one array of objects. Each key is a column.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;

use crate::cells::Packer;
use crate::{Error, MOST_CELLS, Result, Table, too_large};

/// Unlike a map, it keeps the keys' order, and shows one that is repeated.
struct Object(Vec<(String, Value)>);

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with a key for each column")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// A title such as `[draft]` is not.
pub fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let inner = text.strip_prefix('[').unwrap_or(text).trim_start();
    inner.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
}

pub fn read(text: &str) -> Result<Table> {
    let (objects, unit) =
        objects(text).map_err(|error| Error(format!("This is not valid JSON: {error}.")))?;
    let (mut headings, mut positions, mut sparse) = (Vec::new(), HashMap::new(), Vec::new());
    for (line, Object(entries)) in objects {
        let mut cells = HashMap::new();
        for (key, value) in entries {
            let name = crate::column_name(&key);
            let position = *positions.entry(name).or_insert_with(|| {
                headings.push(key.clone());
                headings.len() - 1
            });
            if cells.insert(position, cell(value)).is_some() {
                return Err(Error(format!("{unit} {line} has the key {key} twice. Remove one.")));
            }
        }
        sparse.push((line, cells));
    }
    if headings.len() * sparse.len() > MOST_CELLS {
        return Err(too_large());
    }
    let mut table = Table::under(headings, unit);
    let (mut packer, mut packed) = (Packer::new(), Vec::new());
    for (line, mut cells) in sparse {
        let cells: Vec<String> = (0..table.columns.len())
            .map(|position| cells.remove(&position).unwrap_or_default())
            .collect();
        if !table.passes_over(&cells) {
            packer.push(&mut packed, line, cells);
        }
    }
    table.rows = packer.finish(packed);
    Ok(table)
}

/// Each with its line, or in an array its position.
fn objects(text: &str) -> serde_json::Result<(Vec<(usize, Object)>, &'static str)> {
    if text.trim_start().starts_with('[') {
        return Ok(((1..).zip(serde_json::from_str::<Vec<Object>>(text)?).collect(), "Row"));
    }
    let mut stream = serde_json::Deserializer::from_str(text).into_iter();
    let (mut objects, mut line, mut counted) = (Vec::new(), 1, 0);
    while let Some(object) = stream.next().transpose()? {
        line += text[counted..stream.byte_offset()].matches('\n').count();
        counted = stream.byte_offset();
        objects.push((line, object));
    }
    Ok((objects, "Line"))
}

fn cell(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace("\r\n", "\n"),
        other => other.to_string(),
    }
}
