//! Getting answers, from people and from models.

use axum::extract::State;
use engine::access::{Account, Role, authorize};
use engine::attempts::transcript::{self, Turnout};
use engine::runs::{self, Progress, Run};
use engine::studies::{self, Study};
use leptos::prelude::*;

use super::attempt_list::attempt_list;
use super::run::status_badge;
use super::run_form::{RunForm, read_request};
use crate::components::{Step, action_button, link, row, shareable, study_page, table};
use crate::web::{App, Fields, Origin, Problem, Query, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    Query(query): Query,
) -> Reply {
    page(&app, account, &study, origin, query, None).await
}

pub async fn open(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    studies::set_open(&app.engine, account.caller(), &study, true).await?;
    go_to(&Step::Collect.path(&study))
}

pub async fn close(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    studies::set_open(&app.engine, account.caller(), &study, false).await?;
    go_to(&Step::Collect.path(&study))
}

pub async fn start_run(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    fields: Fields,
) -> Reply {
    let started =
        async { runs::start(&app.engine, account.caller(), &study, read_request(&fields)?).await };
    match started.await {
        Ok(run) => go_to(&format!("/runs/{}", run.id)),
        Err(error) => page(&app, account, &study, origin, fields, Some(error.into())).await,
    }
}

async fn page(
    app: &App,
    account: Account,
    study: &str,
    Origin(origin): Origin,
    fields: Fields,
    problem: Option<Problem>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let turnout = transcript::turnout(engine, caller, &study.name).await?;
    let attempts =
        transcript::list(engine, caller, &study.name, None, fields.number("before")?).await?;
    let mut runs = Vec::new();
    for run in runs::list(engine, caller, &study.name).await? {
        runs.push((runs::progress(engine, &run).await?, run));
    }
    let form = RunForm {
        provider: runs::default_provider(engine),
        is_admin: account.role == Role::Admin,
        fields,
        problem: problem.clone(),
    };
    let shown = study.clone();
    let body = move || {
        view! {
            {(!shown.definition.asks_nothing()).then(|| view! {
                <div class="cards">
                    <section class="card">{people(&shown, &origin, &turnout)}</section>
                    <section class="card" id="models">{form.view(&shown)}</section>
                </div>
            })}
            {(!runs.is_empty()).then(|| view! { <h2>"Runs"</h2> {run_list(&runs)} })}
            {(!attempts.is_empty()).then(|| view! { <h2>{if shown.definition.asks_nothing() { "Imported attempts" } else { "People’s attempts" }}</h2> })}
            {attempt_list(&shown.name, &Step::Collect.path(&shown.name), &attempts)}
        }
    };
    study_page(account, &study, Step::Collect, body)
        .with_islands()
        .status_of(problem.as_ref())
        .reply()
}

fn people(study: &Study, origin: &str, turnout: &Turnout) -> AnyView {
    let (state, action, label) = match study.is_open {
        true => (
            "The study is open. Give your class this link; they need no account.",
            "close",
            "Close the study",
        ),
        false => (
            "The study is closed. Open it, and this link will take people.",
            "open",
            "Open the study",
        ),
    };
    let is_local =
        ["//127.0.0.1", "//localhost", "//[::1]"].iter().any(|host| origin.contains(host));
    view! {
        <h2>"People"</h2>
        <p>{state}</p>
        {shareable(format!("{origin}/s/{}", study.name))}
        {is_local.then(|| view! {
            <p class="hint">
                "This address works only on this computer. For a class, start Grasp with " <code>"--addr"</code> " and " <code>"--public-url"</code> "."
            </p>
        })}
        <dl class="figures">
            <div><dt>"Started"</dt><dd>{turnout.started}</dd></div>
            <div><dt>"Finished"</dt><dd>{turnout.finished}</dd></div>
        </dl>
        {action_button(format!("/studies/{}/{action}", study.name), label, if study.is_open { "" } else { "primary" })}
    }
    .into_any()
}

fn run_list(runs: &[(Progress, Run)]) -> AnyView {
    let run_row = |(progress, run): &(Progress, Run)| {
        row(
            link(format!("/runs/{}", run.id), format!("Run {}", run.id)),
            [
                run.plan.population.clone().into_any(),
                run.plan.forms.clone().into_any(),
                format!("{} of {}", progress.finished_sessions, run.plan.sessions).into_any(),
                status_badge(run, progress),
            ],
        )
    };
    table(
        "Runs",
        ["Run", "Population", "Forms", "Sessions finished", "State"],
        runs.iter().map(run_row).collect(),
    )
}
