//! All of the results as one file, which loads nothing and runs nothing.

use std::sync::Arc;

use engine::access::Permit;
use engine::quiz::Level;
use engine::results::{Comparison, Results};
use engine::{activity, time};
use leptos::prelude::*;

use super::Looking;
use super::comparisons::matrices;
use super::counted::who_was_counted;
use super::figures::all_figures;
use super::hypotheses::sections;
use super::questions::questions;
use super::scores::level_tables;
use super::test_table::{TestTable, key};
use crate::components::Notice;
use crate::files::attachment;
use app::web::{Html, Reply, html};

const STYLE: &str = concat!(
    include_str!("../../../../style/base.css"),
    include_str!("../../../../style/forms.css"),
    include_str!("../../../../style/figures.css"),
    include_str!("../../../../style/staff.css"),
);

pub(super) async fn download(Looking { permit, results }: Looking) -> Reply {
    let html = report(&permit, &results).await?;
    attachment(&format!("{}-report.html", results.study.name), "text/html; charset=utf-8", html)
}

pub async fn report(permit: &Permit, results: &Arc<Results>) -> engine::Result<String> {
    let made = format!(
        "Made by Grasp {} on {}.",
        env!("CARGO_PKG_VERSION"),
        time::readable(permit.engine.now())
    );
    let methods = results.methods(permit).await?;
    activity::note_export(permit, "the report").await?;
    results.compute(|results| document(results, made, methods).to_html()).await
}

fn document(results: &Results, made: String, methods: String) -> Html {
    let tests = results.tests();
    let exploratory = Vec::<&Comparison>::from_iter(&tests.exploratory);
    let title = results.study.definition.title.as_str();
    let body = html! {
        <h1>{title}</h1>
        <p class="muted">{made}</p>
        <Notice tone="warning" text=results.caveats() />
        <h2>"Methods"</h2>
        <p class="lead">{methods}</p>
        {sections(results, &tests.findings, true)}
        {level_tables(results, false)}
        {all_figures(results, false)}
        <h2>"Exploratory: populations against each other, over all levels"</h2>
        {matrices(results, &tests, Level::ALL, false)}
        <details>
            <summary>"Every exploratory test, corrected within its population or pair"</summary>
            <TestTable results label="Exploratory tests".to_owned() rows=&exploratory is_detailed=true />
        </details>
        {key(results)}
        {questions(results, false)}
        {who_was_counted(results, &results.sensitivity())}
    };
    html! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title}</title>
                <style inner_html=STYLE></style>
            </head>
            <body class="wide report"><main>{body}</main></body>
        </html>
    }
}
