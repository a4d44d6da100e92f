//! The planned tests, then every population against every other.

use engine::export::TableName;
use engine::quiz::Level;
use engine::results::{Comparison, Matrix, MatrixCell, Member, Results, Tests};
use leptos::prelude::*;
use serde::Deserialize;

use super::downloads::table_list;
use super::test_table::{TestTable, difference, key, sentences};
use super::{Looking, address, hypotheses, scope};
use crate::components::{Switch, Table, count, link, row};
use app::web::{Html, Problem, Query, Reply, html, paths, rendered};

/// Their pairs would take too long, and fit no page.
const MOST_POPULATIONS: usize = 24;

#[derive(Deserialize)]
pub struct WhichLevel {
    level: Option<String>,
}

#[derive(Deserialize)]
pub struct WhichPair {
    population: String,
    against: String,
}

pub async fn show(looking: Looking, Query(which): Query<WhichLevel>) -> Reply {
    let results = &looking.results;
    let body = results.compute(move |results| {
        let is_small = results.populations().len() <= MOST_POPULATIONS;
        let tests = match is_small {
            true => results.tests_between(),
            false => Tests { findings: results.findings(), exploratory: Vec::new() },
        };
        let levels = results.levels();
        let chosen = levels.iter().find(|cell| Some(&cell.level) == which.level.as_ref()).or(levels.last());
        let level = chosen.map_or(Level::ALL, |cell| &cell.level);
        html! {
            {hypotheses::sections(results, &tests.findings, false)}
            <h2 id="matrix">"Exploratory: populations against each other"</h2>
            {match is_small {
                true => html! { {level_switch(results, level)} {matrices(results, &tests, level, true)} },
                false => html! {
                    <p class="muted">"There are too many populations for a matrix. Filter or group them, or download the table."</p>
                },
            }}
            {key(results)}
        }
    });
    let body = body.await?;
    looking.page(paths::Comparisons::to(&results.study.name), || {
        let tables = [TableName::Hypotheses, TableName::Comparisons, TableName::Contrasts];
        html! { {body} {table_list(&results.study, &results.view, &tables)} }
    })
}

/// Every test between two populations, or within one.
pub async fn show_pair(
    looking: Looking,
    Query(WhichPair { population, against }): Query<WhichPair>,
) -> Reply {
    let results = &looking.results;
    let is_shown = |name: &String| results.populations().iter().any(|member| member.name == *name);
    if !is_shown(&population) || !is_shown(&against) {
        return Err(Problem::no_such_page());
    }
    let body = results.compute(move |results| {
        let tests = results.tests_of(&population, &against);
        let rows = Vec::from_iter(tests.rows().filter(|test| test.is_between(&population, &against)));
        let title = match population == against {
            true => format!("Within {}", results.label(&population)),
            false => format!("{} against {}", results.label(&population), results.label(&against)),
        };
        let back = address(paths::Comparisons::to(&results.study.name), &results.view) + "#matrix";
        html! {
            <h2>{title.as_str()}</h2>
            <p>{link(back, "Back to the matrix")}</p>
            {pair_tables(results, &rows)}
            {rows.is_empty().then(|| html! { <p class="muted">"There is nothing to compare yet."</p> })}
            {sentences(results, "In words", &rows, &[], false)}
            {key(results)}
            <p class="hint">
                "Exploratory tests are corrected only within this population or pair. g is Hedges’. “Detectable” is "
                "the smallest true difference that such samples would show four times in five."
            </p>
        }
    });
    let body = body.await?;
    looking.page(paths::Comparisons::to(&results.study.name), || body)
}

