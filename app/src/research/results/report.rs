//! All of the results as one file, which loads nothing and runs nothing.

use std::sync::Arc;

use axum::extract::State;
use engine::Engine;
use engine::results::Results;
use leptos::prelude::*;

use super::Looking;
use super::comparisons::all_tests;
use super::counted::who_was_counted;
use super::figures::{all_charts, figure_view};
use super::scores::level_tables;
use crate::web::{App, Reply, attachment};

const STYLE: &str = concat!(
    include_str!("../../../../style/base.css"),
    include_str!("../../../../style/forms.css"),
    include_str!("../../../../style/figures.css"),
    include_str!("../../../../style/staff.css"),
);

pub(super) async fn download(State(app): State<App>, Looking { results, .. }: Looking) -> Reply {
    let html = report(&app.engine, &results).await?;
    attachment(&format!("{}-report.html", results.study.name), "text/html; charset=utf-8", html)
}

pub async fn report(engine: &Engine, results: &Arc<Results>) -> engine::Result<String> {
    let made = format!(
        "Made by Grasp {} on {}.",
        env!("CARGO_PKG_VERSION"),
        engine::time::readable(engine.now())
    );
    results.compute(|results| document(results, made).to_html()).await
}

fn document(results: &Results, made: String) -> AnyView {
    let (title, caveats) = (&results.study.definition.title, results.caveats());
    let figures = all_charts(results)
        .into_iter()
        .map(|(name, chart)| figure_view(results, &name, chart, false));
    let body = view! {
        <h1>{title.clone()}</h1>
        <p class="muted">{made}</p>
        {(!caveats.is_empty()).then(|| view! { <p class="notice warning">{caveats}</p> })}
        <h2>"Methods"</h2>
        <p class="lead">{results.methods()}</p>
        {level_tables(results, false)}
        {figures.collect_view()}
        {all_tests(results, &results.tests(), true)}
        {who_was_counted(results, &results.sensitivity(), false)}
    }
    .into_any();
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <title>{title.clone()}</title>
                <style inner_html=STYLE></style>
            </head>
            <body class="wide report"><main>{body}</main></body>
        </html>
    }
    .into_any()
}
