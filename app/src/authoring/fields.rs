//! The fields of each part's form.

use engine::quiz::ResultKind;
use engine::quiz::edit::{AXIS_FIELDS, POINT_FIELDS, Values, row_field};
use engine::quiz::{Study, checkers};
use leptos::prelude::*;

use crate::components::{Field, TextArea, checkbox, file_field, hidden, select};

/// How many empty rows a list offers. Saving and coming back gives more.
const SPARE_ROWS: usize = 2;
const NEW_ROWS: usize = 5;

pub fn id_hint(kind: &str) -> &'static str {
    match kind {
        "level" => "Such as 6. Levels such as 6a and 6b are also pooled as 6.",
        _ => "Letters, digits, - and _. It appears in exports, and cannot change.",
    }
}

fn text(values: &Values, name: &str) -> String {
    values.get(name).cloned().unwrap_or_default()
}

fn area(
    values: &Values,
    name: &'static str,
    label: &'static str,
    rows: u8,
    hint: &'static str,
) -> AnyView {
    view! { <div class="field"><TextArea name label text=text(values, name) rows hint is_code=name == "parameters" /></div> }.into_any()
}

fn same(names: impl IntoIterator<Item = impl ToString>) -> impl Iterator<Item = (String, String)> {
    names.into_iter().map(|name| (name.to_string(), name.to_string()))
}

fn or_none(label: &str, options: impl Iterator<Item = (String, String)>) -> Vec<(String, String)> {
    [(String::new(), label.to_owned())].into_iter().chain(options).collect()
}

/// The rows that have something in them, and some spare ones.
fn row_count(values: &Values, field: &str) -> usize {
    let sent = (0..).take_while(|&row| values.contains_key(&row_field(field, row)));
    sent.filter(|&row| !text(values, &row_field(field, row)).is_empty())
        .last()
        .map_or(NEW_ROWS, |last| last + 1 + SPARE_ROWS)
}

pub fn basics(study: &Study, values: &Values) -> AnyView {
    view! {
        <Field name="title" label="Title" value=text(values, "title") required=true />
        {area(values, "summary", "Summary", 2, "For you and your colleagues.")}
        {area(values, "consent", "Consent", 14, "Markdown. Name your institution and a contact. Each attempt records the version that was accepted.")}
        {area(values, "system_prompt", "System prompt", 3, "What a model is told first.")}
        <Field name="feedback" label="Last question" value=text(values, "feedback") hint="It is not graded. Leave it empty for none." />
        {select("default_forms", "The form set that people take", same(study.form_sets()).collect(), &text(values, "default_forms"))}
    }
    .into_any()
}

pub fn level(values: &Values) -> AnyView {
    view! {
        <Field name="name" label="Name" value=text(values, "name") />
        {area(values, "description", "What it asks", 2, "Participants do not see this.")}
    }
    .into_any()
}

