//! Batches of model sessions. All of a run's state is in rows, so any process can go on with it.

mod cost;
mod driver;
mod limits;
mod plan;
mod replay;
mod request;
mod session;
mod turn;
mod voting;

pub use cost::{CostEstimate, Prices, Tokens, USUAL_REPLY, estimate};
pub use driver::{drive, supervise};
pub use plan::{DEFAULT_CONCURRENCY, MOST_CONCURRENT, MOST_SESSIONS, Plan};
pub use request::{NewRun, Pace};

use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use crate::access::{self, Permit};
use crate::db::{Statement, Transaction, json, sql};
use crate::error::ensure;
use crate::model::{Caller, Role, RunId, Study, StudyId, VersionId};
use crate::time::Millis;
use crate::{Engine, Error, Result, Word, activity, providers};

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, IntoStaticStr, VariantArray)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Running,
    Paused,
    /// Every session has ended, though some may have failed.
    Finished,
    /// Stopped for good. What it had stored is kept.
    Cancelled,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Run {
    pub id: RunId,
    study_id: StudyId,
    study_version_id: VersionId,
    pub study: String,
    /// The version that its new sessions get.
    pub study_version: i64,
    /// Empty if that was not recorded.
    pub made_by: String,
    pub is_set_aside: bool,
    pub plan: Plan,
    pub status: Status,
    pub pause_reason: Option<String>,
    /// Something about how the provider behaved that the results depend on.
    pub notice: Option<String>,
    pub tokens: Tokens,
    /// Calls whose tokens the provider did not report.
    pub estimated_calls: u64,
    /// Its terminal stopped without a word, and no server will pick it up unasked.
    pub is_interrupted: bool,
    pub created_at: Millis,
}

/// A query for `Run`s at the time `$1`. A terminal has until `$2` to take its run up.
macro_rules! runs_where {
    ($condition:literal) => {
        concat!(
            "SELECT runs.*, name AS study,
                 (SELECT number FROM study_versions WHERE id = study_version_id) AS study_version,
                 input_tokens AS input, output_tokens AS output,
                 status = 'running' AND driver = 'terminal' AND lease_until < $1
                     AND runs.created_at < $2 AS is_interrupted
             FROM runs JOIN studies ON studies.id = study_id WHERE ",
            $condition
        )
    };
}

impl Run {
    /// So far, if it has prices.
    pub fn cost(&self) -> Option<f64> {
        self.plan.prices.map(|prices| prices.of(self.tokens))
    }

    /// Whether the sessions that have not begun could get a newer version of the study.
    pub fn can_be_updated(&self, study: &Study) -> bool {
        self.study_version < study.version
            && self.plan.replay.is_none()
            && self.status != Status::Finished
    }

