//! One of a question's items beside its form, with an answer to try on it. Its controls belong to
//! that form, so they work on what is typed there, saved or not.

use engine::authoring::Tryout;
use engine::quiz::Item;
use engine::quiz::checkers::Verdict;
use leptos::prelude::*;

use crate::components::{Badge, Hidden, QuestionText, Reference, TextArea, fraction};
use app::web::{Fields, Html, html};

/// The button that shows an item without saving. Its value is the item's seed.
pub const SHOW: &str = "show";
pub const TRIED: &str = "tried";

pub fn sample(Tryout { item, verdict }: &Tryout, given: &Fields, is_as_typed: bool) -> Html {
    let seed: u32 = given.text(SHOW).parse().unwrap_or_default();
    html! {
        <section class="card" id="as-asked">
            <h3>
                "As it is asked "
                <Badge when=given.get("saved").is_some() text="Saved" tone="good" />
                <Badge when={given.get(SHOW).is_some() && is_as_typed} text="Not saved yet" tone="warning" />
                <Badge when=!is_as_typed text="As last saved" />
            </h3>
            <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
            {item.form_of_result().filter(|_| item.choices.is_empty()).map(|form| html! { <p class="hint">{format!("Give {form}.")}</p> })}
            {item.is_scored().then(|| html! { <Reference title="Reference answer" text=&item.reference /> })}
            {item.written_key().map(|key| html! { <p class="lines"><strong>"Key: "</strong>{key}</p> })}
            {match item.checker {
                Some(_) => trial(item, given.text(TRIED), verdict.as_ref()),
                None => html! { <Hidden name=TRIED value=given.text(TRIED) /> },
            }}
            <div class="actions">
                {item.checker.is_some().then(|| button("Check it", seed))}
                {button("Show another", seed.wrapping_add(1))}
            </div>
        </section>
    }
}

pub fn button(label: &str, seed: u32) -> Html {
    html! { <button name=SHOW value=seed formaction="?#as-asked">{label}</button> }
}

fn trial(item: &Item, text: &str, verdict: Option<&Verdict>) -> Html {
    let hint = if item.result.is_some() {
        "The result alone, or working and then a line “Answer: …”."
    } else {
        "As a respondent would write it."
    };
    let said = |verdict: &Verdict| {
        let opening = match verdict.score.map(fraction) {
            Some(score) if verdict.is_certain => format!("Settled as {score}: "),
            Some(score) => format!("For a grader, with the hint {score}: "),
            None => "For a grader: ".to_owned(),
        };
        html! { <p class="notice" role="status"><strong>{opening}</strong>{verdict.reason.clone()}</p> }
    };
    html! {
        <div class="field"><TextArea name=TRIED label="Try an answer" text is_code=true rows=4 hint /></div>
        {verdict.map(said)}
    }
}
