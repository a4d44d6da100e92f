//! What can be done with a run or an import as a whole, and the pages of imports.

use engine::access::Permit;
use engine::attempts::transcript;
use engine::batches::{self, Renaming, StoredImport};
use engine::model::{AttemptId, Batch, ImportId, RunId, Study};
use engine::{Error, time};
use leptos::prelude::*;
use serde::Deserialize;

use super::attempt_list::AttemptList;
use crate::components::{
    Badge, Facts, Field, Hidden, Once, Select, Step, Table, link, options, or_dash, row,
};
use app::web::{
    Confirmation, Fields, Form, Html, Older, Query, Reply, go_to, html, paths, rendered,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct BatchForm {
    run: Option<RunId>,
    import: Option<ImportId>,
    population: String,
    from: Option<String>,
    set_aside: bool,
}

impl BatchForm {
    pub fn batch(&self) -> Option<Batch> {
        self.run.map(Batch::Run).or(self.import.map(Batch::Import))
    }

    fn named_batch(&self) -> engine::Result<Batch> {
        self.batch().ok_or_else(|| Error::Invalid("The form names no run or import.".into()))
    }
}

pub fn batch_path(study: &Study, batch: Batch) -> String {
    match batch {
        Batch::Run(id) => paths::OneRun::to(id),
        Batch::Import(id) => paths::OneImport::to(&study.name, id),
    }
}

pub async fn rename(permit: Permit, Form { value, typed }: Form<BatchForm>) -> Reply {
    let form = value?;
    let (batch, from) = (form.named_batch()?, form.from.as_deref());
    let back = &batch_path(&permit.study, batch);
    let renaming = Renaming { to: &form.population, from, pool: typed.is_confirmed() };
    match batches::rename(&permit, batch, renaming).await {
        Err(Error::WouldPool { population, model }) => {
            ask_to_pool(&permit, &typed, back, (&population, &model))
        }
        outcome => outcome.map(|()| go_to(back))?,
    }
}

pub fn ask_to_pool(
    permit: &Permit,
    typed: &Fields,
    back: &str,
    (population, model): (&str, &str),
) -> Reply {
    let heading = &format!("Count two models as “{population}”?");
    let consequence = &format!(
        "That population has sessions of {model} already, and the results would show the two as one. \
         A run can be renamed later, on its page."
    );
    Confirmation { heading, consequence, yes: "Pool them", back }.ask(&permit.account, typed)
}

pub async fn set_aside(permit: Permit, form: Form<BatchForm>) -> Reply {
    let form = form.value?;
    batches::set_aside(&permit, form.named_batch()?, form.set_aside).await?;
    go_to(&batch_path(&permit.study, form.named_batch()?))
}

pub async fn show_import(
    permit: Permit,
    path: paths::OneImport,
    Query(older): Query<Older<AttemptId>>,
) -> Reply {
    let (import, batch) =
        (batches::import(&permit, path.import).await?, Batch::Import(path.import));
    let attempts = transcript::list(&permit, Some(batch), older.before).await?;
    let sizes = import.populations.iter().map(|(name, size)| format!("{name} ({size})"));
    let facts = vec![
        ("File", known(&import.file)),
        ("Respondents", Vec::from_iter(sizes).join(", ")),
        ("Answers", import.answers.to_string()),
        ("Imported by", known(&import.made_by)),
        ("Imported", time::readable(import.created_at)),
    ];
    let body = html! {
        <h2>{format!("Import {}", import.id)}</h2>
        <Facts facts />
        {controls(&permit.study, batch, import.is_set_aside, import.populations.into_keys().collect())}
        <AttemptList heading="Respondents" study=&permit.study here=path.to_string() attempts=&attempts />
    };
    Step::Collect.page(&permit, body).reply()
}

pub fn import_list(study: &Study, imports: &[StoredImport]) -> Html {
    let import_row = |import: &StoredImport| {
        let name =
            link(paths::OneImport::to(&study.name, import.id), format!("Import {}", import.id));
        let cells = [
            known(&import.file),
            import.respondents().to_string(),
            made(&import.made_by, import.created_at),
        ];
        row(
            html! { {name} " " <Badge when=import.is_set_aside text="Set aside" tone="warning" /> },
            cells,
        )
    };
    rendered((!imports.is_empty()).then(|| {
        html! {
            <h2>"Imports"</h2>
            <Table label="Imports" columns=&["Import", "File", "Respondents", "Made"]
                rows=imports.iter().map(import_row).collect() />
        }
    }))
}

pub fn made(by: &str, at: time::Millis) -> String {
    if by.is_empty() { time::readable(at) } else { format!("{}, {by}", time::readable(at)) }
}

fn known(text: &str) -> String {
    or_dash(Some(text).filter(|text| !text.is_empty()), str::to_owned)
}

pub fn controls(study: &Study, batch: Batch, is_set_aside: bool, populations: Vec<String>) -> Html {
    let (kind, id) = match batch {
        Batch::Run(id) => ("run", id.to_string()),
        Batch::Import(id) => ("import", id.to_string()),
    };
    let (aside, label) =
        if is_set_aside { ("false", "Bring it back") } else { ("true", "Set it aside") };
    let setting_aside = || {
        html! {
            <form method="post" action=paths::SetAside::to(&study.name)>
                <Once />
                <Hidden name=kind value=&id />
                <button name="set_aside" value=aside>{label}</button>
            </form>
        }
    };
    let results = paths::with_query(Step::Results.path(study), [("where", format!("{kind}={id}"))]);
    html! {
        {is_set_aside.then(|| html! {
            <div class="notice warning">
                <p>{format!("This {kind} is set aside: it is in no result, export or grading queue.")}</p>
                {setting_aside()}
            </div>
        })}
        {(!is_set_aside).then(|| html! { <div class="actions">{link(results, "See its results alone")}</div> })}
        <details>
            <summary>{format!("Rename, set aside or delete this {kind}")}</summary>
            <form class="one-line" method="post" action=paths::Rename::to(&study.name)>
                <Once />
                <Hidden name=kind value=&id />
                {(populations.len() > 1).then(|| html! {
                    <Select name="from" label="Population" options=options(&populations) chosen="" />
                })}
                <Field name="population" label="New population" required=true />
                <button>"Rename"</button>
            </form>
            <div class="actions">
                {(!is_set_aside).then(setting_aside)}
                <form method="post" action=paths::Delete::to(&study.name)>
                    <Once />
                    <Hidden name=kind value=&id />
                    <button>"Delete it…"</button>
                </form>
            </div>
            <p class="hint">"What is set aside is left out of the results and the grading, until you bring it back."</p>
        </details>
    }
}
