//! When a study takes people, by which links, and what they get at the end.

mod credit;
mod links;
mod settings;
mod waves;

pub use links::link_with_qr;
pub use settings::who_gets_in;

use axum::Router;
use axum::routing::{get, post};
use axum_extra::routing::TypedPath;
use engine::access::Permit;
use leptos::prelude::*;

use crate::components::{Notice, ProblemNotice, Suggestions, Tab};
use app::web::{App, Fields, Origin, Problem, Query, Reply, html, paths};

pub fn routes() -> Router<App> {
    Router::new()
        .route(paths::Recruit::PATH, get(show).post(settings::save))
        .route(paths::SharedLinks::PATH, post(links::add_shared))
        .route(paths::PersonalLinks::PATH, post(links::add_personal))
        .route(paths::RevokeLinks::PATH, post(links::revoke))
        .route(paths::QrCode::PATH, get(links::qr_code))
        .route(paths::Codes::PATH, post(credit::check))
        .route(paths::Prolific::PATH, get(credit::prolific_submissions))
}

async fn show(permit: Permit, Origin(origin): Origin, Query(query): Query<Fields>) -> Reply {
    page(&permit, &origin, &query, None).await
}

/// With a problem, `typed` is the form that was refused.
async fn page(permit: &Permit, origin: &str, typed: &Fields, problem: Option<Problem>) -> Reply {
    let (study, sets) = (&permit.study, engine::recruiting::links::list(permit).await?);
    let populations = Vec::from_iter(engine::populations::of_people(&permit.engine, study).await?);
    let values = populations.iter().map(|name| (name.clone(), String::new())).collect();
    let body = html! {
        <ProblemNotice problem=&problem />
        <Notice when=typed.get("saved").is_some() tone="good" role="status" text="Saved." />
        <div class="cards">
            <section class="card">{settings::form(study, typed)}</section>
            <div class="stack">
                <section class="card" id="links">{links::section(study, origin, &sets, &populations, typed)}</section>
                {credit::sections(study, origin)}
            </div>
        </div>
        <Suggestions id="populations" values />
    };
    Tab::Recruiting.page(permit, body).status_of(&problem).reply()
}
