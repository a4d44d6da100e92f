//! One run, with live progress.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use engine::Engine;
use engine::attempts::transcript;
use engine::model::{Account, AttemptId, Batch};
use engine::runs::{self, Progress, Run, Status};
use leptos::prelude::*;

use super::attempt_list::AttemptList;
use super::batch;
use super::run_form::pace_fields;
use crate::components::{
    ActionButton, Badge, Facts, Headline, Notice, Once, Step, count, link, money, thousands,
};
use app::islands::Live;
use app::web::{
    Confirmation, Fields, Html, Older, Query, Reply, fragment, go_to, html, island, paths,
};

pub async fn show(
    State(engine): State<Engine>,
    account: Account,
    path: paths::OneRun,
    Query(older): Query<Older<AttemptId>>,
) -> Reply {
    let (run, permit) = runs::find(&engine, account.caller(), path.run).await?;
    let progress = runs::progress(&engine, &run).await?;
    let sessions = transcript::list(&permit, Some(Batch::Run(run.id)), older.before).await?;
    let (url, meter) = (paths::RunProgress::to(run.id), meter(&run, &progress));
    let body = html! {
        <h2>{format!("Run {}: {} ", run.id, run.plan.population)} {status_badge(&run, &progress)}</h2>
        {if run.is_moving() { island(|| html! { <Live url>{meter}</Live> }) } else { meter }}
        {run.can_be_updated(&permit.study).then(|| html! {
            <div class="notice warning">
                <p>{format!(
                    "This run asks version {} of the study, which is now at version {}. \
                     Sessions that have begun keep their wording.",
                    run.study_version, permit.study.version
                )}</p>
                <ActionButton to=paths::UpdateRun::to(run.id) class="small"
                    label=format!("Give the other sessions version {}", permit.study.version) />
            </div>
        })}
        {(!run.is_set_aside).then(|| next_step(&run, &progress))}
        {batch::controls(&permit.study, Batch::Run(run.id), run.is_set_aside, Vec::new())}
        <h2>"Settings"</h2>
        {settings(&run)}
        <AttemptList heading="Sessions" study=&permit.study here=path.to_string() attempts=&sessions />
    };
    Step::Collect.page(&permit, body).reply()
}

pub async fn live_progress(
    State(engine): State<Engine>,
    account: Account,
    path: paths::RunProgress,
) -> Reply {
    let (run, _) = runs::find(&engine, account.caller(), path.run).await?;
    if !run.is_moving() {
        return Ok(StatusCode::RESET_CONTENT.into_response());
    }
    fragment(meter(&run, &runs::progress(&engine, &run).await?))
}

pub async fn pause(State(engine): State<Engine>, account: Account, path: paths::PauseRun) -> Reply {
    runs::pause(&engine, account.caller(), path.run).await?;
    go_to(&paths::OneRun::to(path.run))
}

pub async fn resume(
    State(engine): State<Engine>,
    account: Account,
    path: paths::ResumeRun,
    typed: Fields,
) -> Reply {
    runs::resume(&engine, account.caller(), path.run, typed.tidied().read().await?, None).await?;
    go_to(&paths::OneRun::to(path.run))
}

pub async fn update(
    State(engine): State<Engine>,
    account: Account,
    path: paths::UpdateRun,
) -> Reply {
    runs::update(&engine, account.caller(), path.run).await?;
    go_to(&paths::OneRun::to(path.run))
}

pub async fn cancel(
    State(engine): State<Engine>,
    account: Account,
    path: paths::CancelRun,
    fields: Fields,
) -> Reply {
    runs::find(&engine, account.caller(), path.run).await?;
    let back = &paths::OneRun::to(path.run);
    if !fields.is_confirmed() {
        let heading = &format!("Cancel run {}?", path.run);
        let consequence =
            "It keeps the answers that it has stored, but can never be resumed. A paused run can.";
        return Confirmation { heading, consequence, yes: "Cancel the run", back }
            .ask(&account, &fields);
    }
    runs::cancel(&engine, account.caller(), path.run).await?;
    go_to(back)
}

pub fn status_badge(run: &Run, progress: &Progress) -> Html {
    let failed = format!("{} failed", progress.failed_sessions);
    let (tone, text) = match run.status {
        _ if run.is_set_aside => ("warning", "Set aside"),
        Status::Running if run.is_interrupted => ("warning", "Interrupted"),
        Status::Running => ("", "Running"),
        Status::Paused => ("warning", "Paused"),
        Status::Cancelled => ("", "Cancelled"),
        Status::Finished if progress.failed_sessions > 0 => ("warning", failed.as_str()),
        Status::Finished => ("good", "Finished"),
    };
    html! { <Badge text tone /> }
}

