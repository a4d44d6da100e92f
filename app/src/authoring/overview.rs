//! What a study asks, with the way to edit each part.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::quiz::{Form, Item, Level, Rubric, Slot};
use engine::studies::Study;
use leptos::prelude::*;

use super::part::edit_path;
use crate::components::{
    Step, action_button, count, fraction, markdown, posed, reference, row, study_page, table,
};
use crate::web::{App, Query, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    let study = authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    let examples = study.definition.examples().map_err(engine::Error::from)?;
    let (shown, is_saved) = (study.clone(), query.get("saved").is_some());
    let saved =
        move || is_saved.then(|| view! { <p class="notice good" role="status">"Saved."</p> });
    study_page(account, &study, Step::Design, move || (saved(), page(&shown, &examples))).reply()
}

pub async fn take_newer(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    engine::authoring::take_newer_results(&app.engine, account.caller(), &study).await?;
    go_to(&format!("{}?saved", Step::Design.path(&study)))
}

fn newer_version(study: &Study) -> AnyView {
    let newer = engine::authoring::newer_results(study).len();
    (newer > 0)
        .then(|| view! {
            <div class="notice">
                <p>{format!(
                    "The built-in study now asks for the result apart from the working, in {}, so that fewer answers need a grader. Taking that over makes a new version, and keeps your edits and all earlier answers.",
                    count(newer, "question")
                )}</p>
                {action_button(format!("/studies/{}/design/update", study.name), "Use the newer version", "small")}
            </div>
        })
        .into_any()
}

fn button(href: String, text: &'static str, label: String) -> AnyView {
    view! { <a class="button small" href=href aria-label=label>{text}</a> }.into_any()
}

fn edit_button(study: &Study, kind: &str, id: &str) -> AnyView {
    button(edit_path(&study.name, kind, id), "Edit", format!("Edit {kind} {id}"))
}

fn add_link(href: String, text: &'static str) -> AnyView {
    view! { <a class="button small" href=href>{text}</a> }.into_any()
}

fn page(study: &Study, examples: &[Item]) -> AnyView {
    let (name, definition) = (&study.name, &study.definition);
    if definition.asks_nothing() {
        return view! {
            <h2>"Made from a table"</h2>
            <p>"This study holds imported answers, and has no questions of its own to put to anyone."</p>
            <a class="button primary" href=Step::Results.path(name)>"See the results"</a>
            {rubrics(study)}
        }
        .into_any();
    }
    let drafts = definition.questions.iter().filter(|question| question.draft).count();
    view! {
        <p class="lead">{definition.summary.clone()}</p>
        <div class="actions">
            <a class="button primary" href=format!("/preview/{name}/new")>"Preview as a student"</a>
            <a class="button" href=format!("/studies/{name}/plan")>"Plan the sample size"</a>
            <a class="button" href=format!("/studies/{name}/file")>"Edit as TOML"</a>
            <span class="muted">{format!("Version {}", study.version)}</span>
        </div>
        {newer_version(study)}
        {(drafts > 0).then(|| view! { <p class="notice">{format!("{} still to write. Each level below says what to ask; remove a question that you do not need.", count(drafts, "question"))}</p> })}
        {(!definition.hypotheses.is_empty()).then(|| view! { <h2>"Hypotheses"</h2> })}
        {definition.hypotheses.iter().map(|found| view! { <p><strong>{format!("{}. ", found.id)}</strong>{found.statement.clone()}</p> }).collect_view()}
        {super::data::summary(study)}
        <div class="figure-title"><h2>"Levels and questions"</h2>{add_link(edit_path(name, "level", ""), "Add a level")}</div>
        {definition.levels.iter().map(|level| level_section(study, level, examples)).collect_view()}
        <div class="figure-title"><h2>"Forms"</h2>{add_link(edit_path(name, "form", ""), "Add a form")}</div>
        {definition.form_sets().into_iter().map(|set| form_set(study, set)).collect_view()}
        {rubrics(study)}
        <div class="figure-title"><h2>"Consent"</h2>{add_link(edit_path(name, "basics", ""), "Edit the title, consent and instructions")}</div>
        {markdown(&definition.consent)}
    }
    .into_any()
}

