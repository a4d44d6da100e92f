//! The control in which a person gives a question's result, below their working.

use engine::attempts::AskedResult;
use engine::quiz::ResultKind;
use leptos::prelude::*;

use crate::components::{Select, TextArea, options};
use crate::web::{Html, html};

pub const NAME: &str = "result";

/// What to tell the person of the result that is saved. Words need no telling.
pub fn reading(asked: &AskedResult, saved: &str) -> String {
    match (asked.kind, &asked.read_as) {
        (ResultKind::Choice | ResultKind::Text, _) => String::new(),
        _ if asked.split(saved).1.is_empty() => String::new(),
        (_, Some(value)) => format!("Read as {value}."),
        (_, None) => "Not read in that form. If you leave it so, a person will read it.".into(),
    }
}

pub fn field(asked: &AskedResult, value: &str, reading: String) -> Html {
    let form = &format!("Give {}.", asked.kind.form());
    let control = match asked.kind {
        ResultKind::Choice => html! {
            <Select name=NAME label="Your answer" none="None chosen" options=options(&asked.choices) chosen=value />
        },
        ResultKind::Edges => {
            html! { <TextArea name=NAME label="Your network" text=value is_code=true rows=4 hint=form /> }
        }
        _ => html! {
            <label for=NAME>"Your answer"</label>
            <input id=NAME name=NAME value=value placeholder=" " autocapitalize="off" aria-describedby="hint-result" />
            <p class="hint" id="hint-result">{form.as_str()}</p>
        },
    };
    html! { <div class="field result">{control}<p class="hint" role="status" data-read-as>{reading}</p></div> }
}