fn meter(run: &Run, progress: &Progress) -> Html {
    let mut figures = vec![
        ("Answers stored", format!("{} of {}", progress.stored_turns, run.plan.turns)),
        ("Sessions finished", format!("{} of {}", progress.finished_sessions, run.plan.sessions)),
        ("Sessions failed", progress.failed_sessions.to_string()),
        ("Answers cut short", progress.truncated_turns.to_string()),
    ];
    let of_cap = run.plan.spending_cap.map(|cap| format!(" of {}", money(cap))).unwrap_or_default();
    figures.extend(run.cost().map(|cost| ("Spent", format!("{}{of_cap}", money(cost)))));
    let mut used = format!(
        "{} tokens in and {} out.",
        thousands(run.tokens.input),
        thousands(run.tokens.output)
    );
    if run.estimated_calls > 0 {
        let calls = count(run.estimated_calls, "call");
        used += &format!(" The provider gave no count for {calls}, so those are estimated.");
    }
    html! {
        <progress value=progress.stored_turns max=run.plan.turns aria-label="Answers stored"></progress>
        <Headline figures />
        {(run.tokens.input > 0).then(|| html! { <p class="hint">{used}</p> })}
        <Notice tone="warning" text=run.notice.clone().unwrap_or_default() />
    }
}

fn next_step(run: &Run, progress: &Progress) -> Html {
    match run.status {
        Status::Running if run.is_interrupted => stopped(
            run,
            "The terminal that was running this has stopped. What it stored is kept.",
            "Resume",
        ),
        Status::Running => html! {
            <div class="actions">
                <ActionButton to=paths::PauseRun::to(run.id) label="Pause" />
                <ActionButton to=paths::CancelRun::to(run.id) label="Cancel the run" />
                {link(paths::OneRun::to(run.id), "Refresh the list of sessions")}
            </div>
        },
        Status::Paused => stopped(run, run.pause_reason.as_deref().unwrap_or_default(), "Resume"),
        Status::Cancelled => html! {
            <Notice text="It will make no more calls. The answers that it stored still count." />
        },
        Status::Finished if progress.failed_sessions > 0 => {
            let reason = format!(
                "{} stopped at a failed call. Failed calls are left out of the results, not scored 0. {}",
                count(progress.failed_sessions, "session"),
                progress.last_error.as_deref().unwrap_or_default(),
            );
            stopped(run, &reason, "Retry the failed sessions")
        }
        Status::Finished => html! {
            <a class="button primary" href=paths::Grading::to(&run.study)>"Grade the answers"</a>
        },
    }
}

fn stopped(run: &Run, reason: &str, label: &str) -> Html {
    let plan = &run.plan;
    let pace = Fields::of([
        ("concurrency", plan.concurrency.to_string()),
        (
            "calls_per_minute",
            plan.calls_per_minute.map(|calls| calls.to_string()).unwrap_or_default(),
        ),
        ("spending_cap", plan.spending_cap.map(|cap| cap.to_string()).unwrap_or_default()),
    ]);
    html! {
        <Notice tone="warning" text=reason />
        <form class="narrow-card" method="post" action=paths::ResumeRun::to(run.id)>
            <Once />
            <details open=plan.spending_cap.is_some()>
                <summary>"Cost and pace"</summary>
                <div class="pair">{pace_fields(&pace)}</div>
            </details>
            <div class="actions">
                <button class="primary">{label}</button>
                {(run.status != Status::Finished).then(|| html! {
                    <button formaction=paths::CancelRun::to(run.id)>"Cancel the run"</button>
                })}
            </div>
        </form>
    }
}

fn settings(run: &Run) -> Html {
    let (plan, settings) = (&run.plan, &run.plan.settings);
    let or_default = |setting: Option<String>| setting.unwrap_or("the provider’s default".into());
    let conditions: String =
        plan.conditions.iter().map(|(name, value)| format!(", {name} = {value}")).collect();
    let mut facts = vec![
        ("Model", settings.model.clone()),
        ("Provider", format!("{} at {}", plan.route.provider, plan.route.base_url)),
        ("Forms", format!("{}{conditions}", plan.forms)),
        plan.replay.clone().map_or(("Seed", plan.seed.to_string()), |people| ("Replay of", people)),
        ("Temperature", or_default(settings.temperature.map(|value| value.to_string()))),
        ("Token limit", or_default(settings.max_tokens.map(|value| value.to_string()))),
    ];
    facts.extend(settings.reasoning_effort.clone().map(|effort| ("Reasoning effort", effort)));
    facts.push(("Study version", run.study_version.to_string()));
    facts.push(("Started", batch::made(&run.made_by, run.created_at)));
    html! { <Facts facts /> }
}
