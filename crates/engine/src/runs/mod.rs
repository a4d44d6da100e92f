//! Batches of model sessions. All of a run's state is in rows, so any process can go on with it.

mod cost;
mod driver;
mod history;
mod launching;
mod notices;
mod plan;
mod replay;
mod request;
mod session;
mod shift;
mod steering;
mod turn;
mod voting;

pub use cost::{CostEstimate, Spending, USUAL_REPLY, estimate};
pub use driver::{drive, supervise};
pub use launching::{MOST_MODELS, one_for_each, start};
pub(crate) use launching::{check_not_pooled, insert};
pub use plan::{DEFAULT_CONCURRENCY, MOST_CONCURRENT, MOST_SESSIONS, Plan};
pub use request::{NewRun, OWN_SETTINGS, Pace};
pub(crate) use steering::pausing;
pub use steering::{cancel, pause, resume, update};

use llm::CallSettings;
use serde::Deserialize;
use strum::{IntoStaticStr, VariantArray};

use crate::access::{self, Permit};
use crate::calling::Tokens;
use crate::db::{Statement, sql};
use crate::model::{Caller, RunId, Study, StudyId, VersionId};
use crate::time::Millis;
use crate::{Engine, Error, Result};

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
    /// The first of the runs that it was started with.
    launch_id: RunId,
    pub study_id: StudyId,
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
    /// How the provider behaved, where the results depend on it. Each line is one notice.
    pub notice: Option<String>,
    /// What its calls are waiting for, if that is anything but the usual.
    #[serde(rename = "waiting_now")]
    pub waiting: Option<String>,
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
                 CASE WHEN lease_until >= $1 THEN waiting END AS waiting_now,
                 status = 'running' AND driver = 'terminal' AND lease_until < $1
                     AND runs.created_at < $2 AS is_interrupted
             FROM runs JOIN studies ON studies.id = study_id WHERE ",
            $crate::model::is_whole!("run", "runs.id"),
            " AND ",
            $condition
        )
    };
}

impl Run {
    pub fn spent(&self) -> Spending {
        Spending::of(&self.plan, self.tokens)
    }

    fn launch_lock(&self) -> String {
        format!("launch {}", self.launch_id)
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

/// All that were started with it, and itself, oldest first.
pub async fn together(engine: &Engine, run: &Run) -> Result<Vec<Run>> {
    engine.db.all(of_launch(engine, run.launch_id)).await
}

fn of_launch(engine: &Engine, launch: RunId) -> Statement {
    let now = engine.now();
    sql!(runs_where!("launch_id = $3 ORDER BY runs.id"), now, now - driver::LEASE, launch)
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
pub struct Calls {
    /// Those of an answered call, which lack what gave way to the model's refusal.
    pub sent: Option<CallSettings>,
    /// The names that the provider gave its model, which may be more exact than the one asked for.
    pub models: Vec<String>,
    pub first: Option<Millis>,
    pub last: Option<Millis>,
}

pub async fn calls(engine: &Engine, run: &Run) -> Result<Calls> {
    const BY_MODEL: &str = "
        SELECT returned_model AS model, MIN(samples.started_at) AS first, MAX(samples.started_at) AS last,
            MAX(settings) FILTER (WHERE samples.state <> 'failed') AS sent
        FROM attempts JOIN answers ON attempt_id = attempts.id JOIN samples ON answer_id = answers.id
        WHERE run_id = $1 GROUP BY returned_model ORDER BY returned_model";
    #[derive(Deserialize)]
    struct OfModel {
        model: Option<String>,
        first: Millis,
        last: Millis,
        sent: Option<CallSettings>,
    }
    let found: Vec<OfModel> = engine.db.all(sql!(BY_MODEL, run.id)).await?;
    Ok(Calls {
        first: found.iter().map(|one| one.first).min(),
        last: found.iter().map(|one| one.last).max(),
        sent: found.iter().find_map(|one| one.sent.clone()),
        models: found.into_iter().filter_map(|one| one.model).collect(),
    })
}

fn driver_for(caller: Caller<'_>) -> &'static str {
    match caller {
        Caller::Operator => "terminal",
        Caller::Account(_) => "server",
    }
}

async fn load(engine: &Engine, id: RunId) -> Result<Run> {
    let query = sql!(runs_where!("runs.id = $3"), engine.now(), engine.now() - driver::LEASE, id);
    engine.db.optional(query).await?.ok_or_else(|| {
        Error::NotFound(format!("There is no run {id}. A study's Collect page lists its runs."))
    })
}
