//! Importing a table: choose it, look over how it was read, and store it.

mod preview;

use axum::extract::State;
use engine::access::{Account, Role, authorize};
use engine::import::{self, Options, Preview, Stored, Target, uploads};
use engine::quiz::Score;
use engine::{Error, studies::Study};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{CollectTab, Field, Step, count, file_field, hidden, once, problem_notice};
use crate::web::{App, Fields, Page, Problem, Query, Reply, Segments, Staff, Upload, go_to};

const USE_FIELD: &str = "use.";

/// Without a study, the table makes a new one.
#[derive(Deserialize)]
pub struct Place {
    study: Option<String>,
}

#[derive(Default)]
struct Reading {
    preview: Option<Preview>,
    stored: Option<Stored>,
    problem: Option<Problem>,
}

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(Place { study }): Segments<Place>,
    Query(query): Query,
) -> Reply {
    page(&app, account, study, query, Reading::default()).await
}

pub async fn submit(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(Place { study }): Segments<Place>,
    Upload { mut fields, file }: Upload,
) -> Reply {
    let mut reading = Reading::default();
    match read(&app, &account, study.as_deref(), &mut fields, file, &mut reading).await {
        Ok(Some((name, Stored { added, already_there }))) => {
            return go_to(&format!(
                "{}?added={added}&already={already_there}",
                CollectTab::Import.path(&name)
            ));
        }
        Ok(None) => {}
        Err(error) => reading.problem = Some(error.into()),
    }
    page(&app, account, study, fields, reading).await
}

/// Fills in `reading` as far as it gets. Gives the study's name once the table is stored.
async fn read(
    app: &App,
    account: &Account,
    study: Option<&str>,
    fields: &mut Fields,
    file: Option<Vec<u8>>,
    reading: &mut Reading,
) -> engine::Result<Option<(String, Stored)>> {
    let (engine, caller) = (&app.engine, account.caller());
    let score = |name, usual: i64| {
        fields.optional(name).map_or(Ok(usual.into()), |text| text.parse::<Score>())
    };
    let target = match study {
        Some(study) => Target::existing(engine, caller, study).await?,
        None => Target::New {
            name: fields.text("name").trim().to_owned(),
            range: (score("min_score", 0)?, score("max_score", 2)?),
        },
    };
    let bytes = match file {
        Some(bytes) => {
            fields.set("upload", uploads::keep(engine, account, &bytes).await?);
            bytes
        }
        None => uploads::fetch(engine, account, &fields.text("upload")).await?,
    };
    let preview =
        reading.preview.insert(import::read_apart(target.clone(), bytes, options(fields)?).await?);
    let import = preview.import.as_ref().map_err(|error| Error::Invalid(error.to_string()))?;
    // What is stored must be what was looked over, so a changed form is shown again first.
    if fields.get("act") == Some("import")
        && fields.get("seen") == Some(&preview::fingerprint(fields, preview))
    {
        let stored = import::store(engine, caller, import).await?;
        uploads::discard(engine, &fields.text("upload")).await?;
        return Ok(Some((target.name().to_owned(), stored)));
    }
    reading.stored = Some(import::already_stored(engine, caller, import).await?);
    Ok(None)
}

fn options(fields: &Fields) -> engine::Result<Options> {
    let chosen = fields.pairs().filter_map(|(name, purpose)| {
        Some((format!("#{}", name.strip_prefix(USE_FIELD)?), purpose.to_owned()))
    });
    Ok(Options {
        sheet: fields.optional("sheet"),
        population: fields.optional("population"),
        blank: fields.optional("blank").map(|word| word.parse()).transpose()?,
        mapping: chosen.collect(),
    })
}

async fn page(
    app: &App,
    account: Account,
    study: Option<String>,
    fields: Fields,
    reading: Reading,
) -> Reply {
    account.caller().require(Role::Researcher)?;
    let problem = reading.problem.clone();
    let page = match study {
        Some(study) => {
            let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
            CollectTab::Import
                .page(account, &study, move |study| body(Some(study), &fields, reading))
        }
        None => {
            let body =
                move || view! { <h1>"New study from a table"</h1> {body(None, &fields, reading)} };
            Page::new("Import a table", body).for_staff(account)
        }
    };
    page.status_of(problem.as_ref()).reply()
}

fn body(study: Option<&Study>, fields: &Fields, reading: Reading) -> AnyView {
    let action = study.map_or("/import".to_owned(), |study| CollectTab::Import.path(&study.name));
    let or = |name, usual: &str| fields.get(name).unwrap_or(usual).to_owned();
    let naming = study.is_none().then(|| view! {
        <Field name="name" label="Name of the study" value=fields.text("name") hint="Letters, digits, - and _." required=true />
        <div class="pair">
            <Field name="min_score" label="Lowest score" value=or("min_score", "0") />
            <Field name="max_score" label="Highest score" value=or("max_score", "2") />
        </div>
    });
    let content = match &reading.preview {
        Some(preview) => preview::view(study, fields, preview, reading.stored, naming.into_any()),
        None => view! {
            <div class="card narrow-card">
                <h2>"Answers from elsewhere"</h2>
                <p class="muted">"An export from Qualtrics, Google Forms, Microsoft Forms or LimeSurvey, or a table with a row for each answer. You will see how it was read before anything is stored."</p>
                {naming}
                {file_field("Table", ".csv,.tsv,.txt,.xlsx,.json,.jsonl", "CSV, TSV, Excel or JSON Lines, up to 200 MB.")}
                <Field name="sheet" label="Sheet" value=fields.text("sheet") hint="Only for a workbook that has several." />
                <div class="actions"><button class="primary">"Preview"</button></div>
            </div>
        }
        .into_any(),
    };
    view! {
        {study.and_then(|study| imported(study, fields))}
        {problem_notice(reading.problem)}
        <form method="post" action=action enctype="multipart/form-data">{once()}{hidden("upload", fields.text("upload"))}{content}</form>
    }
    .into_any()
}

fn imported(study: &Study, query: &Fields) -> Option<AnyView> {
    let (added, already) =
        (query.number::<usize>("added").ok()??, query.number::<usize>("already").ok()??);
    let passed_over = if already > 0 {
        format!(" Passed over, as already there: {already}.")
    } else {
        String::new()
    };
    let notice = view! {
        <p class="notice good" role="status">
            {format!("Imported {}.{passed_over} ", count(added, "respondent"))}
            <a href=Step::Grade.path(&study.name)>"Go to grading"</a>
        </p>
    };
    Some(notice.into_any())
}
