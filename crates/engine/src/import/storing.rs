//! All of a table is stored or none, and nobody twice.

use std::collections::BTreeSet;

use super::newcomers::{name_taken, newcomers};
use super::{Import, Respondent, Who, grades, rows};
use crate::access::Permit;
use crate::db::{Statement, Transaction, sql};
use crate::model::{Batch, Caller, ImportId, Role, Study};
use crate::removal::{Removal, Scope};
use crate::studies::NewStudy;
use crate::{Busy, Engine, Error, Result, access, activity, removal};

/// Counts of respondents, or of grades by `answer_id`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stored {
    pub added: usize,
    pub already_there: usize,
}

/// What `store` would do.
pub async fn already_stored(
    engine: &Engine,
    caller: Caller<'_>,
    import: &Import,
) -> Result<Stored> {
    let study = match access::permit(engine, caller, import.target.name()).await {
        Err(Error::NoSuchStudy(_)) if import.source.is_some() => {
            return Ok(import.counted(import.respondents.len()));
        }
        Err(Error::Forbidden) if import.source.is_some() => return Err(name_taken(import)),
        permit => permit?.study,
    };
    let mut snapshot = engine.db.snapshot().await?;
    let added = match import.grades.is_empty() {
        true => newcomers(&mut snapshot, &study, import).await?.len(),
        false => grades::fresh(&mut snapshot, &study, &import.grades).await?.len(),
    };
    Ok(import.counted(added))
}

pub fn store<'a>(engine: &'a Engine, caller: Caller<'a>, import: &'a Import) -> Busy<'a, Stored> {
    Box::pin(async move {
        caller.require(Role::Researcher)?;
        if let Some(source) = &import.source {
            return store_as_new_study(&engine.for_staff(), caller, import, source).await;
        }
        let permit = access::permit(engine, caller, import.target.name()).await?;
        let added = match import.grades.is_empty() {
            true => store_newcomers(&permit, import).await?,
            false => grades::store(&permit, &import.grades).await?,
        };
        Ok(import.counted(added))
    })
}

async fn store_as_new_study(
    engine: &Engine,
    caller: Caller<'_>,
    import: &Import,
    source: &str,
) -> Result<Stored> {
    // These grades were made under someone else's plan, so none is owed a second one.
    const MARK_ONCE: &str = "UPDATE studies SET double_percent = 0 WHERE id = $1";
    if let Some((study, removal)) = NewStudy::parse(source)?.insert_hidden(engine, caller).await? {
        let filling = async {
            let recording = engine.db.write(async |transaction| {
                transaction.queue(sql!(MARK_ONCE, study.id));
                let id = record(transaction, &study, import, caller.name()).await?;
                transaction.queue(entry(&study, caller.name(), id));
                Ok(id)
            });
            let (id, all) = (recording.await?, Vec::from_iter(&import.respondents));
            rows::add(engine, &study, import, id, &removal, &all).await
        };
        if removal.reveal(&study, filling.await).await? {
            return Ok(import.counted(import.respondents.len()));
        }
    }
    already_stored(engine, caller, import).await
}

