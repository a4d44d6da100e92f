//! Who was counted, and how the results move when that changes.

use engine::Word;
use engine::quiz::SkipRule;
use engine::results::{Headcount, Results, Sensitivity};
use leptos::prelude::*;

use super::scores::cell_view;
use super::{Looking, address};
use crate::components::{Table, link, number, row};
use app::web::{Html, Reply, html, paths, rendered};

pub async fn show(looking: Looking) -> Reply {
    let (results, study) = (&looking.results, &looking.results.study.name);
    let sensitivity = results.compute(Results::sensitivity).await?;
    let excluded = results.headcounts.iter().flat_map(|count| &count.excluded_by_hand);
    let by_hand = Vec::from_iter(excluded.map(|(id, reason)| html! {
        <li>{link(paths::OneAttempt::to(study, *id), format!("Attempt {id}"))} ": " {reason.as_str()}</li>
    }));
    let variants = sensitivity[1..].iter().map(|other| {
        let text = format!("Every level {}", variant_name(results, other).to_lowercase());
        link(address(paths::Scores::to(study), &other.view), text)
    });
    looking.page(paths::Counted::to(study), || {
        html! {
            {who_was_counted(results, &sensitivity)}
            <div class="actions">{variants.collect_view()}</div>
            <p>{link(paths::EditPart::to(study, "rules"), "Choose what is counted, and which flags exclude")}</p>
            <h2>"Excluded by hand"</h2>
            <p class="muted">"To exclude an attempt or to count it again, open its transcript."</p>
            {(!by_hand.is_empty()).then(|| html! { <ul>{by_hand}</ul> })}
        }
    })
}

pub fn who_was_counted(results: &Results, sensitivity: &[Sensitivity]) -> Html {
    let rules = Vec::from_iter(
        results.study.definition.exclusions.iter().map(|rule| format!("Excluded: {}", rule.reason)),
    );
    let mut columns = vec!["Population", "Consented", "Started", "Finished"];
    columns.extend(rules.iter().map(String::as_str).chain(["Excluded by hand", "Analysed"]));
    let population_row = |count: &Headcount| {
        let numbers = [
            &[count.consented, count.started, count.finished],
            count.excluded.as_slice(),
            &[count.excluded_by_hand.len(), count.analysed],
        ];
        row(
            count.population.as_deref().map_or("Not given", |name| results.label(name)),
            numbers.concat(),
        )
    };
    html! {
        <h2>"Who was counted"</h2>
        <div class="headcounts">
            <Table label="Who was counted" columns=&columns rows=in_order(results).into_iter().map(population_row).collect() />
        </div>
        <p class="hint">
            "Started means reaching the first question. The rules apply to people, and each is counted under "
            "the first that fits. Analysed means counted, with at least one score. Nothing is deleted."
        </p>
        {flags(results)}
        <h2>"If it were counted otherwise"</h2>
        <div class="level-table">{sensitivity_table(results, sensitivity)}</div>
        <p class="hint">
            {format!("The mean over all levels, with its 95% interval (method: {}).", results.view.interval.word())}
        </p>
    }
}

/// Only those that someone has.
fn flags(results: &Results) -> Option<Html> {
    let (tests, mut counts) = (results.study.definition.flags(), in_order(results));
    counts.retain(|count| count.with_signals > 0 || count.flagged != [0; 5]);
    let raised = Vec::from_iter(
        (0..tests.len()).filter(|&flag| counts.iter().any(|count| count.flagged[flag] > 0)),
    );
    let names = Vec::from_iter(raised.iter().map(|&flag| tests[flag].words()));
    let mut columns = vec!["Population"];
    columns.extend(names.iter().map(String::as_str).chain(["Pasting and time away unknown"]));
    let rows = counts.iter().map(|count| {
        let flagged = raised.iter().map(|&flag| count.flagged[flag]);
        let name = count.population.as_deref().map_or("Not given", |name| results.label(name));
        row(name, flagged.chain([count.started - count.with_signals]))
    });
    (!raised.is_empty()).then(|| html! {
        <h2>"Flags"</h2>
        <div class="headcounts"><Table label="Flags" columns=&columns rows=rows.collect() /></div>
        <p class="hint">
            "A flag excludes nobody unless a rule says so, and proves nothing: people paste their own code, "
            "and can read a chatbot on another device."
        </p>
    })
}

fn in_order(results: &Results) -> Vec<&Headcount> {
    let mut counts = Vec::from_iter(&results.headcounts);
    counts.sort_by_key(|count| results.place(count.population.as_deref().unwrap_or_default()));
    counts
}

fn variant_name(results: &Results, variant: &Sensitivity) -> &'static str {
    let (own, other) = (&results.view, &variant.view);
    match other.skip_rule(&results.study) {
        _ if other == own => "As shown",
        _ if other.with_excluded && !own.with_excluded => "With the excluded counted",
        _ if own.with_excluded && !other.with_excluded => "Without the excluded",
        _ if other.without_flagged && !own.without_flagged => "Without the flagged",
        _ if own.without_flagged && !other.without_flagged => "With the flagged",
        SkipRule::LeftOut => "With skips left out",
        SkipRule::LowestScore => "With skips at the lowest score",
    }
}

fn sensitivity_table(results: &Results, variants: &[Sensitivity]) -> Html {
    let variant_cell = |variant: &Sensitivity, population: &str| {
        let Some((cell, shift)) =
            variant.rows.iter().find(|(cell, _)| cell.population == population)
        else {
            return rendered("nobody");
        };
        let shift = shift
            .as_ref()
            .map(|(level, by)| format!("moves most at level {level}, by {}", number(*by)));
        html! { {cell_view(cell, None)} {shift.map(|shift| html! { <small>{shift}</small> })} }
    };
    let populations = in_order(results).into_iter().filter_map(|count| count.population.as_deref());
    let rows = populations.map(|name| {
        row(results.label(name), variants.iter().map(|variant| variant_cell(variant, name)))
    });
    let mut columns = vec!["Population"];
    columns.extend(variants.iter().map(|variant| variant_name(results, variant)));
    html! { <Table label="If it were counted otherwise" columns=&columns rows=rows.collect() /> }
}
