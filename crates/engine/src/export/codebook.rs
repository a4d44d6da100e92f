//! What each column means.

use quiz::{Axis, BackgroundQuestion, Tag};

use super::{OutputTable, TableName, column};
use crate::catalogue::{self, Version};
use crate::model::Study;
use crate::{Engine, Result, Word};

/// Each line is the tables, a column and its meaning, with ` | ` between them.
const FIXED_COLUMNS: &str = include_str!("codebook.txt");

/// The columns that a study adds: those of its newest version, then any that only earlier ones
/// had, so that no data is hidden.
#[derive(Default)]
pub struct OwnColumns {
    pub conditions: Vec<String>,
    pub background: Vec<BackgroundQuestion>,
    pub axes: Vec<Axis>,
}

impl OwnColumns {
    /// A study may have taken a name before Grasp had a column of it.
    pub fn has(&self, name: &str) -> bool {
        self.conditions
            .iter()
            .chain(self.background.iter().map(|asked| &asked.id))
            .any(|own| own == name)
    }

    pub async fn of(engine: &Engine, study: &Study) -> Result<Self> {
        let mut own = Self::default();
        for version in engine.db.all::<Version>(catalogue::versions(study)).await?.into_iter().rev()
        {
            let definition = catalogue::definition(engine, version.id).await?;
            add_new(&mut own.conditions, definition.conditions.keys(), |name| name);
            add_new(&mut own.background, definition.background.iter(), |question| &question.id);
            add_new(&mut own.axes, definition.axes(), |axis| &axis.id);
        }
        Ok(own)
    }
}

fn add_new<'a, T: Clone + 'a>(
    known: &mut Vec<T>,
    found: impl Iterator<Item = &'a T>,
    name: fn(&T) -> &String,
) {
    for candidate in found {
        if known.iter().all(|earlier| name(earlier) != name(candidate)) {
            known.push(candidate.clone());
        }
    }
}

pub fn codebook(study: &Study, own: &OwnColumns, is_filtered: bool) -> OutputTable {
    let mut entries = Vec::<(&str, String, String)>::new();
    for line in FIXED_COLUMNS.lines() {
        if let [tables, name, meaning] = line.split(" | ").collect::<Vec<_>>()[..] {
            entries.push((tables, name.into(), meaning.into()));
        }
    }
    for name in &own.conditions {
        let values = study.definition.conditions.get(name).into_iter().flatten();
        let values: Vec<String> =
            values.map(|(value, label)| format!("{value} is {label}")).collect();
        entries.push((
            "answers respondents",
            name.clone(),
            format!("A condition: {}", values.join("; ")),
        ));
    }
    entries.extend(
        own.background
            .iter()
            .map(|question| ("respondents", question.id.clone(), question.prompt.clone())),
    );
    for Tag { id, description } in &study.definition.tags {
        entries.push((
            "questions",
            format!("tag_{id}"),
            format!("The share of those read with this tag: {description}"),
        ));
    }
    for (number, rule) in (1_u32..).zip(&study.definition.exclusions) {
        entries.push((
            "headcounts",
            format!("excluded_by_rule_{number}"),
            format!("Excluded first by: {}", rule.reason),
        ));
    }
    for Axis { id, name, description, .. } in &own.axes {
        entries.push(("grades", id.clone(), format!("Whether this axis was met: {description}")));
        for (suffix, measure) in [
            ("exact", "Exact agreement"),
            ("alpha", "Krippendorff's alpha"),
            ("kappa", "Cohen's kappa"),
        ] {
            entries.push((
                "agreement",
                format!("{id}_{suffix}"),
                format!("{measure} on the axis {name}"),
            ));
        }
    }
    let mut rows = Vec::new();
    for table in TableName::each() {
        rows.push([table.word(), "", table.description()]);
        let own = entries
            .iter()
            .filter(|(tables, ..)| tables.split(' ').any(|name| name == table.word()));
        rows.extend(own.map(|(_, name, meaning)| [table.word(), name, meaning]));
        if is_filtered && table.follows_the_view() {
            rows.push([
                table.word(),
                "filter",
                "The view's choices of who and what is counted, as in an address",
            ]);
        }
    }
    let columns = ["table", "column", "meaning"].into_iter().enumerate();
    OutputTable::new(
        &columns
            .map(|(index, name)| column(name, move |row: &[&str; 3]| row[index].to_owned()))
            .collect::<Vec<_>>(),
        rows,
    )
}
