use axum::extract::State;
use engine::Error;
use engine::access::{Account, Role};
use engine::authoring::{self, Original};
use engine::quiz::{self, BUILT_IN_STUDIES, TEMPLATE};
use engine::studies::{self, Study};
use leptos::prelude::*;

use crate::components::{Field, Step, file_field, once, problem_notice};
use crate::web::{App, Fields, Page, Problem, Query, Reply, Staff, Upload, go_to};

/// Marks one of the server's own studies among the choices. No study's name has a colon.
const OWN: &str = "study:";

pub async fn show(State(app): State<App>, Staff(account): Staff, Query(query): Query) -> Reply {
    page(&app, account, query, None).await
}

pub async fn copy(State(app): State<App>, Staff(account): Staff, fields: Fields) -> Reply {
    let from = fields.text("from");
    let original = from.strip_prefix(OWN).map_or(Original::BuiltIn(&from), Original::Study);
    let made = authoring::copy(
        &app.engine,
        account.caller(),
        original,
        &fields.text("name"),
        &fields.text("title"),
    )
    .await;
    enter(&app, account, fields, made).await
}

pub async fn upload(
    State(app): State<App>,
    Staff(account): Staff,
    Upload { file, .. }: Upload,
) -> Reply {
    let made = async {
        let source =
            quiz::decode(&file.ok_or_else(|| Error::Invalid("Choose a study file.".into()))?)?;
        authoring::add(&app.engine, account.caller(), &source).await
    };
    let made = made.await;
    enter(&app, account, Fields::default(), made).await
}

async fn enter(app: &App, account: Account, fields: Fields, made: engine::Result<Study>) -> Reply {
    match made {
        Ok(study) => go_to(&Step::Design.path(&study.name)),
        Err(error) => page(app, account, fields, Some(error.into())).await,
    }
}

async fn page(app: &App, account: Account, fields: Fields, problem: Option<Problem>) -> Reply {
    account.caller().require(Role::Researcher)?;
    // Each is a value, a name and a description.
    let mut originals = Vec::new();
    for (name, source) in BUILT_IN_STUDIES {
        let study = quiz::Study::parse_accepted(source).map_err(Error::from)?;
        originals.push(match *name {
            TEMPLATE => (
                name.to_string(),
                "The five-level template".to_owned(),
                "For an algorithm of your own. Each level says what to ask.".to_owned(),
            ),
            _ => (name.to_string(), study.title, study.summary),
        });
    }
    for (study, role) in studies::list(&app.engine, account.caller()).await? {
        if role >= Role::Researcher && !study.is_simulated && !study.definition.asks_nothing() {
            originals.push((
                format!("{OWN}{}", study.name),
                format!("Your study {}", study.name),
                "As it is now, without its answers.".to_owned(),
            ));
        }
    }
    let notice = problem.clone();
    let body = move || {
        let chosen = fields.get("from").unwrap_or(TEMPLATE).to_owned();
        let original = |(value, name, description): (String, String, String)| {
            let is_chosen = value == chosen;
            view! {
                <label class="choice">
                    <input type="radio" name="from" value=value checked=is_chosen />
                    <span><strong>{name}</strong><span class="detail">{description}</span></span>
                </label>
            }
        };
        view! {
            <h1>"New study"</h1>
            {problem_notice(notice)}
            <div class="cards">
                <form class="card" method="post" action="/new">
                    {once()}
                    <h2>"Start from a copy"</h2>
                    <Field name="title" label="Title" value=fields.text("title") hint="What participants see." required=true />
                    <Field name="name" label="Name" value=fields.text("name") hint="For links and commands, such as merge-sort. It cannot change." required=true />
                    <fieldset><legend>"Copy"</legend>{originals.into_iter().map(original).collect_view()}</fieldset>
                    <div class="actions"><button class="primary">"Create the study"</button></div>
                </form>
                <div class="stack">
                    <form class="card" method="post" action="/new/file" enctype="multipart/form-data">
                        {once()}
                        <h2>"Or from a study file"</h2>
                        {file_field("Study file", ".toml", "A TOML file, such as one that a colleague downloaded.")}
                        <div class="actions"><button>"Add the study"</button></div>
                    </form>
                    <section class="card">
                        <h2>"Or from a table"</h2>
                        <p class="muted">"Grade or analyse answers that were collected with another tool."</p>
                        <a class="button" href="/import">"Import a table"</a>
                    </section>
                </div>
            </div>
        }
    };
    Page::new("New study", body).for_staff(account).status_of(problem.as_ref()).reply()
}
