//! From final scores to the tables that a paper prints.

mod comparisons;
mod levels;
pub(crate) mod records;

use std::collections::{BTreeMap, BTreeSet};

pub use comparisons::{Comparison, compare};
pub use levels::{Cell, LeftOut};

use crate::access::{Caller, Role, authorize};
use crate::attempts::Stage;
use crate::studies::Study;
use crate::{Engine, Error, Result, off_thread};
use records::AttemptRecord;

pub const INTERVAL_METHOD: &str = "bounded";

pub struct Results {
    pub study: Study,
    /// The conditions that split the cells.
    pub by: Vec<String>,
    /// In order of split, population and level.
    pub cells: Vec<Cell>,
    pub headcounts: Vec<Headcount>,
    /// The study versions that are pooled.
    pub versions: BTreeSet<i64>,
}

/// Who was counted in one population.
#[derive(Debug, PartialEq)]
pub struct Headcount {
    /// Unknown for people who stopped before the background questions.
    pub population: Option<String>,
    pub started: usize,
    pub finished: usize,
    /// For each of the study's rules, those for whom it is the first that applies.
    pub excluded: Vec<usize>,
    pub analysed: usize,
    /// More than one means that different quizzes are pooled.
    pub form_sets: BTreeSet<String>,
}

pub async fn results(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    by: &[String],
) -> Result<Results> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let by = checked_split(&study, by)?;
    let attempts = records::load(&mut engine.db.snapshot().await?, &study).await?;
    off_thread(move || Results {
        cells: levels::cells(&study.definition, &attempts, &by),
        headcounts: headcounts(&study, &attempts),
        versions: attempts.iter().map(|attempt| attempt.study_version).collect(),
        study,
        by,
    })
    .await
}

pub(crate) fn checked_split(study: &Study, by: &[String]) -> Result<Vec<String>> {
    let conditions = &study.definition.conditions;
    let mut split = Vec::new();
    for name in by {
        if !conditions.contains_key(name) {
            let known = conditions.keys().cloned().collect::<Vec<_>>().join(", ");
            return Err(Error::Invalid(format!(
                "Results cannot be split by {name}. This study's conditions are: {known}."
            )));
        }
        if !split.contains(name) {
            split.push(name.clone());
        }
    }
    Ok(split)
}

fn headcounts(study: &Study, attempts: &[AttemptRecord]) -> Vec<Headcount> {
    let mut counts = BTreeMap::new();
    for attempt in attempts {
        let count = counts
            .entry((attempt.population.is_none(), &attempt.population))
            .or_insert_with(|| Headcount {
                population: attempt.population.clone(),
                started: 0,
                finished: 0,
                excluded: vec![0; study.definition.exclusions.len()],
                analysed: 0,
                form_sets: BTreeSet::new(),
            });
        count.started += 1;
        count.form_sets.extend(attempt.form_set.clone());
        count.finished += usize::from(attempt.stage == Stage::Finished);
        match attempt.excluded_by {
            Some(rule) => count.excluded[rule] += 1,
            None => {
                count.analysed +=
                    usize::from(attempt.answers.iter().any(|answer| answer.score.is_some()))
            }
        }
    }
    counts.into_values().collect()
}
