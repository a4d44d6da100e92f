//! The control in which a person gives a question's result, apart from their working.

use engine::attempts::AskedResult;
use engine::drafts::BETWEEN_CHOICES;
use engine::quiz::ResultKind;
use leptos::prelude::*;

use crate::components::{Choice, OptionText, TextArea};
use crate::web::{Fields, Html, html, rendered};

const NAME: &str = "result";

/// Each ticked option is a field of its own.
pub fn read(fields: &Fields) -> String {
    let given = fields.pairs().filter(|(name, _)| *name == NAME).map(|(_, value)| value);
    Vec::from_iter(given).join(BETWEEN_CHOICES)
}

/// What to tell the person of the result that is saved. Words need no telling.
pub fn reading(asked: &AskedResult, saved: &str) -> String {
    match (asked.kind, &asked.read_as) {
        (ResultKind::Choice | ResultKind::Choices | ResultKind::Text, _) => String::new(),
        _ if asked.split(saved).1.is_empty() => String::new(),
        (_, Some(value)) => format!("Read as {value}."),
        (_, None) => "Not read in that form. If you leave it so, a person will read it.".into(),
    }
}

pub fn field(asked: &AskedResult, value: &str, reading: String) -> Html {
    let form = &format!("Give {}.", asked.form);
    let control = match asked.kind {
        ResultKind::Choice | ResultKind::Choices => choices(asked, value),
        ResultKind::Edges => {
            html! { <TextArea name=NAME label="Your graph" text=value is_code=true rows=4 hint=form /> }
        }
        ResultKind::Table => {
            html! { <TextArea name=NAME label="Your table" text=value is_code=true rows=7 hint=form /> }
        }
        _ => html! {
            <label for=NAME>"Your answer"</label>
            <input id=NAME name=NAME value=value placeholder=" " autocapitalize="off" aria-describedby="hint-result" />
            <p class="hint" id="hint-result">{form.as_str()}</p>
        },
    };
    html! { <div class="field result">{control}<p class="hint" role="status" data-read-as>{reading}</p></div> }
}

fn choices(asked: &AskedResult, value: &str) -> Html {
    let takes_one = asked.kind == ResultKind::Choice;
    let (kind, legend, chosen) = match takes_one {
        true => ("radio", "Choose one", vec![value]),
        false => ("checkbox", "Choose all that apply", value.split(BETWEEN_CHOICES).collect()),
    };
    let option = |text: &String| {
        let label = html! { <OptionText text is_verbatim=asked.is_verbatim /> };
        html! { <Choice kind name=NAME value=text label checked=chosen.contains(&text.as_str()) /> }
    };
    html! {
        <fieldset>
            <legend>{legend}</legend>
            {asked.choices.iter().map(option).collect_view()}
            // A radio button cannot be unticked.
            {takes_one.then(|| html! {
                <div class="unchoose"><Choice name=NAME value="" label=rendered("Clear my choice") /></div>
            })}
        </fieldset>
    }
}
