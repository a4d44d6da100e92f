//! Checking completion codes, and what Prolific needs.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::recruiting::credit::{self, Checked, Validity};
use engine::recruiting::prolific;
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{CollectTab, TextArea, once, row, shareable, table};
use crate::web::{App, Fields, Reply, Segments, Staff, attachment};

pub async fn check(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    let checked =
        credit::check(&app.engine, account.caller(), &study, &fields.text("codes")).await?;
    if fields.get("download").is_some() {
        return attachment(&format!("{study}-codes.csv"), "text/csv", credit::as_csv(&checked)?);
    }
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let body = move |study: &Study| {
        let valid = checked.iter().filter(|found| found.validity == Validity::Valid).count();
        let heading = format!("Valid codes: {valid} of {}", checked.len());
        let rows = checked.into_iter().map(|Checked { line, handed_in, code, validity }| {
            let (class, verdict) = match validity {
                Validity::Valid => ("badge good", "Valid".to_owned()),
                Validity::Repeats(first) => ("badge warning", format!("The same as line {first}")),
                Validity::Invalid => ("badge error", "Not a code of this study".to_owned()),
            };
            row(
                line.to_string(),
                [
                    handed_in.into_any(),
                    code.unwrap_or_default().into_any(),
                    view! { <span class=class>{verdict}</span> }.into_any(),
                ],
            )
        });
        view! {
            <h2>{heading}</h2>
            {table("Codes", ["Line", "Handed in", "Code", "Verdict"], rows.collect())}
            <div class="card narrow-card">{codes_form(study, fields.text("codes"))}</div>
        }
        .into_any()
    };
    CollectTab::Recruiting.page(account, &study, body).reply()
}

pub async fn prolific_submissions(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let table = prolific::submissions(&app.engine, account.caller(), &study).await?;
    attachment(&format!("{study}-prolific.csv"), "text/csv", table)
}

fn codes_form(study: &Study, text: String) -> AnyView {
    view! {
        <form method="post" action=format!("/studies/{}/codes", study.name)>
            {once()}
            <TextArea name="codes" label="Codes that were handed in" text rows=4 hint="With or without names, and any number to a line." />
            <div class="actions"><button>"Check the codes"</button><button name="download" value="csv">"Download the verdicts"</button></div>
        </form>
    }
    .into_any()
}

pub fn sections(study: &Study, origin: &str) -> AnyView {
    view! {
        {study.recruiting.gives_completion_codes.then(|| view! {
            <section class="card"><h2>"Completion codes"</h2>{codes_form(study, String::new())}</section>
        })}
        {study.recruiting.prolific_code.is_some().then(|| view! {
            <section class="card">
                <h2>"Prolific"</h2>
                <p class="muted">"Give Prolific this as the study’s address. Its ids are stored, so say so in your consent text."</p>
                {shareable(format!("{origin}/s/{}?{}", study.name, prolific::query_template()))}
                <div class="actions"><a class="button" href=format!("/studies/{}/prolific.csv", study.name)>"Download the submissions"</a></div>
            </section>
        })}
    }
    .into_any()
}
