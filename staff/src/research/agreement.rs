//! How far the graders agree.

use std::collections::BTreeSet;

use engine::access::Permit;
use engine::agreement::{self, Agreement, Leniency, LevelAgreement, Measures};
use engine::export::TableName;
use engine::model::Study;
use engine::quiz::Level;
use engine::results::View;
use engine::stats::{Estimate, Measure};
use leptos::prelude::*;

use super::results::downloads::table_list;
use crate::components::{Tab, Table, decimals, interval, link, number, or_dash, percentage, row};
use app::web::{Html, Reply, html, rendered};

pub const MEASURES: [&str; 5] = ["n", "Exact", "α ordinal", "α interval", "Weighted κ"];

pub async fn show(permit: Permit) -> Reply {
    let agreement = agreement::agreement(&permit).await?;
    Tab::Agreement.page(&permit, body(&permit.study, &agreement)).reply()
}

fn body(study: &Study, agreement: &Agreement) -> Html {
    if agreement.pairs.is_empty() {
        let remedy = "Invite a second grader, or raise the share that is marked twice.";
        return html! {
            <h2>"No answer has two grades yet"</h2>
            <p>
                "Agreement is measured on answers that two people graded independently. "
                {link(Tab::Progress.path(study), remedy)}
            </p>
        };
    }
    let mut axes = Vec::new();
    for level in agreement.levels.iter().filter(|level| level.level != Level::ALL) {
        axes.extend(
            level
                .axes
                .iter()
                .map(|(axis, measures)| (format!("{}: {axis}", level.level), measures)),
        );
    }
    let pairs = agreement.pairs.iter().map(|(names, measures)| (names.join(" and "), measures));
    html! {
        <h2>"By level"</h2>
        <p class="muted">
            "n counts the answers with two or more independent grades; identical answers count once, "
            "and adjudications not at all. Krippendorff’s α and Cohen’s κ are 1 for perfect agreement "
            "and 0 for chance, and unsteady when n is small. Easy questions beside hard ones raise them, so report "
            "α within questions."
        </p>
        {level_table(study, agreement)}
        {(!axes.is_empty()).then(|| html! { <h2>"By axis"</h2> {measure_table("Axis", axes)} })}
        {(agreement.pairs.len() > 1).then(|| html! {
            <h2>"By pair of graders"</h2>
            {measure_table("Graders", pairs.collect())}
        })}
        <h2>"Leniency"</h2>
        <p class="muted">
            "A grader’s score minus the others’ on the same answers, in points. Above 0 is more generous."
        </p>
        <Table label="Leniency" columns=&["Grader", "Graded", "Also by another", "Leniency (95% interval)"]
            rows=agreement.graders.iter().map(grader_row).collect() />
        <h2>"Downloads"</h2>
        {table_list(study, &View::default(), &[TableName::Agreement, TableName::Graders, TableName::Grades])}
    }
}

fn level_table(study: &Study, agreement: &Agreement) -> Html {
    let level_row = |found: &LevelAgreement| {
        let cells =
            [with_interval(found.within.ok())].into_iter().chain(measure_cells(&found.score));
        row(study.definition.level_name(&found.level), cells)
    };
    let columns = [&["Level", "α within questions (95% interval)"], &MEASURES[..]].concat();
    html! {
        <Table label="Agreement by level" columns=&columns rows=agreement.levels.iter().map(level_row).collect() />
        {notes(agreement.levels.iter().map(|found| &found.score))}
    }
}

fn measure_table(subject: &str, rows: Vec<(String, &Measures)>) -> Html {
    let notes = notes(rows.iter().map(|(_, measures)| *measures));
    let rows =
        rows.into_iter().map(|(name, measures)| row(name, measure_cells(measures))).collect();
    let columns = [&[subject], &MEASURES[..]].concat();
    html! { <Table label=format!("Agreement by {}", subject.to_lowercase()) columns=&columns rows /> {notes} }
}

/// Each reason for a missing value, once.
pub fn notes<'a>(rows: impl Iterator<Item = &'a Measures>) -> Html {
    let notes: BTreeSet<&str> = rows.filter_map(Measures::note).collect();
    let note = |note: &str| html! { <p class="hint">"Where there is a dash: " {note}</p> };
    rendered(notes.into_iter().map(note).collect_view())
}

pub fn measure_cells(measures: &Measures) -> [String; 5] {
    [
        measures.n.to_string(),
        or_dash(measures.exact.ok(), percentage),
        or_dash(measures.alpha_ordinal.ok(), three_decimals),
        or_dash(measures.alpha_interval.ok(), three_decimals),
        or_dash(measures.kappa.and_then(Measure::ok), three_decimals),
    ]
}

fn three_decimals(value: f64) -> String {
    decimals(value, 3)
}

pub fn with_interval(estimate: Option<Estimate>) -> String {
    or_dash(estimate, |estimate| format!("{} ({})", number(estimate.value), interval(estimate)))
}

fn grader_row(grader: &Leniency) -> Html {
    let cells =
        [grader.graded.to_string(), grader.compared.to_string(), with_interval(grader.estimate)];
    row(grader.grader.as_str(), cells)
}
