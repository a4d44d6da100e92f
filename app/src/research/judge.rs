//! Starting a model judge, and how far it agrees with people.

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse};
use engine::access::{Account, Role, authorize};
use engine::agreement::{self, JudgeAgreement};
use engine::grading;
use engine::judging::{self, Judging, Request};
use engine::providers::{self, Provider};
use engine::studies::Study;
use leptos::prelude::*;

use super::agreement::{MEASURES, measure_cells, notes, with_interval};
use super::run_form::{chosen_provider, model_field, read_choice};
use crate::components::{Field, GradeTab, action_button, once, problem_notice, row, table};
use crate::islands::Live;
use crate::web::{App, Fields, Problem, Query, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    page(&app, account, &study, query, None).await
}

pub async fn start(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    let request = Request {
        model: fields.text("model"),
        provider: read_choice(&fields),
        may_send_answers: fields.get("may_send_answers").is_some(),
    };
    match judging::start(&app.engine, &account, &study, request).await {
        Ok(_) => go_to(&GradeTab::Judge.path(&study)),
        Err(error) => page(&app, account, &study, fields, Some(error.into())).await,
    }
}

pub async fn stop(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    judging::stop(&app.engine, account.caller(), &study).await?;
    go_to(&GradeTab::Judge.path(&study))
}

pub async fn set_counting(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    grading::set_counts_judge(
        &app.engine,
        account.caller(),
        &study,
        fields.get("counts") == Some("true"),
    )
    .await?;
    go_to(&GradeTab::Judge.path(&study))
}

pub async fn live_progress(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let judgings = judging::list(&app.engine, account.caller(), &study).await?;
    Ok(match judgings.iter().find(|judging| judging.waiting > 0) {
        Some(judging) => Html(meter(judging).to_html()).into_response(),
        None => StatusCode::RESET_CONTENT.into_response(),
    })
}

async fn page(
    app: &App,
    account: Account,
    study: &str,
    fields: Fields,
    problem: Option<Problem>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let judgings = judging::list(engine, caller, &study.name).await?;
    let agreement = agreement::agreement(engine, caller, &study.name).await?.judges;
    let providers = providers::list(engine, caller).await?;
    let (is_admin, notice) = (account.role == Role::Admin, problem.clone());
    let body = move |study: &Study| {
        let path = GradeTab::Judge.path(&study.name);
        let control = match judgings.iter().find(|judging| judging.waiting > 0) {
            Some(judging) => {
                let meter = meter(judging);
                view! { <Live url=format!("{path}/progress")>{meter}</Live> {action_button(format!("{path}/stop"), "Stop", "")} }.into_any()
            }
            None => form(&path, &providers, is_admin, &fields),
        };
        view! {
            <h2>"A model as judge"</h2>
            <p class="muted">
                "A model scores each answer that no checker has settled, from the rubric and the reference answer, and gives its reason. "
                "Graders never see its grades, and people still grade everything."
            </p>
            {problem_notice(notice)}
            {control}
            {(!judgings.is_empty()).then(|| (passes(&judgings), against_people(&agreement), counting(study, &path)))}
        }
        .into_any()
    };
    GradeTab::Judge.page(account, &study, body).with_islands().status_of(problem.as_ref()).reply()
}

fn form(path: &str, providers: &[Provider], is_admin: bool, fields: &Fields) -> AnyView {
    let Some((chosen, links)) = chosen_provider(providers, fields, path, "") else {
        return ().into_any();
    };
    let (provider, is_admin) = (&chosen.base_url, is_admin && !chosen.is_stored);
    let elsewhere = if is_admin { ", or to the base URL if you give one" } else { "" };
    view! {
        <form class="card narrow-card" method="post" action=path.to_owned()>
            {once()}
            {links}
            {model_field(&chosen, fields)}
            {is_admin.then(|| view! { <Field name="base_url" label="Base URL (optional)" value=fields.text("base_url") /> })}
            <p class="notice warning">{format!(
                "Students’ answers will be sent to {provider}{elsewhere}. Check that your consent text and your institution allow that."
            )}</p>
            <label class="choice">
                <input type="checkbox" name="may_send_answers" required />
                <span>"The answers may be sent to this provider"</span>
            </label>
            <div class="actions"><button class="primary">"Start the judge"</button></div>
        </form>
    }
    .into_any()
}

fn meter(judging: &Judging) -> AnyView {
    let (done, all) =
        (judging.graded + judging.unusable, judging.graded + judging.unusable + judging.waiting);
    view! {
        <p>{format!("{} has been asked about {done} of {all} answers.", judging.model)}</p>
        <progress value=done max=all aria-label="Answers judged"></progress>
    }
    .into_any()
}

fn passes(judgings: &[Judging]) -> AnyView {
    let pass_row = |judging: &Judging| {
        row(
            judging.model.clone(),
            [judging.base_url.clone(), judging.graded.to_string(), judging.unusable.to_string()],
        )
    };
    let newest = &judgings[0];
    view! {
        <h2>"So far"</h2>
        {newest.stop_reason.as_ref().map(|reason| view! {
            <p class="notice warning">{format!("The judge stopped early. {reason} Start it again to go on from there.")}</p>
        })}
        {table("Passes of the judge", ["Model", "Provider", "Graded", "No grade"], judgings.iter().map(pass_row).collect())}
        {newest.last_problem.as_ref().map(|problem| view! {
            <p class="hint">{format!("The last call that gave no grade: {problem} Starting the judge again retries these.")}</p>
        })}
    }
    .into_any()
}

fn against_people(rows: &[JudgeAgreement]) -> AnyView {
    let population_row = |found: &JudgeAgreement| {
        let cells = [found.judge.clone()]
            .into_iter()
            .chain(measure_cells(&found.measures))
            .chain([with_interval(found.leniency)]);
        row(found.population.clone(), cells)
    };
    let columns =
        ["Population", "Judge"].into_iter().chain(MEASURES).chain(["Leniency (95% interval)"]);
    (!rows.is_empty())
        .then(|| {
            view! {
                <h2>"Against people"</h2>
                <p class="muted">
                    "On the answers that people have graded too. Leniency is the judge’s score minus theirs. "
                    "If it differs between populations, the judge would tilt a comparison of them."
                </p>
                {table("The judge against people", columns, rows.iter().map(population_row).collect())}
                {notes(rows.iter().map(|found| &found.measures))}
            }
        })
        .into_any()
}

fn counting(study: &Study, path: &str) -> AnyView {
    let (state, label) = match study.counts_judge {
        true => (
            "The judge’s grade is the score of any answer that has no other, and the tables say so.",
            "Leave the judge out",
        ),
        false => (
            "The judge’s grades are left out of the results.",
            "Count them where there is no other grade",
        ),
    };
    view! {
        <h2>"In the results"</h2>
        <p>{state}</p>
        <form method="post" action=format!("{path}/counting")>
            {once()}
            <button name="counts" value=(!study.counts_judge).to_string()>{label}</button>
        </form>
    }
    .into_any()
}
