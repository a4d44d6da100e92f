//! Each pair of populations, level by level.

use engine::quiz::Study;
use engine::results::Comparison;
use engine::stats::Estimate;
use leptos::prelude::*;

use super::level_chart::percent;
use super::level_table::provisional_mark;
use crate::components::{interval, level_name, number, row, table};

pub fn differences(study: &Study, comparisons: &[&Comparison], scope: &str) -> AnyView {
    let pairs = comparisons
        .chunk_by(|a, b| (&a.population_a, &a.population_b) == (&b.population_a, &b.population_b));
    view! {
        <p class="muted">
            "The first population’s mean minus the second’s. These comparisons are exploratory, and an interval that holds 0 "
            "does not show that two populations are equal."
        </p>
        {pairs.enumerate().map(|(index, rows)| pair(study, rows, scope, index == 0)).collect_view()}
        <p class="hint">
            "Intervals combine the two bounded intervals (MOVER). p is from a permutation test of Welch’s t, "
            "with Holm’s correction over a pair’s levels; a group of one has none."
        </p>
    }
    .into_any()
}

fn pair(study: &Study, rows: &[&Comparison], scope: &str, is_open: bool) -> AnyView {
    let title = format!("{} − {}", rows[0].population_a, rows[0].population_b);
    let (lowest, highest) = study.score_range();
    let level_row = |comparison: &&Comparison| {
        let cells = [
            (number(comparison.difference.value), provisional_mark(comparison.is_provisional))
                .into_any(),
            interval(comparison.difference).into_any(),
            interval_line(comparison.difference, highest.to_f64() - lowest.to_f64()),
            format!("{} and {}", comparison.n_a, comparison.n_b).into_any(),
            p_value(comparison.p_holm).into_any(),
        ];
        row(level_name(study, &comparison.level), cells)
    };
    let unlike: Vec<&str> =
        rows.iter().filter(|row| !row.same_questions).map(|row| row.level.as_str()).collect();
    let columns = ["Level", "Difference", "95% interval", "Against 0", "n", "p (Holm)"];
    let table = table(&format!("{title}{scope}"), columns, rows.iter().map(level_row).collect());
    view! {
        <details class="ruled" open=is_open>
            <summary><strong>{title}</strong></summary>
            {table}
            {(!unlike.is_empty()).then(|| view! {
                <p class="hint">{format!("The two were not scored on the same questions at these levels: {}.", unlike.join(", "))}</p>
            })}
        </details>
    }
    .into_any()
}

fn interval_line(estimate: Estimate, span: f64) -> AnyView {
    let x = |value: f64| percent(50.0 + 50.0 * (value / span).clamp(-1.0, 1.0));
    view! {
        <svg class="interval-line" width="180" height="20" aria-hidden="true">
            <line class="zero" x1="50%" x2="50%" y1="-8" y2="28" />
            <line x1=x(estimate.low) x2=x(estimate.high) y1="10" y2="10" />
            <circle cx=x(estimate.value) cy="10" r="4" />
        </svg>
    }
    .into_any()
}

fn p_value(p: Option<f64>) -> String {
    match p {
        None => "–".to_owned(),
        Some(p) if p < 0.001 => "< 0.001".to_owned(),
        Some(p) => format!("{p:.3}"),
    }
}
