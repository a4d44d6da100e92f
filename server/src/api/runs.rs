use axum::body::{Body, to_bytes};
use axum::http::StatusCode;
use engine::model::RunId;
use engine::runs::{self, NewRun, OWN_SETTINGS, Pace, Run};
use engine::{Engine, Error, Word, time};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Bearer, Reply, Segments, json};

const BODY_LIMIT: usize = 64 * 1024;

#[derive(Serialize, ToSchema)]
#[schema(as = Run)]
struct RunBody {
    id: i64,
    study: String,
    model: String,
    population: String,
    forms: String,
    seed: u64,
    /// running, paused, finished or cancelled.
    status: String,
    pause_reason: Option<String>,
    /// What its calls are waiting for, if that is anything but the usual.
    waiting: Option<String>,
    /// The ids of all the runs that were started together, which have the same items and one cap.
    together: Vec<i64>,
    set_aside: bool,
    /// The version of the study that its new sessions get.
    study_version: i64,
    sessions: u64,
    finished_sessions: u64,
    failed_sessions: u64,
    input_tokens: u64,
    output_tokens: u64,
    cost: Option<f64>,
    /// For all the runs that were started together.
    spending_cap: Option<f64>,
    answers: u64,
    created_at: String,
}

async fn describe(engine: &Engine, run: Run) -> engine::Result<RunBody> {
    let progress = runs::progress(engine, &run).await?;
    Ok(RunBody {
        id: run.id.0,
        cost: run.spent().cost,
        together: runs::together(engine, &run).await?.iter().map(|run| run.id.0).collect(),
        waiting: run.waiting,
        spending_cap: run.plan.limits.spending_cap,
        answers: progress.stored_turns,
        input_tokens: run.tokens.input,
        output_tokens: run.tokens.output,
        study: run.study,
        model: run.plan.settings.model,
        population: run.plan.population,
        forms: run.plan.forms,
        seed: run.plan.seed,
        status: run.status.word().to_owned(),
        pause_reason: run.pause_reason,
        set_aside: run.is_set_aside,
        study_version: run.study_version,
        sessions: run.plan.sessions,
        finished_sessions: progress.finished_sessions,
        failed_sessions: progress.failed_sessions,
        created_at: time::iso_8601(run.created_at),
    })
}

/// A study's runs, newest first
#[utoipa::path(
    get,
    path = "/api/v1/studies/{study}/runs",
    operation_id = "list_runs",
    params(("study" = String, Path)),
    responses((status = 200, body = [RunBody]))
)]
pub async fn list(bearer: Bearer, Segments(study): Segments<String>) -> Reply {
    let mut described = Vec::new();
    for run in runs::list(&bearer.permit(&study).await?).await? {
        described.push(describe(&bearer.engine, run).await?);
    }
    json(StatusCode::OK, &described)
}

/// Start a run for each model, which the server carries out. The reply is the first
#[utoipa::path(
    post,
    path = "/api/v1/studies/{study}/runs",
    operation_id = "start_run",
    params(("study" = String, Path)),
    request_body = NewRun,
    responses((status = 201, body = RunBody))
)]
pub async fn start(bearer: Bearer, Segments(study): Segments<String>, body: Body) -> Reply {
    let requests = requests(&object(body).await?)?;
    let first = runs::start(&bearer.permit(&study).await?, requests).await?.remove(0);
    json(StatusCode::CREATED, &describe(&bearer.engine, first).await?)
}

/// An empty body is an empty object.
async fn object(body: Body) -> engine::Result<Map<String, Value>> {
    let bytes = to_bytes(body, BODY_LIMIT)
        .await
        .map_err(|_| Error::TooLarge("The body may be at most 64 KB.".into()))?;
    if bytes.is_empty() { Ok(Map::new()) } else { serde_json::from_slice(&bytes).map_err(misfit) }
}

fn requests(body: &Map<String, Value>) -> engine::Result<Vec<NewRun>> {
    let models = body.get("model").and_then(Value::as_array).map_or(1, Vec::len);
    let mut each = runs::one_for_each("The body", std::slice::from_ref(body), models)?;
    for name in OWN_SETTINGS {
        let Some(Value::Array(values)) = body.get(name) else { continue };
        if values.is_empty() {
            return Err(Error::Invalid(format!("The list {name} is empty.")));
        }
        for (own, value) in each.iter_mut().flatten().zip(runs::one_for_each(name, values, models)?)
        {
            own[name] = value.unwrap_or_default();
        }
    }
    each.into_iter()
        .flatten()
        .map(|own| serde_json::from_value(own.into()).map_err(misfit))
        .collect()
}

fn misfit(error: serde_json::Error) -> Error {
    Error::Invalid(format!("The body is not a run: {error}."))
}

/// One run, with its progress
#[utoipa::path(
    get,
    path = "/api/v1/runs/{run}",
    operation_id = "get_run",
    params(("run" = i64, Path)),
    responses((status = 200, body = RunBody))
)]
pub async fn show(Bearer { engine, account }: Bearer, Segments(id): Segments<RunId>) -> Reply {
    let (run, _) = runs::find(&engine, account.caller(), id).await?;
    json(StatusCode::OK, &describe(&engine, run).await?)
}

/// Pause a run, and those that were started with it
#[utoipa::path(
    post,
    path = "/api/v1/runs/{run}/pause",
    operation_id = "pause_run",
    params(("run" = i64, Path)),
    responses((status = 200, body = RunBody))
)]
pub async fn pause(Bearer { engine, account }: Bearer, Segments(id): Segments<RunId>) -> Reply {
    let run = runs::pause(&engine, account.caller(), id).await?;
    json(StatusCode::OK, &describe(&engine, run).await?)
}

/// Stop a run for good
#[utoipa::path(
    post,
    path = "/api/v1/runs/{run}/cancel",
    operation_id = "cancel_run",
    params(("run" = i64, Path)),
    responses((status = 200, body = RunBody))
)]
pub async fn cancel(Bearer { engine, account }: Bearer, Segments(id): Segments<RunId>) -> Reply {
    let run = runs::cancel(&engine, account.caller(), id).await?;
    json(StatusCode::OK, &describe(&engine, run).await?)
}

/// Go on with a run and those that were started with it, and retry their failed turns
#[utoipa::path(
    post,
    path = "/api/v1/runs/{run}/resume",
    operation_id = "resume_run",
    params(("run" = i64, Path)),
    request_body = Option<Pace>,
    responses((status = 200, body = RunBody))
)]
pub async fn resume(
    Bearer { engine, account }: Bearer,
    Segments(id): Segments<RunId>,
    body: Body,
) -> Reply {
    let pace = serde_json::from_value(object(body).await?.into()).map_err(misfit)?;
    let run = runs::resume(&engine, account.caller(), id, pace, None).await?;
    json(StatusCode::OK, &describe(&engine, run).await?)
}
