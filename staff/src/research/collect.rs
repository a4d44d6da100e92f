//! Getting answers, from people and from models.

use std::collections::BTreeSet;

use engine::access::Permit;
use engine::attempts::transcript;
use engine::model::{AttemptId, GRACE, Opening, Study};
use engine::recruiting::{self, Turnout};
use engine::runs::{self, CostEstimate, Progress, Run};
use engine::{Error, batches, populations, providers, studies};
use leptos::prelude::*;

use super::attempt_list::AttemptList;
use super::batch::{ask_to_pool, import_list, made};
use super::model_choice::ModelChoice;
use super::recruiting::{link_with_qr, who_gets_in};
use super::run_form::{RunForm, each_model, read_runs};
use super::run_progress::status_badge;
use super::turnout;
use crate::components::{ActionButton, Notice, Step, Tab, Table, count, link, row};
use app::web::{
    Confirmation, Fields, Html, Older, Origin, Problem, Query, Reply, go_to, html, paths, rendered,
};

pub async fn show(
    permit: Permit,
    origin: Origin,
    Query(older): Query<Older<AttemptId>>,
    Query(query): Query<Fields>,
) -> Reply {
    page(&permit, origin, older.before, &query, Ok(None)).await
}

pub async fn open(permit: Permit) -> Reply {
    studies::set_open(&permit, true).await?;
    go_to(&Step::Collect.path(&permit.study))
}

pub async fn close(permit: Permit, fields: Fields) -> Reply {
    let (under_way, back) =
        (recruiting::turnout(&permit).await?.under_way, &Step::Collect.path(&permit.study));
    if under_way > 0 && !fields.is_confirmed() {
        let heading = &format!("Close the study, with {} under way?", count(under_way, "attempt"));
        let consequence = "They are cut off at once, and can only hand in what they have typed. A \
            closing time, under Recruiting, warns them and gives them longer.";
        return Confirmation { heading, consequence, yes: "Close it now", back }
            .ask(&permit.account, &fields);
    }
    studies::set_open(&permit, false).await?;
    go_to(back)
}

pub async fn start_run(permit: Permit, origin: Origin, typed: Fields) -> Reply {
    let outcome = match (typed.text("act"), read_runs(&typed).await) {
        ("add", _) => Ok(None),
        ("list", _) => list_models(&permit, &typed).await.map(|()| None),
        (_, Err(error)) => Err(error),
        ("estimate", Ok(request)) => runs::estimate(&permit, request).await.map(Some),
        (_, Ok(request)) => match runs::start(&permit, request).await {
            Ok(all) => return go_to(&paths::OneRun::to(all[0].id)),
            Err(Error::WouldPool { population, model }) => {
                let back = Step::Collect.path(&permit.study);
                return ask_to_pool(&permit, &typed, &back, (&population, &model));
            }
            Err(error) => Err(error),
        },
    };
    page(&permit, origin, None, &typed, outcome).await
}

async fn list_models(permit: &Permit, typed: &Fields) -> engine::Result<()> {
    let models = each_model(typed)?;
    for provider in BTreeSet::from_iter(models.iter().map(|own| own.text("provider"))) {
        providers::test(&permit.engine, permit.caller(), provider).await?;
    }
    Ok(())
}

