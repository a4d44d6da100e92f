//! One run, with live progress.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use engine::access::{Role, authorize};
use engine::attempts::transcript;
use engine::runs::{self, Progress, Run, Status};
use engine::time;
use leptos::prelude::*;

use super::attempt_list::attempt_list;
use crate::components::{Step, action_button, count, facts, link, study_page};
use crate::islands::Live;
use crate::web::{App, Query, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
    Query(query): Query,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let run = runs::find(engine, caller, id).await?;
    let study = authorize(engine, caller, &run.study, Role::Researcher).await?;
    let progress = runs::progress(engine, &run).await?;
    let sessions =
        transcript::list(engine, caller, &run.study, Some(id), query.number("before")?).await?;
    let body = move || {
        let (here, meter) = (format!("/runs/{id}"), meter(&run, &progress));
        view! {
            <h2>{format!("Run {id}: {} ", run.plan.population)} {status_badge(&run, &progress)}</h2>
            {if is_moving(&run) { view! { <Live url=format!("{here}/progress")>{meter}</Live> }.into_any() } else { meter }}
            {next_step(&run, &progress)}
            <h2>"Settings"</h2>
            {settings(&run)}
            {(!sessions.is_empty()).then(|| view! { <h2>"Sessions"</h2> })}
            {attempt_list(&run.study, &here, &sessions)}
        }
    };
    study_page(account, &study, Step::Collect, body).with_islands().reply()
}

pub async fn live_progress(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
) -> Reply {
    let run = runs::find(&app.engine, account.caller(), id).await?;
    if !is_moving(&run) {
        return Ok(StatusCode::RESET_CONTENT.into_response());
    }
    let progress = runs::progress(&app.engine, &run).await?;
    Ok(Html(meter(&run, &progress).to_html()).into_response())
}

pub async fn pause(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
) -> Reply {
    runs::pause(&app.engine, account.caller(), id).await?;
    go_to(&format!("/runs/{id}"))
}

pub async fn resume(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
) -> Reply {
    runs::resume(&app.engine, account.caller(), id, None).await?;
    go_to(&format!("/runs/{id}"))
}

pub fn status_badge(run: &Run, progress: &Progress) -> AnyView {
    let (class, text) = match run.status {
        Status::Running if run.is_interrupted => ("badge warning", "Interrupted".to_owned()),
        Status::Running => ("badge", "Running".to_owned()),
        Status::Paused => ("badge warning", "Paused".to_owned()),
        Status::Finished if progress.failed_sessions > 0 => {
            ("badge warning", format!("{} failed", progress.failed_sessions))
        }
        Status::Finished => ("badge good", "Finished".to_owned()),
    };
    view! { <span class=class>{text}</span> }.into_any()
}

fn is_moving(run: &Run) -> bool {
    run.status == Status::Running && !run.is_interrupted
}

fn meter(run: &Run, progress: &Progress) -> AnyView {
    let figure =
        |name: &'static str, value: String| view! { <div><dt>{name}</dt><dd>{value}</dd></div> };
    view! {
        <progress value=progress.stored_turns max=run.plan.turns aria-label="Answers stored"></progress>
        <dl class="figures">
            {figure("Answers stored", format!("{} of {}", progress.stored_turns, run.plan.turns))}
            {figure("Sessions finished", format!("{} of {}", progress.finished_sessions, run.plan.sessions))}
            {figure("Sessions failed", progress.failed_sessions.to_string())}
            {figure("Answers cut short", progress.truncated_turns.to_string())}
        </dl>
    }
    .into_any()
}

fn next_step(run: &Run, progress: &Progress) -> AnyView {
    let here = format!("/runs/{}", run.id);
    let stopped = |reason: String, label: &str| {
        view! { <p class="notice warning">{reason}</p> {action_button(format!("{here}/resume"), label, "primary")} }.into_any()
    };
    match run.status {
        Status::Running if run.is_interrupted => stopped("The terminal that was running this has stopped. What it stored is kept.".into(), "Resume"),
        Status::Running => view! {
            <div class="actions">{action_button(format!("{here}/pause"), "Pause", "")} {link(here.clone(), "Refresh the list of sessions")}</div>
        }
        .into_any(),
        Status::Paused => stopped(run.pause_reason.clone().unwrap_or_default(), "Resume"),
        Status::Finished if progress.failed_sessions > 0 => {
            let (failed, cause) = (count(progress.failed_sessions, "session"), progress.last_error.as_deref().unwrap_or_default());
            stopped(format!("{failed} stopped at a failed call. Failed calls are left out of the results, not scored 0. {cause}"), "Retry the failed sessions")
        }
        Status::Finished => view! { <a class="button primary" href=Step::Grade.path(&run.study)>"Grade the answers"</a> }.into_any(),
    }
}

fn settings(run: &Run) -> AnyView {
    let plan = &run.plan;
    let or_default =
        |setting: Option<String>| setting.unwrap_or_else(|| "the provider’s default".into());
    let conditions: String =
        plan.conditions.iter().map(|(name, value)| format!(", {name} = {value}")).collect();
    facts(vec![
        ("Model", plan.settings.model.clone()),
        ("Provider", plan.base_url.clone()),
        ("Forms", format!("{}{conditions}", plan.forms)),
        ("Seed", plan.seed.to_string()),
        ("Temperature", or_default(plan.settings.temperature.map(|value| value.to_string()))),
        ("Token limit", or_default(plan.settings.max_tokens.map(|value| value.to_string()))),
        ("Started", time::readable(run.created_at)),
    ])
}
