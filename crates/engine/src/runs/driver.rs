//! Keeps a run going. A lease in the run's row lets one process at a time do so.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::task::JoinSet;

use super::limits::Throttle;
use super::session::Sessions;
use super::{Run, Status, load, pause_because};
use crate::db::sql;
use crate::model::RunId;
use crate::time::{Millis, SECOND};
use crate::{Busy, Engine, Result, catalogue, providers, token};

pub const LEASE: Millis = 5 * SECOND;
const HEARTBEAT: Duration = Duration::from_millis(500);

const WAITING: &str =
    "SELECT id FROM runs WHERE status = 'running' AND driver = 'server' AND lease_until < $1";
const CLAIM: &str = "
    UPDATE runs SET lease_holder = $1, lease_until = $2
    WHERE id = $3 AND status = 'running' AND lease_until < $4";
const RENEW: &str = "
    UPDATE runs SET lease_until = $1 WHERE id = $2 AND lease_holder = $3
    RETURNING status = 'running' AND study_version_id = $4";
const ENDED: &str =
    "SELECT session_index FROM attempts WHERE run_id = $1 AND stage IN ('finished', 'failed')";
/// The rows decide, since failed sessions may have been queued again in the meantime.
const LET_GO: &str = "
    UPDATE runs SET lease_until = 0, status = CASE WHEN status <> 'cancelled' AND $2 = (
        SELECT COUNT(*) FROM attempts WHERE run_id = $1 AND stage IN ('finished', 'failed')
    ) THEN 'finished' ELSE status END
    WHERE id = $1 AND lease_holder = $3";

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
        let holder = token::new();
        if engine.db.change(sql!(CLAIM, holder, engine.now() + LEASE, id, engine.now())).await? == 0
        {
            return Ok(());
        }
        let run = load(engine, id).await?;
        let stopping = AtomicBool::new(false);
        tokio::select! {
            outcome = run_sessions(engine, &run, &stopping) => outcome?,
            lost = hold_lease(engine, &run, &holder, &stopping, is_leaving) => return lost,
        }
        engine.db.change(sql!(LET_GO, id, run.plan.sessions, holder)).await.map(drop)
    })
}

/// Renews the lease and passes on a pause or a new version. Returns only if another process has taken over.
async fn hold_lease(
    engine: &Engine,
    run: &Run,
    holder: &str,
    stopping: &AtomicBool,
    is_leaving: &AtomicBool,
) -> Result<()> {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let renewed = engine.db.write(async |transaction| {
            let renew = sql!(RENEW, engine.now() + LEASE, run.id, holder, run.study_version_id);
            transaction.optional::<bool>(renew).await
        });
        let Some(goes_on) = renewed.await? else { return Ok(()) };
        if !goes_on || is_leaving.load(Ordering::Relaxed) {
            stopping.store(true, Ordering::Relaxed);
        }
    }
}

async fn run_sessions(engine: &Engine, run: &Run, stopping: &AtomicBool) -> Result<()> {
    let connection = match providers::connect(engine, &run.plan.route).await {
        Ok(connection) => connection,
        Err(problem) => return pause_because(engine, run.id, &problem.to_string()).await,
    };
    let ended = HashSet::<u64>::from_iter(engine.db.all(sql!(ENDED, run.id)).await?);
    let definition = catalogue::definition(engine, run.study_version_id).await?;
    let plan = run.plan.sessions(&definition)?;
    let sessions = Sessions {
        engine,
        run,
        definition: &definition,
        plan,
        connection,
        limits: Throttle::of(run),
        stopping,
    };
    let waiting = (0..run.plan.sessions)
        .filter(|index| !ended.contains(index))
        .take_while(|_| !stopping.load(Ordering::Relaxed));
    stream::iter(waiting)
        .map(Ok)
        .try_for_each_concurrent(run.plan.concurrency, |index| sessions.go_through(index))
        .boxed()
        .await
}
