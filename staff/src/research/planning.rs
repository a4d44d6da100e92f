//! What a class of a given size could show.

use engine::access::Permit;
use engine::model::Study;
use engine::planning::{self, Assumptions, PlannedCell};
use engine::quiz::Conditions;
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{Field, Step, Table, number, row};
use app::web::{Html, Query, Reply, html};

#[derive(Deserialize)]
pub struct Given {
    class_size: Option<u32>,
    lost_percent: Option<u32>,
    sessions: Option<u32>,
    standard_deviation: Option<f64>,
    tests: Option<u32>,
}

pub async fn show(permit: Permit, Query(given): Query<Given>) -> Reply {
    let (study, definition) = (&permit.study, &permit.study.definition);
    let usual = Assumptions::usual(definition);
    let assumed = Assumptions {
        class_size: given.class_size.unwrap_or(usual.class_size),
        lost_percent: given.lost_percent.unwrap_or(usual.lost_percent),
        sessions: given.sessions.unwrap_or(usual.sessions),
        standard_deviation: given.standard_deviation.unwrap_or(usual.standard_deviation),
        tests: given.tests.unwrap_or(usual.tests),
    };
    let mut sections = vec![section(
        study,
        "Everyone",
        &planning::cells(definition, assumed, &Conditions::new())?,
    )];
    for (name, values) in &definition.conditions {
        for (value, label) in values {
            let only = Conditions::from([(name.clone(), value.clone())]);
            sections.push(section(
                study,
                &format!("Only {label}"),
                &planning::cells(definition, assumed, &only)?,
            ));
        }
    }
    let Assumptions { class_size, lost_percent, sessions, standard_deviation, tests } = assumed;
    let body = html! {
        <h2>"Plan the sample size"</h2>
        <form class="card narrow-card">
            <div class="pair">
                <Field name="class_size" label="Class size" kind="number" value=class_size.to_string() />
                <Field name="lost_percent" label="Lost or excluded (%)" kind="number" value=lost_percent.to_string() />
                <Field name="sessions" label="Sessions per model" kind="number" value=sessions.to_string() />
                <Field name="standard_deviation" label="Standard deviation" kind="decimal"
                    value=standard_deviation.to_string() />
                <Field name="tests" label="Tests corrected together" kind="number" value=tests.to_string() />
            </div>
            <button class="primary">"Work it out"</button>
        </form>
        <p class="hint">
            "The smallest detectable difference is the true difference, in points, that a two-sided test "
            "finds four times in five, at 5% divided by the number of tests. "
            "Conditions are taken to be equally likely; rerouting makes them less so."
        </p>
        {sections}
    };
    Step::Design.page(&permit, body).reply()
}

fn section(study: &Study, title: &str, cells: &[PlannedCell]) -> Html {
    let size = |found: Option<f64>| found.map_or("none".to_owned(), number);
    let level_row = |cell: &PlannedCell| {
        let counts = [
            cell.people.to_string(),
            cell.sessions.to_string(),
            size(cell.against_model),
            size(cell.between_halves),
        ];
        row(study.definition.level_name(&cell.level), counts)
    };
    let columns = &[
        "Level",
        "People",
        "Sessions",
        "Detectable: class against a model",
        "Detectable: two halves of the class",
    ];
    html! { <h2>{title}</h2> <Table label=title columns rows=cells.iter().map(level_row).collect() /> }
}
