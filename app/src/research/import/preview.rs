//! How a table was read, with each guess open to correction.

use engine::import::{Blank, Column, Preview, Stored, Summary, Use};
use engine::studies::Study;
use engine::token;
use leptos::prelude::*;

use super::USE_FIELD;
use crate::components::{Field, count, facts, headline, hidden, select};
use crate::web::Fields;

const LONGEST_HEADING: usize = 160;

/// It changes with anything that would change what is stored.
pub fn fingerprint(fields: &Fields, preview: &Preview) -> String {
    let settings = ["upload", "sheet", "name", "population", "blank"].map(|name| fields.text(name));
    let purposes: Vec<String> =
        preview.columns.iter().map(|column| column.purpose.to_string()).collect();
    token::hash(format!("{settings:?} {purposes:?}"))
}

pub fn view(
    study: Option<&Study>,
    fields: &Fields,
    preview: &Preview,
    stored: Option<Stored>,
    naming: AnyView,
) -> AnyView {
    let blanks = [
        ("", "Decide from the study’s forms"),
        (Blank::Skipped.word(), "Skipped: the lowest score, usually"),
        (Blank::NotAsked.word(), "Not asked: left out"),
    ];
    let blanks = blanks.map(|(value, label)| (value.to_owned(), label.to_owned())).into();
    let was_changed = fields.get("act") == Some("import") && stored.is_some();
    view! {
        <h2>{format!("Read as {}", preview.shape)}</h2>
        {was_changed.then(|| view! { <p class="notice warning" role="status">"Not imported yet. This is how the table reads with your changes."</p> })}
        {preview.import.as_ref().ok().zip(stored).map(|(import, stored)| summary(&import.summary, stored))}
        {hidden("sheet", fields.text("sheet"))}
        {hidden("seen", fingerprint(fields, preview))}
        <div class="narrow-card">
            {naming}
            <div class="pair wraps-early">
                <Field name="population" label="Population" value=fields.text("population") hint="For rows that name none." />
                {preview.is_wide.then(|| select("blank", "An empty cell is", blanks, &fields.text("blank")))}
            </div>
        </div>
        {actions(stored)}
        <h2>"Columns"</h2>
        <ul class="entries columns">{preview.columns.iter().map(|column| column_entry(study, column, &preview.uses)).collect_view()}</ul>
        {actions(stored)}
    }
    .into_any()
}

fn actions(stored: Option<Stored>) -> AnyView {
    let added = stored.map(|stored| stored.added).filter(|&added| added > 0);
    view! {
        <div class="actions">
            <button name="act" value="preview">"Update the preview"</button>
            {added.map(|added| view! { <button class="primary" name="act" value="import">{format!("Import {}", count(added, "respondent"))}</button> })}
            <a href="">"Choose another file"</a>
        </div>
    }
    .into_any()
}

fn summary(summary: &Summary, stored: Stored) -> AnyView {
    let populations: Vec<String> =
        summary.populations.iter().map(|(name, size)| format!("{name} ({size})")).collect();
    let mut figures = vec![
        ("New respondents", stored.added),
        ("Answers", summary.answers),
        ("Skipped", summary.skipped),
        ("Grades", summary.grades),
    ];
    figures.extend((stored.already_there > 0).then_some(("Already there", stored.already_there)));
    view! {
        {headline(figures.into_iter().map(|(name, value)| (name, value.to_string())).collect())}
        {facts(vec![("Populations", populations.join(", ")), ("Levels", summary.levels.join(", "))])}
        {summary.remarks.iter().map(|remark| view! { <p class="notice">{remark.clone()}</p> }).collect_view()}
    }
    .into_any()
}

fn column_entry(study: Option<&Study>, column: &Column, uses: &[Use]) -> AnyView {
    let option = |purpose: &Use| {
        let is_chosen = *purpose == column.purpose;
        view! { <option value=purpose.to_string() selected=is_chosen>{label(study, purpose)}</option> }
    };
    let (id, mut heading) = (format!("use-{}", column.letter), column.heading.clone());
    if let Some((end, _)) = heading.char_indices().nth(LONGEST_HEADING) {
        heading.replace_range(end.., "…");
    }
    let code = column
        .code
        .as_ref()
        .filter(|code| **code != column.heading)
        .map(|code| format!("{code}: "))
        .unwrap_or_default();
    view! {
        <li class:unused=column.purpose == Use::Skip>
            <span class="letter">{column.letter.clone()}</span>
            <div>
                <label for=id.clone()>{format!("{code}{}", if heading.is_empty() { "(no heading)" } else { &heading })}</label>
                {column.is_personal.then(|| view! { <span class="badge warning">"Could identify someone"</span> })}
                <span class="muted">{if column.sample.is_empty() { "(empty)".to_owned() } else { column.sample.clone() }}</span>
            </div>
            <select id=id name=format!("{USE_FIELD}{}", column.letter)>{uses.iter().map(option).collect_view()}</select>
        </li>
    }
    .into_any()
}

fn label(study: Option<&Study>, purpose: &Use) -> String {
    match purpose {
        Use::Skip => "Leave out".to_owned(),
        Use::Named(name) => format!("The {name}"),
        Use::Score => "The score of the answers above".to_owned(),
        Use::Question(id) => {
            let level = study
                .and_then(|study| study.definition.question(id).ok())
                .map(|question| question.level.as_str());
            format!("Question {id} (level {})", level.unwrap_or_default())
        }
        Use::Level(id) => format!("Its own question, at level {id}"),
        Use::Background(id) => format!("Background: {id}"),
    }
}
