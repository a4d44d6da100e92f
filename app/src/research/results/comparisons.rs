//! The planned tests, then the exploratory ones.

use engine::export::TableName;
use engine::results::{Comparison, Finding, Results, Tests, View, p_value};
use leptos::prelude::*;

use super::downloads::table_list;
use super::{Looking, address, provisional_mark, scope};
use crate::components::{interval, link, number, row, table};
use crate::web::Reply;

const PATH: &str = "results/comparisons";

pub async fn show(looking: Looking) -> Reply {
    let tests = looking.results.compute(Results::tests).await?;
    looking.page(PATH, move |results| {
        let differs = tests.rows.iter().any(|row| row.contrast.is_none() && !row.same_questions);
        let shared = address(&results.study.name, PATH, &View { shared_questions: true, ..results.view.clone() }, &[]);
        view! {
            {differs.then(|| view! {
                <p class="notice">"Some populations were not scored on the same questions. " {link(shared, "Compare on shared questions only")}</p>
            })}
            {all_tests(results, &tests, false)}
            {table_list(&results.study.name, &results.view, [TableName::Comparisons, TableName::Contrasts])}
        }
        .into_any()
    })
}

/// A printed page cannot be unfolded, so `is_open` opens every part.
pub fn all_tests(results: &Results, tests: &Tests, is_open: bool) -> AnyView {
    let exploratory = |are_contrasts: bool| -> Vec<&Comparison> {
        tests
            .rows
            .iter()
            .filter(|row| row.hypothesis.is_none() && row.contrast.is_some() == are_contrasts)
            .collect()
    };
    let part = |title: &'static str, rows: Vec<&Comparison>, reason: &'static str| {
        let groups = rows.chunk_by(|a, b| {
            (&a.split, &a.population_a, &a.population_b)
                == (&b.split, &b.population_a, &b.population_b)
        });
        let group = |rows: &[&Comparison]| {
            let (a, b) = (&rows[0].population_a, &rows[0].population_b);
            let title = if a == b { a.clone() } else { format!("{a} − {b}") };
            folded(results, format!("{title}{}", scope(results, &rows[0].split)), rows, is_open)
        };
        view! { <h2>{title}</h2> {groups.map(group).collect_view()} {rows.is_empty().then(|| view! { <p class="muted">{reason}</p> })} }.into_any()
    };
    view! {
        {tests.findings.iter().map(|finding| hypothesis(results, finding, tests, is_open)).collect_view()}
        {part("Exploratory: between populations", exploratory(false), "This needs two populations with scores at the same level.")}
        {part("Exploratory: within a population", exploratory(true), "This needs a population with scores at two levels, or in two conditions.")}
        <p class="hint">{format!(
            "Intervals are 95% (method: {}), and not adjusted. p is from a permutation test of Welch’s t or, where paired, a sign-flip test; \
             Holm’s correction is within each family. g is Hedges’. “Detectable” is the smallest true difference that such samples would \
             show four times in five. An interval that holds 0 does not show that two things are equal.",
            results.view.interval.word()
        )}</p>
    }
    .into_any()
}

pub fn hypothesis(results: &Results, finding: &Finding, tests: &Tests, is_open: bool) -> AnyView {
    let rows: Vec<&Comparison> =
        tests.rows.iter().filter(|row| row.hypothesis.as_ref() == Some(&finding.id)).collect();
    let sentence = |row: &&Comparison| {
        let scope =
            Some(results.split_name(&results.view.by, &row.split)).filter(|name| !name.is_empty());
        view! { <li class:clear=row.is_clear()>{scope.map(|scope| view! { <span class="badge">{scope}</span> })} {row.sentence()}</li> }
    };
    view! {
        <h2>{format!("Planned: {}", finding.id)}</h2>
        <p class="lead">{finding.statement.clone()}</p>
        {(!rows.is_empty()).then(|| view! { <ul class="findings-list">{rows.iter().map(sentence).collect_view()}</ul> })}
        {(!finding.gaps.is_empty()).then(|| view! { <p class="muted">{format!("Not tested: {}", finding.gaps.join(" "))}</p> })}
        {(!rows.is_empty()).then(|| folded(results, format!("The tests of {} as a table", finding.id), &rows, is_open))}
    }
    .into_any()
}

fn folded(results: &Results, title: String, rows: &[&Comparison], is_open: bool) -> AnyView {
    let columns =
        ["Test", "Difference", "95% interval", "n", "p", "p (Holm)", "g", "Detectable", "Family"];
    let table = table(
        &title,
        columns,
        rows.iter().map(|comparison| test_row(results, comparison)).collect(),
    );
    view! { <details class="ruled" open=is_open><summary><strong>{title}</strong></summary>{table}</details> }.into_any()
}

fn test_row(results: &Results, comparison: &Comparison) -> AnyView {
    let shown =
        |value: Option<f64>, format: fn(f64) -> String| value.map_or("–".to_owned(), format);
    let (a, b) = (&comparison.population_a, &comparison.population_b);
    let label = results.study.definition.level_name(&comparison.label());
    let heading = match &comparison.hypothesis {
        None => label,
        Some(_) if a == b => format!("{a}: {label}"),
        Some(_) => format!("{a} − {b}: {label}"),
    };
    let cells = [
        comparison.interval.map_or("–".to_owned(), interval),
        if comparison.is_paired {
            format!("{} paired", comparison.n_a)
        } else {
            format!("{} and {}", comparison.n_a, comparison.n_b)
        },
        shown(comparison.p, p_value),
        shown(comparison.p_holm, p_value),
        shown(comparison.hedges_g, number),
        shown(comparison.detectable, number),
    ];
    let difference =
        (number(comparison.difference), provisional_mark(comparison.is_provisional)).into_any();
    let family = view! { <small class="muted">{comparison.family.trim_start_matches("exploratory: ").to_owned()}</small> }.into_any();
    row(heading, [difference].into_iter().chain(cells.map(IntoAny::into_any)).chain([family]))
}
