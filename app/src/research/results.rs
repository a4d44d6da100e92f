use axum::extract::State;
use engine::export::TableName;
use engine::quiz::Level;
use engine::results::{self, Cell, Comparison, Headcount, Results};
use leptos::prelude::*;

use super::differences::differences;
use super::downloads::download_list;
use super::level_chart::level_chart;
use super::level_table::{Grid, level_table};
use crate::components::{GradeTab, Step, count, link, row, study_page, table};
use crate::web::{App, Query, Reply, Segments, Staff};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    let results = results::results(&app.engine, account.caller(), &study, &query.all("by")).await?;
    let comparisons = results::compare(&results.cells).await?;
    study_page(account, &results.study.clone(), Step::Results, move || page(&results, &comparisons))
        .reply()
}

fn page(results: &Results, comparisons: &[Comparison]) -> AnyView {
    if results.headcounts.is_empty() {
        return view! {
            <h2>"No answers yet"</h2>
            <p>"The table appears here once a student or a model has answered."</p>
            <a class="button primary" href=Step::Collect.path(&results.study.name)>"Collect answers"</a>
        }
        .into_any();
    }
    let sections = results
        .cells
        .chunk_by(|a, b| a.split == b.split)
        .map(|cells| section(results, cells, comparisons));
    view! {
        {split_switch(results)}
        {caveats(results)}
        {sections.collect_view()}
        <h2>"Who was counted"</h2>
        {headcounts(results)}
        <h2>"Downloads"</h2>
        {downloads(results)}
    }
    .into_any()
}

fn split_switch(results: &Results) -> AnyView {
    let here = Step::Results.path(&results.study.name);
    let option = |href: String, label: String, is_current: bool| view! { <a href=href aria-current=is_current.then_some("true")>{label}</a> };
    let splits = results.study.definition.conditions.keys().map(|name| {
        option(format!("{here}?by={name}"), format!("By {name}"), results.by.contains(name))
    });
    view! {
        <nav class="switch" aria-label="Split the results">
            {option(here.clone(), "Together".into(), results.by.is_empty())}
            {splits.collect_view()}
        </nav>
    }
    .into_any()
}

fn caveats(results: &Results) -> AnyView {
    let total = |part: fn(&Cell) -> usize| -> usize {
        results.cells.iter().filter(|cell| cell.level == Level::ALL).map(part).sum()
    };
    let (ungraded, judged, old_rubric) = (
        total(|cell| cell.left_out.ungraded),
        total(|cell| cell.judged),
        total(|cell| cell.old_rubric),
    );
    let versions: Vec<String> = results.versions.iter().map(i64::to_string).collect();
    view! {
        {(ungraded > 0).then(|| view! {
            <p class="notice">
                <strong>"Provisional. "</strong>
                {format!("With {} not yet graded, the numbers marked † may change. ", count(ungraded, "answer"))}
                {link(Step::Grade.path(&results.study.name), "Go to grading")}
            </p>
        })}
        {(judged > 0).then(|| view! {
            <p class="notice warning">{format!("A model judge, and no person, scored {}. ", count(judged, "answer"))} {link(GradeTab::Judge.path(&results.study.name), "See how it agrees with people")}</p>
        })}
        {(old_rubric > 0).then(|| view! {
            <p class="notice">{format!("A rubric has changed since the grading of {}.", count(old_rubric, "answer"))}</p>
        })}
        {(versions.len() > 1).then(|| view! {
            <p class="notice">{format!("These results pool versions {} of the study, whose wording may differ.", versions.join(", "))}</p>
        })}
        {results.headcounts.iter().filter(|count| count.form_sets.len() > 1).map(|count| view! {
            <p class="notice">{format!(
                "{} pools the form sets {}. To keep runs apart, give each its own population.",
                count.population.as_deref().unwrap_or_default(),
                Vec::from_iter(count.form_sets.iter().cloned()).join(" and "),
            )}</p>
        }).collect_view()}
        {results.cells.is_empty().then(|| view! {
            <p class="notice">"Everyone so far is excluded by the rules below, or has yet to answer enough questions."</p>
        })}
    }
    .into_any()
}

/// The chart, table and differences for one value of the split.
fn section(results: &Results, cells: &[Cell], comparisons: &[Comparison]) -> AnyView {
    let (study, split) = (&results.study.definition, &cells[0].split);
    let scope: String = results
        .by
        .iter()
        .zip(split)
        .map(|(name, value)| format!(": {}", study.condition_label(name, value)))
        .collect();
    let grid = Grid::new(cells, &results.cells);
    let comparisons: Vec<&Comparison> =
        comparisons.iter().filter(|row| row.split == *split).collect();
    view! {
        <h2>{format!("Scores by level{scope}")}</h2>
        {level_chart(study, &grid)}
        {level_table(study, &grid, &scope)}
        {(!comparisons.is_empty()).then(|| view! { <h2>{format!("Differences{scope}")}</h2> {differences(study, &comparisons, &scope)} })}
    }
    .into_any()
}

fn headcounts(results: &Results) -> AnyView {
    let rules = &results.study.definition.exclusions;
    let mut columns = vec!["Population".to_owned(), "Started".into(), "Finished".into()];
    columns.extend(rules.iter().map(|rule| format!("Excluded: {}", rule.reason)));
    columns.push("Analysed".into());
    let population_row = |count: &Headcount| {
        let numbers =
            [&[count.started, count.finished], count.excluded.as_slice(), &[count.analysed]]
                .concat();
        row(count.population.clone().unwrap_or_else(|| "Not given".into()), numbers)
    };
    view! {
        {table("Who was counted", columns, results.headcounts.iter().map(population_row).collect())}
        <p class="hint">
            "The rules apply to people, and each person is counted under the first that fits. Nothing is deleted. "
            "Analysed means not excluded, with at least one score."
        </p>
    }
    .into_any()
}

fn downloads(results: &Results) -> AnyView {
    let query: Vec<String> = results.by.iter().map(|name| format!("by={name}")).collect();
    let query = if query.is_empty() { String::new() } else { format!("?{}", query.join("&")) };
    let tables: Vec<&str> = TableName::ALL.iter().map(|table| table.word()).collect();
    download_list(&results.study.name, &tables, &query)
}
