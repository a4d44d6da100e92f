use axum::extract::State;
use engine::authoring::{self, Original};
use engine::model::{Account, Role};
use engine::quiz::{self, BUILT_IN_STUDIES, TEMPLATE};
use engine::{Engine, Error, access};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{Choice, Field, FileField, Once, ProblemNotice, Step};
use app::web::{Fields, Form, Html, Page, Problem, Query, Reply, Upload, go_to, html, paths};

/// Marks one of the server's own studies among the choices. No study's name has a colon.
const OWN: &str = "study:";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CopyForm {
    from: String,
    name: String,
    title: String,
}

pub async fn show(
    State(engine): State<Engine>,
    account: Account,
    Query(query): Query<Fields>,
) -> Reply {
    page(&engine, &account, &query, None).await
}

pub async fn copy(State(engine): State<Engine>, account: Account, form: Form<CopyForm>) -> Reply {
    let CopyForm { from, name, title } = form.value?;
    let original = from.strip_prefix(OWN).map_or(Original::BuiltIn(&from), Original::Study);
    match authoring::copy(&engine, account.caller(), original, &name, &title).await {
        Ok(study) => go_to(&Step::Design.path(&study)),
        Err(error) => page(&engine, &account, &form.typed, Some(error.into())).await,
    }
}

pub async fn upload(
    State(engine): State<Engine>,
    account: Account,
    Upload { file, .. }: Upload,
) -> Reply {
    let made = async {
        let source = quiz::decode(&file.ok_or(Error::Invalid("Choose a study file.".into()))?)?;
        authoring::add(&engine, account.caller(), &source).await
    };
    match made.await {
        Ok(study) => go_to(&Step::Design.path(&study)),
        Err(error) => page(&engine, &account, &Fields::default(), Some(error.into())).await,
    }
}

async fn originals(engine: &Engine, account: &Account, chosen: &str) -> engine::Result<Vec<Html>> {
    let choice = |value: &str, name: &str, detail: &str| {
        html! {
            <Choice name="from" value checked={value == chosen}
                label=html! { <strong>{name}</strong><span class="detail">{detail}</span> } />
        }
    };
    let mut choices = Vec::new();
    for &(name, source) in BUILT_IN_STUDIES {
        let study = quiz::Definition::parse_accepted(source)?;
        choices.push(match name {
            TEMPLATE => choice(
                name,
                "The five-level template",
                "For an algorithm of your own. Each level says what to ask.",
            ),
            _ => choice(name, &study.title, &study.summary),
        });
    }
    for (study, role) in access::studies_of(engine, account.caller()).await? {
        if role >= Role::Researcher && !study.is_simulated && !study.definition.asks_nothing() {
            let (value, name) =
                (format!("{OWN}{}", study.name), format!("Your study {}", study.name));
            choices.push(choice(&value, &name, "As it is now, without its answers."));
        }
    }
    Ok(choices)
}

async fn page(
    engine: &Engine,
    account: &Account,
    typed: &Fields,
    problem: Option<Problem>,
) -> Reply {
    account.caller().require(Role::Researcher)?;
    let originals = originals(engine, account, typed.get("from").unwrap_or(TEMPLATE)).await?;
    let body = html! {
        <h1>"New study"</h1>
        <ProblemNotice problem=&problem />
        <div class="cards">
            <form class="card" method="post" action=paths::NEW_STUDY>
                <Once />
                <h2>"Start from a copy"</h2>
                <Field name="title" label="Title" typed hint="What participants see." required=true />
                <Field name="name" label="Name" typed required=true
                    hint="For links and commands, such as merge-sort. It cannot change." />
                <fieldset><legend>"Copy"</legend>{originals}</fieldset>
                <div class="actions"><button class="primary">"Create the study"</button></div>
            </form>
            <div class="stack">
                <form class="card" method="post" action=paths::NEW_FROM_FILE enctype="multipart/form-data">
                    <Once />
                    <h2>"Or from a study file"</h2>
                    <FileField label="Study file" accept=".toml"
                        hint="A TOML file, such as one that a colleague downloaded." />
                    <div class="actions"><button>"Add the study"</button></div>
                </form>
                <section class="card">
                    <h2>"Or from a table"</h2>
                    <p class="muted">"Grade or analyse answers that were collected with another tool."</p>
                    <a class="button" href=paths::NEW_FROM_TABLE>"Import a table"</a>
                </section>
            </div>
        </div>
    };
    Page::new("New study", body).for_staff(account).status_of(&problem).reply()
}
