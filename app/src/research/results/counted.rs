//! Who was counted, and how the results move when that changes.

use engine::quiz::SkipRule;
use engine::results::{Headcount, Results, Sensitivity};
use leptos::prelude::*;

use super::scores::cell_view;
use super::{Looking, address};
use crate::components::{link, number, row, table};
use crate::web::Reply;

pub async fn show(looking: Looking) -> Reply {
    let sensitivity = looking.results.compute(Results::sensitivity).await?;
    looking.page("results/counted", move |results| {
        let excluded = results.headcounts.iter().flat_map(|count| &count.excluded_by_hand);
        let by_hand: Vec<AnyView> = excluded
            .map(|(id, reason)| view! { <li>{link(format!("/studies/{}/attempts/{id}", results.study.name), format!("Attempt {id}"))} ": " {reason.clone()}</li> }.into_any())
            .collect();
        view! {
            {who_was_counted(results, &sensitivity, true)}
            <h2>"Excluded by hand"</h2>
            <p class="muted">"To exclude an attempt or to count it again, open its transcript."</p>
            {(!by_hand.is_empty()).then(|| view! { <ul>{by_hand}</ul> })}
        }
        .into_any()
    })
}

pub fn who_was_counted(
    results: &Results,
    sensitivity: &[Sensitivity; 3],
    has_links: bool,
) -> AnyView {
    let rules = &results.study.definition.exclusions;
    let mut columns =
        ["Population", "Consented", "Started", "Finished"].map(str::to_owned).to_vec();
    columns.extend(rules.iter().map(|rule| format!("Excluded: {}", rule.reason)));
    columns.extend(["Excluded by hand", "Analysed"].map(str::to_owned));
    let population_row = |count: &Headcount| {
        let numbers = [
            &[count.consented, count.started, count.finished],
            count.excluded.as_slice(),
            &[count.excluded_by_hand.len(), count.analysed],
        ];
        row(count.population.clone().unwrap_or_else(|| "Not given".into()), numbers.concat())
    };
    let links = sensitivity[1..].iter().map(|other| {
        link(
            address(&results.study.name, "results", &other.view, &[]),
            format!("Every level {}", variant_name(results, other).to_lowercase()),
        )
    });
    view! {
        <h2>"Who was counted"</h2>
        {table("Who was counted", columns, results.headcounts.iter().map(population_row).collect())}
        <p class="hint">
            "Started means reaching the first question. The rules apply to people, and each is counted under the first that fits. "
            "Analysed means counted, with at least one score. Nothing is deleted."
        </p>
        <h2>"If it were counted otherwise"</h2>
        <div class="level-table">{sensitivity_table(results, sensitivity)}</div>
        <p class="hint">{format!("The mean over all levels, with its 95% interval (method: {}).", results.view.interval.word())}</p>
        {has_links.then(|| view! { <div class="actions">{links.collect_view()}</div> })}
    }
    .into_any()
}

fn variant_name(results: &Results, variant: &Sensitivity) -> &'static str {
    let (own, other) = (&results.view, &variant.view);
    match other.skip_rule(&results.study) {
        _ if other == own => "As shown",
        _ if other.with_excluded != own.with_excluded => {
            if other.with_excluded {
                "With the excluded counted"
            } else {
                "Without the excluded"
            }
        }
        SkipRule::LeftOut => "With skips left out",
        SkipRule::LowestScore => "With skips at the lowest score",
    }
}

fn sensitivity_table(results: &Results, variants: &[Sensitivity; 3]) -> AnyView {
    let population_row = |population: &String| {
        let cells = variants.iter().map(|variant| match variant.rows.iter().find(|(cell, _)| cell.population == *population) {
            Some((cell, shift)) => view! {
                {cell_view(cell, None)}
                {shift.as_ref().map(|(level, by)| view! { <small>{format!("moves most at level {level}, by {}", number(*by))}</small> })}
            }
            .into_any(),
            None => "nobody".into_any(),
        });
        row(population.clone(), cells)
    };
    let rows = results
        .headcounts
        .iter()
        .filter_map(|count| count.population.as_ref())
        .map(population_row)
        .collect();
    table(
        "If it were counted otherwise",
        ["Population"]
            .into_iter()
            .chain(variants.iter().map(|variant| variant_name(results, variant))),
        rows,
    )
}
