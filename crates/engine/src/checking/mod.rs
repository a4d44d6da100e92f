//! Runs the checkers in the background. An answer's `check_due_at` is the whole queue, so checking
//! survives a restart, and nobody who is answering waits for it.

mod audit;
mod upgrade;
mod worker;

pub use audit::{Audit, Disagreement, PopulationAudit, audit};
pub use sandbox::{Finding, Sandbox};
pub use upgrade::{Upgrade, upgrade};
pub use worker::check_due;

use std::time::Duration;

use quiz::Definition;

use crate::access::Permit;
use crate::db::{Statement, Transaction, sql};
use crate::model::{Caller, Role, Study};
use crate::time::Millis;
use crate::{Engine, Result, off_thread};

const REST: Duration = Duration::from_millis(500);

/// The endless task of a server, or of a command that drives a run. It checks one answer at a
/// time, which leaves a core for the students.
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
pub async fn finish_study(permit: &Permit) -> Result<()> {
    const WAITING: &str = "
        SELECT 1 FROM answers JOIN attempts ON attempts.id = attempt_id
        WHERE check_due_at IS NOT NULL AND answers.study_id = $1 AND saved_at <= $2
            AND (run_id IS NOT NULL OR stage = 'finished') LIMIT 1";
    let began = permit.engine.now();
    loop {
        check_due(&permit.engine).await?;
        if !permit.db().has(sql!(WAITING, permit.study.id, began)).await? {
            return Ok(());
        }
        tokio::time::sleep(REST / 10).await;
    }
}

/// With a question, its answers alone.
fn queue(study: &Study, question: Option<&str>, now: Millis) -> Statement {
    const QUEUE: &str = "
        UPDATE answers SET check_due_at = $1
        WHERE study_id = $2 AND pile IS NOT NULL AND question = COALESCE($3, question)
            AND item_id IN (SELECT id FROM items WHERE study_id = $2 AND checker IS NOT NULL)";
    sql!(QUEUE, now, study.id, question)
}

/// Queues every answer that has a checker, and says how many there are. People's grades stand.
pub async fn check_again(permit: &Permit) -> Result<u64> {
    permit.db().change(queue(&permit.study, None, permit.engine.now())).await
}

/// Queues the answers to each question whose key or checker `edited` may have changed.
pub(crate) fn queue_corrected(
    transaction: &mut Transaction,
    study: &Study,
    edited: &Definition,
    now: Millis,
) {
    for old in &study.definition.questions {
        let Ok(new) = edited.question(&old.id) else { continue };
        if (&old.key, &old.parameters, &old.checker, &old.params)
            != (&new.key, &new.parameters, &new.checker, &new.params)
        {
            transaction.queue(queue(study, Some(&old.id), now));
        }
    }
}

/// Whether the sandbox and each language work here.
pub async fn findings(engine: &Engine, caller: Caller<'_>) -> Result<Vec<Finding>> {
    caller.require(Role::Admin)?;
    let sandbox = engine.sandbox.clone();
    off_thread(move || sandbox.findings()).await
}
