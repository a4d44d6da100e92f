use axum::extract::State;
use engine::access::{Role, authorize, role_in};
use engine::demo;
use engine::studies::{self, Study};
use leptos::prelude::*;

use crate::components::{Step, action_button, link};
use crate::web::{App, Page, Reply, Segments, Staff, go_to};

pub async fn show(State(app): State<App>, Staff(account): Staff) -> Reply {
    let studies = studies::list(&app.engine, account.caller()).await?;
    let can_add = account.role >= Role::Researcher;
    let offers_demo = can_add && studies.iter().all(|(study, _)| study.name != demo::NAME);
    let body = move || {
        view! {
            <div class="figure-title page-title">
                <h1>"Studies"</h1>
                {can_add.then(|| view! { <a class="button" href="/new">"New study"</a> })}
            </div>
            {studies.is_empty().then(|| view! { <p>"You are not part of a study yet. Ask its researcher for an invitation link."</p> })}
            <div class="cards">
                {studies.iter().map(|(study, role)| card(study, *role)).collect_view()}
                {offers_demo.then(demo_offer)}
            </div>
        }
    };
    Page::new("Studies", body).for_staff(account).reply()
}

pub async fn add_demo(State(app): State<App>, Staff(account): Staff) -> Reply {
    demo::add(&app.engine, account.caller(), demo::DEFAULT_RESPONDENTS).await?;
    go_to(&Step::Results.path(demo::NAME))
}

pub async fn enter_study(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Grader).await?;
    let is_grader = role_in(&app.engine, account.caller(), &study).await? == Some(Role::Grader);
    go_to(&if is_grader { Step::Grade } else { Step::Design }.path(&study.name))
}

fn card(study: &Study, role: Role) -> AnyView {
    let steps = match role {
        Role::Grader => view! { <a class="button primary" href=Step::Grade.path(&study.name)>"Grade answers"</a> }.into_any(),
        _ => Step::links(study, None),
    };
    view! {
        <section class="card">
            <h2>{link(format!("/studies/{}", study.name), study.definition.title.clone())}</h2>
            <p>
                <span class=if study.is_open { "badge good" } else { "badge" }>{if study.is_open { "Open" } else { "Closed" }}</span>
                {study.is_simulated.then(|| view! { <span class="badge warning">"Simulated"</span> })}
                <code>{study.name.clone()}</code>
            </p>
            <p class="muted">{study.definition.summary.clone()}</p>
            {steps}
        </section>
    }
    .into_any()
}

fn demo_offer() -> AnyView {
    view! {
        <section class="card offer">
            <h2>"New here?"</h2>
            <p class="muted">
                "Add a study with simulated students and models. It has results to look at and a few answers to grade, and needs no API key."
            </p>
            {action_button("/demo".into(), "Add the simulated demo", "primary")}
        </section>
    }
    .into_any()
}
