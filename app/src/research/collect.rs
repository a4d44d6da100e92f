//! Getting answers, from people and from models.

use axum::extract::State;
use engine::access::{Account, Role, authorize};
use engine::attempts::transcript;
use engine::providers;
use engine::recruiting::{self, Turnout};
use engine::runs::{self, Estimate, Progress, Run};
use engine::studies::{self, Study};
use engine::time::Millis;
use leptos::prelude::*;

use super::attempt_list::attempt_list;
use super::recruiting::{link_with_qr, who_gets_in};
use super::run::status_badge;
use super::run_form::{RunForm, read_request};
use super::turnout;
use crate::components::{CollectTab, Step, action_button, count, link, row, table};
use crate::web::{App, Fields, Origin, Problem, Query, Question, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    Query(query): Query,
) -> Reply {
    page(&app, account, &study, origin, query, Ok(None)).await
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
    fields: Fields,
) -> Reply {
    let under_way = recruiting::turnout(&app.engine, account.caller(), &study).await?.under_way;
    if under_way > 0 && !fields.is_confirmed() {
        let question = Question {
            heading: format!("Close the study, with {} under way?", count(under_way, "attempt")),
            consequence: "They are cut off at once, and can only hand in what they have typed. A closing time, under Recruiting, warns them and gives them longer.".into(),
            yes: "Close it now",
            back: Step::Collect.path(&study),
        };
        return question.ask(account, fields);
    }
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
    let (engine, caller) = (&app.engine, account.caller());
    let outcome = match (fields.get("act"), read_request(&fields)) {
        (Some("list"), _) => {
            providers::test(engine, caller, &fields.text("provider")).await.map(|_| None)
        }
        (_, Err(error)) => Err(error),
        (Some("estimate"), Ok(request)) => {
            runs::estimate(engine, caller, &study, request).await.map(Some)
        }
        (_, Ok(request)) => match runs::start(engine, caller, &study, request).await {
            Ok(run) => return go_to(&format!("/runs/{}", run.id)),
            Err(error) => Err(error),
        },
    };
    page(&app, account, &study, origin, fields, outcome.map_err(Problem::from)).await
}

/// `outcome` is that of the run form, if it was sent.
async fn page(
    app: &App,
    account: Account,
    study: &str,
    Origin(origin): Origin,
    fields: Fields,
    outcome: Result<Option<Estimate>, Problem>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let turnout = recruiting::turnout(engine, caller, &study.name).await?;
    let attempts =
        transcript::list(engine, caller, &study.name, None, fields.number("before")?).await?;
    let mut runs = Vec::new();
    for run in runs::list(engine, caller, &study.name).await? {
        runs.push((runs::progress(engine, &run).await?, run));
    }
    let problem = outcome.as_ref().err().cloned();
    let form = RunForm {
        providers: providers::list(engine, caller).await?,
        populations: if turnout.started > 0 {
            engine::populations::of_people(engine, &study).await?.into_iter().collect()
        } else {
            Vec::new()
        },
        is_admin: account.role == Role::Admin,
        fields,
        outcome,
    };
    let now = engine.now();
    let body = move |study: &Study| {
        view! {
            {(!study.definition.asks_nothing()).then(|| view! {
                <div class="cards">
                    <section class="card">{people(study, &origin, &turnout, now)}</section>
                    <section class="card" id="models">{form.view(study)}</section>
                </div>
            })}
            {(!runs.is_empty()).then(|| view! { <h2>"Runs"</h2> {run_list(&runs)} })}
            {turnout::by_position(&turnout)}
            {(!attempts.is_empty()).then(|| view! { <h2>{if study.definition.asks_nothing() { "Imported attempts" } else { "People’s attempts" }}</h2> })}
            {attempt_list(&study.name, &Step::Collect.path(&study.name), &attempts)}
        }
        .into_any()
    };
    CollectTab::Overview
        .page(account, &study, body)
        .with_islands()
        .status_of(problem.as_ref())
        .reply()
}

fn people(study: &Study, origin: &str, turnout: &Turnout, now: Millis) -> AnyView {
    let recruiting = &study.recruiting;
    let until = recruiting
        .closes_at
        .map(|time| format!(" until {}", recruiting.readable(time)))
        .unwrap_or_default();
    let state = match (recruiting.opens_at, recruiting.closes_at) {
        (_, Some(time)) if time <= now && study.phase.takes_answers() => format!(
            "The study closed at {}. Those who had begun can go on until {}.",
            recruiting.time_of_day(time),
            recruiting.time_of_day(time + recruiting::GRACE)
        ),
        (_, Some(time)) if time <= now => {
            format!("The study closed on {}.", recruiting.readable(time))
        }
        _ if !study.is_switched_on => {
            "The study is closed. Open it, and this link will take people.".to_owned()
        }
        (Some(time), _) if now < time => {
            format!("The study opens on {}.", recruiting.readable(time))
        }
        _ if recruiting.needs_link => {
            format!("The study is open{until}. {}", who_gets_in(recruiting))
        }
        _ => format!("The study is open{until}. Give your class this link; they need no account."),
    };
    let (action, label, class) = if study.is_switched_on {
        ("close", "Close the study", "")
    } else {
        ("open", "Open the study", "primary")
    };
    let is_local =
        ["//127.0.0.1", "//localhost", "//[::1]"].iter().any(|host| origin.contains(host));
    let drafts = study
        .definition
        .questions
        .iter()
        .filter(|question| question.draft && study.definition.is_on_a_form(&question.id))
        .count();
    view! {
        <h2>"People"</h2>
        {(drafts > 0).then(|| view! { <p class="notice warning">{format!("The template’s placeholder text is still in {}.", count(drafts, "question"))}</p> })}
        <p>{state}</p>
        {(!recruiting.needs_link).then(|| link_with_qr(&study.name, origin, None))}
        {is_local.then(|| view! {
            <p class="hint">"This address works only on this computer. For a class, start Grasp with " <code>"--addr"</code> " and " <code>"--public-url"</code> "."</p>
        })}
        {turnout::counts(study, turnout)}
        {action_button(format!("/studies/{}/{action}", study.name), label, class)}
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
