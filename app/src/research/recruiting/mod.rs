//! When a study takes people, by which links, and what they get at the end.

mod credit;
mod links;
mod settings;

use axum::Router;
use axum::extract::State;
use axum::routing::{get, post};
use engine::access::{Account, Role, authorize};
use engine::recruiting;
use engine::studies::Study;
use leptos::prelude::*;

pub use links::link_with_qr;
pub use settings::who_gets_in;

use crate::components::{CollectTab, problem_notice, suggestions};
use crate::web::{App, Fields, Origin, Problem, Query, Reply, Segments, Staff};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/studies/{study}/recruiting", get(show).post(settings::save))
        .route("/studies/{study}/links", post(links::add_shared))
        .route("/studies/{study}/links/personal", post(links::add_personal))
        .route("/studies/{study}/links/{set}/revoke", post(links::revoke))
        .route("/studies/{study}/qr.svg", get(links::qr_code))
        .route("/studies/{study}/codes", post(credit::check))
        .route("/studies/{study}/prolific.csv", get(credit::prolific_submissions))
}

async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    origin: Origin,
    Query(query): Query,
) -> Reply {
    page(&app, account, &study, origin, query, None).await
}

/// With a problem, `given` is the form that was refused.
async fn page(
    app: &App,
    account: Account,
    study: &str,
    Origin(origin): Origin,
    given: Fields,
    problem: Option<Problem>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let sets = recruiting::links::list(engine, caller, &study.name).await?;
    let populations = engine::populations::of_people(engine, &study).await?;
    let notice = problem.clone();
    let body = move |study: &Study| {
        view! {
            {problem_notice(notice)}
            {given.get("saved").map(|_| view! { <p class="notice good" role="status">"Saved."</p> })}
            <div class="cards">
                <section class="card">{settings::form(study, &given)}</section>
                <div class="stack">
                    <section class="card" id="links">{links::section(study, &origin, &sets, &populations, &given)}</section>
                    {credit::sections(study, &origin)}
                </div>
            </div>
            {suggestions("populations", populations.iter().map(|name| (name.clone(), None)).collect())}
        }
        .into_any()
    };
    CollectTab::Recruiting
        .page(account, &study, body)
        .with_islands()
        .status_of(problem.as_ref())
        .reply()
}
