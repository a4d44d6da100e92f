use toml_edit::{Item, TableLike, Value};

use super::Values;

/// Sets a text, and keeps the comments round it. One that is the same keeps its quoting too.
pub fn set(table: &mut dyn TableLike, key: &str, text: &str) {
    if table.get(key).and_then(Item::as_str).map(str::trim_end) != Some(text) {
        replace(table, key, text.into());
    }
}

pub fn replace(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(key, Item::Value(value))),
    }
}

/// As `true`, or else as an empty text.
pub fn read_switch(table: &Item, key: &str, values: &mut Values) {
    let is_on = table.get(key).and_then(Item::as_bool) == Some(true);
    values.insert(key.into(), if is_on { "true" } else { "" }.into());
}

pub fn write_switch(table: &mut dyn TableLike, key: &str, values: &Values) {
    match values.get(key).map(String::as_str) {
        Some("true") => replace(table, key, true.into()),
        Some(_) => drop(table.remove(key)),
        None => {}
    }
}
