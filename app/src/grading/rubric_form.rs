use engine::grading::{Sheet, Verdict};
use engine::quiz::{Axis, Mark, Rubric, ScalePoint, Tag};
use leptos::prelude::*;

use crate::components::{TextArea, fraction};
use crate::islands::Hotkeys;

/// `shown` fills the form in, when a grade is being revised or could not be saved.
pub fn rubric_form(sheet: &Sheet, action: String, shown: Option<Verdict>) -> AnyView {
    let (mark, tags, comment) = match shown {
        Some(verdict) => (Some(verdict.mark), verdict.tags, verdict.comment),
        None => (None, Vec::new(), String::new()),
    };
    let (marks, keys) = match &sheet.rubric {
        Rubric::Scale(points) => (scale(points, mark), "a score’s number saves it and moves on"),
        Rubric::Axes(list) => (axes(list, mark), "1, 2, 3 tick the axes and Enter saves"),
    };
    let has_notes = !tags.is_empty() || !comment.is_empty();
    view! {
        <form method="post" action=action autocomplete="off" class="rubric">
            // Enter in a checkbox presses a form's first button, which must not be a score.
            // Outside a dialog, this method sends nothing.
            <button formmethod="dialog" class="unseen" tabindex="-1" aria-hidden="true"></button>
            <input type="hidden" name="revision" value=sheet.revision />
            <input type="hidden" name="rubric_version" value=sheet.rubric_version />
            {sheet.earlier.is_some().then(|| view! { <p class="notice">"You have graded this answer. Saving again replaces your grade."</p> })}
            {marks}
            <details open=has_notes>
                <summary>"Add tags or a comment"</summary>
                {sheet.study.definition.tags.iter().map(|tag| tag_box(tag, tags.contains(&tag.id))).collect_view()}
                <TextArea name="comment" label="Comment" text=comment rows=2 />
            </details>
        </form>
        <Hotkeys>
            <p class="hint">{format!("Keys: {keys}; S skips; U goes back to the last one you graded.")}</p>
        </Hotkeys>
    }
    .into_any()
}

fn scale(points: &[ScalePoint], mark: Option<Mark>) -> AnyView {
    let button = |point: &ScalePoint| {
        let score = point.score.to_string();
        let key = (score.len() == 1).then(|| score.clone());
        let is_chosen = mark == Some(Mark::Point(point.score));
        view! {
            <button class="choice" name="score" value=score data-key=key aria-current=is_chosen.then_some("true")>
                <kbd>{fraction(point.score)}</kbd>
                <span>{point.label.clone()}</span>
            </button>
        }
    };
    view! { <fieldset><legend>"Score"</legend>{points.iter().map(button).collect_view()}</fieldset> }.into_any()
}

fn axes(axes: &[Axis], mark: Option<Mark>) -> AnyView {
    let checkbox = |(key, axis): (u32, &Axis)| {
        let is_met = matches!(&mark, Some(Mark::AxesMet(met)) if met.contains(&axis.id));
        view! {
            <label class="choice">
                <input type="checkbox" name="axis" value=axis.id.clone() checked=is_met data-key=key />
                <span><strong>{format!("{} (+{}) ", axis.name, fraction(axis.weight))}</strong>{axis.description.clone()}</span>
                <kbd aria-hidden="true">{key}</kbd>
            </label>
        }
    };
    view! {
        <fieldset>
            <legend>"Tick what the answer achieves"</legend>
            {(1..).zip(axes).map(checkbox).collect_view()}
            <div class="actions"><button class="primary" data-key="Enter">"Save and go on"</button></div>
        </fieldset>
    }
    .into_any()
}

fn tag_box(tag: &Tag, is_set: bool) -> AnyView {
    view! {
        <label class="choice">
            <input type="checkbox" name="tag" value=tag.id.clone() checked=is_set />
            <span><strong>{format!("{}: ", tag.id)}</strong>{tag.description.clone()}</span>
        </label>
    }
    .into_any()
}
