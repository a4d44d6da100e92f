//! Looks studies up. Changing them is for `studies`.

use std::sync::{Arc, PoisonError};

use quiz::{Definition, Rubric};
use serde::Deserialize;

use crate::db::{Statement, sql};
use crate::model::{Hashes, RubricId, Study, StudyId, VersionId};
use crate::{Busy, Engine, Error, Result, data_sets, off_thread};

/// A query for a `Study`, with more columns and then more clauses.
macro_rules! with_study {
    ($columns:literal, $clauses:literal) => {
        concat!(
            "SELECT studies.id AS study_id, newest.id AS version_id, name, number AS version,
                 is_open AS is_switched_on, closed_at, recruiting, has_personal_links, withdrawn,
                 secret, is_simulated, double_percent, counted_judge, erased, erases_at",
            $columns,
            " FROM studies JOIN study_versions AS newest
                 ON newest.id = (SELECT MAX(id) FROM study_versions WHERE study_id = studies.id) ",
            $clauses
        )
    };
}
pub(crate) use with_study;

#[derive(Deserialize)]
pub struct StoredRubric {
    pub id: RubricId,
    pub version: i64,
    pub definition: Rubric,
}

pub fn named(name: &str) -> Statement {
    sql!(with_study!("", "WHERE name = $1"), name)
}

pub async fn find(engine: &Engine, name: &str) -> Result<Study> {
    let found = engine.db.look_up(named(name)).await?;
    complete(engine, found.ok_or_else(|| Error::NoSuchStudy(name.into()))?).await
}

/// Adds what a study's row does not hold.
pub async fn complete(engine: &Engine, mut study: Study) -> Result<Study> {
    study.definition = definition(engine, study.version_id).await?;
    study.as_of = engine.now();
    Ok(study)
}

/// A class that arrives together parses it once.
pub async fn definition(engine: &Engine, version: VersionId) -> Result<Arc<Definition>> {
    let cached = {
        let mut cache = engine.definitions.lock().unwrap_or_else(PoisonError::into_inner);
        cache.entry(version).or_default().clone()
    };
    cached.get_or_try_init(|| parsed(engine, version)).await.cloned()
}

fn parsed(engine: &Engine, version: VersionId) -> Busy<'_, Arc<Definition>> {
    Box::pin(async move {
        let query = sql!("SELECT source, data FROM study_versions WHERE id = $1", version);
        let (source, hashes): (String, Hashes) = engine.db.one(query).await?;
        let definition = off_thread(move || Definition::parse_accepted(&source)).await?;
        Ok(Arc::new(with_rows(engine, definition.map_err(Error::internal)?, &hashes).await?))
    })
}

/// Puts the loaded data sets in place of the file's own.
pub async fn with_rows(
    engine: &Engine,
    mut definition: Definition,
    loaded: &Hashes,
) -> Result<Definition> {
    for (name, hash) in loaded {
        if let Some(set) = definition.data.get_mut(name) {
            let content = data_sets::content(&engine.staff_db, hash).await?;
            let rows = off_thread(move || serde_json::from_str(&content)).await??;
            set.loaded = Some(quiz::Loaded { rows: Arc::new(rows), hash: hash.clone() });
        }
    }
    Ok(definition)
}

#[derive(Deserialize)]
pub struct Version {
    pub id: VersionId,
    /// One that was edited before it had attempts shares its number with the next.
    pub number: i64,
    pub data: Hashes,
}

/// Oldest first.
pub fn versions(study: &Study) -> Statement {
    sql!("SELECT id, number, data FROM study_versions WHERE study_id = $1 ORDER BY id", study.id)
}

pub async fn source(engine: &Engine, version: VersionId) -> Result<String> {
    engine.db.one(sql!("SELECT source FROM study_versions WHERE id = $1", version)).await
}

/// Gives a `StoredRubric`.
pub fn newest_rubric(study: StudyId, name: &str) -> Statement {
    const NEWEST: &str = "
        SELECT id, version, definition FROM rubrics WHERE study_id = $1 AND name = $2
        ORDER BY version DESC LIMIT 1";
    sql!(NEWEST, study, name)
}
