//! The form that sets the view.

use std::collections::BTreeSet;

use engine::Word;
use engine::quiz::SkipRule;
use engine::results::{FORM, Interval, QUESTION, Results, View};
use leptos::prelude::*;

use super::address;
use crate::components::{Badge, Checkbox, Select, link, options};
use app::web::{Html, html, paths, rendered};

/// A factor with more values than this is typed in the address instead.
const MOST_VALUES: usize = 30;

pub fn controls(results: &Results, path: &str) -> Html {
    let view = &results.view;
    let conditions = results.study.definition.conditions.keys();
    let quick_splits = conditions.filter(|name| !view.by.contains(name)).map(|name| {
        let mut split = view.clone();
        split.by.push(name.clone());
        link(address(path.to_owned(), &split), format!("By {name}"))
    });
    let changes = view.pairs();
    html! {
        <div class="view-controls">
            <details>
                <summary>"Split, filter and count"</summary>
                <form class="card" action=path>
                    {factors(results)}
                    {switches(results)}
                    <div class="pair">{methods(view)}</div>
                    <button class="primary">"Show"</button>
                </form>
            </details>
            <p>
                {changes.iter().map(|(name, value)| html! { <Badge text=describe(name, value) /> }).collect_view()}
                {quick_splits.collect_view()}
                {link(paths::ShownPopulations::to(&results.study.name), "Order and labels")}
                {(!changes.is_empty()).then(|| link(path, "Reset"))}
            </p>
        </div>
    }
}

fn factors(results: &Results) -> Html {
    let (view, asked) = (&results.view, results.study.definition.population_question());
    // Their many values would bury the other filters.
    let is_split_only = |name: &str| [QUESTION, FORM].contains(&name);
    let is_filtered = |name: &str| view.filters.iter().any(|(factor, _)| factor == name);
    let is_offered = |(name, values): &(&String, &BTreeSet<String>)| {
        let is_in_use = view.by.contains(name) || is_filtered(name);
        let is_population_again = asked.is_some_and(|question| question.id == **name);
        let most = if is_split_only(name) { usize::MAX } else { MOST_VALUES };
        is_in_use || (2..=most).contains(&values.len()) && !is_population_again
    };
    let factors: Vec<_> = results.factors.values.iter().filter(is_offered).collect();
    let splits = factors.iter().filter(|(name, _)| *name != "population").map(|&(value, _)| html! {
        <Checkbox name="by" value label=value.replace('_', " ") checked=view.by.contains(value) />
    });
    let groups = results
        .factors
        .groups
        .iter()
        .filter(|(name, members)| members.len() > 1 || view.groups.contains(name));
    let groups = groups.map(|(value, _)| {
        html! {
            <Checkbox name="group" value label=value checked=view.groups.contains(value) />
        }
    });
    let filters = factors.iter().filter(|(name, _)| !is_split_only(name) || is_filtered(name)).map(
        |&(name, values)| {
            let option = |value: &String| {
                let label = if value.is_empty() { "none given" } else { value };
                let checked = view.filters.contains(&(name.clone(), value.clone()));
                html! { <Checkbox name="where" value=format!("{name}={value}") label checked /> }
            };
            group_of(
                &format!("Only this {}", name.replace('_', " ")),
                values.iter().map(option).collect(),
            )
        },
    );
    html! {
        {group_of("Split by", splits.collect())}
        {group_of("Merge into a group", groups.collect())}
        {filters.collect_view()}
    }
}

fn switches(Results { view, study, .. }: &Results) -> Html {
    let mut switches = vec![
        ("with_excluded", "Count the excluded", view.with_excluded),
        ("without_flagged", "Leave out the flagged", view.without_flagged),
        ("standard_errors", "Draw standard errors", view.standard_errors),
    ];
    if view.shared_questions {
        switches.push(("shared_questions", "Compare on named, shared questions only", true));
    }
    if study.definition.published.is_some() {
        switches.push(("published", "Show the published means", view.shows_published));
    }
    let checkbox = |(name, label, checked)| html! { <Checkbox name value="true" label checked /> };
    group_of("Options", switches.into_iter().map(checkbox).collect())
}

fn describe(parameter: &str, value: &str) -> String {
    match parameter {
        "where" => format!("only {}", value.replacen('=', " = ", 1)),
        _ if value == "true" => parameter.replace('_', " "),
        _ => format!("{parameter} {value}"),
    }
}

fn group_of(legend: &str, boxes: Vec<Html>) -> Html {
    rendered((!boxes.is_empty()).then(|| {
        html! {
            <fieldset><legend>{legend}</legend><div class="options">{boxes}</div></fieldset>
        }
    }))
}

fn methods(view: &View) -> Html {
    let intervals = options(Interval::ALL.iter().map(|method| method.word()));
    let rules = [("lowest-score", "Lowest score"), ("left-out", "Left out")];
    let chosen = match view.skipped {
        None => "",
        Some(SkipRule::LowestScore) => rules[0].0,
        Some(SkipRule::LeftOut) => rules[1].0,
    };
    let rules = rules.map(|(value, label)| (value.to_owned(), label.to_owned())).into();
    html! {
        <Select name="interval" label="Interval" options=intervals chosen=view.interval.word() />
        <Select name="skipped" label="Skipped questions" none="As the study says" options=rules chosen />
    }
}
