//! Checking completion codes, and what Prolific needs.

use engine::access::Permit;
use engine::export;
use engine::model::Study;
use engine::recruiting::credit::{self, CheckedCode, Validity};
use engine::recruiting::prolific;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{Badge, Once, Shareable, Tab, Table, TextArea, row};
use crate::files::attachment;
use app::web::{Form, Html, Reply, Sent, html, paths, rendered};

#[derive(Deserialize)]
pub struct HandedIn {
    #[serde(default)]
    codes: String,
    #[serde(default)]
    download: Sent,
}

pub async fn check(permit: Permit, form: Form<HandedIn>) -> Reply {
    let (study, HandedIn { codes, download }) = (&permit.study, form.value?);
    let checked = credit::check(&permit, &codes).await?;
    if download.0 {
        return attachment(
            &format!("{}-codes.csv", study.name),
            "text/csv",
            export::completion_codes(&checked)?,
        );
    }
    let valid = checked.iter().filter(|found| found.validity == Validity::Valid).count();
    let body = html! {
        <h2>{format!("Valid codes: {valid} of {}", checked.len())}</h2>
        <Table label="Codes" columns=&["Line", "Handed in", "Code", "Verdict"]
            rows=checked.into_iter().map(code_row).collect() />
        <div class="card narrow-card">{codes_form(study, &codes)}</div>
    };
    Tab::Recruiting.page(&permit, body).reply()
}

pub async fn prolific_submissions(permit: Permit) -> Reply {
    attachment(
        &format!("{}-prolific.csv", permit.study.name),
        "text/csv",
        prolific::submissions(&permit).await?,
    )
}

fn code_row(CheckedCode { line, handed_in, code, validity }: CheckedCode) -> Html {
    let (tone, text) = match validity {
        Validity::Valid => ("good", "Valid".to_owned()),
        Validity::Repeats(first) => ("warning", format!("The same as line {first}")),
        Validity::Invalid => ("error", "Not a code of this study".to_owned()),
    };
    row(line.to_string(), [rendered(handed_in), rendered(code), html! { <Badge text tone /> }])
}

fn codes_form(study: &Study, text: &str) -> Html {
    html! {
        <form method="post" action=paths::Codes::to(&study.name)>
            <Once />
            <TextArea name="codes" label="Codes that were handed in" text rows=4
                hint="With or without names, and any number to a line." />
            <div class="actions">
                <button>"Check the codes"</button>
                <button name="download" value="csv">"Download the verdicts"</button>
            </div>
        </form>
    }
}

pub fn sections(study: &Study, origin: &str) -> Html {
    html! {
        {study.recruiting.gives_completion_codes.then(|| html! {
            <section class="card"><h2>"Completion codes"</h2>{codes_form(study, "")}</section>
        })}
        {study.recruiting.prolific_code.is_some().then(|| html! {
            <section class="card">
                <h2>"Prolific"</h2>
                <p class="muted">
                    "Give Prolific this as the study’s address. Its ids are stored, so say so in your consent text."
                </p>
                <Shareable url=format!("{origin}/s/{}?{}", study.name, prolific::query_template()) />
                <div class="actions">
                    <a class="button" href=paths::Prolific::to(&study.name)>"Download the submissions"</a>
                </div>
            </section>
        })}
    }
}
