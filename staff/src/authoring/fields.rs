//! The fields of each part's form.

use engine::quiz::Definition;
use engine::quiz::edit::{AXIS_FIELDS, EACH_VALUE, POINT_FIELDS, row_field};
use leptos::prelude::*;

use crate::components::{Field, Hidden, Select, TextArea, options};
use app::web::{Fields, Html, html};

/// How many empty rows a list offers. Saving and coming back gives more.
const SPARE_ROWS: usize = 2;
const NEW_ROWS: usize = 5;

pub fn id_hint(kind: &str) -> &'static str {
    match kind {
        "level" => "Such as 6. Levels such as 6a and 6b are also pooled as 6.",
        _ => "Letters, digits, - and _. It appears in exports, and cannot change.",
    }
}

#[component]
pub fn LongField<'a>(
    typed: &'a Fields,
    name: &'a str,
    label: &'a str,
    rows: u8,
    hint: &'a str,
) -> Html {
    html! {
        <div class="field"><TextArea name label text=typed.text(name) rows hint is_code=["parameters", "script", "params"].contains(&name) /></div>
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

pub fn background(typed: &Fields) -> Html {
    let kinds = [("choice", "One of some choices"), ("text", "A short text"), ("count", "A count")];
    html! {
        <Field name="prompt" label="Question" typed required=true />
        <Select name="kind" label="Kind of answer" chosen=typed.text("kind")
            options=kinds.map(|(kind, label)| (kind.to_owned(), label.to_owned())).into() />
        <LongField name="values" label="Choices" typed rows=5
            hint="One to a line, such as “ms: Master’s student”. People read what follows the colon, and tables have what is before it." />
        <Select name="sets_population" label="What it is for" none="To split the results by" chosen=typed.text("sets_population")
            options=vec![("true".into(), "It names the person’s population".into())] />
    }
}

pub fn condition(typed: &Fields) -> Html {
    html! {
        <LongField name="values" label="Values" typed rows=4
            hint="One to a line, with any label after a colon. Prompts can show the value as {{ conditions.ID }}." />
        <p class="muted">
            "Then give each form a value, or have it asked in each. With the id figures and the values text and picture, "
            "it says how models get the figures."
        </p>
    }
}

/// A menu, since a box that is not ticked sends nothing.
fn switch(name: &str, label: &str, [off, on]: [&str; 2], typed: &Fields) -> Html {
    html! { <Select name label none=off options=vec![("true".into(), on.into())] chosen=typed.text(name) /> }
}

pub fn rules(typed: &Fields) -> Html {
    let fate = ["Are flagged", "Are excluded"];
    html! {
        {switch("signals", "Pasting and time away from the page", ["Not counted", "Counted; the consent page says so"], typed)}
        {switch("asks_about_aid", "“Did you use any aid?”", ["Not asked", "Asked on the last page"], typed)}
        <h3>"Exclude people who"</h3>
        <Field name="pasted_at_least" label="Paste at least this many characters" kind="number" typed
            hint="Empty: nobody is excluded, and 100 earns a flag." />
        <Field name="seconds_away_at_least" label="Are away for at least this many seconds" kind="number" typed
            hint="Empty: nobody is excluded, and 120 earns a flag." />
        <Field name="seconds_per_answer_below" label="Take under this many seconds an answer" kind="number" typed
            hint="Empty: nobody is excluded, and under 5 earns a flag." />
        {switch("failed_attention", "Those who fail an attention question", fate, typed)}
        {switch("used_aid", "Those who say that they used an aid", fate, typed)}
        <p class="muted">
            "An attention question is a choice with no level and a right option. Rules apply to everyone so far, "
            "and delete nothing. Set them before you look at the scores."
        </p>
    }
}

pub fn range(typed: &Fields) -> Html {
    html! {
        <div class="pair">
            <Field name="lowest" label="Lowest score" typed required=true />
            <Field name="highest" label="Highest score" typed required=true />
        </div>
        <p class="muted">
            "Every rubric is stretched to fit. Scores that notes name are yours to change. Once there are attempts, the range is fixed."
        </p>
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
            {guide} " Write 2, 0.5 or 2/3. Its ends must be those of the study’s score range. Clear a row to remove it."
        </p>
        {(0..row_count(typed, fields[0])).map(row).collect_view()}
    }
}

pub fn form(study: &Definition, typed: &Fields) -> Html {
    let slot = |list: &str, label: &str, row: usize| {
        let name = &row_field(list, row);
        let chosen = typed.text(name);
        let questions = study.questions.iter().map(|question| {
            let level = if question.scored {
                format!("level {}", question.level)
            } else {
                "not scored".into()
            };
            (question.id.clone(), format!("{} ({level})", question.id))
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
        let options =
            [options(labels.keys()), vec![(EACH_VALUE.into(), "Each value in turn".into())]]
                .concat();
        html! { <Select name label none="–" options chosen=typed.text(name) /> }
    });
    let has_worked = !typed.text(&row_field("worked", 0)).is_empty();
    let worked = if has_worked { row_count(typed, "worked") } else { SPARE_ROWS };
    html! {
        <Field name="set" label="Set" typed value=&study.default_forms required=true
            hint=format!("Each person takes one form of the set {}, at random.", study.default_forms) />
        {conditions.collect_view()}
        {(0..row_count(typed, "questions")).map(|row| slot("questions", "Question", row)).collect_view()}
        <details class="ruled" open={["shuffle", "no_return_after"].iter().any(|name| !typed.text(name).is_empty())}>
            <summary>"Order and sections"</summary>
            {switch("shuffle", "Order of the questions", ["As above", "Shuffled within each section"], typed)}
            <Field name="no_return_after" label="No going back after questions" typed hint="Their numbers, such as 2, 4." />
        </details>
        <details class="ruled" open=has_worked>
            <summary>"Worked examples, shown first with their reference answers"</summary>
            {(0..worked).map(|row| slot("worked", "Example", row)).collect_view()}
        </details>
    }
}
