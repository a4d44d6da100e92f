//! Keeps a run going. A lease in the run's row lets one process at a time do so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt, TryStreamExt};
use serde::Deserialize;
use tokio::task::JoinSet;

use super::shift::{Shift, UnderWay};
use super::{Run, Status, load};
use crate::db::{Statement, sql};
use crate::model::{RunId, VersionId};
use crate::time::{Millis, SECOND};
use crate::{Busy, Engine, Result, token};

pub const LEASE: Millis = 5 * SECOND;
const HEARTBEAT: Duration = Duration::from_millis(500);

const WAITING: &str =
    "SELECT id FROM runs WHERE status = 'running' AND driver = 'server' AND lease_until < $1";
const CLAIM: &str = "
    UPDATE runs SET lease_holder = $1, lease_until = $2, waiting = NULL
    WHERE id = $3 AND status = 'running' AND lease_until < $4 RETURNING status, plan, study_version_id";
const RENEW: &str = "
    UPDATE runs SET lease_until = $1, waiting = $2 WHERE id = $3 AND lease_holder = $4
    RETURNING status, plan, study_version_id";
/// The rows decide, since failed sessions may have been queued again in the meantime.
const LET_GO: &str = "
    UPDATE runs SET lease_until = 0, status = CASE WHEN status <> 'cancelled' AND $2 = (
        SELECT COUNT(*) FROM attempts WHERE run_id = $1 AND stage IN ('finished', 'failed')
    ) THEN 'finished' ELSE status END
    WHERE id = $1 AND lease_holder = $3";

/// What the run's row asks of its driver.
#[derive(PartialEq, Deserialize)]
struct Orders {
    status: Status,
    plan: String,
    study_version_id: VersionId,
}

/// Returns when the run has finished, paused or been cancelled. If another process is driving it, this waits, and
/// takes over should that process die.
pub async fn drive(engine: &Engine, run: &Run) -> Result<Run> {
    loop {
        drive_if_free(engine, run.id, &AtomicBool::new(false)).await?;
        let run = load(engine, run.id).await?;
        if run.status != Status::Running {
            return Ok(run);
        }
        tokio::time::sleep(HEARTBEAT).await;
    }
}

/// A server's task: picks up new runs, and those that a crash left behind. Once `stop` is done it
/// stores the calls that are under way, and leaves its runs to the next server.
pub async fn supervise(engine: Engine, stop: impl Future<Output = ()>) {
    let (mut drivers, is_leaving) = (JoinSet::new(), Arc::new(AtomicBool::new(false)));
    let pick_up = async {
        loop {
            while drivers.try_join_next().is_some() {}
            let waiting = engine.db.all::<RunId>(sql!(WAITING, engine.now())).await;
            for id in waiting
                .inspect_err(|error| tracing::error!(%error, "waiting runs could not be listed"))
                .unwrap_or_default()
            {
                let (engine, is_leaving) = (engine.clone(), is_leaving.clone());
                drivers.spawn(async move {
                    if let Err(error) = drive_if_free(&engine, id, &is_leaving).await {
                        tracing::error!(run = id.0, %error, "a run will be tried again");
                    }
                });
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    };
    tokio::select! {
        () = pick_up => {}
        () = stop => is_leaving.store(true, Ordering::Relaxed),
    }
    while drivers.join_next().await.is_some() {}
}

fn drive_if_free<'a>(engine: &'a Engine, id: RunId, is_leaving: &'a AtomicBool) -> Busy<'a, ()> {
    Box::pin(async move {
        let (holder, now) = (token::new(), engine.now());
        let Some(mut orders) = lease(engine, sql!(CLAIM, holder, now + LEASE, id, now)).await?
        else {
            return Ok(());
        };
        let under_way = &UnderWay::default();
        let (mut shifts, mut at_work) = (Vec::<Arc<Shift>>::new(), FuturesUnordered::new());
        loop {
            let goes_on = orders.status == Status::Running && !is_leaving.load(Ordering::Relaxed);
            shifts.retain(|shift| Arc::strong_count(shift) > 1);
            if !goes_on {
                shifts.iter().for_each(|shift| shift.stop());
            } else if shifts.iter().all(|shift| shift.is_stopped()) {
                let shift = Arc::new(Shift::default());
                shifts.push(shift.clone());
                at_work.push(async move { shift.work(engine, id, under_way).await }.boxed());
            }
            let renewed = tokio::select! {
                ended = at_work.by_ref().try_collect::<()>() => break ended?,
                renewed = renew(engine, id, &holder, &shifts) => renewed?,
            };
            // Another process has taken over.
            let Some(renewed) = renewed else { return Ok(()) };
            if renewed != orders {
                shifts.iter().for_each(|shift| shift.stop());
            }
            orders = renewed;
        }
        let sessions = load(engine, id).await?.plan.sessions;
        engine.db.change(sql!(LET_GO, id, sessions, holder)).await.map(drop)
    })
}

async fn renew(
    engine: &Engine,
    id: RunId,
    holder: &str,
    shifts: &[Arc<Shift>],
) -> Result<Option<Orders>> {
    tokio::time::sleep(HEARTBEAT).await;
    let waiting = Vec::from_iter(shifts.iter().flat_map(|shift| shift.waiting())).join(" ");
    let waiting = Some(waiting).filter(|text| !text.is_empty());
    lease(engine, sql!(RENEW, engine.now() + LEASE, waiting, id, holder)).await
}

async fn lease(engine: &Engine, statement: Statement) -> Result<Option<Orders>> {
    engine.db.write(async |transaction| transaction.optional(statement).await).await
}
