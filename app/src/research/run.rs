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
use super::run_form::{pace_fields, read_pace};
use crate::components::{
    Step, action_button, count, facts, headline, link, money, once, study_page, thousands,
};
use crate::islands::Live;
use crate::web::{App, Fields, Query, Question, Reply, Segments, Staff, go_to};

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
    fields: Fields,
) -> Reply {
    runs::resume(&app.engine, account.caller(), id, read_pace(&fields)?, None).await?;
    go_to(&format!("/runs/{id}"))
}

pub async fn cancel(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
    fields: Fields,
) -> Reply {
    runs::find(&app.engine, account.caller(), id).await?;
    if !fields.is_confirmed() {
        let question = Question {
            heading: format!("Cancel run {id}?"),
            consequence: "It keeps the answers that it has stored, but can never be resumed. A paused run can.".into(),
            yes: "Cancel the run",
            back: format!("/runs/{id}"),
        };
        return question.ask(account, fields);
    }
    runs::cancel(&app.engine, account.caller(), id).await?;
    go_to(&format!("/runs/{id}"))
}

pub fn status_badge(run: &Run, progress: &Progress) -> AnyView {
    let (class, text) = match run.status {
        Status::Running if run.is_interrupted => ("badge warning", "Interrupted".to_owned()),
        Status::Running => ("badge", "Running".to_owned()),
        Status::Paused => ("badge warning", "Paused".to_owned()),
        Status::Cancelled => ("badge", "Cancelled".to_owned()),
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
    let mut figures = vec![
        ("Answers stored", format!("{} of {}", progress.stored_turns, run.plan.turns)),
        ("Sessions finished", format!("{} of {}", progress.finished_sessions, run.plan.sessions)),
        ("Sessions failed", progress.failed_sessions.to_string()),
        ("Answers cut short", progress.truncated_turns.to_string()),
    ];
    let of_cap = run.plan.spending_cap.map(|cap| format!(" of {}", money(cap))).unwrap_or_default();
    figures.extend(run.cost().map(|cost| ("Spent", format!("{}{of_cap}", money(cost)))));
    let guessed = match run.estimated_calls {
        0 => String::new(),
        calls => format!(
            " The provider gave no count for {}, so those are estimated.",
            count(calls, "call")
        ),
    };
    view! {
        <progress value=progress.stored_turns max=run.plan.turns aria-label="Answers stored"></progress>
        {headline(figures)}
        {(run.tokens.input > 0).then(|| view! { <p class="hint">{format!("{} tokens in and {} out.{guessed}", thousands(run.tokens.input), thousands(run.tokens.output))}</p> })}
        {run.notice.clone().map(|notice| view! { <p class="notice warning">{notice}</p> })}
    }
    .into_any()
}

fn next_step(run: &Run, progress: &Progress) -> AnyView {
    let here = format!("/runs/{}", run.id);
    let stopped = |reason: String, label: &'static str| {
        let (mut pace, plan) = (Fields::default(), &run.plan);
        pace.set("concurrency", plan.concurrency.to_string());
        pace.set(
            "calls_per_minute",
            plan.calls_per_minute.map(|calls| calls.to_string()).unwrap_or_default(),
        );
        pace.set("spending_cap", plan.spending_cap.map(|cap| cap.to_string()).unwrap_or_default());
        view! {
            <p class="notice warning">{reason}</p>
            <form class="narrow-card" method="post" action=format!("{here}/resume")>
                {once()}
                <details open=plan.spending_cap.is_some()><summary>"Cost and pace"</summary><div class="pair">{pace_fields(&pace)}</div></details>
                <div class="actions">
                    <button class="primary">{label}</button>
                    {(run.status != Status::Finished).then(|| view! { <button formaction=format!("{here}/cancel")>"Cancel the run"</button> })}
                </div>
            </form>
        }
        .into_any()
    };
    match run.status {
        Status::Running if run.is_interrupted => stopped("The terminal that was running this has stopped. What it stored is kept.".into(), "Resume"),
        Status::Running => view! {
            <div class="actions">
                {action_button(format!("{here}/pause"), "Pause", "")}
                {action_button(format!("{here}/cancel"), "Cancel the run", "")}
                {link(here.clone(), "Refresh the list of sessions")}
            </div>
        }
        .into_any(),
        Status::Paused => stopped(run.pause_reason.clone().unwrap_or_default(), "Resume"),
        Status::Cancelled => view! { <p class="notice">"It will make no more calls. The answers that it stored still count."</p> }.into_any(),
        Status::Finished if progress.failed_sessions > 0 => {
            let (failed, cause) = (count(progress.failed_sessions, "session"), progress.last_error.as_deref().unwrap_or_default());
            stopped(format!("{failed} stopped at a failed call. Failed calls are left out of the results, not scored 0. {cause}"), "Retry the failed sessions")
        }
        Status::Finished => view! { <a class="button primary" href=Step::Grade.path(&run.study)>"Grade the answers"</a> }.into_any(),
    }
}

fn settings(run: &Run) -> AnyView {
    let (plan, settings) = (&run.plan, &run.plan.settings);
    let or_default =
        |setting: Option<String>| setting.unwrap_or_else(|| "the provider’s default".into());
    let conditions: String =
        plan.conditions.iter().map(|(name, value)| format!(", {name} = {value}")).collect();
    let mut shown = vec![
        ("Model", settings.model.clone()),
        ("Provider", format!("{} at {}", plan.route.provider, plan.route.base_url)),
        ("Forms", format!("{}{conditions}", plan.forms)),
        plan.replay
            .clone()
            .map_or(("Seed", plan.seed.to_string()), |population| ("Replay of", population)),
        ("Temperature", or_default(settings.temperature.map(|value| value.to_string()))),
        ("Token limit", or_default(settings.max_tokens.map(|value| value.to_string()))),
    ];
    shown.extend(settings.reasoning_effort.clone().map(|effort| ("Reasoning effort", effort)));
    shown.push(("Started", time::readable(run.created_at)));
    facts(shown)
}
