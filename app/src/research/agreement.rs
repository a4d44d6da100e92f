//! How far the graders agree.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::agreement::{self, Agreement, Leniency, Measures};
use engine::export::TableName;
use engine::quiz::Level;
use engine::results::View;
use engine::stats::{Estimate, Measure};
use engine::studies::Study;
use leptos::prelude::*;

use super::results::downloads::table_list;
use crate::components::{GradeTab, interval, link, number, percentage, row, table};
use crate::web::{App, Reply, Segments, Staff};

pub const MEASURES: [&str; 5] = ["n", "Exact", "α ordinal", "α interval", "Weighted κ"];

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let agreement = agreement::agreement(&app.engine, account.caller(), &study.name).await?;
    GradeTab::Agreement.page(account, &study, move |study| page(study, &agreement)).reply()
}

fn page(study: &Study, agreement: &Agreement) -> AnyView {
    if agreement.pairs.is_empty() {
        return view! {
            <h2>"No answer has two grades yet"</h2>
            <p>
                "Agreement is measured on answers that two people graded independently. "
                {link(GradeTab::Progress.path(&study.name), "Invite a second grader, or raise the share that is marked twice.")}
            </p>
        }
        .into_any();
    }
    let name = |level: &str| study.definition.level_name(level);
    let levels = agreement.levels.iter().map(|level| (name(&level.level), &level.score));
    let axes: Vec<_> = agreement
        .levels
        .iter()
        .filter(|level| level.level != Level::ALL)
        .flat_map(|level| {
            level.axes.iter().map(|(axis, measures)| (format!("{}: {axis}", level.level), measures))
        })
        .collect();
    let pairs = agreement.pairs.iter().map(|(names, measures)| (names.join(" and "), measures));
    let graders = agreement.graders.iter().map(grader_row).collect();
    view! {
        <h2>"By level"</h2>
        <p class="muted">
            "n counts the answers with two or more independent grades; identical answers count once, and adjudications not at all. "
            "Krippendorff’s α and Cohen’s κ are 1 for perfect agreement and 0 for chance, and unsteady when n is small."
        </p>
        {measure_table("Level", levels.collect())}
        {(!axes.is_empty()).then(|| view! { <h2>"By axis"</h2> {measure_table("Axis", axes)} })}
        {(agreement.pairs.len() > 1).then(|| view! { <h2>"By pair of graders"</h2> {measure_table("Graders", pairs.collect())} })}
        <h2>"Leniency"</h2>
        <p class="muted">"A grader’s score minus the others’ on the same answers, in points. Above 0 is more generous."</p>
        {table("Leniency", ["Grader", "Graded", "Also by another", "Leniency (95% interval)"], graders)}
        <h2>"Downloads"</h2>
        {table_list(&study.name, &View::default(), [TableName::Agreement, TableName::Graders, TableName::Grades])}
    }
    .into_any()
}

/// Under the table, each reason for a missing value is given once.
fn measure_table(subject: &'static str, rows: Vec<(String, &Measures)>) -> AnyView {
    let notes = notes(rows.iter().map(|(_, measures)| *measures));
    let rows =
        rows.into_iter().map(|(name, measures)| row(name, measure_cells(measures))).collect();
    view! {
        {table(&format!("Agreement by {}", subject.to_lowercase()), [subject].into_iter().chain(MEASURES), rows)}
        {notes}
    }
    .into_any()
}

pub fn notes<'a>(rows: impl Iterator<Item = &'a Measures>) -> AnyView {
    let notes: std::collections::BTreeSet<&str> = rows.filter_map(Measures::note).collect();
    notes
        .into_iter()
        .map(|note| view! { <p class="hint">"Where there is a dash: " {note}</p> })
        .collect_view()
        .into_any()
}

pub fn measure_cells(measures: &Measures) -> [String; 5] {
    let shown = |measure: Option<Measure>, format: fn(f64) -> String| {
        measure.and_then(Measure::ok).map_or("–".to_owned(), format)
    };
    [
        measures.n.to_string(),
        shown(Some(measures.exact), percentage),
        shown(Some(measures.alpha_ordinal), three_decimals),
        shown(Some(measures.alpha_interval), three_decimals),
        shown(measures.kappa, three_decimals),
    ]
}

fn three_decimals(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000").replace('-', "−")
}

pub fn with_interval(estimate: Option<Estimate>) -> String {
    estimate.map_or("–".to_owned(), |estimate| {
        format!("{} ({})", number(estimate.value), interval(estimate))
    })
}

fn grader_row(grader: &Leniency) -> AnyView {
    row(
        grader.grader.clone(),
        [grader.graded.to_string(), grader.compared.to_string(), with_interval(grader.estimate)],
    )
}
