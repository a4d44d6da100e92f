use engine::grading::{Grade, Source};
use engine::time;
use leptos::prelude::*;

use super::fraction;

/// Every grade of one answer, each with whether it still counts.
pub fn grade_history(history: &[(Grade, bool)]) -> AnyView {
    let entries = history.iter().map(|(grade, counts)| entry(grade, *counts));
    view! { <ol class="history">{entries.collect_view()}</ol> }.into_any()
}

fn entry(grade: &Grade, counts: bool) -> AnyView {
    let role = match grade.source {
        Source::Person => None,
        Source::Adjudication => Some("adjudication"),
        Source::Checker if grade.is_certain => Some("checker, certain"),
        Source::Checker => Some("checker’s hint"),
        Source::Judge => Some("model judge"),
    };
    let fate = (!counts).then_some(if grade.is_taken_back { "taken back" } else { "replaced" });
    let badges = [role, fate, grade.is_old_rubric.then_some("earlier rubric")];
    let axes = grade
        .axes
        .iter()
        .map(|(axis, &met)| format!("{axis}: {}", if met { "met" } else { "not met" }));
    let details: Vec<String> =
        axes.chain(grade.tags.iter().cloned()).chain([time::readable(grade.time)]).collect();
    view! {
        <li class:past=!counts>
            <strong class="score">{grade.score.map_or("–".to_owned(), fraction)}</strong>
            <div>
                <span class="grader">{grade.grader.to_string()}</span>
                {badges.into_iter().flatten().map(|badge| view! { <span class="badge">{badge}</span> }).collect_view()}
                {(!grade.comment.is_empty()).then(|| view! { <p class="lines">{grade.comment.clone()}</p> })}
                <p class="hint">{details.join(" · ")}</p>
            </div>
        </li>
    }
    .into_any()
}
