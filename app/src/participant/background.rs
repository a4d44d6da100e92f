use std::collections::BTreeMap;

use engine::attempts::{self, Attempt};
use engine::model::Stage;
use engine::quiz::{BackgroundKind, BackgroundQuestion};
use leptos::prelude::*;

use super::Stop;
use super::visit::Visit;
use crate::components::{Choice, Field, Hidden, ProblemNotice};
use crate::web::{Fields, Html, Page, Problem, Reply, html, rendered};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Background, Stage::SelfRating, Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, &attempt.background, None),
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, fields: Fields) -> Reply {
    let attempt = visit.sender(&fields).await?;
    let given = attempt
        .background_questions()
        .map(|question| (question.id.clone(), fields.text(&field_name(question)).to_owned()))
        .collect();
    match attempts::save_background(&visit.app.engine, &attempt, &given).await {
        Ok(()) => visit.onward().await,
        Err(error) => page(&visit, &attempt, &given, Some(error.into())),
    }
}

fn page(
    visit: &Visit,
    attempt: &Attempt,
    given: &BTreeMap<String, String>,
    problem: Option<Problem>,
) -> Reply {
    let field = |question: &BackgroundQuestion| {
        field(question, given.get(&question.id).map_or("", String::as_str))
    };
    let body = html! {
        <h1>"About you"</h1>
        <ProblemNotice problem=&problem />
        <form method="post" action=visit.path(Stop::Background)>
            <Hidden name="attempt" value=visit.tag() />
            {attempt.background_questions().map(field).collect_view()}
            <div class="actions"><button class="primary">"Continue"</button></div>
        </form>
    };
    visit.show_step(attempt, Page::new("About you", body).status_of(&problem))
}

fn field(question: &BackgroundQuestion, value: &str) -> Html {
    let (name, required) = (&field_name(question), question.sets_population);
    let label = &format!("{}{}", question.prompt, if required { "" } else { " (optional)" });
    let options = question.choices.iter().map(|option| {
        let (label, checked) = (rendered(option.label.as_str()), option.value == value);
        html! { <Choice name value=&option.value label checked required /> }
    });
    match question.kind {
        BackgroundKind::Text => html! { <Field name label value /> },
        BackgroundKind::Count => html! { <Field name label value kind="number" /> },
        BackgroundKind::Choice => html! {
            <fieldset><legend>{label.as_str()}</legend>{options.collect_view()}</fieldset>
        },
    }
}

/// The prefix keeps a study's ids apart from the form's own fields.
fn field_name(question: &BackgroundQuestion) -> String {
    format!("about-{}", question.id)
}
