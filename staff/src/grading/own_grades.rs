//! A grader's own grades, to look over and revise.

use engine::access::Seat;
use engine::grading::{self, OWN_GRADES_PAGE, OwnGrade};
use engine::model::{Duty, GradeId};
use engine::time;
use leptos::prelude::*;

use super::queue_path;
use crate::components::{Badge, fraction, link};
use app::web::{Html, Older, Page, Query, Reply, html};

pub async fn show(seat: Seat, Query(Older { before }): Query<Older<GradeId>>) -> Reply {
    let (grades, base) =
        (grading::own_grades(&seat, before).await?, queue_path(&seat.study, seat.duty));
    let title = if seat.duty == Duty::Grade { "My grades" } else { "My adjudications" };
    let guide = if grades.is_empty() {
        "There are none here yet."
    } else {
        "Newest first. Open one to change it."
    };
    let last = grades.get(OWN_GRADES_PAGE - 1);
    let body = html! {
        <h1>{title}</h1>
        <p class="muted">{guide}</p>
        <div class="actions"><a class="button primary" href=format!("{base}/next")>"Go to the next answer"</a></div>
        <ol class="history">{grades.iter().map(|own| entry(&base, own)).collect_view()}</ol>
        {last.map(|last| link(format!("{base}/mine?before={}", last.grade.id), "Older grades"))}
    };
    Page::new(title, body).for_staff(&seat.account).reply()
}

fn entry(base: &str, OwnGrade { blind_id, question, excerpt, grade }: &OwnGrade) -> Html {
    let excerpt = if excerpt.trim().is_empty() { "No text" } else { excerpt };
    html! {
        <li>
            <strong class="score">{grade.score.map(fraction)}</strong>
            <div>
                <a class="excerpt" href=format!("{base}/{blind_id}")>{excerpt}</a>
                {(!grade.comment.is_empty()).then(|| html! { <p class="lines">{grade.comment.as_str()}</p> })}
                <p class="hint">
                    <Badge when=grade.is_old_rubric tone="warning" text="earlier rubric or key" />
                    {format!("Question {question} · {}", time::readable(grade.time))}
                </p>
            </div>
        </li>
    }
}
