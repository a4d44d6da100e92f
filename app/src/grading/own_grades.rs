//! A grader's own grades, to look over and revise.

use axum::Extension;
use axum::extract::State;
use engine::grading::{self, Duty, OWN_GRADES_PAGE, OwnGrade};
use engine::time;
use leptos::prelude::*;

use super::queue_path;
use crate::components::{fraction, link};
use crate::web::{App, Page, Query, Reply, Segments, Staff};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Extension(duty): Extension<Duty>,
    Segments(study): Segments<String>,
    Query(query): Query,
) -> Reply {
    let grades =
        grading::own_grades(&app.engine, &account, &study, duty, query.number("before")?).await?;
    let base = queue_path(&study, duty);
    let title = if duty == Duty::Grade { "My grades" } else { "My adjudications" };
    let body = move || {
        let older = grades
            .get(OWN_GRADES_PAGE - 1)
            .map(|last| link(format!("{base}/mine?before={}", last.id), "Older grades"));
        view! {
            <h1>{title}</h1>
            <p class="muted">{if grades.is_empty() { "There are none here yet." } else { "Newest first. Open one to change it." }}</p>
            <div class="actions"><a class="button primary" href=format!("{base}/next")>"Go to the next answer"</a></div>
            <ol class="history">{grades.iter().map(|grade| entry(&base, grade)).collect_view()}</ol>
            {older}
        }
    };
    Page::new(title, body).for_staff(account).reply()
}

fn entry(base: &str, grade: &OwnGrade) -> AnyView {
    let excerpt = if grade.excerpt.trim().is_empty() { "No text" } else { &grade.excerpt };
    view! {
        <li>
            <strong class="score">{fraction(grade.score)}</strong>
            <div>
                <a class="excerpt" href=format!("{base}/{}", grade.blind_id)>{excerpt.to_owned()}</a>
                {(!grade.comment.is_empty()).then(|| view! { <p class="lines">{grade.comment.clone()}</p> })}
                <p class="hint">
                    {grade.is_old_rubric.then(|| view! { <span class="badge warning">"earlier rubric"</span> })}
                    {format!("Question {} · {}", grade.question, time::readable(grade.time))}
                </p>
            </div>
        </li>
    }
    .into_any()
}
