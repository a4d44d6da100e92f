//! How a table was read, with each guess open to correction.

use engine::import::{Blank, Column, ImportSummary, Preview, Stored, TableShape, Use, Who};
use engine::model::Study;
use engine::{Word, token};
use leptos::prelude::*;

use super::USE_FIELD;
use crate::components::{Badge, Facts, Field, Headline, Hidden, Notice, Select, count};
use app::web::{Fields, Html, html};

const LONGEST_HEADING: usize = 160;

/// It changes with anything that would change what is stored.
pub fn fingerprint(typed: &Fields, preview: &Preview) -> String {
    let settings = ["upload", "sheet", "name", "population", "blank", "wave", "respondents"]
        .map(|name| typed.text(name));
    let purposes = Vec::from_iter(preview.columns.iter().map(|column| column.purpose.to_string()));
    token::hash(format!("{settings:?} {purposes:?}"))
}

pub fn view(
    study: Option<&Study>,
    typed: &Fields,
    preview: &Preview,
    stored: Option<Stored>,
    naming: Html,
) -> Html {
    let blanks = [
        (Blank::Skipped, "Skipped: the lowest score, usually"),
        (Blank::NotAsked, "Not asked: left out"),
    ];
    let blanks = blanks.map(|(blank, label)| (blank.word().to_owned(), label.to_owned())).into();
    let shapes = [(TableShape::Wide, "One respondent"), (TableShape::Long, "One answer or grade")];
    let shapes = shapes.map(|(shape, label)| (shape.word().to_owned(), label.to_owned())).into();
    let shape = if preview.is_wide { TableShape::Wide } else { TableShape::Long }.word();
    let kinds = [(Who::People, "People"), (Who::Models, "Models")]
        .map(|(who, label)| (who.word().to_owned(), label.to_owned()))
        .into();
    let noun = preview.import.as_ref().map_or("respondent", |import| import.noun());
    let is_said = !typed.text("respondents").is_empty() || !typed.text("wave").is_empty();
    let columns = preview.columns.iter().map(|column| column_entry(study, column, &preview.uses));
    html! {
        <h2>{format!("Read as {}", preview.shape)}</h2>
        <Notice when=typed.text("act") == "import" && stored.is_some() tone="warning" role="status"
            text="Not imported yet. This is how the table reads with your changes." />
        {preview.import.as_ref().ok().zip(stored).map(|(import, stored)| summary(&import.summary, stored, noun))}
        <Hidden name="sheet" value=typed.text("sheet") />
        <Hidden name="shape_seen" value=shape />
        <Hidden name="seen" value=fingerprint(typed, preview) />
        <div class="narrow-card">
            {naming}
            <div class="pair wraps-early">
                <Field name="population" label="Population" typed hint="For rows that name none." />
                <Select name="respondents" label="They are" none="As the tool or the study implies" options=kinds chosen=typed.text("respondents") />
                <Field name="wave" label="Wave" typed hint="Such as before, if the same ids come again." />
                <Select name="shape" label="Each row is" options=shapes chosen=shape />
                {preview.is_wide.then(|| html! {
                    <Select name="blank" label="An empty cell is" none="Decide from the study’s forms"
                        options=blanks chosen=typed.text("blank") />
                })}
            </div>
        </div>
        {actions(stored, noun, is_said)}
        <h2>"Columns"</h2>
        <ul class="entries columns">{columns.collect_view()}</ul>
        {actions(stored, noun, is_said)}
    }
}

/// With nobody new, it can still say who the earlier ones are.
fn actions(stored: Option<Stored>, noun: &str, is_said: bool) -> Html {
    let label = stored.and_then(|Stored { added, .. }| match added {
        0 => is_said.then(|| "Apply to those already there".to_owned()),
        _ => Some(format!("Import {}", count(added, noun))),
    });
    html! {
        <div class="actions">
            <button name="act" value="preview">"Update the preview"</button>
            {label.map(|label| html! { <button class="primary" name="act" value="import">{label}</button> })}
            <a href="">"Choose another file"</a>
        </div>
    }
}

fn summary(summary: &ImportSummary, stored: Stored, noun: &str) -> Html {
    if noun == "grade" {
        let figures = vec![
            ("New grades", stored.added.to_string()),
            ("Already there", stored.already_there.to_string()),
        ];
        return html! { <Headline figures /> };
    }
    let populations =
        Vec::from_iter(summary.populations.iter().map(|(name, size)| format!("{name} ({size})")));
    let mut figures = vec![
        ("New respondents", stored.added),
        ("Answers", summary.answers),
        ("Skipped", summary.skipped),
        ("Grades", summary.grades),
    ];
    figures.extend((stored.already_there > 0).then_some(("Already there", stored.already_there)));
    html! {
        <Headline figures=figures.into_iter().map(|(name, value)| (name, value.to_string())).collect() />
        <Facts facts=vec![("Populations", populations.join(", ")), ("Levels", summary.levels.join(", "))] />
        {summary.remarks.iter().map(|text| html! { <Notice text /> }).collect_view()}
    }
}

fn column_entry(study: Option<&Study>, column: &Column, uses: &[Use]) -> Html {
    let option = |purpose: &Use| {
        html! {
            <option value=purpose.to_string() selected={*purpose == column.purpose}>{label(study, purpose)}</option>
        }
    };
    let (id, mut heading) = (format!("use-{}", column.letter), column.heading.clone());
    if let Some((end, _)) = heading.char_indices().nth(LONGEST_HEADING) {
        heading.replace_range(end.., "…");
    }
    let code = column
        .code
        .as_ref()
        .filter(|code| **code != column.heading)
        .map(|code| format!("{code}: "));
    let heading =
        code.unwrap_or_default() + if heading.is_empty() { "(no heading)" } else { &heading };
    html! {
        <li class:unused={column.purpose == Use::Skip}>
            <span class="letter">{column.letter.as_str()}</span>
            <div>
                <label for=&id>{heading}</label>
                <Badge when=column.is_personal text="Could identify someone" tone="warning" />
                <span class="muted">{if column.sample.is_empty() { "(empty)" } else { column.sample.as_str() }}</span>
            </div>
            <select id=&id name=format!("{USE_FIELD}{}", column.letter)>
                {uses.iter().map(option).collect_view()}
            </select>
        </li>
    }
}

fn label(study: Option<&Study>, purpose: &Use) -> String {
    match purpose {
        Use::Skip => "Leave out".to_owned(),
        Use::Undecided => "Choose what this is".to_owned(),
        Use::ScoresAlone(id)
            if study.is_some_and(|study| study.definition.question(id).is_ok()) =>
        {
            format!("Scores alone, of question {id}")
        }
        Use::ScoresAlone(id) => format!("Scores alone, at level {id}"),
        Use::Named(name) => format!("The {name}"),
        Use::Score => "The score of the answers above".to_owned(),
        Use::Question(id) => {
            let question = study.and_then(|study| study.definition.question(id).ok());
            format!("Question {id} (level {})", question.map_or("", |question| &question.level))
        }
        Use::Level(id) => format!("Its own question, at level {id}"),
        Use::Background(id) => format!("Background: {id}"),
    }
}
