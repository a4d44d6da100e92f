//! Runs and imports as wholes: listing imports, and renaming either or setting it aside.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::access::Permit;
use crate::db::{json, sql};
use crate::error::ensure;
use crate::model::{Batch, ImportId, RunId, is_whole};
use crate::time::Millis;
use crate::{Error, Result, activity, populations, removal, runs};

#[derive(Debug, Deserialize)]
pub struct StoredImport {
    pub id: ImportId,
    /// Empty, as is `made_by`, for one that was made before they were recorded.
    pub file: String,
    pub made_by: String,
    pub created_at: Millis,
    pub is_set_aside: bool,
    pub answers: usize,
    /// Each with its number of respondents.
    #[serde(skip)]
    pub populations: BTreeMap<String, usize>,
}

impl StoredImport {
    pub fn respondents(&self) -> usize {
        self.populations.values().sum()
    }
}

/// Newest first.
pub async fn imports(permit: &Permit) -> Result<Vec<StoredImport>> {
    const IMPORTS: &str = concat!(
        "
        SELECT id, file, made_by, created_at, is_set_aside, (SELECT COUNT(pile) FROM attempts
            JOIN answers ON attempt_id = attempts.id WHERE import_id = imports.id) AS answers
        FROM imports WHERE study_id = $1 AND ",
        is_whole!("import", "id"),
        " ORDER BY id DESC"
    );
    const POPULATIONS: &str = "
        SELECT population, COUNT(*) FROM attempts JOIN respondents ON respondents.id = respondent_id
        WHERE import_id = $1 GROUP BY population";
    let mut imports: Vec<StoredImport> = permit.db().all(sql!(IMPORTS, permit.study.id)).await?;
    for import in &mut imports {
        import.populations.extend(permit.db().all(sql!(POPULATIONS, import.id)).await?);
    }
    Ok(imports)
}

pub async fn import(permit: &Permit, id: ImportId) -> Result<StoredImport> {
    let found = imports(permit).await?.into_iter().find(|import| import.id == id);
    found.ok_or_else(|| missing(permit, Batch::Import(id)))
}

pub(crate) async fn check_exists(permit: &Permit, batch: Batch) -> Result<()> {
    const RUN: &str =
        concat!("SELECT 1 FROM runs WHERE id = $1 AND study_id = $2 AND ", is_whole!("run", "id"));
    const IMPORT: &str = concat!(
        "SELECT 1 FROM imports WHERE id = $1 AND study_id = $2 AND ",
        is_whole!("import", "id")
    );
    let query = match batch {
        Batch::Run(id) => sql!(RUN, id, permit.study.id),
        Batch::Import(id) => sql!(IMPORT, id, permit.study.id),
    };
    if permit.db().has(query).await? { Ok(()) } else { Err(missing(permit, batch)) }
}

fn missing(permit: &Permit, batch: Batch) -> Error {
    Error::NotFound(format!(
        "{} has no {batch}. Its tables `runs` and `imports` list them.",
        permit.study.name
    ))
}

/// Leaves it out of the results, the exports and the grading, or brings it back. A run is paused.
pub async fn set_aside(permit: &Permit, batch: Batch, is_set_aside: bool) -> Result<()> {
    const RUN: &str = "UPDATE runs SET is_set_aside = $1 WHERE id = $2 AND is_set_aside <> $1";
    const IMPORT: &str =
        "UPDATE imports SET is_set_aside = $1 WHERE id = $2 AND is_set_aside <> $1";
    check_exists(permit, batch).await?;
    let setting = permit.db().write(async |transaction| {
        let set = match batch {
            Batch::Run(id) => sql!(RUN, is_set_aside, id),
            Batch::Import(id) => sql!(IMPORT, is_set_aside, id),
        };
        if transaction.change(set).await? == 1 {
            let done = if is_set_aside { "Set aside" } else { "Brought back" };
            transaction.queue(activity::note(permit, format!("{done} {batch}")));
        }
        if let (Batch::Run(id), true) = (batch, is_set_aside) {
            transaction.queue(runs::pausing(id, "Paused when it was set aside."));
        }
        Ok(())
    });
    setting.await
}

