//! The parts that a form edits as rows: a rubric's points or axes, and a form's questions.

use toml_edit::{Array, InlineTable, Item, TableLike, Value};

use super::{Values, text};
use crate::locate::entries;
use crate::{Error, Result, Score};

pub const POINT_FIELDS: [&str; 2] = ["score", "label"];
pub const AXIS_FIELDS: [&str; 4] = ["id", "name", "description", "weight"];
const SLOT_LISTS: [&str; 2] = ["worked", "questions"];
/// In place of a condition's value, for a form that goes across it.
pub const EACH_VALUE: &str = "*";
const CONDITION: &str = "condition.";

/// The name of one field of one row, counted from 0.
pub fn row_field(name: &str, row: usize) -> String {
    format!("{name}.{row}")
}

fn rubric_fields(kind: &str) -> (&'static str, &'static [&'static str]) {
    if kind == "axes" { ("axes", &AXIS_FIELDS) } else { ("scale", &POINT_FIELDS) }
}

/// A value as TOML, without the space and comments round it.
fn written(value: &Value) -> String {
    value.clone().decorated("", "").to_string()
}

pub fn read_rubric(rubric: &Item, values: &mut Values) {
    let (kind, fields) = rubric_fields(if rubric.get("axes").is_some() { "axes" } else { "scale" });
    values.insert("kind".into(), kind.into());
    for (row, entry) in rubric.get(kind).into_iter().flat_map(entries).enumerate() {
        for name in fields {
            let value = entry.get(name).and_then(Item::as_value);
            let text =
                value.map(|value| value.as_str().map_or_else(|| written(value), str::to_owned));
            values.insert(row_field(name, row), text.unwrap_or_default());
        }
    }
}

pub fn write_rubric(rubric: &mut dyn TableLike, values: &Values) -> Result<()> {
    let (kind, fields) = rubric_fields(values.get("kind").map_or("", String::as_str));
    let mut rows = Vec::new();
    for row in (0..).take_while(|&row| values.contains_key(&row_field(fields[0], row))) {
        let cell = |name: &str| values.get(&row_field(name, row)).map_or("", |text| text.trim());
        if fields.iter().all(|name| cell(name).is_empty()) {
            continue;
        }
        let mut entry = InlineTable::new();
        for &name in fields {
            let value = match name {
                "score" | "weight" => score(cell(name))
                    .map_err(|error| error.within(format_args!("row {}", row + 1)))?,
                _ => cell(name).into(),
            };
            entry.insert(name, value);
        }
        rows.push(Value::from(entry));
    }
    rubric.remove(if kind == "axes" { "scale" } else { "axes" });
    text::replace(rubric, kind, on_lines(rows));
    Ok(())
}

pub fn score(text: &str) -> Result<Value> {
    let text = text.replace(',', ".");
    let score: Score = text.parse()?;
    Ok(if score.denominator() == 1 { score.numerator().into() } else { text.into() })
}

pub fn on_lines(entries: Vec<Value>) -> Value {
    let mut array = Array::new();
    for entry in entries {
        array.push_formatted(entry.decorated("\n  ", ""));
    }
    array.set_trailing_comma(true);
    array.set_trailing("\n");
    array.into()
}

/// A row is a question's id, or for a pool or fixed settings the TOML that says so.
pub fn read_form(form: &Item, values: &mut Values) {
    for list in SLOT_LISTS {
        for (row, slot) in form.get(list).into_iter().flat_map(entries).enumerate() {
            let Ok(slot) = slot.clone().into_value() else { continue };
            values.insert(
                row_field(list, row),
                slot.as_str().map_or_else(|| written(&slot), str::to_owned),
            );
        }
    }
    let conditions = form.get("conditions").and_then(Item::as_table_like);
    for (name, value) in conditions.into_iter().flat_map(TableLike::iter) {
        values.insert(format!("{CONDITION}{name}"), value.as_str().unwrap_or_default().into());
    }
    text::read_switch(form, "shuffle", values);
    let ends = form.get("no_return_after").and_then(Item::as_array).into_iter().flatten();
    let ends = Vec::from_iter(ends.filter_map(Value::as_integer).map(|end| end.to_string()));
    values.insert("no_return_after".into(), ends.join(", "));
    for name in across(form.get("across")) {
        values.insert(format!("{CONDITION}{name}"), EACH_VALUE.into());
    }
}

fn across(list: Option<&Item>) -> impl Iterator<Item = &str> {
    list.and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn write_sections(form: &mut dyn TableLike, ends: &str) -> Result<()> {
    let ends = ends.split([',', ' ']).filter(|end| !end.is_empty()).map(str::parse::<i64>);
    let ends: Array = ends
        .collect::<std::result::Result<_, _>>()
        .map_err(|_| Error::new("sections end after questions’ numbers, such as 2, 4"))?;
    match ends.is_empty() {
        true => drop(form.remove("no_return_after")),
        false => text::replace(form, "no_return_after", ends.into()),
    }
    Ok(())
}

pub fn write_form(form: &mut dyn TableLike, values: &Values) -> Result<()> {
    text::write_switch(form, "shuffle", values);
    values.get("no_return_after").map_or(Ok(()), |ends| write_sections(form, ends))?;
    let conditions = values.iter().filter(|(_, value)| !value.is_empty());
    let (mut each, conditions): (Vec<_>, Vec<_>) = conditions
        .filter_map(|(name, value)| Some((name.strip_prefix(CONDITION)?, value)))
        .partition(|(_, value)| *value == EACH_VALUE);
    // Their order makes the forms' ids.
    each.sort_by_key(|(name, _)| {
        across(form.get("across")).take_while(|known| known != name).count()
    });
    match each.is_empty() {
        true => drop(form.remove("across")),
        false => text::replace(
            form,
            "across",
            Array::from_iter(each.iter().map(|(name, _)| *name)).into(),
        ),
    }
    let conditions = InlineTable::from_iter(conditions);
    match conditions.is_empty() {
        true => drop(form.remove("conditions")),
        false => text::replace(form, "conditions", conditions.into()),
    }
    for list in SLOT_LISTS {
        let rows = (0..)
            .map_while(|row| values.get(&row_field(list, row)))
            .filter(|slot| !slot.is_empty());
        let slot = |text: &String| match text.starts_with(['[', '{']) {
            true => crate::study::plain(text)
                .parse()
                .map_err(|_| Error::new(format!("`{text}` is not a question"))),
            false => Ok(Value::from(text)),
        };
        let slots = rows.map(slot).collect::<Result<Vec<Value>>>()?;
        match (list, slots.iter().all(Value::is_str)) {
            ("worked", _) if slots.is_empty() => drop(form.remove(list)),
            (_, true) => text::replace(form, list, Array::from_iter(slots).into()),
            (_, false) => text::replace(form, list, on_lines(slots)),
        }
    }
    Ok(())
}

pub fn drop_condition(form: &mut Item, name: &str) {
    let Some(form) = form.as_table_like_mut() else { return };
    if let Some(conditions) = form.get_mut("conditions").and_then(Item::as_table_like_mut) {
        conditions.remove(name);
    }
    if let Some(across) = form.get_mut("across").and_then(Item::as_array_mut) {
        across.retain(|other| other.as_str() != Some(name));
    }
}

pub fn drop_question(form: &mut Item, id: &str) {
    let Some(form) = form.as_table_like_mut() else { return };
    for list in SLOT_LISTS {
        let Some(slots) = form.get_mut(list).and_then(Item::as_array_mut) else { continue };
        for pool in slots.iter_mut().filter_map(Value::as_array_mut) {
            pool.retain(|member| member.as_str() != Some(id));
        }
        slots.retain(|slot| match slot {
            Value::Array(pool) => !pool.is_empty(),
            Value::InlineTable(fixed) => fixed.get("question").and_then(Value::as_str) != Some(id),
            slot => slot.as_str() != Some(id),
        });
    }
}
