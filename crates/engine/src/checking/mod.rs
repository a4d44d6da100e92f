//! Runs the checkers in the background. An answer's `check_due_at` is the whole queue, so checking
//! survives a restart, and nobody who is answering waits for it.

mod audit;
mod settled;
mod upgrade;
mod worker;

pub use audit::{Audit, Disagreement, PopulationAudit, audit};
pub use sandbox::{Finding, Sandbox};
pub use settled::{SETTLED_PAGE, SettledAnswer, settled};
pub use upgrade::{Upgrade, upgrade};
pub use worker::check_due;

use std::time::Duration;

use crate::access::Permit;
use crate::db::sql;
use crate::model::{AnswerId, Caller, Role, StudyId};
use crate::{Engine, Lane, Result};
use worker::check_due_in;

const REST: Duration = Duration::from_millis(200);

/// The endless task of a server, or for one study of a command that drives a run. It checks one
/// answer at a time, which leaves a core for the students.
pub async fn supervise(engine: Engine, only: Option<StudyId>) {
    let mut is_up_to_date = false;
    loop {
        let round = async {
            if !is_up_to_date {
                upgrade::queue_outdated(&engine).await?;
                is_up_to_date = true;
            }
            check_due_in(&engine, only).await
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
pub async fn finish_study(permit: &Permit) -> Result<()> {
    const WAITING: &str = "
        SELECT 1 FROM answers JOIN attempts ON attempts.id = attempt_id
        WHERE check_due_at IS NOT NULL AND answers.study_id = $1 AND COALESCE(saved_at, 0) <= $2
            AND (run_id IS NOT NULL OR stage = 'finished') LIMIT 1";
    let began = permit.engine.now();
    loop {
        check_due_in(&permit.engine, Some(permit.study.id)).await?;
        if !permit.db().has(sql!(WAITING, permit.study.id, began)).await? {
            return Ok(());
        }
        tokio::time::sleep(REST / 20).await;
    }
}

/// Queues every answer that has a checker, and says how many there are. People's grades stand.
pub async fn check_again(permit: &Permit) -> Result<u64> {
    const CHECKED: &str = "
        SELECT id FROM answers WHERE study_id = $1 AND pile IS NOT NULL AND (check_id <> 0
            OR item_id IN (SELECT id FROM items WHERE study_id = $1 AND checker IS NOT NULL))";
    queue(&permit.engine, permit.db().all(sql!(CHECKED, permit.study.id)).await?).await
}

async fn queue(engine: &Engine, mut answers: Vec<AnswerId>) -> Result<u64> {
    const QUEUE: &str =
        "UPDATE answers SET check_due_at = $1 WHERE id = ANY($2) AND pile IS NOT NULL";
    answers.sort();
    engine.db.change_in_steps(&answers, |part| sql!(QUEUE, engine.now(), *part)).await
}

/// Why no code can be run here at all.
pub async fn sandbox_problem(engine: &Engine) -> Result<Option<String>> {
    let sandbox = engine.sandbox.clone();
    Lane::Checks.run(move || sandbox.prove_jail().err()).await
}

/// Whether the sandbox and each language work here.
pub async fn findings(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Finding>> {
    caller.require(Role::Admin)?;
    let sandbox = engine.sandbox.clone();
    Lane::Checks.run(move || sandbox.findings()).await
}