/// Moves its respondents to another population.
#[derive(Debug, Default)]
pub struct Renaming<'a> {
    pub to: &'a str,
    /// Needed only for an import that has several.
    pub from: Option<&'a str>,
    /// Even if another model has that population.
    pub pool: bool,
}

pub async fn rename(permit: &Permit, batch: Batch, renaming: Renaming<'_>) -> Result<()> {
    check_exists(permit, batch).await?;
    match batch {
        Batch::Run(id) => rename_run(permit, id, renaming).await,
        Batch::Import(id) => rename_import(permit, id, renaming).await,
    }
}

async fn rename_run(
    permit: &Permit,
    id: RunId,
    Renaming { to, pool, .. }: Renaming<'_>,
) -> Result<()> {
    // Its driver would go on giving new sessions the old name.
    const PLAN: &str =
        "UPDATE runs SET plan = $1 WHERE id = $2 AND status <> 'running' AND lease_until < $3";
    const MOVE: &str = "
        UPDATE respondents SET population = $1
        WHERE id IN (SELECT respondent_id FROM attempts WHERE run_id = $2)";
    let Permit { engine, study, .. } = permit;
    let mut plan = runs::find(engine, permit.caller(), id).await?.0.plan;
    populations::check_for_model(engine, study, to.trim()).await?;
    let from = std::mem::replace(&mut plan.population, study.population(to.trim()));
    if from == plan.population {
        return Ok(());
    }
    if !pool {
        runs::check_not_pooled(permit, &plan, Some(id)).await?;
    }
    let renaming = engine.db.write(async |transaction| {
        if transaction.change(sql!(PLAN, json(&plan)?, id, engine.now())).await? == 0 {
            return Err(Error::Conflict(format!(
                "Run {id} is still going. Pause it, let its last calls end, and then rename it."
            )));
        }
        transaction.queue(sql!(MOVE, plan.population, id));
        let what = format!("Renamed run {id} from “{from}” to “{}”", plan.population);
        transaction.change(activity::note(permit, what)).await.map(drop)
    });
    renaming.await
}

async fn rename_import(
    permit: &Permit,
    id: ImportId,
    Renaming { to, from, .. }: Renaming<'_>,
) -> Result<()> {
    const TWICE: &str = "
        SELECT label FROM respondents WHERE study_id = $1 AND population = $2 AND label IN (
            SELECT label FROM respondents JOIN attempts ON respondent_id = respondents.id
            WHERE import_id = $3 AND population = $4) LIMIT 1";
    const MOVE: &str = "
        UPDATE respondents SET population = $1
        WHERE population = $2 AND id IN (SELECT respondent_id FROM attempts WHERE import_id = $3)";
    let Permit { engine, study, .. } = permit;
    let own = Vec::from_iter(import(permit, id).await?.populations.into_keys());
    let to = populations::for_import(engine, study, to.trim()).await?;
    let from = match (from, &own[..]) {
        (None, [only]) => only,
        (Some(from), _) if own.iter().any(|name| name == from) => from,
        _ => {
            let own = own.join(", ");
            return Err(Error::Invalid(format!(
                "Say which of its populations to rename. It has: {own}."
            )));
        }
    };
    if from == to {
        return Ok(());
    }
    let renaming = engine.db.write(async |transaction| {
        removal::lock(transaction, study.id);
        let twice = transaction.optional::<String>(sql!(TWICE, study.id, to, id, from)).await?;
        let clash = format!(
            "“{to}” has a respondent {} already, who would then be counted twice. Delete one of the imports.",
            twice.as_deref().unwrap_or_default()
        );
        ensure(twice.is_none(), &clash)?;
        transaction.queue(sql!(MOVE, to, from, id));
        let what = format!("Renamed import {id} from “{from}” to “{to}”");
        transaction.change(activity::note(permit, what)).await.map(drop)
    });
    renaming.await
}