fn level_section(study: &Study, level: &Level, examples: &[Item]) -> AnyView {
    let definition = &study.definition;
    let questions: Vec<_> = definition
        .questions
        .iter()
        .zip(examples)
        .filter(|(question, _)| question.level == level.id)
        .collect();
    let is_asked = |id: &str| definition.is_on_a_form(id);
    let needs_work =
        questions.iter().any(|(question, _)| question.draft || !is_asked(&question.id));
    let sections = questions.iter().map(|(question, item)| {
        let is_random = question.generator.is_some() || !question.parameters.is_empty();
        view! {
            <section class="example">
                <div class="figure-title">
                    <h3>
                        {format!("{}{} ", question.id, if is_random { " (one example)" } else { "" })}
                        {question.draft.then(|| view! { <span class="badge warning">"To write"</span> })}
                        {(!is_asked(&question.id)).then(|| view! { <span class="badge warning">"On no form yet"</span> })}
                    </h3>
                    {edit_button(study, "question", &question.id)}
                </div>
                {posed(&item.prompt, item.figure.as_ref())}
                {reference("Reference answer", &item.reference)}
            </section>
        }
    });
    let at_level =
        form_urlencoded::Serializer::new(String::new()).append_pair("level", &level.id).finish();
    view! {
        <details class="ruled" open=needs_work>
            <summary>
                <strong>{definition.level_name(&level.id)}</strong>
                <span class="muted">{format!(" {} {}.", level.description, count(questions.len(), "question"))}</span>
            </summary>
            {sections.collect_view()}
            <div class="actions">
                {button(format!("{}?{at_level}", edit_path(&study.name, "question", "")), "Add a question", format!("Add a question to level {}", level.id))}
                {button(edit_path(&study.name, "level", &level.id), "Edit level", format!("Edit level {}", level.id))}
            </div>
        </details>
    }
    .into_any()
}

fn form_set(study: &Study, set: &str) -> AnyView {
    let (name, definition) = (&study.name, &study.definition);
    // One row stands for all the forms that go across conditions, and previews the first.
    let form_row = |forms: &[Form]| {
        let form = &forms[0];
        let conditions: Vec<_> = form
            .conditions
            .iter()
            .map(|(name, value)| match form.across.contains(name) {
                true => format!("each {name}"),
                false => format!("{name} = {value}"),
            })
            .collect();
        let listed = |slot: &Slot| slot.question_ids().join(" or ");
        let turns = form
            .worked
            .iter()
            .map(|slot| format!("{} (worked)", listed(slot)))
            .chain(form.questions.iter().map(listed));
        let actions = view! {
            <span class="row-actions">
                {button(format!("/preview/{name}/new?form={}", form.id), "As a student", format!("As a student: form {}", form.id))}
                {button(format!("/studies/{name}/forms/{}", form.id), "As a model", format!("As a model: form {}", form.id))}
                {edit_button(study, "form", &form.written_as)}
            </span>
        };
        let id = if conditions.is_empty() {
            form.id.clone()
        } else {
            format!("{} ({})", form.written_as, conditions.join(", "))
        };
        row(
            id,
            [
                view! { <span class="wraps">{turns.collect::<Vec<_>>().join(" → ")}</span> }
                    .into_any(),
                actions.into_any(),
            ],
        )
    };
    let rows = definition
        .forms
        .chunk_by(|a, b| a.written_as == b.written_as)
        .filter(|forms| forms[0].set == set)
        .map(form_row)
        .collect();
    let is_default = set == definition.default_forms;
    let takers = match (is_default, set == definition.model_forms()) {
        (true, true) => " People take these, and models by default.",
        (true, false) => " People take these.",
        (false, true) => " Models take these by default.",
        (false, false) => " For model runs.",
    };
    view! {
        <details class="ruled" open=is_default>
            <summary>
                <strong>{set.to_owned()}</strong>
                <span class="muted">{takers}</span>
            </summary>
            {table(&format!("Forms of the set {set}"), ["Form", "Questions", "Preview or edit"], rows)}
        </details>
    }
    .into_any()
}

fn rubrics(study: &Study) -> AnyView {
    let rubric_row = |(name, rubric): (&String, &Rubric)| {
        let parts: Vec<String> = match rubric {
            Rubric::Scale(points) => points
                .iter()
                .map(|point| format!("{}: {}", fraction(point.score), point.label))
                .collect(),
            Rubric::Axes(axes) => axes
                .iter()
                .map(|axis| format!("{} (+{})", axis.name, fraction(axis.weight)))
                .collect(),
        };
        row(
            name.clone(),
            [
                view! { <span class="wraps">{parts.join(" · ")}</span> }.into_any(),
                edit_button(study, "rubric", name),
            ],
        )
    };
    let new = edit_path(&study.name, "rubric", "");
    view! {
        <div class="figure-title">
            <h2>"Rubrics"</h2>
            {add_link(new.clone(), "Add a scale")}
            {add_link(format!("{new}?kind=axes"), "Add one with axes")}
        </div>
        {table("Rubrics", ["Rubric", "Scores", "Change"], study.definition.rubrics.iter().map(rubric_row).collect())}
    }
    .into_any()
}