pub fn question(study: &Study, id: &str, values: &Values) -> AnyView {
    let question = study.question(id).ok();
    let levels =
        study.levels.iter().map(|level| (level.id.clone(), study.level_name(&level.id))).collect();
    let guide = study
        .level(&text(values, "level"))
        .map(|level| level.description.clone())
        .filter(|guide| !guide.is_empty());
    let parameters = match question.and_then(|question| question.generator.as_ref()) {
        Some(name) => view! { <p class="muted">{format!("Its values come from the generator {name}, whose settings are in the study file.")}</p> }.into_any(),
        None => view! {
            {area(values, "parameters", "Parameters", 5, "One to a line. The texts above can show each as {{ a }}.")}
            <pre class="quoted" tabindex="0">"a = between(2, 9)\nb = choose([10, 100])\nitems = sample(5, 1, 99) | sort\nrequire a != 5\nanswer = a * b"</pre>
        }
        .into_any(),
    };
    let has_image = question.is_some_and(|question| question.image.is_some());
    let is_set = |name| !text(values, name).is_empty();
    // The choices themselves are written in the study file.
    let is_offered =
        |kind: &ResultKind| *kind != ResultKind::Choice || text(values, "result") == kind.word();
    let kinds: Vec<&str> =
        ResultKind::ALL.into_iter().filter(is_offered).map(ResultKind::word).collect();
    view! {
        <div class="pair">
            {select("level", "Level", levels, &text(values, "level"))}
            {select("rubric", "Rubric", same(study.rubrics.keys()).collect(), &text(values, "rubric"))}
        </div>
        {guide.map(|guide| view! { <p class="notice">{guide}</p> })}
        {area(values, "prompt", "Prompt", 6, "Markdown, with maths between $ signs and code between ``` lines.")}
        {area(values, "reference", "Reference answer", 4, "Graders see it, and so do participants in a debrief.")}
        {area(values, "notes", "Notes for graders", 2, "What earns each score.")}
        {select("input", "Answer box", or_none("Text", [("code".to_owned(), "Code".to_owned())].into_iter()), &text(values, "input"))}
        {select("result", "Result to ask for", or_none("None", same(kinds)), &text(values, "result"))}
        <details class="ruled" open=is_set("parameters") || is_set("checker")>
            <summary>"Random values and checking"</summary>
            {parameters}
            {select("checker", "Checker", or_none("None: people grade it", same(checkers::NAMES)), &text(values, "checker"))}
            <p class="hint">"The checker number compares with the parameter named answer. Unless the rubric is right or wrong, it settles only bare numbers."</p>
        </details>
        <details class="ruled" open=has_image || is_set("alt")>
            <summary>"Image"</summary>
            {file_field(if has_image { "Replace the image" } else { "Image file" }, "image/png,image/jpeg,image/gif,image/webp", "PNG, JPEG, GIF or WebP. A study with its images may be at most 5 MB.")}
            {area(values, "alt", "Alternative text", 2, "Models and screen readers get this in place of the image, so it must hold all that the question needs.")}
            {has_image.then(|| checkbox("remove_image", "true", "Remove the image", false))}
        </details>
    }
    .into_any()
}

pub fn rubric(values: &Values) -> AnyView {
    let (kind, fields, guide): (_, &[&str], _) = match text(values, "kind").as_str() {
        "axes" => (
            "axes",
            &AXIS_FIELDS,
            "The grader ticks each axis that an answer meets, and it earns their weights.",
        ),
        _ => ("scale", &POINT_FIELDS, "The grader chooses one score."),
    };
    let row = |row: usize| {
        let cell = |name: &&str| {
            let field = row_field(name, row);
            let label = format!("{}{} {}", name[..1].to_uppercase(), &name[1..], row + 1);
            view! { <Field name=field.clone() label value=text(values, &field) /> }
        };
        view! { <div class=format!("rubric-row {kind}")>{fields.iter().map(cell).collect_view()}</div> }
    };
    view! {
        {hidden("kind", kind)}
        <p class="muted">{guide} " Write 2, 0.5 or 2/3. All of a study’s rubrics need the same range. Clear a row to remove it."</p>
        {(0..row_count(values, fields[0])).map(row).collect_view()}
    }
    .into_any()
}

pub fn form(study: &Study, values: &Values) -> AnyView {
    let slot = |list: &str, label: &str, row: usize| {
        let chosen = text(values, &row_field(list, row));
        let questions = study.questions.iter().map(|question| {
            (question.id.clone(), format!("{} (level {})", question.id, question.level))
        });
        // A pool, or a question with fixed settings, stays as the study file has it.
        let written = chosen
            .starts_with(['[', '{'])
            .then(|| (chosen.clone(), chosen.split_whitespace().collect::<Vec<_>>().join(" ")));
        select(
            &row_field(list, row),
            &format!("{label} {}", row + 1),
            or_none("–", written.into_iter().chain(questions)),
            &chosen,
        )
    };
    let condition = |(name, labels): (&String, &std::collections::BTreeMap<String, String>)| {
        let field = format!("condition.{name}");
        select(
            &field,
            &format!("Condition: {name}"),
            or_none("–", same(labels.keys())),
            &text(values, &field),
        )
    };
    let has_worked = !text(values, &row_field("worked", 0)).is_empty();
    let set = values.get("set").unwrap_or(&study.default_forms).clone();
    view! {
        <Field name="set" label="Set" value=set hint=format!("Each person takes one form of the set {}, at random.", study.default_forms) required=true />
        {study.conditions.iter().map(condition).collect_view()}
        {(0..row_count(values, "questions")).map(|row| slot("questions", "Question", row)).collect_view()}
        <details class="ruled" open=has_worked>
            <summary>"Worked examples, shown first with their reference answers"</summary>
            {(0..if has_worked { row_count(values, "worked") } else { SPARE_ROWS }).map(|row| slot("worked", "Example", row)).collect_view()}
        </details>
    }
    .into_any()
}
