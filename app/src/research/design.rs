//! What a study asks.

use std::collections::BTreeSet;

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::quiz::{self, Form, Item, Level};
use engine::studies::{self, Study};
use leptos::prelude::*;

use crate::components::{Step, count, markdown, posed, row, study_page, table};
use crate::web::{App, Reply, Segments, Staff, attachment};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let examples = study.definition.examples().map_err(engine::Error::from)?;
    let shown = study.clone();
    study_page(account, &study, Step::Design, move || page(&shown, &examples)).reply()
}

pub async fn study_file(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    let source = studies::source(&app.engine, account.caller(), &study).await?;
    attachment(&format!("{study}.toml"), "application/toml", source)
}

fn page(study: &Study, examples: &[Item]) -> AnyView {
    let definition = &study.definition;
    if definition.asks_nothing() {
        return view! {
            <h2>"Made from a table"</h2>
            <p>"This study holds imported answers, and has no questions of its own to put to anyone."</p>
            <a class="button primary" href=Step::Results.path(&study.name)>"See the results"</a>
        }
        .into_any();
    }
    view! {
        <p class="lead">{definition.summary.clone()}</p>
        <div class="actions">
            <a class="button primary" href=format!("/preview/{}/new", study.name)>"Preview as a student"</a>
            <a class="button" href=format!("/studies/{}/plan", study.name)>"Plan the sample size"</a>
            <a class="button" href=format!("/studies/{}/study.toml", study.name)>"Download the study file"</a>
        </div>
        <p class="muted">
            {format!("This is version {}. To change it, edit the study file and run ", study.version)}
            <code>"grasp study add FILE --update"</code> "."
        </p>
        {(!definition.hypotheses.is_empty()).then(|| view! { <h2>"Hypotheses"</h2> })}
        {definition.hypotheses.iter().map(|found| view! { <p><strong>{format!("{}. ", found.id)}</strong>{found.statement.clone()}</p> }).collect_view()}
        <h2>"Levels and questions"</h2>
        {definition.levels.iter().map(|level| level_section(definition, level, examples)).collect_view()}
        <h2>"Forms"</h2>
        {definition.form_sets().into_iter().map(|set| form_set(definition, set)).collect_view()}
        <h2>"Consent"</h2>
        {markdown(&definition.consent)}
    }
    .into_any()
}

fn level_section(study: &quiz::Study, level: &Level, examples: &[Item]) -> AnyView {
    let items: Vec<&Item> = examples.iter().filter(|item| item.level == level.id).collect();
    let example = |item: &&Item| {
        let is_generated =
            study.question(&item.question).is_ok_and(|question| question.generator.is_some());
        view! {
            <section class="example">
                <h3>{format!("{}{}", item.question, if is_generated { " (one example)" } else { "" })}</h3>
                {posed(&item.prompt, item.figure.as_ref())}
                <div class="reference"><p class="eyebrow">"Reference answer"</p>{markdown(&item.reference)}</div>
            </section>
        }
    };
    view! {
        <details class="ruled">
            <summary>
                <strong>{study.level_name(&level.id)}</strong>
                <span class="muted">{format!(" {} {}.", level.description, count(items.len(), "question"))}</span>
            </summary>
            {items.iter().map(example).collect_view()}
        </details>
    }
    .into_any()
}

fn form_set(study: &quiz::Study, set: &str) -> AnyView {
    let form_row = |form: &Form| {
        let conditions: BTreeSet<_> =
            form.conditions.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let questions: Vec<_> =
            form.questions.iter().map(|slot| slot.question_ids().join(" or ")).collect();
        row(form.id.clone(), [Vec::from_iter(conditions).join(", "), questions.join(" → ")])
    };
    let rows = study.forms.iter().filter(|form| form.set == set).map(form_row).collect();
    let takers = if set == study.default_forms {
        "People take these, and models by default."
    } else {
        "For model runs."
    };
    view! {
        <details class="ruled" open=set == study.default_forms>
            <summary><strong>{set.to_owned()}</strong> <span class="muted">{format!(" {takers}")}</span></summary>
            {table(&format!("Forms of the set {set}"), ["Form", "Conditions", "Questions"], rows)}
        </details>
    }
    .into_any()
}