fn pair_tables(results: &Results, rows: &[&Comparison]) -> Html {
    let (planned, exploratory): (Vec<_>, Vec<_>) =
        rows.iter().partition(|test| test.hypothesis.is_some());
    let parts =
        [("Exploratory", exploratory), ("Planned, and corrected with their hypotheses", planned)];
    let table = |(title, rows): (&str, Vec<&Comparison>)| {
        html! { <h3>{title}</h3> <TestTable results label=title.to_owned() rows=&rows is_detailed=true /> }
    };
    rendered(parts.into_iter().filter(|(_, rows)| !rows.is_empty()).map(table).collect_view())
}

fn level_switch(results: &Results, chosen: &str) -> Html {
    let mut levels = results.levels();
    levels.sort_by_key(|cell| cell.level != Level::ALL);
    let options = levels.iter().map(|cell| {
        let mut pairs = results.view.pairs();
        pairs.push(("level", cell.level.clone()));
        let href =
            paths::with_query(paths::Comparisons::to(&results.study.name), pairs) + "#matrix";
        (
            href,
            if cell.level == Level::ALL { "All levels" } else { &cell.level },
            cell.level == chosen,
        )
    });
    html! { <Switch label="Level" options=options.collect() /> }
}

fn pair_address(results: &Results, a: &Member, b: &Member) -> String {
    let mut pairs = results.view.pairs();
    pairs.extend([("population", a.name.clone()), ("against", b.name.clone())]);
    paths::with_query(paths::Pair::to(&results.study.name), pairs)
}

pub fn matrices(results: &Results, tests: &Tests, level: &str, has_links: bool) -> Html {
    let all = results.matrices(tests, level);
    if all.is_empty() {
        let within = results.populations().into_iter().filter(|_| has_links).map(|member| {
            link(pair_address(results, member, member), format!("Tests within {}", member.label))
        });
        return html! {
            <p class="muted">"This needs two populations that met the same questions."</p>
            <div class="actions">{within.collect_view()}</div>
        };
    }
    let leads = " A difference leads to all that pair’s tests, and a name to the tests within that population.";
    html! {
        {all.iter().map(|matrix| matrix_view(results, matrix, has_links)).collect_view()}
        <p class="hint">
            "The row’s population minus the column’s. A difference is marked ▲ or ▼ if it is clear even after "
            "a correction for all the pairs in its matrix." {has_links.then_some(leads)}
        </p>
    }
}

fn matrix_view(results: &Results, matrix: &Matrix, has_links: bool) -> Html {
    let linked = |a: &Member, b: &Member, content: Html| match has_links {
        true => html! { <a href=pair_address(results, a, b)>{content}</a> },
        false => content,
    };
    let cell = |a: &Member, b: &Member, found: &Option<MatrixCell>| {
        let Some(MatrixCell { difference: measured, is_clear, is_provisional }) = *found else {
            return html! { <span class="muted">{if a.name == b.name { "" } else { "no shared question" }}</span> };
        };
        let (class, sign) = match (is_clear, measured.bounds.0 > 0.0) {
            (false, _) => ("versus", ""),
            (true, true) => ("versus above", "▲ "),
            (true, false) => ("versus below", "▼ "),
        };
        html! { <div class=class>{linked(a, b, html! { {sign}{difference(measured, is_provisional)} })}</div> }
    };
    let rows = matrix.populations.iter().zip(&matrix.cells).map(|(a, cells)| {
        let cells = matrix.populations.iter().zip(cells).map(|(b, found)| cell(a, b, found));
        row(linked(a, a, rendered(a.label.as_str())), cells)
    });
    let mut columns = vec!["Population"];
    columns.extend(matrix.populations.iter().map(|member| member.label.as_str()));
    let name = results.split_name(&results.view.by, &matrix.split);
    let label = format!(
        "The differences of {}{}",
        count(matrix.pairs, "pair"),
        scope(results, &matrix.split)
    );
    html! {
        {(!name.is_empty()).then(|| html! { <h3>{name}</h3> })}
        <div class="level-table matrix" class:crowded={matrix.populations.len() > 8}><Table label columns=&columns rows=rows.collect() /></div>
    }
}
