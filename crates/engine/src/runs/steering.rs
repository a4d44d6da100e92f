//! Pausing, resuming and updating act on all the runs that were started together. Cancelling acts on one.

use super::{Pace, Run, Status, driver_for, find, load, of_launch, together};
use crate::db::{Statement, json, sql};
use crate::error::ensure;
use crate::model::{Caller, Role, RunId};
use crate::{Engine, Error, Result, activity, providers};

/// Calls under way still end and are stored.
pub async fn pause(engine: &Engine, caller: Caller<'_>, id: RunId) -> Result<Run> {
    let (run, _) = find(engine, caller, id).await?;
    let all = together(engine, &run).await?;
    engine
        .db
        .change_all(all.iter().map(|run| pausing(run.id, "Paused on request.")).collect())
        .await?;
    load(engine, id).await
}

/// Calls under way still end and are stored, and all stored answers still count.
pub async fn cancel(engine: &Engine, caller: Caller<'_>, id: RunId) -> Result<Run> {
    const CANCEL: &str = "UPDATE runs SET status = 'cancelled', pause_reason = NULL WHERE id = $1 \
        AND status <> 'finished'";
    find(engine, caller, id).await?;
    engine.db.change(sql!(CANCEL, id)).await?;
    load(engine, id).await
}

/// Gives the study's newest version to the sessions that have not begun.
pub async fn update(engine: &Engine, caller: Caller<'_>, id: RunId) -> Result<()> {
    const UPDATE: &str = "UPDATE runs SET study_version_id = $1, plan = $2 WHERE id = $3";
    let (run, permit) = find(engine, caller, id).await?;
    let study = &permit.study;
    let updating = engine.db.write(async |transaction| {
        transaction.lock(&run.launch_lock());
        let mut all: Vec<Run> = transaction.all(of_launch(engine, run.launch_id)).await?;
        all.retain(|run| run.can_be_updated(study));
        let problem = "Only an unfinished run that replays nobody can take a newer version.";
        ensure(!all.is_empty() || run.study_version == study.version, problem)?;
        for Run { id, plan, .. } in all {
            transaction.queue(sql!(
                UPDATE,
                study.version_id,
                json(&plan.on_version(&study.definition)?)?,
                id
            ));
            transaction.queue(activity::note(
                &permit,
                format!("Moved run {id} to version {}", study.version),
            ));
        }
        Ok(())
    });
    updating.await
}

/// Goes on with paused or interrupted runs, and retries their failed turns. The key is for the one that is named.
pub async fn resume(
    engine: &Engine,
    caller: Caller<'_>,
    id: RunId,
    pace: Pace,
    api_key_env: Option<String>,
) -> Result<Run> {
    const PLAN: &str = "UPDATE runs SET plan = $1 WHERE id = $2";
    const RETRY: &str =
        "UPDATE attempts SET stage = 'questions' WHERE run_id = $1 AND stage = 'failed'";
    const RESUME: &str = "
        UPDATE runs SET status = 'running', pause_reason = NULL, driver = $1 WHERE id = $2 AND status <> 'cancelled'";
    let (named, _) = find(engine, caller, id).await?;
    ensure(!named.is_set_aside, "This run is set aside. Bring it back first.")?;
    let mut route = named.plan.route.clone();
    if api_key_env.is_some() {
        caller.require(Role::Admin)?;
        route.api_key_env = api_key_env;
    }
    providers::connect(engine, &route).await?;
    let resuming = engine.db.write(async |transaction| {
        transaction.lock(&named.launch_lock());
        for run in transaction.all::<Run>(of_launch(engine, named.launch_id)).await? {
            let is_named = run.id == id;
            if is_named && run.status == Status::Cancelled {
                let problem =
                    format!("Run {id} was cancelled, so it cannot go on. Start a new one.");
                return Err(Error::Conflict(problem));
            }
            if run.status == Status::Cancelled {
                continue;
            }
            let mut plan = run.plan.clone().at(pace)?;
            if is_named {
                plan.route = route.clone();
            }
            transaction.queue(sql!(PLAN, json(&plan)?, run.id));
            if run.is_set_aside {
                continue;
            }
            let has_failed = transaction.change(sql!(RETRY, run.id)).await? > 0;
            if has_failed || run.status != Status::Finished {
                transaction.queue(sql!(RESUME, driver_for(caller), run.id));
            }
        }
        Ok(())
    });
    resuming.await?;
    load(engine, id).await
}

pub(super) async fn pause_because(engine: &Engine, id: RunId, reason: &str) -> Result<()> {
    engine.db.change(pausing(id, reason)).await.map(drop)
}

pub(crate) fn pausing(id: RunId, reason: &str) -> Statement {
    const PAUSE: &str =
        "UPDATE runs SET status = 'paused', pause_reason = $1 WHERE id = $2 AND status = 'running'";
    sql!(PAUSE, reason, id)
}
