//! The form that sets the view.

use std::collections::BTreeSet;

use engine::quiz::SkipRule;
use engine::results::{Interval, Results, View};
use leptos::prelude::*;

use super::address;
use crate::components::{checkbox, link, select};

/// A factor with more values than this is typed in the address instead.
const MOST_VALUES: usize = 30;

pub fn controls(results: &Results, path: &str) -> AnyView {
    let (view, definition) = (&results.view, &results.study.definition);
    let here = |view: &View| address(&results.study.name, path, view, &[]);
    let is_offered = |(name, values): &(&String, &BTreeSet<String>)| {
        let is_in_use =
            view.by.contains(name) || view.filters.iter().any(|(factor, _)| factor == *name);
        let is_population_again =
            definition.population_question().is_some_and(|question| question.id == **name);
        is_in_use || (2..=MOST_VALUES).contains(&values.len()) && !is_population_again
    };
    let factors: Vec<_> = results.factors.values.iter().filter(is_offered).collect();
    let splits = factors
        .iter()
        .filter(|(name, _)| *name != "population")
        .map(|(name, _)| checkbox("by", name, &name.replace('_', " "), view.by.contains(name)));
    let groups = results
        .factors
        .groups
        .iter()
        .filter(|(name, members)| members.len() > 1 || view.groups.contains(name));
    let groups = groups.map(|(name, _)| checkbox("group", name, name, view.groups.contains(name)));
    let filters = factors.iter().map(|&(name, values)| {
        let option = |value: &String| {
            let label = if value.is_empty() { "none given" } else { value };
            checkbox(
                "where",
                &format!("{name}={value}"),
                label,
                view.filters.contains(&(name.clone(), value.clone())),
            )
        };
        group_of(
            &format!("Only this {}", name.replace('_', " ")),
            values.iter().map(option).collect(),
        )
    });
    let mut switches = vec![
        checkbox("with_excluded", "true", "Count the excluded", view.with_excluded),
        checkbox(
            "shared_questions",
            "true",
            "Compare on shared questions only",
            view.shared_questions,
        ),
        checkbox("standard_errors", "true", "Draw standard errors", view.standard_errors),
    ];
    switches.extend(
        definition.published.as_ref().map(|_| {
            checkbox("published", "true", "Show the published means", view.shows_published)
        }),
    );
    let quick_splits = definition.conditions.keys().filter(|name| !view.by.contains(name));
    let quick_splits = quick_splits.map(|name| {
        link(
            here(&View { by: [view.by.clone(), vec![name.clone()]].concat(), ..view.clone() }),
            format!("By {name}"),
        )
    });
    let changes: Vec<String> =
        view.pairs().into_iter().map(|(name, value)| describe(name, &value)).collect();
    view! {
        <div class="view-controls">
            <details>
                <summary>"Split, filter and count"</summary>
                <form class="card" action=here(&View::default())>
                    {group_of("Split by", splits.collect())}
                    {group_of("Merge into a group", groups.collect())}
                    {filters.collect_view()}
                    {group_of("Options", switches)}
                    <div class="pair">{methods(view)}</div>
                    <button class="primary">"Show"</button>
                </form>
            </details>
            <p>
                {changes.iter().map(|change| view! { <span class="badge">{change.clone()}</span> }).collect_view()}
                {quick_splits.collect_view()}
                {(!changes.is_empty()).then(|| link(here(&View::default()), "Reset"))}
            </p>
        </div>
    }
    .into_any()
}

fn describe(parameter: &str, value: &str) -> String {
    match parameter {
        "where" => format!("only {}", value.replacen('=', " = ", 1)),
        _ if value == "true" => parameter.replace('_', " "),
        _ => format!("{parameter} {value}"),
    }
}

fn group_of(legend: &str, boxes: Vec<AnyView>) -> AnyView {
    (!boxes.is_empty()).then(|| view! { <fieldset><legend>{legend.to_owned()}</legend><div class="options">{boxes}</div></fieldset> }).into_any()
}

fn methods(view: &View) -> AnyView {
    let intervals = Interval::ALL
        .iter()
        .map(|method| (method.word().to_owned(), method.word().to_owned()))
        .collect();
    let rules =
        [("", "As the study says"), ("lowest-score", "Lowest score"), ("left-out", "Left out")];
    let rule = match view.skipped {
        None => rules[0].0,
        Some(SkipRule::LowestScore) => rules[1].0,
        Some(SkipRule::LeftOut) => rules[2].0,
    };
    let rules = rules.map(|(value, label)| (value.to_owned(), label.to_owned())).into();
    (
        select("interval", "Interval", intervals, view.interval.word()),
        select("skipped", "Skipped questions", rules, rule),
    )
        .into_any()
}
