//! The tables that leave Grasp. Their columns are a fixed interface: add to the end only.

mod agreement;
mod format;
mod grades;
mod long;
mod summary;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::access::{Caller, Role, authorize};
use crate::{Engine, Result, results};

words! {
    TableName {
        Levels = "levels",
        Comparisons = "comparisons",
        Answers = "answers",
        Grades = "grades",
        Respondents = "respondents",
        Agreement = "agreement",
        Graders = "graders",
    }
}

words! {
    Format {
        Csv = "csv",
        Json = "json",
    }
}

struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
}

/// A name beside its value, so that a header and its content cannot drift apart.
type Column<'a, T> = (String, Box<dyn Fn(&T) -> Value + 'a>);

fn column<'a, T, V: Into<Value>>(
    name: impl Into<String>,
    value: impl Fn(&T) -> V + 'a,
) -> Column<'a, T> {
    (name.into(), Box::new(move |row| value(row).into()))
}

impl Table {
    fn new<T>(columns: &[Column<'_, T>], rows: impl IntoIterator<Item = T>) -> Self {
        Self {
            columns: columns.iter().map(|(name, _)| name.clone()).collect(),
            rows: rows
                .into_iter()
                .map(|row| columns.iter().map(|(_, value)| value(&row)).collect())
                .collect(),
        }
    }
}

/// `by` splits the summary tables. The long ones hold every condition anyway.
pub async fn export(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    table: TableName,
    format: Format,
    by: &[String],
) -> Result<Vec<u8>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    results::checked_split(&study, by)?;
    let table = match table {
        TableName::Levels => {
            summary::levels(&results::results(engine, caller, &study.name, by).await?)
        }
        TableName::Comparisons => {
            let results = results::results(engine, caller, &study.name, by).await?;
            summary::comparisons(&results.by, results::compare(&results.cells).await?)
        }
        TableName::Answers => long::answers(&mut engine.db.snapshot().await?, &study).await?,
        TableName::Grades => grades::grades(&mut engine.db.snapshot().await?, &study).await?,
        TableName::Agreement => agreement::agreement(
            &study,
            &crate::agreement::agreement(engine, caller, &study.name, by).await?,
        ),
        TableName::Graders => agreement::graders(
            &crate::agreement::agreement(engine, caller, &study.name, &[]).await?,
        ),
        TableName::Respondents => {
            long::respondents(&mut engine.db.snapshot().await?, &study).await?
        }
    };
    match format {
        Format::Csv => format::csv(&table),
        Format::Json => format::json(&table),
    }
}

/// The present version's names, then any that only earlier versions used, so that no data is hidden.
fn with_retired<'a>(
    present: impl Iterator<Item = &'a String>,
    used: impl Iterator<Item = &'a String>,
) -> Vec<&'a String> {
    let mut seen = BTreeSet::new();
    present.chain(used.collect::<BTreeSet<_>>()).filter(|name| seen.insert(*name)).collect()
}
