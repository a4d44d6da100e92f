//! Starts one run for each model, all on the same items and under one cap.

use super::{NewRun, Plan, Run, Status, driver_for, of_launch, replay};
use crate::access::Permit;
use crate::db::{Json, Transaction, json, sql};
use crate::error::{ensure, invalid};
use crate::model::{Batch, Caller, RunId, Study};
use crate::removal::{self, Removal, Scope};
use crate::time::Millis;
use crate::{Error, Result, Word, activity, providers};

pub const MOST_MODELS: usize = 20;

/// The value that a setting has for each model. It is given once for all of them, or once for each.
pub fn one_for_each<T: Clone>(name: &str, values: &[T], models: usize) -> Result<Vec<Option<T>>> {
    ensure((1..=MOST_MODELS).contains(&models), "Name from 1 to 20 models.")?;
    match values {
        [] | [_] => Ok(vec![values.first().cloned(); models]),
        all if all.len() == models => Ok(all.iter().cloned().map(Some).collect()),
        all => invalid(format!(
            "{name} is given {} times. Give it once for all the models, or once for each of the {models}.",
            all.len()
        )),
    }
}

/// Records the runs. The operator's are theirs to `drive`; an account's are driven by a server.
pub async fn start(permit: &Permit, requests: Vec<NewRun>) -> Result<Vec<Run>> {
    let Permit { engine, study, .. } = permit;
    let pool = requests.iter().all(|request| request.pool);
    let plans = plans(permit, requests).await?;
    for plan in &plans {
        if !pool {
            check_not_pooled(permit, plan, None).await?;
        }
        providers::connect(engine, &plan.route).await?;
    }
    let is_replay = plans.iter().any(|plan| !plan.replayed.is_empty());
    let recording = engine.db.write(async |transaction| {
        let (mut ids, mut hidden, now) = (Vec::new(), Vec::new(), engine.now());
        if is_replay {
            removal::lock(transaction, study.id);
        }
        for plan in &plans {
            let id = insert(transaction, study, plan, Status::Paused, permit.caller(), now).await?;
            ids.push(id);
            if is_replay {
                let scope = Scope::Batch(Batch::Run(id));
                hidden.push(Removal::of_added(engine, transaction, study.id, scope).await?);
            }
        }
        if !is_replay {
            set_going(transaction, permit, &ids, &plans);
        }
        Ok((ids, hidden))
    });
    let (ids, hidden) = recording.await?;
    if is_replay && let Err(error) = fill_and_show(permit, &ids, &plans, &hidden).await {
        for removal in hidden {
            removal.give_up().await;
        }
        return Err(error);
    }
    engine.db.all(of_launch(engine, ids[0])).await
}

/// Replays get all their sessions at the start, so that a person who withdraws later leaves no gap.
async fn fill_and_show(
    permit: &Permit,
    ids: &[RunId],
    plans: &[Plan],
    hidden: &[Removal],
) -> Result<()> {
    let mut sessions = Vec::new();
    for (&run, plan) in ids.iter().zip(plans) {
        sessions.extend((0..plan.replayed.len()).map(|index| (run, plan, index)));
    }
    let (mut steps, mut left) = (permit.db().steps().of_heavy_rows(), &sessions[..]);
    while let Some(part) = steps.take(&mut left) {
        let mut transaction = steps.begin().await?;
        for removal in hidden {
            removal.renew(&mut transaction).await?;
        }
        for &(run, plan, index) in part {
            replay::hand_out(&mut transaction, &permit.study, run, plan, index).await?;
        }
        if left.is_empty() {
            hidden.iter().for_each(|removal| removal.call_off(&mut transaction));
            set_going(&mut transaction, permit, ids, plans);
        }
        steps.commit(transaction).await?;
    }
    Ok(())
}

fn set_going(transaction: &mut Transaction, permit: &Permit, ids: &[RunId], plans: &[Plan]) {
    const GO: &str =
        "UPDATE runs SET status = 'running', launch_id = $1, created_at = $2 WHERE id = $3";
    for (id, plan) in ids.iter().zip(plans) {
        transaction.queue(sql!(GO, ids[0], permit.engine.now(), id));
        let what = format!("Started run {id}, of {}", plan.settings.model);
        transaction.queue(activity::note(permit, what));
    }
}

/// At least one. The requests differ only in `OWN_SETTINGS`.
pub(super) async fn plans(permit: &Permit, requests: Vec<NewRun>) -> Result<Vec<Plan>> {
    ensure((1..=MOST_MODELS).contains(&requests.len()), "Name from 1 to 20 models.")?;
    let (mut plans, is_alone) = (Vec::<Plan>::new(), requests.len() == 1);
    for mut request in requests {
        let (pool, model) = (request.pool, request.model.clone().unwrap_or_default());
        request.seed = plans.first().map(|first| first.seed).or(request.seed);
        let mut plan =
            match Plan::new(&permit.engine, permit.caller(), &permit.study, request).await {
                Err(Error::Invalid(problem)) if !is_alone && !model.is_empty() => {
                    return invalid(format!("For {model}: {problem}"));
                }
                outcome => outcome?,
            };
        if !pool && plans.iter().any(|other| other.population == plan.population) {
            return invalid(format!(
                "Two of the models would have the population {}. Give each its own.",
                plan.population
            ));
        }
        // Someone may have finished in between.
        if let Some(first) = plans.first() {
            (plan.replayed, plan.sessions, plan.turns) =
                (first.replayed.clone(), first.sessions, first.turns);
        }
        plans.push(plan);
    }
    Ok(plans)
}

/// `own` is the plan's run, if it has one already.
pub(crate) async fn check_not_pooled(
    permit: &Permit,
    plan: &Plan,
    own: Option<RunId>,
) -> Result<()> {
    // With the replays that are still being added, which no list shows.
    const PLANS: &str = "
        SELECT id, plan FROM runs WHERE study_id = $1
            AND id NOT IN (SELECT subject FROM removals WHERE kind = 'run' AND NOT is_addition)
        ORDER BY id DESC";
    let is_pooled = |(id, Json(other)): &(RunId, Json<Plan>)| {
        Some(*id) != own
            && other.population == plan.population
            && other.settings.model != plan.settings.model
    };
    match permit.db().all(sql!(PLANS, permit.study.id)).await?.into_iter().find(is_pooled) {
        Some((_, Json(other))) => {
            Err(Error::WouldPool { population: other.population, model: other.settings.model })
        }
        None => Ok(()),
    }
}

/// As a launch of its own.
pub(crate) async fn insert(
    transaction: &mut Transaction,
    study: &Study,
    plan: &Plan,
    status: Status,
    caller: Caller<'_>,
    now: Millis,
) -> Result<RunId> {
    const ADD: &str = "
        INSERT INTO runs (id, launch_id, study_id, study_version_id, plan, status, driver, made_by, lease_until, created_at)
        VALUES ($1, $1, $2, $3, $4, $5, $6, $7, 0, $8)";
    let (id, plan, status) =
        (RunId(transaction.unused_id("runs").await?), json(plan)?, status.word());
    let (driver, maker) = (driver_for(caller), caller.name());
    transaction.queue(sql!(ADD, id, study.id, study.version_id, plan, status, driver, maker, now));
    Ok(id)
}
