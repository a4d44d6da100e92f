//! The population × level table.

use engine::Word;
use engine::export::TableName;
use engine::results::{Cell, Drawing, FigureName, Results};
use leptos::prelude::*;

use super::answers::answers_address;
use super::comparisons::hypotheses;
use super::downloads::table_list;
use super::figures::figure_view;
use super::{Looking, provisional_mark, scope};
use crate::components::{Step, Table, interval, number, or_dash, row};
use app::web::{Html, Reply, html};

pub async fn show(looking: Looking) -> Reply {
    let results = &looking.results;
    let opening = results.compute(opening).await?;
    looking.page(Step::Results.path(&results.study), || {
        html! {
            {opening}
            {level_tables(results, true)}
            {table_list(&results.study, &results.view, &[TableName::Levels, TableName::Wide])}
        }
    })
}

/// The study's own charts that have something to show, or else the means. An experiment has its tests, too.
fn opening(results: &Results) -> Html {
    let definition = &results.study.definition;
    let own = &definition.charts;
    let is_experiment =
        (definition.paired_conditions || !own.is_empty()) && results.view.by.is_empty();
    let mut drawn =
        Vec::from_iter(own.iter().map(|plan| (plan.id.as_str(), results.chart(&plan.id))));
    drawn.retain(|(_, drawing)| matches!(drawing, Drawing::Drawn(_)));
    if drawn.is_empty() {
        let usual = if is_experiment && own.is_empty() {
            FigureName::ByCondition
        } else {
            FigureName::Means
        };
        drawn.push((usual.word(), results.chart(usual.word())));
    }
    html! {
        {drawn.into_iter().map(|(name, drawing)| figure_view(results, name, drawing, true)).collect_view()}
        {is_experiment.then(|| hypotheses(results, &results.tests(), false))}
    }
}

/// One for each value of the split.
pub fn level_tables(results: &Results, has_links: bool) -> Html {
    let splits = results.cells.chunk_by(|a, b| a.split == b.split);
    let method = format!(
        "Mean score out of {}, with its 95% interval (method: {}); n counts {}s. {} Ungraded, \
         failed and unreached answers are left out, and counted in the cell.",
        results.study.definition.score_range().1,
        results.view.interval.word(),
        results.unit(),
        results.skips(),
    );
    html! {
        {splits.map(|cells| level_table(results, cells, has_links)).collect_view()}
        <p class="hint">{method} {has_links.then_some(" Each mean leads to its answers.")}</p>
    }
}

fn level_table(results: &Results, cells: &[Cell], has_links: bool) -> Html {
    let (mut levels, mut populations) = (results.levels(), results.populations());
    levels.sort_by_key(|level| level.is_pooled);
    populations.retain(|population| cells.iter().any(|cell| cell.population == *population));
    let cell_at = |level: &str, population: &str| match cells
        .iter()
        .find(|cell| cell.population == population && cell.level == level)
    {
        Some(cell) => cell_view(cell, has_links.then(|| answers_address(results, cell, 0))),
        None => html! { <span class="muted">"not asked"</span> },
    };
    let rows = levels.iter().map(|Cell { level, .. }| {
        row(
            results.study.definition.level_name(level),
            populations.iter().map(|name| cell_at(level, name)),
        )
    });
    let label = format!("Table of scores{}", scope(results, &cells[0].split));
    let columns = [&["Level"], &populations[..]].concat();
    html! {
        <h2>{label.as_str()}</h2>
        <div class="level-table"><Table label=&label columns=&columns rows=rows.collect() /></div>
    }
}

pub fn cell_view(cell: &Cell, href: Option<String>) -> Html {
    let left_out = cell.left_out;
    let counts = [
        (cell.judged, "by a model judge"),
        (cell.old_rubric, "under an earlier rubric or key"),
        (cell.under_review, "under review"),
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
    let mean = html! { <strong>{or_dash(cell.mean, number)}</strong> };
    html! {
        {match href {
            Some(href) => html! { <a href=href>{mean}</a> },
            None => mean,
        }}
        {provisional_mark(cell.is_provisional())}
        {cell.interval.map(|found| html! { " " <span class="interval">{interval(found)}</span> })}
        " "
        <small>{format!("n = {}{beside}", cell.n)}</small>
    }
}
