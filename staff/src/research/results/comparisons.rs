//! The planned tests, then the exploratory ones.

use engine::Word;
use engine::export::TableName;
use engine::results::{Comparison, HypothesisFinding, Results, Tests, View, p_value};
use leptos::prelude::*;

use super::downloads::table_list;
use super::{Looking, address, provisional_mark, scope};
use crate::components::{Badge, Table, interval, link, number, or_dash, row};
use app::web::{Html, Reply, html, paths, rendered};

pub async fn show(looking: Looking) -> Reply {
    let (results, here) = (&looking.results, paths::Comparisons::to(&looking.results.study.name));
    let tests = results.compute(Results::tests).await?;
    let differs = tests.rows.iter().any(|row| row.contrast.is_none() && !row.same_questions);
    let shared = address(here.clone(), &View { shared_questions: true, ..results.view.clone() });
    looking.page(here, || html! {
        {differs.then(|| html! {
            <p class="notice">
                "Some populations were not scored on the same questions. "
                {link(shared, "Compare on shared questions only")}
            </p>
        })}
        {all_tests(results, &tests, false)}
        {table_list(&results.study, &results.view, &[TableName::Comparisons, TableName::Contrasts])}
    })
}

/// A printed page cannot be unfolded, so `is_open` opens every part.
pub fn all_tests(results: &Results, tests: &Tests, is_open: bool) -> Html {
    let exploratory = tests.rows.iter().filter(|row| row.hypothesis.is_none());
    let (within, between): (Vec<_>, Vec<_>) = exploratory.partition(|row| row.contrast.is_some());
    let group = |rows: &[&Comparison]| {
        folded(results, &(sides(rows[0]) + &scope(results, &rows[0].split)), rows, is_open)
    };
    let groups = |rows: &[&Comparison], need: &str| {
        html! {
            {rows.chunk_by(|a, b| a.split == b.split && sides(a) == sides(b)).map(group).collect_view()}
            {rows.is_empty().then(|| html! { <p class="muted">{need}</p> })}
        }
    };
    html! {
        {hypotheses(results, tests, is_open)}
        <h2>"Exploratory: between populations"</h2>
        {groups(&between, "This needs two populations with scores at the same level.")}
        <h2>"Exploratory: within a population"</h2>
        {groups(&within, "This needs a population with scores at two levels, or in two conditions.")}
        <p class="hint">
            {format!("Intervals are 95% (method: {}), and not adjusted. ", results.view.interval.word())}
            "p is from a permutation test of Welch’s t or, where paired, a sign-flip test; Holm’s correction is "
            "within each family. g is Hedges’. “Detectable” is the smallest true difference that such samples "
            "would show four times in five. An interval that holds 0 does not show that two things are equal."
        </p>
    }
}

pub fn hypotheses(results: &Results, tests: &Tests, is_open: bool) -> Html {
    let sentence = |row: &&Comparison| {
        let scope = results.split_name(&results.view.by, &row.split);
        html! { <li class:clear=row.is_clear()><Badge when=!scope.is_empty() text=&scope /> {row.sentence()}</li> }
    };
    let section = |HypothesisFinding { id, statement, gaps, .. }: &HypothesisFinding| {
        let rows =
            Vec::from_iter(tests.rows.iter().filter(|row| row.hypothesis.as_ref() == Some(id)));
        html! {
            <h2>{format!("Planned: {id}")}</h2>
            <p class="lead">{statement.as_str()}</p>
            {(!rows.is_empty()).then(|| html! {
                <ul class="findings-list">{rows.iter().map(sentence).collect_view()}</ul>
            })}
            {(!gaps.is_empty()).then(|| html! { <p class="muted">{format!("Not tested: {}", gaps.join(" "))}</p> })}
            {(!rows.is_empty()).then(|| folded(results, &format!("The tests of {id} as a table"), &rows, is_open))}
        }
    };
    rendered(tests.findings.iter().map(section).collect_view())
}

fn sides(Comparison { population_a: a, population_b: b, .. }: &Comparison) -> String {
    if a == b { a.clone() } else { format!("{a} − {b}") }
}

fn folded(results: &Results, label: &str, rows: &[&Comparison], is_open: bool) -> Html {
    let columns =
        &["Test", "Difference", "95% interval", "n", "p", "p (Holm)", "g", "Detectable", "Family"];
    html! {
        <details class="ruled" open=is_open>
            <summary><strong>{label}</strong></summary>
            <Table label columns rows=rows.iter().map(|comparison| test_row(results, comparison)).collect() />
        </details>
    }
}

fn test_row(results: &Results, comparison: &Comparison) -> Html {
    let label = results.study.definition.level_name(&comparison.label());
    let heading = match comparison.hypothesis {
        None => label,
        Some(_) => format!("{}: {label}", sides(comparison)),
    };
    let cells = [
        or_dash(comparison.interval, interval),
        match comparison.is_paired {
            true => format!("{} paired", comparison.n_a),
            false => format!("{} and {}", comparison.n_a, comparison.n_b),
        },
        or_dash(comparison.p, p_value),
        or_dash(comparison.p_holm, p_value),
        or_dash(comparison.hedges_g, number),
        or_dash(comparison.detectable, number),
    ];
    let difference =
        rendered((number(comparison.difference), provisional_mark(comparison.is_provisional)));
    let family = html! { <small class="muted">{comparison.family.trim_start_matches("exploratory: ")}</small> };
    row(heading, [difference].into_iter().chain(cells.map(rendered)).chain([family]))
}
