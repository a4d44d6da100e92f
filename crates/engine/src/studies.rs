//! Adding, versioning, opening and closing studies.

use std::sync::Arc;

use crate::access::{Caller, Role, authorize, role_in};
use crate::accounts::members;
use crate::data::{self, Hashes};
use crate::db::{Row, Transaction, json, quick, sql};
use crate::error::ensure;
use crate::recruiting::{Phase, Recruiting};
use crate::{Engine, Error, Result, token};

/// A study at its newest version.
#[derive(Debug, Clone)]
pub struct Study {
    pub(crate) id: i64,
    pub(crate) version_id: i64,
    pub name: String,
    pub version: i64,
    /// It has been opened, and the time is within any that `recruiting` sets.
    pub is_open: bool,
    pub is_switched_on: bool,
    /// For those who have begun.
    pub phase: Phase,
    pub recruiting: Recruiting,
    /// Even if they have been revoked since.
    pub has_personal_links: bool,
    /// How many people have withdrawn.
    pub withdrawn: i64,
    pub(crate) secret: String,
    pub is_simulated: bool,
    /// The share of answers that two people grade.
    pub double_percent: i64,
    /// Whether a model judge's grade is the final score where there is no other.
    pub counts_judge: bool,
    pub definition: Arc<quiz::Study>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    Added,
    Unchanged,
    Updated,
}

impl Study {
    pub(crate) fn require_questions(&self) -> Result<()> {
        ensure(
            !self.definition.asks_nothing(),
            "This study was made from a table, so it has no questions to put to anyone.",
        )
    }

    /// From a row with an item's `content`, and its attempt's `form`, `seed` and `study_version_id`.
    pub(crate) fn corrected_item(&self, row: &Row) -> Result<quiz::Item> {
        let mut item = row.json("content")?;
        if row.get::<i64>("study_version_id")? != self.version_id {
            let form: Option<String> = row.get("form")?;
            self.definition.correct(&mut item, form.as_deref(), row.get::<i64>("seed")? as u64);
        }
        Ok(item)
    }

    /// Everything in a simulated study says so, down to the names of its populations.
    pub(crate) fn population(&self, name: &str) -> String {
        if self.is_simulated && !name.starts_with("simulated ") {
            format!("simulated {name}")
        } else {
            name.to_owned()
        }
    }
}

