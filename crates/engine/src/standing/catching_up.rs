//! Makes all of a study's standings again, in steps: after a change that touches very many of them,
//! or if an earlier release stored them.

use tokio::sync::Mutex;

use super::{RULE, refresh};
use crate::db::{Database, Statement, Transaction, sql};
use crate::model::{Pile, StudyId};
use crate::{Busy, Result, token};

const OUTDATED: &str = "SELECT standing_rule FROM studies WHERE id = $1 AND standing_rule <> $2";

/// Readers who come meanwhile wait, and do not do the same work.
static CATCHING_UP: Mutex<()> = Mutex::const_new(());

/// Each mark differs, so work that began before it does not clear it.
pub(super) fn mark(study: StudyId) -> Statement {
    sql!("UPDATE studies SET standing_rule = $1 WHERE id = $2", -token::random_id(), study)
}

pub async fn bring_up_to_date(db: &Database) -> Result<()> {
    const STUDIES: &str = "SELECT id FROM studies WHERE standing_rule <> $1";
    for study in db.all(sql!(STUDIES, RULE)).await? {
        catch_up(db, study).await?;
    }
    Ok(())
}

/// One in which no standing is out of date.
pub async fn snapshot(db: &Database, study: StudyId) -> Result<Transaction> {
    loop {
        let mut snapshot = db.snapshot().await?;
        if !snapshot.has(sql!(OUTDATED, study, RULE)).await? {
            return Ok(snapshot);
        }
        drop(snapshot);
        catch_up(db, study).await?;
    }
}

pub fn catch_up(db: &Database, study: StudyId) -> Busy<'_, ()> {
    const PILES: &str = "
        SELECT pile FROM answers WHERE study_id = $1 AND pile IS NOT NULL
        UNION SELECT grades.pile FROM grades JOIN rubrics ON rubrics.id = rubric_id
            WHERE study_id = $1 AND grades.pile IS NOT NULL
        UNION SELECT flags.pile FROM flags JOIN answers ON answers.id = answer_id WHERE study_id = $1
        ORDER BY 1";
    const CLEAR: &str =
        "UPDATE studies SET standing_rule = $1 WHERE id = $2 AND standing_rule = $3";
    Box::pin(async move {
        if !db.has(sql!(OUTDATED, study, RULE)).await? {
            return Ok(());
        }
        let _turn = CATCHING_UP.lock().await;
        while let Some(mark) = db.optional::<i64>(sql!(OUTDATED, study, RULE)).await? {
            let piles: Vec<Pile> = db.all(sql!(PILES, study)).await?;
            let (mut steps, mut left) = (db.steps(), &piles[..]);
            while let Some(part) = steps.take(&mut left) {
                let mut transaction = steps.begin().await?;
                refresh(&mut transaction, study, part).await?;
                steps.commit(transaction).await?;
            }
            db.change(sql!(CLEAR, RULE, study, mark)).await?;
        }
        Ok(())
    })
}
