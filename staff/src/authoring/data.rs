//! Loading a set of questions in place of a study's own.

use engine::Error;
use engine::access::Permit;
use engine::data::{self, DataOptions, DataReport};
use engine::model::{Role, Study};
use engine::quiz::DataSet;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{
    Field, FileField, Hidden, LinkButton, Notice, Once, ProblemNotice, Step, Switch, Table, count,
    row, thousands,
};
use app::web::{
    Confirmation, Fields, Html, Problem, Query, Reply, Sent, Upload, html, paths, rendered,
};

const SHOWN_ROWS: usize = 5;
const FORMATS: &str = "CSV, Excel, JSON or JSON Lines with the columns question and answer, and for multiple \
    choice A, B, C and so on; or questions and answers on alternate lines. It may be gzipped.";

#[derive(Deserialize)]
struct DataForm {
    name: Option<String>,
    url: Option<String>,
    sheet: Option<String>,
    #[serde(default)]
    reset: Sent,
}

pub async fn show(permit: Permit, Query(query): Query<Fields>) -> Reply {
    page(&permit, &query, Ok(None))
}

pub async fn load(permit: Permit, Upload { fields, file }: Upload) -> Reply {
    let form: DataForm = fields.tidied().read().await?;
    if form.reset.0 && !fields.is_confirmed() {
        let (heading, yes) = ("Go back to the study’s own questions?", "Go back to them");
        let consequence = "To use the loaded ones again, you would need their file.";
        let back = &paths::Data::to(&permit.study.name);
        return Confirmation { heading, consequence, yes, back }.ask(&permit.account, &fields);
    }
    let outcome = replace(&permit, form, file).await;
    page(&permit.renewed().await?, &fields, outcome)
}

async fn replace(
    permit: &Permit,
    form: DataForm,
    file: Option<Vec<u8>>,
) -> engine::Result<Option<DataReport>> {
    let DataForm { name, url, sheet, reset } = form;
    let bytes = match (reset, file, url) {
        (Sent(true), ..) => return data::unload(permit, name).await.map(|()| None),
        (_, Some(bytes), _) => bytes,
        (_, _, Some(url)) => data::download(permit.caller(), &url).await?,
        _ => return Err(Error::Invalid("Choose a file.".into())),
    };
    data::load(permit, bytes, DataOptions { name, sheet }).await.map(Some)
}

fn state_of(set: &DataSet) -> String {
    let size = count(thousands(set.rows().len() as u64), "question");
    match &set.loaded {
        Some(loaded) => format!("{size}, loaded from a file (hash {}).", &loaded.hash[..12]),
        None => format!("{size}, which came with the study."),
    }
}

/// For the Design page.
pub fn summary(study: &Study) -> Html {
    let names = study.definition.loadable_data();
    let lines = names
        .iter()
        .map(|&name| format!("The set “{name}” has {}", state_of(&study.definition.data[name])));
    rendered((!names.is_empty()).then(|| {
        html! {
            <div class="figure-title">
                <h2>"Data"</h2>
                <LinkButton href=paths::Data::to(&study.name) text="Load a data set" />
            </div>
            <p>{Vec::from_iter(lines).join(" ")}</p>
        }
    }))
}

fn page(permit: &Permit, typed: &Fields, outcome: engine::Result<Option<DataReport>>) -> Reply {
    let (definition, is_admin) = (&permit.study.definition, permit.caller().role() == Role::Admin);
    let (names, problem) =
        (definition.loadable_data(), outcome.as_ref().err().cloned().map(Problem::from));
    let chosen = names.iter().find(|&&name| typed.text("name") == name).or(names.first()).copied();
    let options = names.iter().map(|&name| (format!("?name={name}"), name, Some(name) == chosen));
    let body = html! {
        <ProblemNotice problem=&problem />
        {outcome.ok().flatten().map(report)}
        {(names.len() > 1).then(|| html! { <Switch label="Data set" options=options.collect() /> })}
        {match chosen {
            Some(name) => section(name, &definition.data[name], typed, is_admin),
            None => html! { <p>"This study draws from no data set. A question’s form can name one."</p> },
        }}
    };
    Step::Design.page(permit, body).status_of(&problem).reply()
}

fn report(report: DataReport) -> Html {
    let size = count(thousands(report.rows as u64), "question");
    let text = if report.is_new {
        format!("Loaded {size}.")
    } else {
        format!("These {size} were loaded already.")
    };
    html! {
        <Notice tone="good" role="status" text />
        {report.remarks.into_iter().map(|text| html! { <Notice tone="warning" text /> }).collect_view()}
    }
}

fn section(name: &str, set: &DataSet, typed: &Fields, is_admin: bool) -> Html {
    let first = set.rows().iter().take(SHOWN_ROWS).map(|found| {
        row(found.answer.as_str(), [html! { <span class="wraps">{found.question.as_str()}</span> }])
    });
    html! {
        <h2>{format!("The data set “{name}”")}</h2>
        <p>{format!("{} It has {}", set.description, state_of(set))}</p>
        <form class="card" method="post" enctype="multipart/form-data">
            <Once />
            <Hidden name="name" value=name />
            <FileField label="File" accept=".csv,.tsv,.txt,.json,.jsonl,.xlsx,.gz" hint=FORMATS />
            {is_admin.then(|| html! { <Field name="url" label="Or its address" kind="url" typed /> })}
            <Field name="sheet" label="Sheet" typed hint="Only for a workbook that has several." />
            <div class="actions">
                <button class="primary">"Load it"</button>
                {set.loaded.is_some().then(|| html! {
                    <button name="reset" value="true">"Go back to the study’s own"</button>
                })}
            </div>
            <p class="hint">
                "Once a study has attempts, this makes a new version. Earlier answers keep their questions."
            </p>
        </form>
        <h2>"Its first rows"</h2>
        <Table label=format!("The first rows of {name}") columns=&["Answer", "Question"] rows=first.collect() />
    }
}
