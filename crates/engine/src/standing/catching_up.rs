//! Brings a study's standings up to date: after a write that left a backlog, or if an earlier
//! release stored them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Piles, RULE, Task, backlog};
use crate::db::{Database, Transaction, sql};
use crate::model::StudyId;
use crate::{Busy, Result};

const IS_BEHIND: &str = "SELECT 1 FROM backlog WHERE study_id = $1 LIMIT 1";

/// Readers who come meanwhile wait, and do not do the same work.
static TURNS: Mutex<BTreeMap<StudyId, Arc<tokio::sync::Mutex<()>>>> = Mutex::new(BTreeMap::new());

/// When the database is opened.
pub async fn adopt_rule(db: &Database) -> Result<()> {
    const OUTDATED: &str = "SELECT id FROM studies WHERE standing_rule <> $1";
    const ADOPT: &str =
        "UPDATE studies SET standing_rule = $1 WHERE id = $2 AND standing_rule <> $1";
    for study in db.all(sql!(OUTDATED, RULE)).await? {
        let adopting = db.write(async |transaction| {
            super::lock(transaction, study);
            match transaction.change(sql!(ADOPT, RULE, study)).await? {
                0 => Ok(()),
                _ => Task::Refresh(Piles::All).leave(transaction, study),
            }
        });
        adopting.await?;
    }
    Ok(())
}

pub async fn bring_up_to_date(db: &Database) -> Result<()> {
    for study in db.all(sql!("SELECT DISTINCT study_id FROM backlog")).await? {
        catch_up(db, study).await?;
    }
    Ok(())
}

/// For reading all of a study, which goes faster with a twin.
pub async fn twinned_snapshot(db: &Database, study: StudyId) -> Result<Transaction> {
    db.twinned(snapshot(db, study)).await
}

/// One in which no standing is out of date.
pub async fn snapshot(db: &Database, study: StudyId) -> Result<Transaction> {
    loop {
        let mut snapshot = db.snapshot().await?;
        if !snapshot.has(sql!(IS_BEHIND, study)).await? {
            return Ok(snapshot);
        }
        drop(snapshot);
        catch_up(db, study).await?;
    }
}

pub fn catch_up(db: &Database, study: StudyId) -> Busy<'_, ()> {
    Box::pin(async move {
        if !db.has(sql!(IS_BEHIND, study)).await? {
            return Ok(());
        }
        let turn =
            TURNS.lock().unwrap_or_else(PoisonError::into_inner).entry(study).or_default().clone();
        let _turn = turn.lock().await;
        backlog::work_off(db, study).await
    })
}
