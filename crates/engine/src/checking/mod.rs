//! Runs the checkers in the background. An answer's `check_due_at` is the whole queue, so checking
//! survives a restart, and nobody who is answering waits for it.

mod audit;
mod upgrade;
mod worker;

use std::time::Duration;

pub use audit::{Audit, Disagreement, PopulationAudit, audit};
pub use sandbox::{Finding, Sandbox};
pub use upgrade::{Upgrade, upgrade};
pub use worker::check_due;

use crate::access::{Caller, Role, authorize};
use crate::db::{Transaction, sql};
use crate::studies::Study;
use crate::time::Millis;
use crate::{Engine, Result, off_thread};

const REST: Duration = Duration::from_millis(500);

/// The endless task of a server, or of a command that drives a run. It checks one answer at a time, which leaves a core for the students.
pub async fn supervise(engine: Engine) {
    let mut is_up_to_date = false;
    loop {
        let round = async {
            if !is_up_to_date {
                upgrade::queue_outdated(&engine).await?;
                is_up_to_date = true;
            }
            check_due(&engine).await
        };
        if let Err(error) = round.await {
            if engine.db.is_closed() {
                return;
            }
            tracing::error!(%error, "checking will be tried again");
        }
        tokio::time::sleep(REST).await;
    }
}

/// Returns once the study's answers are checked, here or by another process. It does not wait for
/// people who are still writing.
pub async fn finish_study(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<()> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let began = engine.now();
    loop {
        check_due(engine).await?;
        let waiting =
            sql("SELECT answers.id FROM answers JOIN attempts ON attempts.id = attempt_id
                           WHERE check_due_at IS NOT NULL AND answers.study_id = $1 AND saved_at <= $2
                             AND (run_id IS NOT NULL OR stage = 'finished') LIMIT 1");
        if waiting.bind(study.id).bind(began).optional(&engine.db).await?.is_none() {
            return Ok(());
        }
        tokio::time::sleep(REST / 10).await;
    }
}

/// Queues every answer that has a checker, and says how many there are. People's grades stand.
pub async fn check_again(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<u64> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    sql("UPDATE answers SET check_due_at = $1
         WHERE study_id = $2 AND pile IS NOT NULL
           AND item_id IN (SELECT id FROM items WHERE study_id = $2 AND checker IS NOT NULL)")
    .bind(engine.now())
    .bind(study.id)
    .commit(&engine.db)
    .await
}

/// Queues the answers to each question whose key or checker `edited` may have changed.
pub(crate) async fn queue_corrected(
    transaction: &mut Transaction,
    study: &Study,
    edited: &quiz::Study,
    now: Millis,
) -> Result<()> {
    for old in &study.definition.questions {
        let Ok(new) = edited.question(&old.id) else { continue };
        if (&old.key, &old.parameters, &old.checker, &old.params)
            != (&new.key, &new.parameters, &new.checker, &new.params)
        {
            sql("UPDATE answers SET check_due_at = $1 WHERE study_id = $2 AND question = $3 AND pile IS NOT NULL
                 AND item_id IN (SELECT id FROM items WHERE study_id = $2 AND checker IS NOT NULL)")
            .bind(now).bind(study.id).bind(&old.id).run(transaction).await?;
        }
    }
    Ok(())
}

/// Whether the sandbox and each language work here.
pub async fn findings(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Finding>> {
    caller.require(Role::Admin)?;
    let sandbox = engine.sandbox.clone();
    off_thread(move || sandbox.findings()).await
}
