//! Batches of model sessions. All of a run's state is in rows, so any process can go on with it.

mod cost;
mod driver;
mod limits;
mod plan;
mod replay;
mod script;
mod session;
mod turn;
mod voting;

pub use cost::{Estimate, Prices, Tokens, USUAL_REPLY, estimate};
pub use driver::{drive, supervise};
pub(crate) use plan::is_name;
pub use plan::{DEFAULT_CONCURRENCY, MOST_CONCURRENT, MOST_SESSIONS, Pace, Plan, Request};
pub use script::Script;

use crate::access::{Caller, Role, authorize};
use crate::db::{Row, Transaction, json, sql};
use crate::studies::Study;
use crate::time::Millis;
use crate::{Engine, Error, Result, providers};

words! {
    Status {
        Running = "running",
        Paused = "paused",
        /// Every session has ended, though some may have failed.
        Finished = "finished",
        /// Stopped for good. What it had stored is kept.
        Cancelled = "cancelled",
    }
}

#[derive(Debug, Clone)]
pub struct Run {
    pub id: i64,
    study_id: i64,
    version_id: i64,
    pub study: String,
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

impl Run {
    /// So far, if it has prices.
    pub fn cost(&self) -> Option<f64> {
        self.plan.prices.map(|prices| prices.of(self.tokens))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    pub finished_sessions: u64,
    pub failed_sessions: u64,
    pub stored_turns: u64,
    pub truncated_turns: u64,
    /// Why the most recent of the failed turns failed.
    pub last_error: Option<String>,
}

/// Records a run. The operator's is theirs to `drive`; an account's is driven by a server.
pub async fn start(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    request: Request,
) -> Result<Run> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let plan = Plan::new(engine, caller, &study, request).await?;
    providers::connect(engine, &plan.route).await?;
    let mut transaction = engine.db.begin().await?;
    let id = insert(engine, &mut transaction, &study, &plan, Status::Running, caller).await?;
    replay::hand_out(&mut transaction, &study, id, &plan, engine.now()).await?;
    transaction.commit().await?;
    load(engine, id).await
}

pub async fn find(engine: &Engine, caller: Caller<'_>, id: i64) -> Result<Run> {
    let run = load(engine, id).await?;
    authorize(engine, caller, &run.study, Role::Researcher).await?;
    Ok(run)
}

/// Newest first.
pub async fn list(engine: &Engine, caller: Caller<'_>, study: &str) -> Result<Vec<Run>> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let rows = sql("SELECT runs.*, name FROM runs JOIN studies ON studies.id = study_id WHERE study_id = $1 ORDER BY runs.id DESC")
        .bind(study.id)
        .all(&engine.db)
        .await?;
    rows.iter().map(|row| from_row(engine, row)).collect()
}

pub async fn progress(engine: &Engine, run: &Run) -> Result<Progress> {
    let row = sql("SELECT COUNT(*) FILTER (WHERE position_in_form = 1 AND stage = 'finished') AS finished,
                          COUNT(*) FILTER (WHERE position_in_form = 1 AND stage = 'failed') AS failed,
                          COUNT(*) FILTER (WHERE state NOT IN ('failed', 'not_reached')) AS stored,
                          COUNT(*) FILTER (WHERE state = 'truncated') AS truncated,
                          MAX(answer_id) FILTER (WHERE state = 'failed') AS failed_answer
                   FROM (SELECT stage, state, answers.position AS position_in_form, answers.id AS answer_id
                         FROM attempts JOIN answers ON attempt_id = attempts.id WHERE run_id = $1) AS turns")
    .bind(run.id)
    .one(&engine.db)
    .await?;
    let failure = sql("SELECT error FROM samples WHERE answer_id = $1 AND error IS NOT NULL ORDER BY id DESC LIMIT 1")
        .bind(row.get::<Option<i64>>("failed_answer")?)
        .optional(&engine.db)
        .await?;
    let count = |column| row.get::<i64>(column).map(i64::unsigned_abs);
    Ok(Progress {
        finished_sessions: count("finished")?,
        failed_sessions: count("failed")?,
        stored_turns: count("stored")?,
        truncated_turns: count("truncated")?,
        last_error: failure.map(|row| row.get("error")).transpose()?,
    })
}

/// The names that the provider gave its model, which may be more exact than the one asked for.
pub(crate) async fn returned_models(engine: &Engine, id: i64) -> Result<Vec<String>> {
    sql("SELECT DISTINCT returned_model FROM attempts JOIN answers ON attempt_id = attempts.id JOIN samples ON answer_id = answers.id
         WHERE run_id = $1 AND returned_model IS NOT NULL ORDER BY returned_model")
    .bind(id)
    .all(&engine.db)
    .await?
    .iter()
    .map(|row| row.get("returned_model"))
    .collect()
}

/// Calls under way still end and are stored.
pub async fn pause(engine: &Engine, caller: Caller<'_>, id: i64) -> Result<()> {
    find(engine, caller, id).await?;
    pause_because(engine, id, "Paused on request.").await
}

/// Calls under way still end and are stored, and all stored answers still count.
pub async fn cancel(engine: &Engine, caller: Caller<'_>, id: i64) -> Result<()> {
    find(engine, caller, id).await?;
    sql("UPDATE runs SET status = 'cancelled', pause_reason = NULL WHERE id = $1 AND status <> 'finished'").bind(id).commit(&engine.db).await.map(drop)
}

/// Goes on with a paused or interrupted run, and retries its failed turns.
pub async fn resume(
    engine: &Engine,
    caller: Caller<'_>,
    id: i64,
    pace: Pace,
    api_key_env: Option<String>,
) -> Result<Run> {
    let mut plan = find(engine, caller, id).await?.plan.at(pace)?;
    if api_key_env.is_some() {
        caller.require(Role::Admin)?;
        plan.route.api_key_env = api_key_env;
    }
    providers::connect(engine, &plan.route).await?;
    let mut transaction = engine.db.begin().await?;
    let resumed =
        sql("UPDATE runs SET status = 'running', pause_reason = NULL, driver = $1, plan = $2
         WHERE id = $3 AND status <> 'cancelled'")
        .bind(driver_for(caller))
        .bind(json(&plan)?)
        .bind(id)
        .run(&mut transaction)
        .await?;
    if resumed == 0 {
        return Err(Error::Conflict(format!(
            "Run {id} was cancelled, so it cannot go on. Start a new one."
        )));
    }
    sql("UPDATE attempts SET stage = 'questions' WHERE run_id = $1 AND stage = 'failed'")
        .bind(id)
        .run(&mut transaction)
        .await?;
    transaction.commit().await?;
    load(engine, id).await
}

pub(crate) async fn insert(
    engine: &Engine,
    transaction: &mut Transaction,
    study: &Study,
    plan: &Plan,
    status: Status,
    caller: Caller<'_>,
) -> Result<i64> {
    sql("INSERT INTO runs (study_id, study_version_id, plan, status, driver, lease_until, created_at)
         VALUES ($1, $2, $3, $4, $5, 0, $6) RETURNING id")
    .bind(study.id)
    .bind(study.version_id)
    .bind(json(plan)?)
    .bind(status)
    .bind(driver_for(caller))
    .bind(engine.now())
    .one(transaction)
    .await?
    .get("id")
}

fn driver_for(caller: Caller<'_>) -> &'static str {
    match caller {
        Caller::Operator => "terminal",
        Caller::Account(_) => "server",
    }
}

async fn pause_because(engine: &Engine, id: i64, reason: &str) -> Result<()> {
    sql("UPDATE runs SET status = 'paused', pause_reason = $1 WHERE id = $2 AND status = 'running'")
        .bind(reason)
        .bind(id)
        .commit(&engine.db)
        .await
        .map(drop)
}

async fn load(engine: &Engine, id: i64) -> Result<Run> {
    let row = sql(
        "SELECT runs.*, name FROM runs JOIN studies ON studies.id = study_id WHERE runs.id = $1",
    )
    .bind(id)
    .optional(&engine.db)
    .await?
    .ok_or_else(|| {
        Error::NotFound(format!("There is no run {id}. A study's Collect page lists its runs."))
    })?;
    from_row(engine, &row)
}

fn from_row(engine: &Engine, row: &Row) -> Result<Run> {
    let status = row.word("status")?;
    let count = |column| row.get::<i64>(column).map(i64::unsigned_abs);
    let held_until =
        row.get::<i64>("lease_until")?.max(row.get::<i64>("created_at")? + driver::LEASE);
    let is_unheld = held_until < engine.now();
    Ok(Run {
        id: row.get("id")?,
        study_id: row.get("study_id")?,
        version_id: row.get("study_version_id")?,
        study: row.get("name")?,
        plan: row.json("plan")?,
        status,
        pause_reason: row.get("pause_reason")?,
        notice: row.get("notice")?,
        tokens: Tokens { input: count("input_tokens")?, output: count("output_tokens")? },
        estimated_calls: count("estimated_calls")?,
        is_interrupted: status == Status::Running
            && is_unheld
            && row.get::<String>("driver")? == "terminal",
        created_at: row.get("created_at")?,
    })
}
