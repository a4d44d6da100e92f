//! Loading a set of questions in place of a study's own.

use axum::extract::State;
use engine::Error;
use engine::access::{Account, Role, authorize};
use engine::data::{self, Options, Report};
use engine::quiz::DataSet;
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{
    Field, Step, count, file_field, hidden, once, problem_notice, row, study_page, switch, table,
    thousands,
};
use crate::web::{App, Fields, Problem, Query, Question, Reply, Segments, Staff, Upload};

const SHOWN_ROWS: usize = 5;
const FORMATS: &str = "CSV, Excel, JSON or JSON Lines with the columns question and answer, or questions and answers on alternate lines. It may be gzipped.";

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    page(&app, account, &study, query, Ok(None)).await
}

pub async fn load(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Upload { fields, file }: Upload,
) -> Reply {
    let (engine, caller, name) = (&app.engine, account.caller(), fields.optional("name"));
    authorize(engine, caller, &study, Role::Researcher).await?;
    if fields.get("reset").is_some() && !fields.is_confirmed() {
        let question = Question {
            heading: "Go back to the study’s own questions?".into(),
            consequence: "To use the loaded ones again, you would need their file.".into(),
            yes: "Go back to them",
            back: format!("/studies/{study}/data"),
        };
        return question.ask(account, fields);
    }
    let outcome = async {
        let bytes = match (fields.get("reset"), file, fields.optional("url")) {
            (Some(_), ..) => {
                return data::unload(engine, caller, &study, name).await.map(|()| None);
            }
            (_, Some(bytes), _) => bytes,
            (_, _, Some(url)) => data::download(caller, &url).await?,
            _ => return Err(Error::Invalid("Choose a file.".into())),
        };
        data::load(engine, caller, &study, bytes, Options { name, sheet: fields.optional("sheet") })
            .await
            .map(Some)
    };
    let outcome = outcome.await.map_err(Problem::from);
    page(&app, account, &study, fields, outcome).await
}

fn state_of(set: &DataSet) -> String {
    let size = count(thousands(set.rows().len() as u64), "question");
    match &set.loaded {
        Some(loaded) => format!("{size}, loaded from a file (hash {}).", &loaded.hash[..12]),
        None => format!("{size}, which came with the study."),
    }
}

/// For the Design page.
pub fn summary(study: &Study) -> AnyView {
    let names = study.definition.loadable_data();
    let lines: Vec<String> = names
        .iter()
        .map(|&name| format!("The set “{name}” has {}", state_of(&study.definition.data[name])))
        .collect();
    (!names.is_empty()).then(|| view! {
        <div class="figure-title"><h2>"Data"</h2><a class="button small" href=format!("/studies/{}/data", study.name)>"Load a data set"</a></div>
        <p>{lines.join(" ")}</p>
    }).into_any()
}

async fn page(
    app: &App,
    account: Account,
    study: &str,
    fields: Fields,
    outcome: Result<Option<Report>, Problem>,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), study, Role::Researcher).await?;
    let (shown, is_admin) = (study.clone(), account.caller().require(Role::Admin).is_ok());
    let problem = outcome.as_ref().err().cloned();
    let body = move || {
        let names = shown.definition.loadable_data();
        let chosen =
            names.iter().find(|&&name| fields.get("name") == Some(name)).or(names.first()).copied();
        let links = names
            .iter()
            .map(|&name| (format!("?name={name}"), name.to_owned(), Some(name) == chosen));
        view! {
            {problem_notice(outcome.as_ref().err().cloned())}
            {outcome.ok().flatten().map(report)}
            {names.is_empty().then(|| view! { <p>"This study draws from no data set. Its study file can declare one."</p> })}
            {(names.len() > 1).then(|| switch("Data set", links.collect()))}
            {chosen.map(|name| section(name, &shown.definition.data[name], &fields, is_admin))}
        }
    };
    study_page(account, &study, Step::Design, body).status_of(problem.as_ref()).reply()
}

fn report(report: Report) -> AnyView {
    let size = count(thousands(report.rows as u64), "question");
    view! {
        <p class="notice good" role="status">{if report.is_new { format!("Loaded {size}.") } else { format!("These {size} were loaded already.") }}</p>
        {report.remarks.into_iter().map(|remark| view! { <p class="notice warning">{remark}</p> }).collect_view()}
    }.into_any()
}

fn section(name: &str, set: &DataSet, fields: &Fields, is_admin: bool) -> AnyView {
    let first = set.rows().iter().take(SHOWN_ROWS).map(|found| {
        row(found.answer.clone(), [view! { <span class="wraps">{found.question.clone()}</span> }])
    });
    view! {
        <h2>{format!("The data set “{name}”")}</h2>
        <p>{format!("{} It has {}", set.description, state_of(set))}</p>
        <form class="card" method="post" enctype="multipart/form-data">
            {once()}
            {hidden("name", name)}
            {file_field("File", ".csv,.tsv,.txt,.json,.jsonl,.xlsx,.gz", FORMATS)}
            {is_admin.then(|| view! { <Field name="url" label="Or its address" kind="url" value=fields.text("url") /> })}
            <Field name="sheet" label="Sheet" value=fields.text("sheet") hint="Only for a workbook that has several." />
            <div class="actions">
                <button class="primary">"Load it"</button>
                {set.loaded.is_some().then(|| view! { <button name="reset" value="true">"Go back to the study’s own"</button> })}
            </div>
            <p class="hint">"Once a study has attempts, this makes a new version. Earlier answers keep their questions."</p>
        </form>
        <h2>"Its first rows"</h2>
        {table(&format!("The first rows of {name}"), ["Answer", "Question"], first.collect())}
    }.into_any()
}
