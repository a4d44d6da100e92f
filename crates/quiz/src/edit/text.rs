use toml_edit::{Item, TableLike, Value};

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
