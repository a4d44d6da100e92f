//! The fields of a question's form. Only those that every question needs are open.

use engine::quiz::{Definition, Question, ResultKind, checkers};
use leptos::prelude::*;

use super::fields::LongField;
use crate::components::{Checkbox, Field, FileField, Notice, Select, options};
use app::web::{Fields, Html, html};

const SAMPLE_PARAMETERS: &str = r#"a = between(2, 9)
items = sample(5, 1, 99) | sort
require a != 5
figure = {"array": items}
answer = a * items[0]"#;
const SAMPLE_SCRIPT: &str = r#"def generate(random):
    items = random.sample(range(1, 30), 5)
    return {"items": items, "figure": {"array": items},
            "answer": sorted(items)}

def check(values, result):
    if result == values["answer"]:
        return 2, "in order"
    return None  # a person decides"#;

pub fn question(study: &Definition, id: &str, typed: &Fields) -> Html {
    let question = study.question(id).ok();
    let levels = study.levels.iter().map(|level| (level.id.clone(), study.level_name(&level.id)));
    let levels = Vec::from_iter(levels.chain([(String::new(), "None: it is not scored".into())]));
    let level = &typed.get("level").unwrap_or(&levels[0].0).to_owned();
    let guide = study.level(level).map(|level| level.description.as_str());
    html! {
        <div class="pair">
            <Select name="level" label="Level" options=levels chosen=level />
            <Select name="rubric" label="Rubric" options=options(study.rubrics.keys()) chosen=typed.text("rubric") />
        </div>
        <Notice text=guide.unwrap_or_default() />
        <LongField name="prompt" label="Prompt" typed rows=6
            hint="Markdown, with maths between $ signs and code between ``` lines." />
        <LongField name="reference" label="Reference answer" typed rows=4
            hint="Graders see it, and so do participants in a debrief." />
        <LongField name="notes" label="Notes for graders" typed rows=2 hint="What earns each score." />
        <div class="pair">
            <Select name="input" label="Answer box" none="Text" options=vec![("code".into(), "Code".into())]
                chosen=typed.text("input") />
            <Select name="result" label="Result to ask for" none="None" chosen=typed.text("result")
                options=options(ResultKind::ALL.map(ResultKind::word)) />
        </div>
        {choices(typed)}
        {values(typed, question)}
        {checking(typed)}
        {pictures(typed, question.is_some_and(|question| question.image.is_some()))}
    }
}

fn folded(title: &str, typed: &Fields, names: &[&str], fields: Html) -> Html {
    let is_used = names.iter().any(|name| !typed.text(name).is_empty());
    html! { <details class="ruled" open=is_used><summary>{title}</summary>{fields}</details> }
}

fn example(text: &str) -> Html {
    html! { <pre class="quoted" tabindex="0">{text}</pre> }
}

fn choices(typed: &Fields) -> Html {
    let fields = html! {
        <LongField name="choices" label="Options" typed rows=5
            hint="One to a line, with * and a space before each right one. For a rating, mark none and choose no level." />
        <Select name="order" label="Their order" none="Shuffled, if it is scored" chosen=typed.text("order")
            options=vec![("written".into(), "As written".into())] />
    };
    folded("Multiple choice or rating", typed, &["choices"], fields)
}

fn values(typed: &Fields, question: Option<&Question>) -> Html {
    if let Some(name) = question.and_then(|question| question.generator.as_deref()) {
        let note = format!(
            "Its values come from the generator {name}, whose settings are in the study file."
        );
        return html! { <p class="muted">{note}</p> };
    }
    let parameters = html! {
        <LongField name="parameters" label="Parameters" typed rows=5
            hint="One to a line. The texts above can show each as {{ a }}." />
        {example(SAMPLE_PARAMETERS)}
    };
    let script = html! {
        <LongField name="script" label="Script" typed rows=14
            hint="Either function may be missing. The texts above can show each value as {{ items }}." />
        {typed.text("script").is_empty().then(|| example(SAMPLE_SCRIPT))}
        <Field name="fixed" label="Items to make" kind="number" typed hint="Empty: 100." />
    };
    let data = html! {
        <Field name="data" label="Data set" typed
            hint="A name. After saving, load its questions and answers on the Design page. Each is put after the prompt." />
    };
    html! {
        {folded("Random values", typed, &["parameters"], parameters)}
        {folded("A Python script", typed, &["script"], script)}
        {folded("Questions from a file", typed, &["data"], data)}
    }
}

fn checking(typed: &Fields) -> Html {
    let fields = html! {
        <Select name="checker" label="Checker" none="As the script or options imply, or else none"
            options=options(checkers::NAMES) chosen=typed.text("checker") />
        <p class="hint">"The checker key compares the result with the value named answer. The checker tests runs code."</p>
        <LongField name="params" label="Its settings" typed rows=3
            hint=r#"Such as function = "square" and, on the next line, cases = [{ args = [3], expect = 9 }]"# />
        <Field name="result_form" label="How to give the result" typed
            hint="It follows “Give”. Empty: the usual words for its kind." />
    };
    folded("Checking and code tests", typed, &["checker", "params", "result_form"], fields)
}

fn pictures(typed: &Fields, has_image: bool) -> Html {
    let fields = html! {
        <FileField label=if has_image { "Replace the image" } else { "Image file" }
            accept="image/png,image/jpeg,image/gif,image/webp"
            hint="PNG, JPEG, GIF or WebP. A study with its images may be at most 5 MB." />
        <LongField name="alt" label="Alternative text" typed rows=2
            hint="Screen readers get this in place of the image, and so do models unless a run sends pictures. \
                It must hold all that the question needs." />
        {has_image.then(|| html! {
            <Checkbox name="remove_image" value="true" label="Remove the image" checked=false />
        })}
        <Select name="drawings" label="Drawn answers" none="Not taken" chosen=typed.text("drawings")
            options=vec![("true".into(), "People may add photos or sketches".into())] />
    };
    folded("Image and drawn answers", typed, &["alt", "drawings"], fields)
}
