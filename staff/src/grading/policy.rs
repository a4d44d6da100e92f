//! A researcher's decisions about double marking and changed rubrics.

use engine::access::Permit;
use engine::grading::{self, OldRubrics};
use engine::model::{Duty, Study};
use leptos::prelude::*;
use serde::Deserialize;

use super::queue_path;
use crate::components::{ActionButton, Field, Notice, Once, Step, count};
use app::web::{Confirmation, Fields, Form, Html, Reply, go_to, html, paths};

#[derive(Deserialize)]
pub struct Share {
    percent: i64,
}

pub async fn set_double_marking(permit: Permit, form: Form<Share>) -> Reply {
    grading::set_double_percent(&permit, form.value?.percent).await?;
    go_to(&Step::Grade.path(&permit.study))
}

pub async fn requeue(permit: Permit, fields: Fields) -> Reply {
    let back = &Step::Grade.path(&permit.study);
    if !fields.is_confirmed() {
        let (heading, yes) = ("Queue these answers again?", "Queue them again");
        let consequence = "Every answer that was graded under an earlier rubric or note goes back to the \
            graders, or to you if it was adjudicated, and cannot be taken out of the queue.";
        return Confirmation { heading, consequence, yes, back }.ask(&permit.account, &fields);
    }
    grading::requeue(&permit).await?;
    go_to(back)
}

pub fn double_marking(study: &Study, to_adjudicate: i64) -> Html {
    let (path, percent) = (queue_path(study, Duty::Adjudicate), study.double_percent.to_string());
    let label = format!("Adjudicate {}", count(to_adjudicate, "answer"));
    html! {
        <h2>"Double marking"</h2>
        <p class="muted">
            {format!("A random {percent}% of the answers go to a second grader, who sees nothing of the first. ")}
            "Grades a point or more apart, and answers that a grader flags, come to you."
        </p>
        <div class="actions">
            {match to_adjudicate {
                0 => html! { <span>"Nothing is waiting to be adjudicated."</span> },
                _ => html! { <a class="button primary" href=format!("{path}/next")>{label}</a> },
            }}
            <a href=format!("{path}/mine")>"My adjudications"</a>
        </div>
        <form class="one-line" method="post" action=paths::DoubleMarking::to(&study.name)>
            <Once />
            <Field name="percent" label="Share marked twice (%)" kind="number" value=&percent required=true />
            <button>"Set the share"</button>
        </form>
    }
}

pub fn old_rubric_notice(study: &Study, old: &OldRubrics) -> Html {
    let (kept, queued) = (count(old.kept, "answer"), count(old.queued_again, "answer"));
    html! {
        {(old.kept > 0).then(|| html! {
            <div class="notice warning">
                <p>{format!("A rubric or a note has changed since the grading of {kept}. Those grades still \
                    count, and the results say so.")}</p>
                <ActionButton to=paths::Requeue::to(&study.name) label="Queue them again" class="small" />
            </div>
        })}
        <Notice when={old.queued_again > 0}
            text=format!("Back in the queue after a change of rubric or key: {queued}. Each old grade \
                counts until it is redone.") />
    }
}
