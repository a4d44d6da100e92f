use std::collections::BTreeMap;

use app::web::App;
use axum::body::{Body, to_bytes};
use axum::extract::State;
use axum::http::StatusCode;
use engine::providers::Choice;
use engine::runs::{self, Pace};
use engine::{Error, time};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Bearer, Reply, Segments, json};

const BODY_LIMIT: usize = 64 * 1024;

/// The options of `grasp run`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewRun {
    model: String,
    /// Needed unless `replay` or `repeats` is given.
    #[serde(default)]
    sessions: u64,
    replay: Option<String>,
    repeats: Option<u64>,
    samples: Option<u32>,
    provider: Option<String>,
    /// For admins only.
    base_url: Option<String>,
    population: Option<String>,
    concurrency: Option<usize>,
    seed: Option<u64>,
    temperature: Option<f64>,
    max_tokens: Option<u32>,
    reasoning_effort: Option<String>,
    input_price: Option<f64>,
    output_price: Option<f64>,
    spending_cap: Option<f64>,
    calls_per_minute: Option<u32>,
    forms: Option<String>,
    #[serde(default)]
    conditions: BTreeMap<String, String>,
}

#[derive(Serialize, ToSchema)]
struct Run {
    id: i64,
    study: String,
    model: String,
    population: String,
    forms: String,
    seed: u64,
    /// running, paused, finished or cancelled.
    status: String,
    pause_reason: Option<String>,
    sessions: u64,
    finished_sessions: u64,
    failed_sessions: u64,
    input_tokens: u64,
    output_tokens: u64,
    cost: Option<f64>,
    created_at: String,
}

async fn describe(app: &App, run: runs::Run) -> engine::Result<Run> {
    let progress = runs::progress(&app.engine, &run).await?;
    Ok(Run {
        id: run.id,
        cost: run.cost(),
        input_tokens: run.tokens.input,
        output_tokens: run.tokens.output,
        study: run.study,
        model: run.plan.settings.model,
        population: run.plan.population,
        forms: run.plan.forms,
        seed: run.plan.seed,
        status: run.status.word().to_owned(),
        pause_reason: run.pause_reason,
        sessions: run.plan.sessions,
        finished_sessions: progress.finished_sessions,
        failed_sessions: progress.failed_sessions,
        created_at: time::iso_8601(run.created_at),
    })
}

/// A study's runs, newest first
#[utoipa::path(get, path = "/api/v1/studies/{study}/runs", operation_id = "list_runs", params(("study" = String, Path)), responses((status = 200, body = [Run])))]
pub async fn list(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(study): Segments<String>,
) -> Reply {
    let mut described = Vec::new();
    for run in runs::list(&app.engine, account.caller(), &study).await? {
        described.push(describe(&app, run).await?);
    }
    json(StatusCode::OK, &described)
}

/// Start a run, which the server carries out
#[utoipa::path(post, path = "/api/v1/studies/{study}/runs", operation_id = "start_run", params(("study" = String, Path)), request_body = NewRun, responses((status = 201, body = Run)))]
pub async fn start(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(study): Segments<String>,
    body: Body,
) -> Reply {
    let bytes = to_bytes(body, BODY_LIMIT)
        .await
        .map_err(|_| Error::TooLarge("The body may be at most 64 KB.".into()))?;
    let new: NewRun = serde_json::from_slice(&bytes)
        .map_err(|error| Error::Invalid(format!("The body is not a run: {error}.")))?;
    let request = runs::Request {
        model: new.model,
        sessions: new.sessions,
        replay: new.replay,
        repeats: new.repeats,
        samples: new.samples,
        provider: Choice { provider: new.provider, base_url: new.base_url, api_key_env: None },
        population: new.population,
        seed: new.seed,
        temperature: new.temperature,
        max_tokens: new.max_tokens,
        reasoning_effort: new.reasoning_effort,
        forms: new.forms,
        conditions: new.conditions,
        input_price: new.input_price,
        output_price: new.output_price,
        pace: Pace {
            concurrency: new.concurrency,
            calls_per_minute: new.calls_per_minute,
            spending_cap: new.spending_cap,
        },
    };
    let run = runs::start(&app.engine, account.caller(), &study, request).await?;
    json(StatusCode::CREATED, &describe(&app, run).await?)
}

/// One run, with its progress
#[utoipa::path(get, path = "/api/v1/runs/{run}", operation_id = "get_run", params(("run" = i64, Path)), responses((status = 200, body = Run)))]
pub async fn show(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(id): Segments<i64>,
) -> Reply {
    json(
        StatusCode::OK,
        &describe(&app, runs::find(&app.engine, account.caller(), id).await?).await?,
    )
}

/// Pause a run
#[utoipa::path(post, path = "/api/v1/runs/{run}/pause", operation_id = "pause_run", params(("run" = i64, Path)), responses((status = 200, body = Run)))]
pub async fn pause(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(id): Segments<i64>,
) -> Reply {
    runs::pause(&app.engine, account.caller(), id).await?;
    show(State(app), Bearer(account), Segments(id)).await
}

/// Stop a run for good
#[utoipa::path(post, path = "/api/v1/runs/{run}/cancel", operation_id = "cancel_run", params(("run" = i64, Path)), responses((status = 200, body = Run)))]
pub async fn cancel(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(id): Segments<i64>,
) -> Reply {
    runs::cancel(&app.engine, account.caller(), id).await?;
    show(State(app), Bearer(account), Segments(id)).await
}

/// Go on with a run, and retry its failed turns
#[utoipa::path(post, path = "/api/v1/runs/{run}/resume", operation_id = "resume_run", params(("run" = i64, Path)), responses((status = 200, body = Run)))]
pub async fn resume(
    State(app): State<App>,
    Bearer(account): Bearer,
    Segments(id): Segments<i64>,
) -> Reply {
    json(
        StatusCode::OK,
        &describe(
            &app,
            runs::resume(&app.engine, account.caller(), id, Pace::default(), None).await?,
        )
        .await?,
    )
}
