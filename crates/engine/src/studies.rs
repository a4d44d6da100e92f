//! Adding, versioning, opening and closing studies.

use std::sync::Arc;

use quiz::Definition;

use crate::access::{self, Permit};
use crate::accounts::members;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, json, sql};
use crate::error::{ensure, invalid};
use crate::model::{Caller, Hashes, Role, Study, StudyId, data_hashes};
use crate::time::{self, Millis};
use crate::{Engine, Error, Result, checking, standing, token};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    Added,
    Unchanged,
    Updated,
}

/// Harmless when repeated. A changed definition is refused; `update` takes it.
pub async fn add(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<(Study, Change)> {
    caller.require(Role::Researcher)?;
    let new = NewStudy::parse(source)?;
    let created =
        engine.db.write(async |transaction| new.insert(engine, transaction, caller).await);
    if let Some(study) = created.await? {
        return Ok((study, Change::Added));
    }
    let study = access::permit(engine, caller, &new.definition.name).await?.study;
    if *study.definition != new.definition {
        return Err(Error::StudyExists(study.name));
    }
    Ok((study, Change::Unchanged))
}

/// Adds the study, or gives it this definition. It gets a new version number if it has attempts.
pub async fn update(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<(Study, Change)> {
    match add(engine, caller, source).await {
        Err(Error::StudyExists(name)) => {
            let permit = access::permit(engine, caller, &name).await?;
            Ok((replace(&permit, source).await?, Change::Updated))
        }
        outcome => outcome,
    }
}

/// Refused if the study has changed since `permit` was made, so that no edit is overwritten unseen.
pub(crate) async fn replace(permit: &Permit, source: &str) -> Result<Study> {
    add_version(permit, source, &data_hashes(&permit.study.definition)).await
}

pub(crate) async fn replace_data(permit: &Permit, loaded: &Hashes) -> Result<Study> {
    add_version(permit, &source(permit).await?, loaded).await
}

async fn add_version(permit: &Permit, source: &str, loaded: &Hashes) -> Result<Study> {
    const NEWER: &str = "SELECT 1 FROM study_versions WHERE study_id = $1 AND id > $2";
    const LAST_USED: &str = "
        SELECT COALESCE(MAX(number), 0) FROM study_versions WHERE study_id = $1 AND (
            id IN (SELECT study_version_id FROM attempts WHERE study_id = $1 AND NOT is_preview)
            OR id IN (SELECT study_version_id FROM runs WHERE study_id = $1))";
    let (Permit { engine, study, .. }, new) = (permit, NewStudy::parse(source)?);
    if new.definition.name != study.name {
        return invalid(format!(
            "The name must stay {}, since links and commands use it. For another name, copy the study.",
            study.name
        ));
    }
    engine.db.write(async |transaction| {
        transaction.lock(&format!("study {}", study.id));
        if transaction.has(sql!(NEWER, study.id, study.version_id)).await? {
            return Err(Error::Conflict("Someone changed the study just now. Save again.".into()));
        }
        let used: i64 = transaction.one(sql!(LAST_USED, study.id)).await?;
        ensure(
            used == 0 || new.definition.score_range() == study.definition.score_range(),
            "This study has attempts, so its range of scores cannot change. Give the new definition another name.",
        )?;
        // A change to comments or layout alone is no new version.
        let is_same = new.definition == *study.definition && *loaded == data_hashes(&study.definition);
        let number = if is_same { study.version } else { used + 1 };
        checking::queue_corrected(transaction, study, &new.definition, engine.now());
        new.insert_version(transaction, study.id, number, loaded, engine.now()).await
    }).await?;
    catalogue::find(engine, &study.name).await
}

/// Adds and opens `algorithms` on a database's first start, and never again.
pub async fn prepare_first_start(engine: &Engine) -> Result<()> {
    const NOTE: &str = "INSERT INTO settings (name, value) VALUES ('first_start', $1) ON CONFLICT (name) DO NOTHING";
    engine
        .db
        .write(async |transaction| {
            if transaction.change(sql!(NOTE, time::iso_8601(engine.now()))).await? == 1
                && let Some(source) = quiz::built_in_study("algorithms")
                && let Some(study) =
                    NewStudy::parse(source)?.insert(engine, transaction, Caller::Operator).await?
            {
                transaction
                    .queue(sql!("UPDATE studies SET is_open = TRUE WHERE id = $1", study.id));
            }
            Ok(())
        })
        .await
}

pub async fn set_open(permit: &Permit, is_open: bool) -> Result<()> {
    const SET: &str =
        "UPDATE studies SET is_open = $1, closed_at = $2 WHERE id = $3 AND is_open <> $1";
    let (study, now) = (&permit.study, permit.engine.now());
    if is_open {
        study.require_questions()?;
        ensure(
            study.recruiting.closes_at.is_none_or(|time| time > now),
            "The study's closing time has passed. Change or clear it first, under Recruiting.",
        )?;
    }
    permit.db().change(sql!(SET, is_open, (!is_open).then_some(now), study.id)).await.map(drop)
}

pub async fn source(permit: &Permit) -> Result<String> {
    catalogue::source(&permit.engine, permit.study.version_id).await
}

/// A study file that has been checked, and can be stored.
pub(crate) struct NewStudy<'a> {
    source: &'a str,
    definition: Definition,
    pub is_simulated: bool,
}

impl<'a> NewStudy<'a> {
    pub fn parse(source: &'a str) -> Result<Self> {
        Ok(Self { source, definition: Definition::parse(source)?, is_simulated: false })
    }

    /// Makes the caller its researcher. Gives `None` if the name is taken.
    pub async fn insert(
        &self,
        engine: &Engine,
        transaction: &mut Transaction,
        caller: Caller<'_>,
    ) -> Result<Option<Study>> {
        const ADD: &str = "
            INSERT INTO studies (name, is_open, is_simulated, created_at, secret, standing_rule)
            VALUES ($1, FALSE, $2, $3, $4, $5) ON CONFLICT (name) DO NOTHING RETURNING id";
        let (name, now) = (&self.definition.name, engine.now());
        let add = sql!(ADD, name, self.is_simulated, now, token::new(), standing::RULE);
        let Some(id) = transaction.optional(add).await? else { return Ok(None) };
        self.insert_version(transaction, id, 1, &Hashes::new(), now).await?;
        if let Some(account) = caller.account() {
            transaction.queue(members::grant(id, account.id, Role::Researcher));
        }
        let mut study: Study = transaction.one(catalogue::named(name)).await?;
        (study.definition, study.as_of) = (Arc::new(self.definition.clone()), now);
        Ok(Some(study))
    }

    async fn insert_version(
        &self,
        transaction: &mut Transaction,
        study: StudyId,
        number: i64,
        loaded: &Hashes,
        now: Millis,
    ) -> Result<()> {
        const VERSION: &str = "
            INSERT INTO study_versions (study_id, number, source, data, created_at)
            VALUES ($1, $2, $3, $4, $5)";
        const IMAGE: &str = "INSERT INTO images (hash, media_type, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        const RUBRIC: &str =
            "INSERT INTO rubrics (study_id, name, version, definition) VALUES ($1, $2, $3, $4)";
        transaction.queue(sql!(VERSION, study, number, self.source, json(loaded)?, now));
        for question in &self.definition.questions {
            if let Some(image) = &question.image {
                transaction.queue(sql!(IMAGE, image.hash, image.media_type, image.data));
            }
        }
        let mut has_replaced_a_rubric = false;
        for (name, rubric) in &self.definition.rubrics {
            let newest =
                transaction.optional::<StoredRubric>(catalogue::newest_rubric(study, name));
            let version = match newest.await? {
                Some(newest) if newest.definition == *rubric => continue,
                Some(newest) => newest.version + 1,
                None => 1,
            };
            transaction.queue(sql!(RUBRIC, study, name, version, json(rubric)?));
            has_replaced_a_rubric |= version > 1;
        }
        if has_replaced_a_rubric {
            standing::refresh_old_rubrics(transaction, study).await?;
        }
        Ok(())
    }
}
