//! The population × level table.

use engine::export::TableName;
use engine::results::{Cell, Chart, FigureName, Results};
use leptos::prelude::*;

use super::comparisons::hypothesis;
use super::downloads::table_list;
use super::figures::figure_view;
use super::{Looking, address, provisional_mark, scope};
use crate::components::{interval, number, row, table};
use crate::web::Reply;

pub async fn show(looking: Looking) -> Reply {
    let results = &looking.results;
    let definition = &results.study.definition;
    let is_experiment = (definition.paired_conditions || !definition.charts.is_empty())
        && results.view.by.is_empty();
    let (charts, tests) = results
        .compute(move |results| {
            (opening_charts(results, is_experiment), is_experiment.then(|| results.tests()))
        })
        .await?;
    looking.page("results", move |results| {
        view! {
            {charts.into_iter().map(|(name, chart)| figure_view(results, &name, chart, true)).collect_view()}
            {tests.map(|tests| tests.findings.iter().map(|finding| hypothesis(results, finding, &tests, false)).collect_view())}
            {level_tables(results, true)}
            {table_list(&results.study.name, &results.view, [TableName::Levels, TableName::Wide])}
        }
        .into_any()
    })
}

/// The study's own that have something to show, or else the means.
fn opening_charts(results: &Results, is_experiment: bool) -> Vec<(String, Chart)> {
    let own = &results.study.definition.charts;
    let named = |name: &str| (name.to_owned(), results.chart(name));
    let drawn: Vec<_> = own
        .iter()
        .map(|plan| named(&plan.id))
        .filter(|(_, chart)| matches!(chart, Chart::Drawn(_)))
        .collect();
    let usual =
        if is_experiment && own.is_empty() { FigureName::ByCondition } else { FigureName::Means };
    if drawn.is_empty() { vec![named(usual.word())] } else { drawn }
}

/// One for each value of the split.
pub fn level_tables(results: &Results, has_links: bool) -> AnyView {
    let tables = results
        .cells
        .chunk_by(|a, b| a.split == b.split)
        .map(|cells| level_table(results, cells, has_links));
    view! {
        {tables.collect_view()}
        <p class="hint">{format!(
            "Mean score out of {}, with its 95% interval (method: {}); n counts {}s. {} \
             Ungraded, failed and unreached answers are left out, and counted in the cell.{}",
            results.study.definition.score_range().1,
            results.view.interval.word(),
            results.unit(),
            results.skips(),
            if has_links { " Each mean leads to its answers." } else { "" },
        )}</p>
    }
    .into_any()
}

fn level_table(results: &Results, cells: &[Cell], has_links: bool) -> AnyView {
    let (mut levels, mut populations) = (results.levels(), results.populations());
    levels.sort_by_key(|level| level.is_pooled);
    populations.retain(|population| cells.iter().any(|cell| cell.population == *population));
    let rows = levels.iter().map(|level| {
        let shown = populations.iter().map(|population| {
            match cells
                .iter()
                .find(|cell| cell.population == *population && cell.level == level.level)
            {
                Some(cell) => cell_view(cell, has_links.then(|| answers_address(results, cell))),
                None => view! { <span class="muted">"not asked"</span> }.into_any(),
            }
        });
        row(results.study.definition.level_name(&level.level), shown)
    });
    let title = format!("Table of scores{}", scope(results, &cells[0].split));
    let table =
        table(&title, ["Level"].into_iter().chain(populations.iter().copied()), rows.collect());
    view! { <h2>{title}</h2> <div class="level-table">{table}</div> }.into_any()
}

fn answers_address(results: &Results, cell: &Cell) -> String {
    let mut place = vec![("population", cell.population.clone()), ("level", cell.level.clone())];
    place.extend(cell.split.iter().map(|value| ("split", value.clone())));
    address(&results.study.name, "results/answers", &results.view, &place)
}

pub fn cell_view(cell: &Cell, href: Option<String>) -> AnyView {
    let left_out = cell.left_out;
    let counts = [
        (cell.judged, "by a model judge"),
        (cell.old_rubric, "under an earlier rubric"),
        (left_out.ungraded, "ungraded"),
        (left_out.failed, "failed"),
        (left_out.not_reached, "not reached"),
        (left_out.not_asked, "not asked"),
    ];
    let beside: String = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!(", {count} {why}"))
        .collect();
    let mean = view! { <strong>{cell.mean.map_or("–".to_owned(), number)}</strong> };
    view! {
        {match href {
            Some(href) => view! { <a href=href>{mean}</a> }.into_any(),
            None => mean.into_any(),
        }}
        {provisional_mark(cell.is_provisional())}
        {cell.interval.map(|found| view! { " " <span class="interval">{interval(found)}</span> })}
        " "
        <small>{format!("n = {}{beside}", cell.n)}</small>
    }
    .into_any()
}
