//! What a class of a given size could show.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::planning::{self, Assumptions, PlannedCell};
use engine::quiz::Conditions;
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{Field, Step, number, row, study_page, table};
use crate::web::{App, Query, Reply, Segments, Staff};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let definition = &study.definition;
    let usual = Assumptions::usual(definition);
    let assumed = Assumptions {
        class_size: query.number("class_size")?.unwrap_or(usual.class_size),
        lost_percent: query.number("lost_percent")?.unwrap_or(usual.lost_percent),
        sessions: query.number("sessions")?.unwrap_or(usual.sessions),
        standard_deviation: query.number("standard_deviation")?.unwrap_or(usual.standard_deviation),
    };
    let mut tables =
        vec![("Everyone".to_owned(), planning::cells(definition, assumed, &Conditions::new())?)];
    for (name, values) in &definition.conditions {
        for (value, label) in values {
            let only = Conditions::from([(name.clone(), value.clone())]);
            tables.push((format!("Only {label}"), planning::cells(definition, assumed, &only)?));
        }
    }
    let shown = study.clone();
    study_page(account, &study, Step::Design, move || page(&shown, assumed, &tables)).reply()
}

fn page(study: &Study, assumed: Assumptions, tables: &[(String, Vec<PlannedCell>)]) -> AnyView {
    view! {
        <h2>"Plan the sample size"</h2>
        <form class="card narrow-card">
            <div class="pair">
                <Field name="class_size" label="Class size" kind="number" value=assumed.class_size.to_string() />
                <Field name="lost_percent" label="Lost or excluded (%)" kind="number" value=assumed.lost_percent.to_string() />
                <Field name="sessions" label="Sessions per model" kind="number" value=assumed.sessions.to_string() />
                <Field name="standard_deviation" label="Standard deviation" kind="number" step="any" value=assumed.standard_deviation.to_string() />
            </div>
            <button class="primary">"Work it out"</button>
        </form>
        <p class="hint">
            "The smallest detectable difference is the true difference, in points, that one two-sided test at 5% finds four times in five. "
            "Correcting for several tests makes it larger. Conditions are taken to be equally likely; rerouting makes them less so."
        </p>
        {tables.iter().map(|(title, cells)| section(study, title, cells)).collect_view()}
    }
    .into_any()
}

fn section(study: &Study, title: &str, cells: &[PlannedCell]) -> AnyView {
    let (lowest, highest) = study.definition.score_range();
    let size = |found: Option<f64>| {
        found
            .filter(|size| *size <= highest.to_f64() - lowest.to_f64())
            .map_or("none".to_owned(), number)
    };
    let level_row = |cell: &PlannedCell| {
        let counts = [
            cell.people.to_string(),
            cell.sessions.to_string(),
            size(cell.against_model),
            size(cell.between_halves),
        ];
        row(study.definition.level_name(&cell.level), counts)
    };
    let columns = [
        "Level",
        "People",
        "Sessions",
        "Detectable: class against a model",
        "Detectable: two halves of the class",
    ];
    view! { <h2>{title.to_owned()}</h2> {table(title, columns, cells.iter().map(level_row).collect())} }.into_any()
}
