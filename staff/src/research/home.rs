use axum::extract::State;
use engine::access::{self, Seat};
use engine::model::{Account, Role, Study};
use engine::{Engine, demo};
use leptos::prelude::*;

use crate::components::{ActionButton, Badge, Step, link};
use app::web::{Html, Page, Reply, go_to, html, paths};

pub async fn show(State(engine): State<Engine>, account: Account) -> Reply {
    let studies = access::studies_of(&engine, account.caller()).await?;
    let can_add = account.role >= Role::Researcher;
    let offers_demo = can_add && studies.iter().all(|(study, _)| study.name != demo::NAME);
    let body = html! {
        <div class="figure-title page-title">
            <h1>"Studies"</h1>
            {can_add.then(|| html! { <a class="button" href=paths::NEW_STUDY>"New study"</a> })}
        </div>
        {studies.is_empty().then(|| html! {
            <p>"You are not part of a study yet. Ask its researcher for an invitation link."</p>
        })}
        <div class="cards">
            {studies.iter().map(|(study, role)| card(study, *role)).collect_view()}
            {offers_demo.then(demo_offer)}
        </div>
    };
    Page::new("Studies", body).for_staff(&account).reply()
}

pub async fn add_demo(State(engine): State<Engine>, account: Account) -> Reply {
    demo::add(&engine, account.caller(), demo::DEFAULT_RESPONDENTS).await?;
    go_to(&paths::Scores::to(demo::NAME))
}

pub async fn enter_study(seat: Seat) -> Reply {
    let step = if seat.role == Role::Grader { Step::Grade } else { Step::Design };
    go_to(&step.path(&seat.study))
}

fn card(study: &Study, role: Role) -> Html {
    let (text, tone) = if study.is_open() { ("Open", "good") } else { ("Closed", "") };
    html! {
        <section class="card">
            <h2>{link(paths::StudyHome::to(&study.name), &study.definition.title)}</h2>
            <p>
                <Badge text tone />
                <Badge when=study.is_simulated text="Simulated" tone="warning" />
                <code>{study.name.as_str()}</code>
            </p>
            <p class="muted">{study.definition.summary.as_str()}</p>
            {match role {
                Role::Grader => html! { <a class="button primary" href=Step::Grade.path(study)>"Grade answers"</a> },
                _ => Step::links(study, None),
            }}
        </section>
    }
}

fn demo_offer() -> Html {
    html! {
        <section class="card offer">
            <h2>"New here?"</h2>
            <p class="muted">
                "Add a study with simulated students and models. "
                "It has results to look at and a few answers to grade, and needs no API key."
            </p>
            <ActionButton to=paths::DEMO label="Add the simulated demo" class="primary" />
        </section>
    }
}
