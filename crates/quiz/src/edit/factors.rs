//! Background questions and conditions, whose values a form has as lines of `value: label`.

use toml_edit::{InlineTable, Item, TableLike, Value};

use super::{Values, lists, text};
use crate::locate::entries;
use crate::{Result, ensure};

fn line(value: &str, label: &str) -> String {
    if value == label && !value.contains(": ") {
        value.to_owned()
    } else {
        format!("{value}: {label}")
    }
}

/// A line with no label is its own.
fn labelled(values: &Values) -> Result<Vec<(&str, &str)>> {
    let lines = values.get("values").into_iter().flat_map(|text| text.lines());
    let mut pairs = Vec::<(&str, &str)>::new();
    for line in lines.map(str::trim).filter(|line| !line.is_empty()) {
        let (value, label) = line.split_once(": ").unwrap_or((line, line));
        ensure(pairs.iter().all(|(other, _)| *other != value.trim()), || {
            format!("the value `{value}` is there twice; remove one")
        })?;
        pairs.push((value.trim(), label.trim()));
    }
    Ok(pairs)
}

pub fn read_background(question: &Item, values: &mut Values) {
    let choices = question.get("choices").into_iter().flat_map(entries);
    let lines = choices.filter_map(|choice| {
        Some(line(choice.get("value")?.as_str()?, choice.get("label")?.as_str()?))
    });
    values.insert("values".into(), Vec::from_iter(lines).join("\n"));
    text::read_switch(question, "sets_population", values);
}

pub fn write_background(question: &mut dyn TableLike, values: &Values) -> Result<()> {
    let choice =
        |(value, label)| Value::from(InlineTable::from_iter([("value", value), ("label", label)]));
    match Vec::from_iter(labelled(values)?.into_iter().map(choice)) {
        none if none.is_empty() => drop(question.remove("choices")),
        choices => text::replace(question, "choices", lists::on_lines(choices)),
    }
    text::write_switch(question, "sets_population", values);
    Ok(())
}

pub fn read_condition(condition: &Item, values: &mut Values) {
    let pairs = condition.as_table_like().into_iter().flat_map(TableLike::iter);
    let lines = pairs.filter_map(|(value, label)| Some(line(value, label.as_str()?)));
    values.insert("values".into(), Vec::from_iter(lines).join("\n"));
}

pub fn write_condition(condition: &mut dyn TableLike, values: &Values) -> Result<()> {
    let pairs = labelled(values)?;
    ensure(pairs.len() >= 2, || "a condition needs two or more values, one to a line".into())?;
    let known = Vec::from_iter(condition.iter().map(|(value, _)| value.to_owned()));
    for gone in known.iter().filter(|known| pairs.iter().all(|(value, _)| value != known)) {
        condition.remove(gone);
    }
    pairs.into_iter().for_each(|(value, label)| text::set(condition, value, label));
    Ok(())
}
