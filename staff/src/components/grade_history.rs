use engine::model::{Grade, GradeSource};
use engine::time;
use leptos::prelude::*;

use super::{Badge, fraction, or_dash};
use app::web::{Html, html};

/// Every grade of one answer, each with whether it still counts.
#[component]
pub fn GradeHistory<'a>(history: &'a [(Grade, bool)]) -> Html {
    let entries = history.iter().map(|(grade, counts)| entry(grade, *counts));
    html! { <ol class="history">{entries.collect_view()}</ol> }
}

fn entry(grade: &Grade, counts: bool) -> Html {
    let role = match grade.source {
        GradeSource::Person => None,
        GradeSource::Adjudication => Some("adjudication"),
        GradeSource::Checker if grade.is_certain => Some("checker, certain"),
        GradeSource::Checker => Some("checker’s hint"),
        GradeSource::Judge => Some("model judge"),
    };
    let fate = (!counts).then_some(if grade.is_taken_back { "taken back" } else { "replaced" });
    let badges = [role, fate, grade.is_old_rubric.then_some("earlier rubric or key")];
    let axes = grade
        .axes
        .iter()
        .map(|(axis, &met)| format!("{axis}: {}", if met { "met" } else { "not met" }));
    let details: Vec<String> =
        axes.chain(grade.tags.clone()).chain([time::readable(grade.time)]).collect();
    html! {
        <li class:past=!counts>
            <strong class="score">{or_dash(grade.score, fraction)}</strong>
            <div>
                <span class="grader">{grade.grader.as_str()}</span>
                {badges.into_iter().flatten().map(|text| html! { <Badge text /> }).collect_view()}
                {(!grade.comment.is_empty()).then(|| html! { <p class="lines">{grade.comment.as_str()}</p> })}
                <p class="hint">{details.join(" · ")}</p>
            </div>
        </li>
    }
}