/// `outcome` is that of the run form, if it was sent.
async fn page(
    permit: &Permit,
    Origin(origin): Origin,
    before: Option<AttemptId>,
    typed: &Fields,
    outcome: engine::Result<Option<CostEstimate>>,
) -> Reply {
    let (engine, study) = (&permit.engine, &permit.study);
    let turnout = recruiting::turnout(permit).await?;
    let attempts = transcript::list(permit, None, before).await?;
    let imports = batches::imports(permit).await?;
    let mut run_rows = Vec::new();
    for run in runs::list(permit).await? {
        run_rows.push(run_row(&run, &runs::progress(engine, &run).await?));
    }
    let form = RunForm {
        study,
        typed,
        choice: ModelChoice::load(permit).await?,
        populations: match turnout.started {
            0 => BTreeSet::new(),
            _ => populations::of_people(engine, study).await?,
        },
        problem: outcome.as_ref().err().cloned().map(Problem::from),
        estimate: outcome.ok().flatten(),
    };
    let is_imported = study.definition.asks_nothing();
    let heading = if is_imported { "Imported attempts" } else { "People’s attempts" };
    let body = html! {
        {(!is_imported).then(|| html! {
            <div class="cards">
                <section class="card">{people(study, &origin, &turnout)}</section>
                <section class="card" id="models">{form.view()}</section>
            </div>
        })}
        {(!run_rows.is_empty()).then(|| html! {
            <h2>"Runs"</h2>
            <Table label="Runs" columns=&["Run", "Model", "Population", "Sessions finished", "State", "Started"]
                rows=run_rows />
        })}
        {import_list(study, &imports)}
        {turnout::by_position(&turnout)}
        <AttemptList heading study here=Step::Collect.path(study) attempts=&attempts />
    };
    Tab::Overview.page(permit, body).status_of(&form.problem).reply()
}

fn people(study: &Study, origin: &str, turnout: &Turnout) -> Html {
    let definition = &study.definition;
    let is_local =
        ["//127.0.0.1", "//localhost", "//[::1]"].iter().any(|host| origin.contains(host));
    let drafts = definition
        .questions
        .iter()
        .filter(|question| question.draft && definition.is_on_a_form(&question.id))
        .count();
    html! {
        <h2>"People"</h2>
        <Notice when={drafts > 0} tone="warning"
            text=format!("The template’s placeholder text is still in {}.", count(drafts, "question")) />
        <p>{describe_opening(study)}</p>
        {(!study.recruiting.needs_link).then(|| link_with_qr(study, origin, None))}
        {is_local.then(|| html! {
            <p class="hint">
                "This address works only on this computer. For a class, start Grasp with "
                <code>"--addr"</code> " and " <code>"--public-url"</code> "."
            </p>
        })}
        {turnout::counts(study, turnout)}
        {match study.is_switched_on {
            true => html! { <ActionButton to=paths::Close::to(&study.name) label="Close the study" /> },
            false => html! { <ActionButton to=paths::Open::to(&study.name) label="Open the study" class="primary" /> },
        }}
    }
}

fn describe_opening(study: &Study) -> String {
    let recruiting = &study.recruiting;
    let until = study
        .times()
        .closes_at
        .map(|time| format!(" until {}", recruiting.readable(time)))
        .unwrap_or_default();
    match study.opening() {
        Opening::SwitchedOff => {
            "The study is closed. Open it, and this link will take people.".to_owned()
        }
        Opening::Ahead { opens_at } => {
            format!("The study opens on {}.", recruiting.readable(opens_at))
        }
        Opening::Open if recruiting.needs_link => {
            format!("The study is open{until}. {}", who_gets_in(recruiting))
        }
        Opening::Open => {
            format!("The study is open{until}. Give your class this link; they need no account.")
        }
        Opening::Grace { closed_at } => format!(
            "The study closed at {}. Those who had begun can go on until {}.",
            recruiting.time_of_day(closed_at),
            recruiting.time_of_day(closed_at + GRACE)
        ),
        Opening::Over { closed_at } => {
            format!("The study closed on {}.", recruiting.readable(closed_at))
        }
    }
}

fn run_row(run: &Run, progress: &Progress) -> Html {
    let cells = [
        rendered(run.plan.settings.model.as_str()),
        rendered(run.plan.population.as_str()),
        rendered(format!("{} of {}", progress.finished_sessions, run.plan.sessions)),
        status_badge(run, progress),
        rendered(made(&run.made_by, run.created_at)),
    ];
    row(link(paths::OneRun::to(run.id), format!("Run {}", run.id)), cells)
}
