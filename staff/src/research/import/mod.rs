//! Importing a table: choose it, look over how it was read, and store it.

mod preview;

use std::sync::Arc;

use axum::extract::{Path, State};
use engine::access::{self, Permit};
use engine::import::{self, ImportOptions, Preview, Stored, Target, uploads};
use engine::model::{Account, Role, Study};
use engine::quiz::Score;
use engine::{Engine, Error};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{
    Field, FileField, Hidden, Notice, Once, ProblemNotice, Step, Tab, count, link,
};
use app::web::{Fields, Html, Page, Problem, Query, Reply, Upload, go_to, html, paths, rendered};

const USE_FIELD: &str = "use.";

/// Without a study, the table makes a new one.
#[derive(Deserialize)]
pub struct Place {
    study: Option<String>,
}

/// What the last import did.
#[derive(Default, Deserialize)]
pub struct Receipt {
    added: Option<usize>,
    #[serde(default)]
    already: usize,
    noun: Option<String>,
}

struct Importing {
    engine: Engine,
    account: Account,
    permit: Option<Permit>,
    typed: Fields,
    preview: Option<Preview>,
    stored: Option<Stored>,
    warnings: Vec<String>,
}

pub async fn show(
    State(engine): State<Engine>,
    account: Account,
    Path(place): Path<Place>,
    Query(receipt): Query<Receipt>,
) -> Reply {
    Importing::at(engine, account, place, Fields::default()).await?.page(receipt, None)
}

pub async fn submit(
    State(engine): State<Engine>,
    account: Account,
    Path(place): Path<Place>,
    Upload { fields, file }: Upload,
) -> Reply {
    let mut importing = Importing::at(engine, account, place, fields).await?;
    match importing.read(file).await {
        Ok(Some((name, noun, Stored { added, already_there }))) => go_to(&format!(
            "{}?added={added}&already={already_there}&noun={noun}",
            paths::ImportTable::to(name)
        )),
        outcome => importing.page(Receipt::default(), outcome.err().map(Problem::from)),
    }
}

impl Importing {
    async fn at(
        engine: Engine,
        account: Account,
        place: Place,
        typed: Fields,
    ) -> engine::Result<Self> {
        account.caller().require(Role::Researcher)?;
        let permit = match place.study {
            Some(study) => Some(access::permit(&engine, account.caller(), &study).await?),
            None => None,
        };
        Ok(Self {
            engine,
            account,
            permit,
            typed,
            preview: None,
            stored: None,
            warnings: Vec::new(),
        })
    }

    /// Notes what it finds as far as it gets. Gives the study's name once the table is stored.
    async fn read(
        &mut self,
        file: Option<Vec<u8>>,
    ) -> engine::Result<Option<(String, &'static str, Stored)>> {
        let (engine, caller, settings) = (&self.engine, self.account.caller(), self.typed.tidied());
        let score =
            |name, usual: i64| settings.get(name).map_or(Ok(usual.into()), str::parse::<Score>);
        let target = match &self.permit {
            Some(permit) => Target::Existing(Arc::new(permit.study.clone())),
            None => Target::New {
                name: settings.text("name").to_owned(),
                range: (score("min_score", 0)?, score("max_score", 2)?),
            },
        };
        let bytes = match file {
            Some(bytes) => {
                self.typed.set("upload", uploads::keep(engine, &self.account, &bytes).await?);
                bytes
            }
            None => uploads::fetch(engine, &self.account, settings.text("upload")).await?,
        };
        let preview = self
            .preview
            .insert(import::read_apart(target.clone(), bytes, read_options(&settings)?).await?);
        let import = preview.import.as_ref().map_err(|error| Error::Invalid(error.to_string()))?;
        // What is stored must be what was looked over, so a changed form is shown again first.
        if settings.text("act") == "import"
            && settings.text("seen") == preview::fingerprint(&self.typed, preview)
        {
            let stored = import::store(engine, caller, import).await?;
            uploads::discard(engine, self.typed.text("upload")).await?;
            return Ok(Some((target.name().to_owned(), import.noun(), stored)));
        }
        self.stored = Some(import::already_stored(engine, caller, import).await?);
        if let Some(permit) = &self.permit {
            self.warnings = import::warnings(permit, import).await?;
        }
        Ok(None)
    }

