//! Renaming, setting aside and erasing.

use anyhow::{Context, Result};
use engine::Engine;
use engine::batches::{self, Renaming};
use engine::erasing::{self, Scope};
use engine::model::{Batch, ImportId, RunId};

use super::study::permit;
use crate::cli::{Delete, Rename, SetAside, WhichBatch};

impl WhichBatch {
    fn batch(&self) -> Option<Batch> {
        self.run.map(RunId).map(Batch::Run).or(self.import.map(ImportId).map(Batch::Import))
    }

    fn required(&self) -> Result<Batch> {
        self.batch().context("Say which, with --run or --import.")
    }
}

pub async fn rename(
    engine: &Engine,
    Rename { study, which, population, from, pool }: Rename,
) -> Result<()> {
    let (batch, renaming) =
        (which.required()?, Renaming { to: &population, from: from.as_deref(), pool });
    batches::rename(&permit(engine, &study).await?, batch, renaming).await?;
    tell!("Renamed {batch}.");
    Ok(())
}

pub async fn set_aside(engine: &Engine, SetAside { study, which, undo }: SetAside) -> Result<()> {
    let batch = which.required()?;
    batches::set_aside(&permit(engine, &study).await?, batch, !undo).await?;
    match undo {
        true => tell!("Brought back {batch}."),
        false => tell!("Set {batch} aside. To bring it back, add --undo."),
    }
    Ok(())
}

pub async fn delete(
    engine: &Engine,
    Delete { study, which, respondent, population, yes }: Delete,
) -> Result<()> {
    let permit = permit(engine, &study).await?;
    let scope = match &respondent {
        Some(name) => {
            Scope::Respondent(erasing::find_respondent(&permit, name, population.as_deref()).await?)
        }
        None => which.batch().map_or(Scope::Study, Scope::Batch),
    };
    let name = respondent
        .map_or_else(|| scope.name(&permit.study), |name| format!("the respondent {name}"));
    let what = format!("{name}: {}", erasing::extent(&permit, scope).await?);
    if !yes {
        tell!("This would erase {what}. Nothing was changed. To erase it for good, add --yes.");
        return Ok(());
    }
    let is_swept = erasing::erase(&permit, scope).await?;
    tell!("Erased {what}. Backups and files that were exported earlier still hold it.");
    if !is_swept {
        tell!(
            "The database is in use, so its files may still hold pieces of that. A server, or the \
            next command, clears them as soon as it can."
        );
    }
    Ok(())
}
