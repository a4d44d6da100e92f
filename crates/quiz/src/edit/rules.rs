//! What is noted of how people answer, and the exclusion rules on that. Other rules are left alone.

use toml_edit::{InlineTable, Item, TableLike, Value};

use super::{Values, lists, text};
use crate::locate::entries;
use crate::{Error, ExclusionTest, Result, USUAL_FLAGS};

const SWITCHES: [&str; 2] = ["signals", "asks_about_aid"];

fn limit_in<'a>(rule: &'a Item, key: &str) -> Option<&'a Value> {
    rule.get("when")?.get(key)?.as_value()
}

pub fn read(study: &Item, values: &mut Values) {
    SWITCHES.iter().for_each(|name| text::read_switch(study, name, values));
    for key in USUAL_FLAGS.map(ExclusionTest::key) {
        let mut rules = study.get("exclusions").into_iter().flat_map(entries);
        let limit = rules.find_map(|rule| limit_in(rule, key));
        let limit = limit.map(|limit| limit.clone().decorated("", "").to_string());
        values.insert(key.into(), limit.unwrap_or_default());
    }
}

pub fn write(study: &mut dyn TableLike, before: &Values, values: &Values) -> Result<()> {
    SWITCHES.iter().for_each(|name| text::write_switch(study, name, values));
    for key in USUAL_FLAGS.map(ExclusionTest::key) {
        let Some(limit) = values.get(key).map(|limit| limit.trim()) else { continue };
        if limit == before[key] {
            continue;
        }
        let others = study.get("exclusions").into_iter().flat_map(entries);
        let others = others.filter(|rule| limit_in(rule, key).is_none());
        let mut rules = Vec::from_iter(others.filter_map(|rule| rule.clone().into_value().ok()));
        if !limit.is_empty() {
            rules.push(rule(key, limit)?);
        }
        text::replace(study, "exclusions", lists::on_lines(rules));
    }
    Ok(())
}

fn rule(key: &str, limit: &str) -> Result<Value> {
    let unreadable = || Error::new(format!("the limit `{limit}` must be a whole number"));
    let when = InlineTable::from_iter([(key, limit.parse::<Value>().map_err(|_| unreadable())?)]);
    let read = serde_json::from_str(&format!("{{\"{key}\": {limit}}}"));
    let reason = read.map(ExclusionTest::words).map_err(|_| unreadable())?;
    Ok(InlineTable::from_iter([("reason", Value::from(reason)), ("when", when.into())]).into())
}