/// Harmless when repeated. A changed definition is refused; `update` takes it.
pub async fn add(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<(Study, Change)> {
    caller.require(Role::Researcher)?;
    let definition = quiz::Study::parse(source)?;
    let mut transaction = engine.db.begin().await?;
    let created = insert(engine, &mut transaction, source, &definition, false).await?;
    if let (Some(study), Caller::Account(account)) = (&created, caller) {
        members::grant(&mut transaction, study.id, account.id, Role::Researcher).await?;
    }
    transaction.commit().await?;
    if let Some(study) = created {
        return Ok((study, Change::Added));
    }
    let study = authorize(engine, caller, &definition.name, Role::Researcher).await?;
    if *study.definition != definition {
        return Err(Error::Conflict(format!(
            "The study {} exists with a different definition. Add --update to replace it; earlier answers keep their wording.",
            study.name
        )));
    }
    Ok((study, Change::Unchanged))
}

/// Adds the study, or gives it this definition. It gets a new version number if it has attempts.
pub async fn update(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<(Study, Change)> {
    match add(engine, caller, source).await {
        Err(Error::Conflict(_)) => {}
        outcome => return outcome,
    }
    let study =
        authorize(engine, caller, &quiz::Study::parse_accepted(source)?.name, Role::Researcher)
            .await?;
    Ok((replace(engine, &study, source).await?, Change::Updated))
}

/// Refused if `study` is no longer the newest version, so that no edit is overwritten unseen.
pub(crate) async fn replace(engine: &Engine, study: &Study, source: &str) -> Result<Study> {
    add_version(engine, study, source, &data::hashes(&study.definition)).await
}

pub(crate) async fn replace_data(engine: &Engine, study: &Study, loaded: &Hashes) -> Result<Study> {
    add_version(engine, study, &version_source(engine, study.version_id).await?, loaded).await
}

async fn add_version(
    engine: &Engine,
    study: &Study,
    source: &str,
    loaded: &Hashes,
) -> Result<Study> {
    let definition = quiz::Study::parse(source)?;
    if definition.name != study.name {
        return Err(Error::Invalid(format!(
            "The name must stay {}, since links and commands use it. For another name, copy the study.",
            study.name
        )));
    }
    let mut transaction = engine.db.begin().await?;
    transaction.lock(&format!("study {}", study.id)).await?;
    let newer = sql("SELECT 1 FROM study_versions WHERE study_id = $1 AND id > $2");
    if newer.bind(study.id).bind(study.version_id).optional(&mut transaction).await?.is_some() {
        return Err(Error::Conflict("Someone changed the study just now. Save again.".into()));
    }
    let used = sql("SELECT COALESCE(MAX(number), 0) AS number FROM study_versions WHERE study_id = $1
                    AND (id IN (SELECT study_version_id FROM attempts WHERE study_id = $1 AND NOT is_preview)
                         OR id IN (SELECT study_version_id FROM runs WHERE study_id = $1))")
    .bind(study.id)
    .one(&mut transaction)
    .await?
    .get::<i64>("number")?;
    if used > 0 && definition.score_range() != study.definition.score_range() {
        return Err(Error::invalid(
            "This study has attempts, so its range of scores cannot change. Give the new definition another name.",
        ));
    }
    // A change to comments or layout alone is no new version.
    let is_same = definition == *study.definition && *loaded == data::hashes(&study.definition);
    let number = if is_same { study.version } else { used + 1 };
    insert_version(engine, &mut transaction, study.id, number, source, &definition, loaded).await?;
    crate::checking::queue_corrected(&mut transaction, study, &definition, engine.now()).await?;
    transaction.commit().await?;
    find(engine, &study.name).await
}

/// Adds and opens `algorithms` on a database's first start, and never again.
pub async fn prepare_first_start(engine: &Engine) -> Result<()> {
    let mut transaction = engine.db.begin().await?;
    let first = sql("INSERT INTO settings (name, value) VALUES ('first_start', $1) ON CONFLICT (name) DO NOTHING")
        .bind(crate::time::iso_8601(engine.now()))
        .run(&mut transaction)
        .await?;
    if let (1, Some(source)) = (first, quiz::built_in_study("algorithms"))
        && let Some(study) =
            insert(engine, &mut transaction, source, &quiz::Study::parse(source)?, false).await?
    {
        sql("UPDATE studies SET is_open = TRUE WHERE id = $1")
            .bind(study.id)
            .run(&mut transaction)
            .await?;
    }
    transaction.commit().await
}

/// The studies that the caller works on, with their role in each.
pub async fn list(engine: &Engine, caller: Caller<'_>) -> Result<Vec<(Study, Role)>> {
    let mut studies = Vec::new();
    for row in sql("SELECT name FROM studies ORDER BY id").all(&engine.db).await? {
        let study = find(engine, &row.get::<String>("name")?).await?;
        if let Some(role) = role_in(engine, caller, &study).await? {
            studies.push((study, role));
        }
    }
    Ok(studies)
}

pub async fn set_open(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    is_open: bool,
) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    if is_open {
        study.require_questions()?;
        ensure(
            study.recruiting.closes_at.is_none_or(|time| time > engine.now()),
            "The study's closing time has passed. Change or clear it first, under Recruiting.",
        )?;
    }
    sql("UPDATE studies SET is_open = $1, closed_at = $3 WHERE id = $2 AND is_open <> $1")
        .bind(is_open)
        .bind(study.id)
        .bind((!is_open).then(|| engine.now()))
        .commit(&engine.db)
        .await
        .map(drop)
}

pub async fn source(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<String> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    version_source(engine, study.version_id).await
}

pub(crate) async fn find(engine: &Engine, name: &str) -> Result<Study> {
    let row =
        quick("SELECT studies.id, is_open, closed_at, has_personal_links, is_simulated, double_percent, counts_judge, recruiting, withdrawn, secret, study_versions.id AS version_id, number
                   FROM studies JOIN study_versions ON study_id = studies.id
                   WHERE name = $1 ORDER BY study_versions.id DESC LIMIT 1")
        .bind(name)
        .optional(&engine.db)
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no study named {name}.")))?;
    let (version_id, is_switched_on) = (row.get("version_id")?, row.get("is_open")?);
    let recruiting: Recruiting = row.json("recruiting")?;
    Ok(Study {
        id: row.get("id")?,
        version_id,
        name: name.to_owned(),
        version: row.get("number")?,
        is_open: is_switched_on && recruiting.is_in_time(engine.now()),
        is_switched_on,
        phase: Phase::of(&recruiting, is_switched_on, row.get("closed_at")?, engine.now()),
        recruiting,
        has_personal_links: row.get("has_personal_links")?,
        withdrawn: row.get("withdrawn")?,
        secret: row.get("secret")?,
        is_simulated: row.get("is_simulated")?,
        double_percent: row.get("double_percent")?,
        counts_judge: row.get("counts_judge")?,
        definition: definition(engine, version_id).await?,
    })
}

pub(crate) async fn definition(engine: &Engine, version_id: i64) -> Result<Arc<quiz::Study>> {
    let cache = || engine.definitions.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    if let Some(definition) = cache().get(&version_id) {
        return Ok(definition.clone());
    }
    let row = sql("SELECT source, data FROM study_versions WHERE id = $1")
        .bind(version_id)
        .one(&engine.db)
        .await?;
    let mut definition =
        quiz::Study::parse_accepted(&row.get::<String>("source")?).map_err(Error::internal)?;
    data::attach(engine, &mut definition, row.json("data")?).await?;
    let definition = Arc::new(definition);
    cache().insert(version_id, definition.clone());
    Ok(definition)
}

/// The id and number of each version, oldest first. One that was edited before it had attempts shares its number with the next.
pub(crate) async fn versions(engine: &Engine, study: &Study) -> Result<Vec<(i64, i64)>> {
    let rows = sql("SELECT id, number FROM study_versions WHERE study_id = $1 ORDER BY id")
        .bind(study.id)
        .all(&engine.db)
        .await?;
    rows.iter().map(|row| Ok((row.get("id")?, row.get("number")?))).collect()
}

pub(crate) async fn version_source(engine: &Engine, version_id: i64) -> Result<String> {
    sql("SELECT source FROM study_versions WHERE id = $1")
        .bind(version_id)
        .one(&engine.db)
        .await?
        .get("source")
}

/// Gives `None` if the name is taken.
pub(crate) async fn insert(
    engine: &Engine,
    transaction: &mut Transaction,
    source: &str,
    definition: &quiz::Study,
    is_simulated: bool,
) -> Result<Option<Study>> {
    let inserted = sql(
        "INSERT INTO studies (name, is_open, is_simulated, created_at, secret) VALUES ($1, FALSE, $2, $3, $4)
                        ON CONFLICT (name) DO NOTHING RETURNING id, double_percent, secret",
    )
    .bind(&definition.name)
    .bind(is_simulated).bind(engine.now()).bind(token::new())
    .optional(&mut *transaction)
    .await?;
    let Some(row) = inserted else { return Ok(None) };
    let id = row.get("id")?;
    Ok(Some(Study {
        id,
        version_id: insert_version(engine, transaction, id, 1, source, definition, &Hashes::new())
            .await?,
        name: definition.name.clone(),
        version: 1,
        is_open: false,
        is_switched_on: false,
        phase: Phase::Closed { since: None },
        recruiting: Recruiting::default(),
        has_personal_links: false,
        withdrawn: 0,
        secret: row.get("secret")?,
        is_simulated,
        double_percent: row.get("double_percent")?,
        counts_judge: false,
        definition: Arc::new(definition.clone()),
    }))
}

async fn insert_version(
    engine: &Engine,
    transaction: &mut Transaction,
    study_id: i64,
    number: i64,
    source: &str,
    definition: &quiz::Study,
    loaded: &Hashes,
) -> Result<i64> {
    for (name, rubric) in &definition.rubrics {
        let newest = newest_rubric(study_id, name).optional(&mut *transaction).await?;
        let version = match newest {
            Some(row) if row.json::<quiz::Rubric>("definition")? == *rubric => continue,
            Some(row) => row.get::<i64>("version")? + 1,
            None => 1,
        };
        sql("INSERT INTO rubrics (study_id, name, version, definition) VALUES ($1, $2, $3, $4)")
            .bind(study_id)
            .bind(name)
            .bind(version)
            .bind(json(rubric)?)
            .run(transaction)
            .await?;
    }
    for image in definition.questions.iter().filter_map(|question| question.image.as_ref()) {
        sql("INSERT INTO images (hash, media_type, data) VALUES ($1, $2, $3) ON CONFLICT (hash) DO NOTHING")
            .bind(&image.hash).bind(&image.media_type).bind(&image.data).run(transaction).await?;
    }
    sql("INSERT INTO study_versions (study_id, number, source, created_at, data) VALUES ($1, $2, $3, $4, $5) RETURNING id")
        .bind(study_id)
        .bind(number)
        .bind(source).bind(engine.now()).bind(json(loaded)?)
        .one(transaction)
        .await?
        .get("id")
}

pub(crate) fn newest_rubric(study_id: i64, name: &str) -> crate::db::Query {
    quick("SELECT id, version, definition FROM rubrics WHERE study_id = $1 AND name = $2 ORDER BY version DESC LIMIT 1")
        .bind(study_id)
        .bind(name)
}