    pub fn is_moving(&self) -> bool {
        self.status == Status::Running && !self.is_interrupted
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Progress {
    pub finished_sessions: u64,
    pub failed_sessions: u64,
    pub stored_turns: u64,
    pub truncated_turns: u64,
    /// Why the most recent of the failed turns failed.
    pub last_error: Option<String>,
}

/// Records a run. The operator's is theirs to `drive`; an account's is driven by a server.
pub async fn start(permit: &Permit, request: NewRun) -> Result<Run> {
    let (Permit { engine, study, .. }, pool) = (permit, request.pool);
    let plan = Plan::new(engine, permit.caller(), study, request).await?;
    if !pool {
        check_not_pooled(permit, &plan, None).await?;
    }
    providers::connect(engine, &plan.route).await?;
    let started = engine.db.write(async |transaction| {
        let id = insert(transaction, study, &plan, Status::Running, permit.caller(), engine.now())
            .await?;
        transaction
            .queue(activity::note(permit, format!("Started run {id}, of {}", plan.settings.model)));
        replay::hand_out(transaction, study.id, id, &plan, engine.now()).await.map(|()| id)
    });
    load(engine, started.await?).await
}

/// `own` is the plan's run, if it has one already.
pub(crate) async fn check_not_pooled(
    permit: &Permit,
    plan: &Plan,
    own: Option<RunId>,
) -> Result<()> {
    let is_pooled = |other: &Run| {
        Some(other.id) != own
            && other.plan.population == plan.population
            && other.plan.settings.model != plan.settings.model
    };
    match list(permit).await?.into_iter().find(is_pooled) {
        Some(Run { plan, .. }) => {
            Err(Error::WouldPool { population: plan.population, model: plan.settings.model })
        }
        None => Ok(()),
    }
}

/// With the caller's permit for its study.
pub async fn find(engine: &Engine, caller: Caller<'_>, id: RunId) -> Result<(Run, Permit)> {
    let run = load(engine, id).await?;
    access::permit(engine, caller, &run.study).await.map(|permit| (run, permit))
}

/// Newest first.
pub async fn list(permit: &Permit) -> Result<Vec<Run>> {
    const OF_STUDY: &str = runs_where!("study_id = $3 ORDER BY runs.id DESC");
    let now = permit.engine.now();
    permit.db().all(sql!(OF_STUDY, now, now - driver::LEASE, permit.study.id)).await
}

pub async fn progress(engine: &Engine, run: &Run) -> Result<Progress> {
    const COUNTS: &str = "
        SELECT counts.*, (SELECT error FROM samples WHERE answer_id = last_failed AND error IS NOT NULL
            ORDER BY id DESC LIMIT 1) AS last_error
        FROM (SELECT
            COUNT(*) FILTER (WHERE answers.position = 1 AND stage = 'finished') AS finished_sessions,
            COUNT(*) FILTER (WHERE answers.position = 1 AND stage = 'failed') AS failed_sessions,
            COUNT(*) FILTER (WHERE state NOT IN ('failed', 'not_reached')) AS stored_turns,
            COUNT(*) FILTER (WHERE state = 'truncated') AS truncated_turns,
            MAX(answers.id) FILTER (WHERE state = 'failed') AS last_failed
            FROM attempts JOIN answers ON attempt_id = attempts.id WHERE run_id = $1) AS counts";
    engine.db.one(sql!(COUNTS, run.id)).await
}

/// What is known of all a run's calls.
pub(crate) struct Calls {
    /// The names that the provider gave its model, which may be more exact than the one asked for.
    pub models: Vec<String>,
    pub first: Option<Millis>,
    pub last: Option<Millis>,
}

pub(crate) async fn calls(engine: &Engine, id: RunId) -> Result<Calls> {
    const BY_MODEL: &str = "
        SELECT returned_model, MIN(samples.started_at), MAX(samples.started_at)
        FROM attempts JOIN answers ON attempt_id = attempts.id JOIN samples ON answer_id = answers.id
        WHERE run_id = $1 GROUP BY returned_model ORDER BY returned_model";
    let found: Vec<(Option<String>, Millis, Millis)> = engine.db.all(sql!(BY_MODEL, id)).await?;
    Ok(Calls {
        first: found.iter().map(|(_, first, _)| *first).min(),
        last: found.iter().map(|(.., last)| *last).max(),
        models: found.into_iter().filter_map(|(model, ..)| model).collect(),
    })
}

/// Calls under way still end and are stored.
pub async fn pause(engine: &Engine, caller: Caller<'_>, id: RunId) -> Result<Run> {
    find(engine, caller, id).await?;
    pause_because(engine, id, "Paused on request.").await?;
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
    if run.study_version == permit.study.version {
        return Ok(());
    }
    let problem = "Only an unfinished run that replays nobody can take a newer version.";
    ensure(run.can_be_updated(&permit.study), problem)?;
    let plan = run.plan.on_version(&permit.study.definition)?;
    let what = format!("Moved run {id} to version {}", permit.study.version);
    let update = sql!(UPDATE, permit.study.version_id, json(&plan)?, id);
    engine.db.change_all(vec![update, activity::note(&permit, what)]).await
}

/// Goes on with a paused or interrupted run, and retries its failed turns.
pub async fn resume(
    engine: &Engine,
    caller: Caller<'_>,
    id: RunId,
    pace: Pace,
    api_key_env: Option<String>,
) -> Result<Run> {
    const RESUME: &str = "
        UPDATE runs SET status = 'running', pause_reason = NULL, driver = $1, plan = $2
        WHERE id = $3 AND status <> 'cancelled'";
    const RETRY: &str =
        "UPDATE attempts SET stage = 'questions' WHERE run_id = $1 AND stage = 'failed'";
    let (run, _) = find(engine, caller, id).await?;
    ensure(!run.is_set_aside, "This run is set aside. Bring it back first.")?;
    let mut plan = run.plan.at(pace)?;
    if api_key_env.is_some() {
        caller.require(Role::Admin)?;
        plan.route.api_key_env = api_key_env;
    }
    providers::connect(engine, &plan.route).await?;
    engine
        .db
        .write(async |transaction| {
            if transaction.change(sql!(RESUME, driver_for(caller), json(&plan)?, id)).await? == 0 {
                return Err(Error::Conflict(format!(
                    "Run {id} was cancelled, so it cannot go on. Start a new one."
                )));
            }
            transaction.change(sql!(RETRY, id)).await
        })
        .await?;
    load(engine, id).await
}

pub(crate) async fn insert(
    transaction: &mut Transaction,
    study: &Study,
    plan: &Plan,
    status: Status,
    caller: Caller<'_>,
    now: Millis,
) -> Result<RunId> {
    const ADD: &str = "
        INSERT INTO runs (id, study_id, study_version_id, plan, status, driver, made_by, lease_until, created_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7, 0, $8)";
    let (id, plan, status) =
        (RunId(transaction.unused_id("runs").await?), json(plan)?, status.word());
    let (driver, maker) = (driver_for(caller), caller.name());
    transaction.queue(sql!(ADD, id, study.id, study.version_id, plan, status, driver, maker, now));
    Ok(id)
}

fn driver_for(caller: Caller<'_>) -> &'static str {
    match caller {
        Caller::Operator => "terminal",
        Caller::Account(_) => "server",
    }
}

async fn pause_because(engine: &Engine, id: RunId, reason: &str) -> Result<()> {
    engine.db.change(pausing(id, reason)).await.map(drop)
}

pub(crate) fn pausing(id: RunId, reason: &str) -> Statement {
    const PAUSE: &str =
        "UPDATE runs SET status = 'paused', pause_reason = $1 WHERE id = $2 AND status = 'running'";
    sql!(PAUSE, reason, id)
}

async fn load(engine: &Engine, id: RunId) -> Result<Run> {
    let query = sql!(runs_where!("runs.id = $3"), engine.now(), engine.now() - driver::LEASE, id);
    engine.db.optional(query).await?.ok_or_else(|| {
        Error::NotFound(format!("There is no run {id}. A study's Collect page lists its runs."))
    })
}
