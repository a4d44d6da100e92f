use std::collections::BTreeMap;

use engine::attempts::{self, Attempt, Stage};
use engine::quiz::{BackgroundKind, BackgroundQuestion};
use leptos::prelude::*;

use super::Visit;
use crate::components::{Field, choice, hidden, problem_notice};
use crate::web::{Fields, Page, Problem, Reply};

pub async fn show(visit: Visit) -> Reply {
    match visit.attempt_at(&[Stage::Background, Stage::SelfRating, Stage::Questions]).await? {
        Some(attempt) => page(&visit, &attempt, attempt.background.clone(), None),
        None => visit.onward().await,
    }
}

pub async fn submit(visit: Visit, fields: Fields) -> Reply {
    let attempt = visit.sender(&fields).await?;
    let given = attempt
        .background_questions()
        .map(|question| (question.id.clone(), fields.text(&field_name(question))))
        .collect();
    match attempts::save_background(&visit.app.engine, &attempt, &given).await {
        Ok(()) => visit.onward().await,
        Err(error) => page(&visit, &attempt, given, Some(error.into())),
    }
}

fn page(
    visit: &Visit,
    attempt: &Attempt,
    given: BTreeMap<String, String>,
    problem: Option<Problem>,
) -> Reply {
    let questions: Vec<BackgroundQuestion> = attempt.background_questions().cloned().collect();
    let (action, tag) = (visit.path("/background"), visit.tag());
    let shown_problem = problem.clone();
    let body = move || {
        let answer_to =
            |question: &BackgroundQuestion| given.get(&question.id).cloned().unwrap_or_default();
        view! {
            <h1>"About you"</h1>
            {problem_notice(shown_problem)}
            <form method="post" action=action>
                {hidden("attempt", tag)}
                {questions.iter().map(|question| field(question, answer_to(question))).collect_view()}
                <div class="actions"><button class="primary">"Continue"</button></div>
            </form>
        }
    };
    visit.show_step(attempt, Page::new("About you", body).status_of(problem.as_ref()))
}

fn field(question: &BackgroundQuestion, value: String) -> AnyView {
    let name = field_name(question);
    let label =
        format!("{}{}", question.prompt, if question.sets_population { "" } else { " (optional)" });
    match question.kind {
        BackgroundKind::Text => view! { <Field name label value /> }.into_any(),
        BackgroundKind::Count => view! { <Field name label value kind="number" /> }.into_any(),
        BackgroundKind::Choice => {
            let options = question.choices.iter().map(|option| {
                choice(
                    &name,
                    &option.value,
                    &option.label,
                    option.value == value,
                    question.sets_population,
                )
            });
            view! { <fieldset><legend>{label}</legend>{options.collect_view()}</fieldset> }
                .into_any()
        }
    }
}

/// The prefix keeps a study's ids apart from the form's own fields.
fn field_name(question: &BackgroundQuestion) -> String {
    format!("about-{}", question.id)
}
