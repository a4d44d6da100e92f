//! The fields of a question's form that are not one text each.

use toml_edit::{Array, DocumentMut, Item, TableLike};

use super::{Values, text};
use crate::study::plain;
use crate::{Error, Result, ensure};

/// Before an option that is right.
const RIGHT: char = '*';

/// What stands in square brackets in its prompt and its reference answer.
pub fn placeholders(question: &dyn TableLike) -> Vec<String> {
    let texts = ["prompt", "reference"].into_iter().filter_map(|name| question.get(name)?.as_str());
    let opened = texts.flat_map(|text| text.split('[').skip(1));
    opened.filter_map(|rest| Some(rest.split_once(']')?.0.to_owned())).collect()
}

fn texts(item: Option<&Item>) -> Vec<&str> {
    let listed =
        item.and_then(Item::as_array).into_iter().flatten().filter_map(|value| value.as_str());
    listed.chain(item.and_then(Item::as_str)).collect()
}

pub fn read(question: &Item, values: &mut Values) {
    let key = texts(question.get("key"));
    let line = |option: &str| {
        if key.contains(&option) { format!("{RIGHT} {option}") } else { option.to_owned() }
    };
    let options = Vec::from_iter(texts(question.get("choices")).into_iter().map(line));
    values.insert("choices".into(), options.join("\n"));
    let is_in_order = question.get("shuffle").and_then(Item::as_bool) == Some(false);
    values.insert("order".into(), if is_in_order { "written" } else { "" }.into());
    let fixed = question.get("fixed").and_then(Item::as_integer);
    values.insert("fixed".into(), fixed.map(|count| count.to_string()).unwrap_or_default());
    text::read_switch(question, "drawings", values);
    let params = question
        .get("params")
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|params| params.iter());
    let lines = params.filter_map(|(name, value)| {
        let value = value.clone().into_value().ok()?.decorated("", "");
        Some(format!("{} = {value}", toml_edit::Key::new(name)))
    });
    values.insert("params".into(), Vec::from_iter(lines).join("\n"));
}

/// A field that is as it was read leaves the file as it is.
pub fn write(question: &mut dyn TableLike, values: &Values) -> Result<()> {
    let mut before = Values::new();
    let copy = question.iter().map(|(name, item)| (name, item.clone()));
    read(&Item::Table(copy.collect()), &mut before);
    let changed = |name: &str| {
        values
            .get(name)
            .map(|text| plain(text).trim().to_owned())
            .filter(|text| *text != before[name])
    };
    if values.get("level").is_some_and(String::is_empty) {
        question.remove("rubric");
        text::replace(question, "scored", false.into());
    } else if values.contains_key("level") {
        question.remove("scored");
    }
    text::write_switch(question, "drawings", values);
    match changed("fixed").as_deref() {
        Some("") => drop(question.remove("fixed")),
        Some(count) => {
            let count: i64 = count
                .parse()
                .map_err(|_| Error::new("the number of items must be a whole number"))?;
            text::replace(question, "fixed", count.into());
        }
        None => {}
    }
    if let Some(order) = changed("order") {
        question.remove("shuffle");
        if order == "written" {
            text::replace(question, "shuffle", false.into());
        }
    }
    if let Some(lines) = changed("choices") {
        write_choices(question, &lines)?;
    }
    if let Some(lines) = changed("params") {
        let params = lines.parse::<DocumentMut>().map_err(|error| {
            Error::new(format!(
                "the checker's settings are lines such as `function = \"search\"`: {}",
                error.message()
            ))
        })?;
        question.remove("params");
        if !params.is_empty() {
            text::replace(question, "params", params.into_table().into_inline_table().into());
        }
    }
    Ok(())
}

fn write_choices(question: &mut dyn TableLike, lines: &str) -> Result<()> {
    let lines = Vec::from_iter(lines.lines().map(str::trim).filter(|line| !line.is_empty()));
    let marked = |line: &&str| {
        line.strip_prefix(RIGHT)?.strip_prefix(' ').map(|option| option.trim().to_owned())
    };
    let right = Vec::from_iter(lines.iter().filter_map(marked));
    let old = texts(question.get("choices"));
    if texts(question.get("key")).iter().any(|key| old.contains(key)) {
        question.remove("key");
    }
    if lines.is_empty() {
        question.remove("choices");
        return Ok(());
    }
    let options = lines.iter().map(|line| marked(line).unwrap_or((*line).to_owned()));
    text::replace(question, "choices", Array::from_iter(options).into());
    if question.get("result").is_none() {
        text::set(question, "result", if right.len() > 1 { "choices" } else { "choice" });
    }
    let takes_several = question.get("result").and_then(Item::as_str) == Some("choices");
    ensure(takes_several || right.len() < 2, || {
        "several options are marked as right, so the result to ask for is `choices`".into()
    })?;
    match &right[..] {
        [] => {}
        [only] if !takes_several => text::set(question, "key", only),
        _ => text::replace(question, "key", Array::from_iter(right).into()),
    }
    Ok(())
}