/// Imports into one study go one at a time, so that each knows who came before it.
async fn store_newcomers(permit: &Permit, import: &Import) -> Result<usize> {
    // The newest import, unless one is under way or something is being erased.
    const SETTLED: &str = "
        SELECT (SELECT COALESCE(MAX(id), 0) FROM imports WHERE study_id = $1)
        WHERE NOT EXISTS (SELECT 1 FROM removals WHERE study_id = $1)";
    let Permit { engine, study, .. } = permit;
    loop {
        let mut snapshot = engine.db.snapshot().await?;
        let Some(newest) = snapshot.optional::<ImportId>(sql!(SETTLED, study.id)).await? else {
            drop(snapshot);
            removal::wait_a_moment(engine).await?;
            continue;
        };
        let newcomers = newcomers(&mut snapshot, study, import).await?;
        drop(snapshot);
        if newcomers.is_empty() {
            let describing = engine.db.write(async |transaction| {
                removal::lock(transaction, study.id);
                describe_earlier(study, import, 0)
                    .into_iter()
                    .for_each(|change| transaction.queue(change));
                Ok(0)
            });
            return describing.await;
        }
        let beginning = engine.db.write(async |transaction| {
            removal::lock(transaction, study.id);
            if transaction.optional(sql!(SETTLED, study.id)).await? != Some(newest) {
                return Ok(None);
            }
            let id = record(transaction, study, import, permit.caller().name()).await?;
            let scope = Scope::Batch(Batch::Import(id));
            Ok(Some((id, Removal::of_added(engine, transaction, study.id, scope).await?)))
        });
        let Some((id, removal)) = beginning.await? else { continue };
        let outcome = fill_and_show(permit, import, id, &removal, &newcomers).await;
        if outcome.is_err() {
            removal.give_up().await;
        }
        return outcome.map(|()| newcomers.len());
    }
}

async fn fill_and_show(
    permit: &Permit,
    import: &Import,
    id: ImportId,
    removal: &Removal,
    newcomers: &[&Respondent],
) -> Result<()> {
    let Permit { engine, study, .. } = permit;
    rows::add(engine, study, import, id, removal, newcomers).await?;
    let (earlier, mut steps) =
        (describe_earlier(study, import, newcomers.len()), engine.db.steps());
    let mut transaction = removal.step(&mut steps).await?;
    earlier.into_iter().for_each(|statement| transaction.queue(statement));
    transaction.queue(entry(study, permit.caller().name(), id));
    removal.call_off(&mut transaction);
    steps.commit(transaction).await
}

async fn record(
    transaction: &mut Transaction,
    study: &Study,
    import: &Import,
    maker: &str,
) -> Result<ImportId> {
    const ADD: &str = "
        INSERT INTO imports (id, study_id, content_hash, file, made_by, created_at)
        VALUES ($1, $2, $3, $4, $5, $6)";
    let id = ImportId(transaction.unused_id("imports").await?);
    transaction.queue(sql!(
        ADD,
        id,
        study.id,
        import.content_hash,
        import.file,
        maker,
        study.as_of
    ));
    Ok(id)
}

fn entry(study: &Study, maker: &str, id: ImportId) -> Statement {
    activity::entry(study.id, maker, &format!("Made import {id}"), study.as_of)
}

/// A table that comes again can say who its respondents are, and which wave they were.
fn describe_earlier(study: &Study, import: &Import, newcomers: usize) -> Vec<Statement> {
    const WHO: &str = "UPDATE respondents SET is_person = $1 WHERE study_id = $2 AND kind = 'imported' AND population = ANY($3) AND is_person IS DISTINCT FROM $1";
    const WAVE: &str = "
        UPDATE attempts SET wave = $1 WHERE study_id = $2 AND wave IS NULL AND respondent_id IN (
            SELECT id FROM respondents WHERE study_id = $2 AND population || ' ' || label || ' ' || fingerprint = ANY($3))";
    let mut changes = Vec::new();
    if import.is_who_given {
        let populations = Vec::from_iter(import.summary.populations.keys().cloned());
        changes.push(sql!(WHO, import.who == Some(Who::People), study.id, populations[..]));
    }
    let waves = BTreeSet::from_iter(import.respondents.iter().filter_map(|one| one.wave.as_ref()));
    for wave in waves.into_iter().filter(|_| newcomers < import.respondents.len()) {
        let theirs = import.respondents.iter().filter(|one| one.wave.as_ref() == Some(wave));
        let names =
            Vec::from_iter(theirs.map(|one| {
                format!("{} {} {}", one.population, one.label, one.fingerprint.stored())
            }));
        changes.push(sql!(WAVE, wave, study.id, names[..]));
    }
    changes
}

impl Import {
    fn counted(&self, added: usize) -> Stored {
        Stored { added, already_there: self.respondents.len() + self.grades.len() - added }
    }
}
