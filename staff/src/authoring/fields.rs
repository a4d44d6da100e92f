//! The fields of each part's form.

use engine::quiz::edit::{AXIS_FIELDS, POINT_FIELDS, row_field};
use engine::quiz::{Definition, ResultKind, checkers};
use leptos::prelude::*;

use crate::components::{Checkbox, Field, FileField, Hidden, Notice, Select, TextArea, options};
use app::web::{Fields, Html, html};

/// How many empty rows a list offers. Saving and coming back gives more.
const SPARE_ROWS: usize = 2;
const NEW_ROWS: usize = 5;
const SAMPLE_PARAMETERS: &str = "a = between(2, 9)
b = choose([10, 100])
items = sample(5, 1, 99) | sort
require a != 5
answer = a * b";

pub fn id_hint(kind: &str) -> &'static str {
    match kind {
        "level" => "Such as 6. Levels such as 6a and 6b are also pooled as 6.",
        _ => "Letters, digits, - and _. It appears in exports, and cannot change.",
    }
}

#[component]
fn LongField<'a>(
    typed: &'a Fields,
    name: &'a str,
    label: &'a str,
    rows: u8,
    hint: &'a str,
) -> Html {
    html! {
        <div class="field"><TextArea name label text=typed.text(name) rows hint is_code={name == "parameters"} /></div>
    }
}

/// The rows that have something in them, and some spare ones.
fn row_count(typed: &Fields, field: &str) -> usize {
    let sent: Vec<&str> = (0..).map_while(|row| typed.get(&row_field(field, row))).collect();
    sent.iter().rposition(|text| !text.is_empty()).map_or(NEW_ROWS, |last| last + 1 + SPARE_ROWS)
}

pub fn basics(study: &Definition, typed: &Fields) -> Html {
    html! {
        <Field name="title" label="Title" typed required=true />
        <LongField name="summary" label="Summary" typed rows=2 hint="For you and your colleagues." />
        <LongField name="consent" label="Consent" typed rows=14
            hint="Markdown. Name your institution and a contact. Each attempt records the version that was accepted." />
        <LongField name="system_prompt" label="System prompt" typed rows=3 hint="What a model is told first." />
        <Field name="feedback" label="Last question" typed hint="It is not graded. Leave it empty for none." />
        <Select name="default_forms" label="The form set that people take" options=options(study.form_sets())
            chosen=typed.text("default_forms") />
    }
}

pub fn level(typed: &Fields) -> Html {
    html! {
        <Field name="name" label="Name" typed />
        <LongField name="description" label="What it asks" typed rows=2 hint="Participants do not see this." />
    }
}

pub fn question(study: &Definition, id: &str, typed: &Fields) -> Html {
    let question = study.question(id).ok();
    let levels =
        study.levels.iter().map(|level| (level.id.clone(), study.level_name(&level.id))).collect();
    let guide = study.level(typed.text("level")).map(|level| level.description.as_str());
    // The choices themselves are written in the study file.
    let is_offered =
        |kind: &ResultKind| *kind != ResultKind::Choice || typed.text("result") == kind.word();
    let results = options(ResultKind::ALL.into_iter().filter(is_offered).map(ResultKind::word));
    html! {
        <div class="pair">
            <Select name="level" label="Level" options=levels chosen=typed.text("level") />
            <Select name="rubric" label="Rubric" options=options(study.rubrics.keys()) chosen=typed.text("rubric") />
        </div>
        <Notice text=guide.unwrap_or_default() />
        <LongField name="prompt" label="Prompt" typed rows=6
            hint="Markdown, with maths between $ signs and code between ``` lines." />
        <LongField name="reference" label="Reference answer" typed rows=4
            hint="Graders see it, and so do participants in a debrief." />
        <LongField name="notes" label="Notes for graders" typed rows=2 hint="What earns each score." />
        <Select name="input" label="Answer box" none="Text" options=vec![("code".into(), "Code".into())]
            chosen=typed.text("input") />
        <Select name="result" label="Result to ask for" none="None" options=results chosen=typed.text("result") />
        {checking(typed, question.and_then(|question| question.generator.as_deref()))}
        {image(typed, question.is_some_and(|question| question.image.is_some()))}
    }
}

