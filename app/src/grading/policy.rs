//! A researcher's decisions about double marking and changed rubrics.

use axum::extract::State;
use engine::access::{Role, authorize};
use engine::grading::{self, Duty, OldRubrics};
use engine::studies::Study;
use leptos::prelude::*;

use super::queue_path;
use crate::components::{Field, Step, action_button, count, link, once};
use crate::web::{App, Fields, Question, Reply, Segments, Staff, go_to};

pub async fn set_double_marking(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    grading::set_double_percent(
        &app.engine,
        account.caller(),
        &study,
        fields.required_number("percent")?,
    )
    .await?;
    go_to(&Step::Grade.path(&study))
}

pub async fn requeue(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    fields: Fields,
) -> Reply {
    authorize(&app.engine, account.caller(), &study, Role::Researcher).await?;
    if !fields.is_confirmed() {
        let question = Question {
            heading: "Queue these answers again?".into(),
            consequence: "Every answer that was graded under an earlier rubric goes back to the graders, and cannot be taken out of their queue.".into(),
            yes: "Queue them again",
            back: Step::Grade.path(&study),
        };
        return question.ask(account, fields);
    }
    grading::requeue(&app.engine, account.caller(), &study).await?;
    go_to(&Step::Grade.path(&study))
}

pub fn double_marking(study: &Study, to_adjudicate: i64) -> AnyView {
    let path = queue_path(&study.name, Duty::Adjudicate);
    view! {
        <h2>"Double marking"</h2>
        <p class="muted">
            {format!("A random {}% of the answers go to a second grader, who sees nothing of the first. ", study.double_percent)}
            "Grades a point or more apart, and answers that a grader flags, come to you."
        </p>
        <div class="actions">
            {match to_adjudicate {
                0 => view! { <span>"Nothing is waiting to be adjudicated."</span> }.into_any(),
                _ => view! { <a class="button primary" href=format!("{path}/next")>{format!("Adjudicate {}", count(to_adjudicate, "answer"))}</a> }.into_any(),
            }}
            {link(format!("{path}/mine"), "My adjudications")}
        </div>
        <form class="one-line" method="post" action=format!("/studies/{}/double-marking", study.name)>
            {once()}
            <Field name="percent" label="Share marked twice (%)" kind="number" value=study.double_percent.to_string() required=true />
            <button>"Set the share"</button>
        </form>
    }
    .into_any()
}

pub fn old_rubric_notice(study: &Study, old: &OldRubrics) -> AnyView {
    view! {
        {(old.kept > 0).then(|| view! {
            <div class="notice warning">
                <p>{format!("A rubric has changed since the grading of {}. Those grades still count, and the results say so.", count(old.kept, "answer"))}</p>
                {action_button(format!("/studies/{}/requeue", study.name), "Queue them again", "small")}
            </div>
        })}
        {(old.queued_again > 0).then(|| view! {
            <p class="notice">{format!("Back in the queue after a change of rubric: {}. Each old grade counts until it is redone.", count(old.queued_again, "answer"))}</p>
        })}
    }
    .into_any()
}
