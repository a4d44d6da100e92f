//! The control in which a person gives a question's result, below their working.

use engine::attempts::AskedResult;
use engine::quiz::ResultKind;
use leptos::prelude::*;

use crate::components::{TextArea, select};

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

pub fn field(asked: &AskedResult, value: &str, reading: String) -> AnyView {
    let form = format!("Give {}.", asked.kind.form());
    let control = match asked.kind {
        ResultKind::Choice => {
            let choices = asked.choices.iter().map(|choice| (choice.clone(), choice.clone()));
            select(NAME, "Your answer", [(String::new(), "None chosen".into())].into_iter().chain(choices).collect(), value)
        }
        ResultKind::Edges => {
            view! { <TextArea name=NAME label="Your network" text=value.to_owned() is_code=true rows=4 hint=form /> }.into_any()
        }
        _ => {
            let input = view! {
                <input id=NAME name=NAME value=value.to_owned() placeholder=" " autocapitalize="off" aria-describedby="hint-result" />
            };
            view! { <label for=NAME>"Your answer"</label> {input} <p class="hint" id="hint-result">{form}</p> }.into_any()
        }
    };
    view! { <div class="field result">{control}<p class="hint" role="status" data-read-as>{reading}</p></div> }.into_any()
}