fn checking(typed: &Fields, generator: Option<&str>) -> Html {
    let parameters = match generator {
        Some(name) => html! {
            <p class="muted">
                {format!("Its values come from the generator {name}, whose settings are in the study file.")}
            </p>
        },
        None => html! {
            <LongField name="parameters" label="Parameters" typed rows=5
                hint="One to a line. The texts above can show each as {{ a }}." />
            <pre class="quoted" tabindex="0">{SAMPLE_PARAMETERS}</pre>
        },
    };
    html! {
        <details class="ruled" open=!typed.text("parameters").is_empty() || !typed.text("checker").is_empty()>
            <summary>"Random values and checking"</summary>
            {parameters}
            <Select name="checker" label="Checker" none="None: people grade it" options=options(checkers::NAMES)
                chosen=typed.text("checker") />
            <p class="hint">
                "The checker number compares with the parameter named answer. "
                "Unless the rubric is right or wrong, it settles only bare numbers."
            </p>
        </details>
    }
}

fn image(typed: &Fields, has_image: bool) -> Html {
    html! {
        <details class="ruled" open=has_image || !typed.text("alt").is_empty()>
            <summary>"Image"</summary>
            <FileField label=if has_image { "Replace the image" } else { "Image file" }
                accept="image/png,image/jpeg,image/gif,image/webp"
                hint="PNG, JPEG, GIF or WebP. A study with its images may be at most 5 MB." />
            <LongField name="alt" label="Alternative text" typed rows=2
                hint="Models and screen readers get this in place of the image, \
                    so it must hold all that the question needs." />
            {has_image.then(|| html! {
                <Checkbox name="remove_image" value="true" label="Remove the image" checked=false />
            })}
        </details>
    }
}

pub fn rubric(typed: &Fields) -> Html {
    let (kind, fields, guide): (_, &[&str], _) = match typed.text("kind") {
        "axes" => (
            "axes",
            &AXIS_FIELDS,
            "The grader ticks each axis that an answer meets, and it earns their weights.",
        ),
        _ => ("scale", &POINT_FIELDS, "The grader chooses one score."),
    };
    let row = |row: usize| {
        let cell = |name: &&str| {
            let label = &format!("{}{} {}", name[..1].to_uppercase(), &name[1..], row + 1);
            let name = &row_field(name, row);
            html! { <Field name label typed /> }
        };
        html! { <div class=format!("rubric-row {kind}")>{fields.iter().map(cell).collect_view()}</div> }
    };
    html! {
        <Hidden name="kind" value=kind />
        <p class="muted">
            {guide} " Write 2, 0.5 or 2/3. All of a study’s rubrics need the same range. Clear a row to remove it."
        </p>
        {(0..row_count(typed, fields[0])).map(row).collect_view()}
    }
}

pub fn form(study: &Definition, typed: &Fields) -> Html {
    let slot = |list: &str, label: &str, row: usize| {
        let name = &row_field(list, row);
        let chosen = typed.text(name);
        let questions = study.questions.iter().map(|question| {
            (question.id.clone(), format!("{} (level {})", question.id, question.level))
        });
        // A pool, or a question with fixed settings, stays as the study file has it.
        let written = chosen
            .starts_with(['[', '{'])
            .then(|| (chosen.to_owned(), Vec::from_iter(chosen.split_whitespace()).join(" ")));
        let options = written.into_iter().chain(questions).collect();
        html! { <Select name label=format!("{label} {}", row + 1) none="–" options chosen /> }
    };
    let conditions = study.conditions.iter().map(|(condition, labels)| {
        let (name, label) = (&format!("condition.{condition}"), &format!("Condition: {condition}"));
        html! { <Select name label none="–" options=options(labels.keys()) chosen=typed.text(name) /> }
    });
    let has_worked = !typed.text(&row_field("worked", 0)).is_empty();
    let worked = if has_worked { row_count(typed, "worked") } else { SPARE_ROWS };
    html! {
        <Field name="set" label="Set" typed value=&study.default_forms required=true
            hint=format!("Each person takes one form of the set {}, at random.", study.default_forms) />
        {conditions.collect_view()}
        {(0..row_count(typed, "questions")).map(|row| slot("questions", "Question", row)).collect_view()}
        <details class="ruled" open=has_worked>
            <summary>"Worked examples, shown first with their reference answers"</summary>
            {(0..worked).map(|row| slot("worked", "Example", row)).collect_view()}
        </details>
    }
}