    fn page(&self, receipt: Receipt, problem: Option<Problem>) -> Reply {
        let (study, typed) = (self.permit.as_ref().map(|permit| &permit.study), &self.typed);
        let naming = rendered(study.is_none().then(|| html! {
            <Field name="name" label="Name of the study" typed hint="Letters, digits, - and _." required=true />
            <div class="pair">
                <Field name="min_score" label="Lowest score" typed value="0" />
                <Field name="max_score" label="Highest score" typed value="2" />
            </div>
        }));
        let action =
            study.map_or(paths::NEW_FROM_TABLE.to_owned(), |study| Tab::Import.path(study));
        let body = html! {
            {study.is_none().then(|| html! { <h1>"New study from a table"</h1> })}
            {study.zip(receipt.added).map(|(study, added)| imported(study, added, &receipt))}
            <ProblemNotice problem=&problem />
            {self.warnings.iter().map(|text| html! { <Notice tone="warning" text /> }).collect_view()}
            <form method="post" action=action enctype="multipart/form-data">
                <Once />
                <Hidden name="upload" value=typed.text("upload") />
                <Hidden name="file_name" value=typed.text("file_name") />
                {match &self.preview {
                    Some(preview) => preview::view(study, typed, preview, self.stored, naming),
                    None => choosing(typed, naming),
                }}
            </form>
        };
        let page = match &self.permit {
            Some(permit) => Tab::Import.page(permit, body),
            None => Page::new("Import a table", body).for_staff(&self.account),
        };
        page.status_of(&problem).reply()
    }
}

fn read_options(settings: &Fields) -> engine::Result<ImportOptions> {
    // The other shape's uses mean nothing in this one.
    let is_switched = settings.get("shape") != settings.get("shape_seen");
    let chosen = settings.pairs().filter(|_| !is_switched).filter_map(|(name, purpose)| {
        Some((format!("#{}", name.strip_prefix(USE_FIELD)?), purpose.to_owned()))
    });
    Ok(ImportOptions {
        file: settings.text("file_name").to_owned(),
        sheet: settings.get("sheet").map(str::to_owned),
        population: settings.get("population").map(str::to_owned),
        wave: settings.get("wave").map(str::to_owned),
        respondents: settings.get("respondents").map(str::parse).transpose()?,
        shape: settings.get("shape").map(str::parse).transpose()?,
        blank: settings.get("blank").map(str::parse).transpose()?,
        mapping: chosen.collect(),
    })
}

fn choosing(typed: &Fields, naming: Html) -> Html {
    html! {
        <div class="card narrow-card">
            <h2>"Answers from elsewhere"</h2>
            <p class="muted">
                "An export from a survey tool, Canvas, Moodle or Gradescope, a table of answers or scores, or Grasp’s own "
                "table of answers with scores filled in. You will see how it was read before anything is stored."
            </p>
            {naming}
            <FileField label="Table" accept=".csv,.tsv,.txt,.xlsx,.xls,.ods,.json,.jsonl"
                hint="CSV, TSV, a workbook or JSON Lines, up to 200 MB." />
            <Field name="sheet" label="Sheet" typed hint="Only for a workbook that has several." />
            <div class="actions"><button class="primary">"Preview"</button></div>
        </div>
    }
}

fn imported(study: &Study, added: usize, Receipt { already, noun, .. }: &Receipt) -> Html {
    let (already, noun) =
        (*already, if noun.as_deref() == Some("grade") { "grade" } else { "respondent" });
    html! {
        <p class="notice good" role="status">
            {format!("Imported {}. ", count(added, noun))}
            {(already > 0).then(|| format!("Passed over, as already there: {already}. "))}
            {link(Step::Grade.path(study), "Go to grading")}
        </p>
    }
}
