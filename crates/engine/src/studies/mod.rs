//! Adding, versioning, opening and closing studies.

mod deciding;
mod effects;
mod revising;

pub use deciding::{Doubt, decide, decisions, doubts, newly_reworded};
pub use effects::Changes;
pub use revising::{Revision, Ruling, Touched, at_stake};

pub use crate::corrections::Decision;

use std::sync::Arc;

use quiz::Definition;

use crate::access::{self, Permit};
use crate::accounts::members;
use crate::catalogue::{self, StoredRubric};
use crate::db::{Transaction, json, sql};
use crate::error::ensure;
use crate::model::{Caller, Hashes, Role, Study, StudyId, VersionId};
use crate::removal::{Removal, Scope};
use crate::standing::{Piles, Task};
use crate::time::{self, Millis};
use crate::{Engine, Error, Lane, Result, activity, standing, token};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Change {
    Added,
    Unchanged,
    Updated,
    /// It is unchanged, but its doubts are settled.
    Decided,
}

/// Harmless when repeated. A changed definition is refused; `update` takes it.
pub async fn add(engine: &Engine, caller: Caller<'_>, source: &str) -> Result<(Study, Change)> {
    caller.require(Role::Researcher)?;
    let name = Definition::parse_accepted(source)?.name;
    let earlier =
        access::permit(engine, caller, &name).await.ok().map(|permit| permit.study.definition);
    let (source, definition) = prepare(engine, source.to_owned(), earlier).await?;
    let new = NewStudy { source: &source, definition, is_simulated: false };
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
/// With the same definition, the ruling settles what is still in doubt.
pub async fn update(
    engine: &Engine,
    caller: Caller<'_>,
    source: &str,
    ruling: &Ruling,
) -> Result<(Study, Change)> {
    match (add(engine, caller, source).await, ruling.earlier_answers) {
        (Err(Error::StudyExists(name)), _) => {
            let permit = access::permit(engine, caller, &name).await?;
            Ok((
                Revision::of(&permit, source.to_owned()).await?.save(ruling).await?,
                Change::Updated,
            ))
        }
        (Ok((study, Change::Unchanged)), Some(earlier_answers)) => {
            let permit = access::permit(engine, caller, &study.name).await?;
            let (doubts, reworded) = (doubts(&permit).await?, newly_reworded(&permit).await?);
            for question in &reworded {
                decide(&permit, question, Some(study.version_id), earlier_answers).await?;
            }
            for doubt in &doubts {
                decide(&permit, &doubt.question, None, earlier_answers).await?;
            }
            let is_settled = doubts.is_empty() && reworded.is_empty();
            Ok((study, if is_settled { Change::Unchanged } else { Change::Decided }))
        }
        (outcome, _) => outcome,
    }
}

pub(crate) async fn replace_data(permit: &Permit, loaded: &Hashes) -> Result<Study> {
    let revision = Revision::with_data(permit, source(permit).await?, loaded.clone()).await?;
    revision.save(&Ruling::default()).await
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
                transaction.queue(activity::entry(
                    study.id,
                    "(first start)",
                    "Opened the study",
                    study.as_of,
                ));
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
            study.times().closes_at.is_none_or(|time| time > now),
            "The study's closing time has passed. Change or clear it first, under Recruiting.",
        )?;
    }
    let setting = permit.db().write(async |transaction| {
        if transaction.change(sql!(SET, is_open, (!is_open).then_some(now), study.id)).await? == 1 {
            let what = if is_open { "Opened the study" } else { "Closed the study" };
            transaction.queue(activity::note(permit, what));
        }
        Ok(())
    });
    setting.await
}

pub async fn source(permit: &Permit) -> Result<String> {
    catalogue::source(&permit.engine, permit.study.version_id).await
}

/// Runs its scripts and checks it. Gives the file with their items in it.
async fn prepare(
    engine: &Engine,
    source: String,
    earlier: Option<Arc<Definition>>,
) -> Result<(String, Definition)> {
    let sandbox = engine.sandbox.clone();
    let preparing = move || Definition::prepare(&source, earlier.as_deref(), &*sandbox);
    Ok(Lane::StudyFiles.run(preparing).await??)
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
            INSERT INTO studies (id, name, is_open, is_simulated, created_at, secret, standing_rule)
            VALUES ($6, $1, FALSE, $2, $3, $4, $5) ON CONFLICT (name) DO NOTHING RETURNING id";
        let (name, now) = (&self.definition.name, engine.now());
        let id = transaction.unused_id("studies").await?;
        let add = sql!(ADD, name, self.is_simulated, now, token::new(), standing::RULE, id);
        let Some(id) = transaction.optional(add).await? else { return Ok(None) };
        self.insert_version(transaction, id, 1, &Hashes::new(), now).await?;
        transaction.queue(activity::entry(id, caller.name(), "Added the study", now));
        if let Some(account) = caller.account() {
            transaction.queue(members::grant(id, account.id, Role::Researcher));
        }
        let mut study: Study = transaction.one(catalogue::named(name)).await?;
        (study.definition, study.as_of) = (Arc::new(self.definition.clone()), now);
        Ok(Some(study))
    }

    /// For a study that is filled in steps. Nobody sees it until `Removal::reveal`.
    pub async fn insert_hidden(
        &self,
        engine: &Engine,
        caller: Caller<'_>,
    ) -> Result<Option<(Study, Removal)>> {
        let inserting = engine.db.write(async |transaction| {
            let Some(study) = self.insert(engine, transaction, caller).await? else {
                return Ok(None);
            };
            let removal = Removal::of_added(engine, transaction, study.id, Scope::Study).await?;
            Ok(Some((study, removal)))
        });
        inserting.await
    }

    async fn insert_version(
        &self,
        transaction: &mut Transaction,
        study: StudyId,
        number: i64,
        loaded: &Hashes,
        now: Millis,
    ) -> Result<VersionId> {
        const VERSION: &str = "
            INSERT INTO study_versions (id, study_id, number, source, data, created_at)
            VALUES ($1, $2, $3, $4, $5, $6)";
        const IMAGE: &str = "INSERT INTO images (hash, media_type, data) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
        const RUBRIC: &str =
            "INSERT INTO rubrics (study_id, name, version, definition) VALUES ($1, $2, $3, $4)";
        let id = VersionId(transaction.unused_id("study_versions").await?);
        transaction.queue(sql!(VERSION, id, study, number, self.source, json(loaded)?, now));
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
            Task::Refresh(Piles::GradedEarlier).leave(transaction, study)?;
        }
        Ok(id)
    }
}
