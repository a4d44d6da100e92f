//! One run, with live progress.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use engine::Engine;
use engine::attempts::transcript;
use engine::llm::CallSettings;
use engine::model::{Account, AttemptId, Batch};
use engine::runs::{self, Progress, Run, Status};
use leptos::prelude::*;

use super::attempt_list::AttemptList;
use super::batch;
use super::run_form::pace_fields;
use super::run_progress::{Launch, status_badge};
use crate::components::{ActionButton, Facts, Notice, Once, Step, count, link};
use app::islands::Live;
use app::web::{
    Confirmation, Fields, Html, Older, Problem, Query, Reply, fragment, go_to, html, island, paths,
    rendered,
};

/// How many of the runs were moving when the page was made.
#[derive(serde::Deserialize)]
pub struct ShownState {
    moving: Option<usize>,
}

pub async fn show(
    State(engine): State<Engine>,
    account: Account,
    path: paths::OneRun,
    Query(older): Query<Older<AttemptId>>,
) -> Reply {
    let (run, permit) = runs::find(&engine, account.caller(), path.run).await?;
    let launch = Launch::of(&engine, &run).await?;
    let ((_, progress), pressing) =
        launch.find(&run).zip(launch.most_pressing(&run)).ok_or_else(Problem::no_such_page)?;
    let sent = runs::calls(&engine, &run).await?.sent;
    let sessions = transcript::list(&permit, Some(Batch::Run(run.id)), older.before).await?;
    let (url, meter) =
        (format!("{}?moving={}", paths::RunProgress::to(run.id), launch.moving()), launch.meter());
    let title = || html! { {format!("Run {}: {} ", run.id, run.plan.population)} {status_badge(&run, progress)} };
    let body = html! {
        <h2>{if launch.has_several() { rendered("Runs that were started together") } else { title() }}</h2>
        {if launch.moving() > 0 { island(|| html! { <Live url>{meter}</Live> }) } else { meter }}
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
        {(!pressing.0.is_set_aside).then(|| next_step(&pressing.0, &pressing.1, launch.has_several()))}
        {launch.has_several().then(|| html! { <h2>{title()}</h2> })}
        {batch::controls(&permit.study, Batch::Run(run.id), run.is_set_aside, Vec::new())}
        <h2>"Settings"</h2>
        {settings(&run, sent.as_ref().unwrap_or(&run.plan.settings))}
        <AttemptList heading="Sessions" study=&permit.study here=path.to_string() attempts=&sessions />
    };
    Step::Collect.page(&permit, body).reply()
}

pub async fn live_progress(
    State(engine): State<Engine>,
    account: Account,
    path: paths::RunProgress,
    Query(shown): Query<ShownState>,
) -> Reply {
    let (run, _) = runs::find(&engine, account.caller(), path.run).await?;
    let launch = Launch::of(&engine, &run).await?;
    if launch.moving() == 0 || shown.moving.is_some_and(|then| then != launch.moving()) {
        return Ok(StatusCode::RESET_CONTENT.into_response());
    }
    fragment(launch.meter())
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
    // An emptied field lifts its limit, so it is not tidied away.
    let pace = Fields::of(typed.pairs().map(|(name, value)| (name, value.trim())));
    runs::resume(&engine, account.caller(), path.run, pace.read().await?, None).await?;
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
        let consequence = "It keeps the answers that it has stored, but can never be resumed. A paused run can. Any that were started with it go on.";
        return Confirmation { heading, consequence, yes: "Cancel the run", back }
            .ask(&account, &fields);
    }
    runs::cancel(&engine, account.caller(), path.run).await?;
    go_to(back)
}

fn next_step(run: &Run, progress: &Progress, has_others: bool) -> Html {
    let [pause, resume] =
        if has_others { ["Pause all", "Resume all"] } else { ["Pause", "Resume"] };
    let cancel = &if has_others {
        format!("Cancel {}", run.plan.population)
    } else {
        "Cancel the run".to_owned()
    };
    let stopped = |reason: &str, label| {
        let whose = if has_others { format!("{}: ", run.plan.population) } else { String::new() };
        stopped(run, &(whose + reason), [label, cancel])
    };
    match run.status {
        Status::Running if run.is_interrupted => stopped(
            "The terminal that was running this has stopped. What it stored is kept.",
            resume,
        ),
        Status::Running => html! {
            <div class="actions">
                <ActionButton to=paths::PauseRun::to(run.id) label=pause />
                <ActionButton to=paths::CancelRun::to(run.id) label=cancel />
                {link(paths::OneRun::to(run.id), "Refresh the list of sessions")}
            </div>
        },
        Status::Paused => stopped(run.pause_reason.as_deref().unwrap_or_default(), resume),
        Status::Cancelled => html! {
            <Notice text="It will make no more calls. The answers that it stored still count." />
        },
        Status::Finished if progress.failed_sessions > 0 => {
            let reason = format!(
                "{} stopped at a failed call. Failed calls are left out of the results, not scored 0. {}",
                count(progress.failed_sessions, "session"),
                progress.last_error.as_deref().unwrap_or_default(),
            );
            stopped(&reason, "Retry the failed sessions")
        }
        Status::Finished => html! {
            <a class="button primary" href=paths::Grading::to(&run.study)>"Grade the answers"</a>
        },
    }
}

fn stopped(run: &Run, reason: &str, [label, cancel]: [&str; 2]) -> Html {
    let plan = &run.plan;
    let pace = Fields::of([
        ("concurrency", plan.concurrency.to_string()),
        ("calls_per_minute", or_empty(plan.limits.calls_per_minute)),
        ("spending_cap", or_empty(plan.limits.spending_cap)),
        ("silence_limit", or_empty(plan.limits.silence_limit)),
    ]);
    html! {
        <Notice tone="warning" text=reason />
        <form class="narrow-card" method="post" action=paths::ResumeRun::to(run.id)>
            <Once />
            <details open=plan.limits.spending_cap.is_some()>
                <summary>"Cost and pace"</summary>
                <div class="pair">{pace_fields(&pace)}</div>
            </details>
            <div class="actions">
                <button class="primary">{label}</button>
                {(run.status != Status::Finished).then(|| html! {
                    <button formaction=paths::CancelRun::to(run.id)>{cancel}</button>
                })}
            </div>
        </form>
    }
}

fn or_empty(limit: Option<impl ToString>) -> String {
    limit.map(|limit| limit.to_string()).unwrap_or_default()
}

fn settings(run: &Run, settings: &CallSettings) -> Html {
    let plan = &run.plan;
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
