use engine::grading::{Assessment, Sheet};
use engine::model::{AccountId, Duty};
use engine::quiz::{Axis, Mark, Rubric, ScalePoint, Tag};
use leptos::prelude::*;

use super::keys::{Keys, key_cap};
use super::queue_path;
use crate::components::{Checkbox, Hidden, Once, TextArea, fraction};
use app::web::{Html, html};

/// `shown` fills the form in, when a grade is being revised or could not be saved.
pub fn rubric_form(sheet: &Sheet, account: AccountId, shown: Option<Assessment>) -> Html {
    let is_for_author = shown.as_ref().is_some_and(|shown| shown.is_for_author);
    let (mark, tags, comment) = match shown {
        Some(verdict) => (Some(verdict.mark), verdict.tags, verdict.comment),
        None => (None, Vec::new(), String::new()),
    };
    let all_tags = &sheet.study.definition.tags;
    let keys = Keys::new(all_tags);
    let marks = match &sheet.rubric {
        Rubric::Scale(points) => scale(points, keys.of_points(points), mark),
        Rubric::Axes(list) => axes(list, mark),
    };
    let tag_boxes =
        all_tags.iter().zip(keys.tags).map(|(tag, key)| tag_box(tag, key, tags.contains(&tag.id)));
    let referral = match sheet.duty {
        Duty::Grade => Some(act("flag", "Flag for the researcher", 'f')),
        Duty::Adjudicate => {
            (!sheet.flags.is_empty()).then(|| act("dismiss", "Return to the graders", 'r'))
        }
    };
    let action = format!("{}/{}", queue_path(&sheet.study, sheet.duty), sheet.blind_id);
    html! {
        <form method="post" action=action autocomplete="off" class="rubric">
            <Once />
            // Enter in a checkbox presses a form's first button, which must not be a score.
            // Outside a dialog, this method sends nothing.
            <button formmethod="dialog" class="unseen" tabindex="-1" aria-hidden="true"></button>
            {shown_fields(sheet, account)}
            <p class="notice if-revising">"You have graded this answer. Saving again replaces your grade."</p>
            <p class="notice if-undone">"That is undone. Grade this answer again, or skip it."</p>
            {accept_hint(sheet)}
            {marks}
            {tag_boxes.collect_view()}
            <TextArea name="comment" label="Comment" text=&comment rows=2 key='c' />
            <p class="hint for-author">
                <Checkbox name="for_author" value="on" label="Whoever wrote the answer may read this" checked=is_for_author />
            </p>
            <div class="actions">{act("skip", "Skip", 's')} {referral}</div>
        </form>
    }
}

/// Who saw what, so that a grade counts only for what was read.
pub fn shown_fields(Sheet { shown, .. }: &Sheet, account: AccountId) -> Html {
    html! {
        <Hidden name="account" value=account.to_string() />
        <Hidden name="fingerprint" value=&shown.fingerprint />
        <Hidden name="rubric_version" value=shown.rubric_version.to_string() />
        <Hidden name="revising" value=shown.has_earlier_grade.to_string() />
    }
}

fn accept_hint(sheet: &Sheet) -> Option<Html> {
    let score = sheet.hint.as_ref().filter(|_| sheet.duty == Duty::Grade)?.score?;
    sheet.rubric.score(&Mark::Point(score)).ok()?;
    let button = html! {
        <button class="small accept-hint" name="score" value=score.to_string() data-key="y">
            {format!("Accept the hint: {}", fraction(score))} {key_cap(Some('y'))}
        </button>
    };
    Some(button)
}

fn act(value: &'static str, label: &'static str, key: char) -> Html {
    html! { <button class="small" name="act" value=value data-key=key>{label} {key_cap(Some(key))}</button> }
}

fn scale(points: &[ScalePoint], keys: Vec<Option<char>>, mark: Option<Mark>) -> Html {
    let button = |(point, key): (&ScalePoint, Option<char>)| {
        let current = (mark == Some(Mark::Point(point.score))).then_some("true");
        html! {
            <button class="choice" name="score" value=point.score.to_string() data-key=key aria-current=current>
                <strong class="score">{fraction(point.score)}</strong>
                <span>{point.label.clone()}</span>
                {key_cap(key)}
            </button>
        }
    };
    let buttons = points.iter().zip(keys).map(button).collect_view();
    html! { <fieldset><legend>"Score"</legend>{buttons}</fieldset> }
}

fn axes(axes: &[Axis], mark: Option<Mark>) -> Html {
    let checkbox = |(number, axis): (u32, &Axis)| {
        let is_met = matches!(&mark, Some(Mark::AxesMet(met)) if met.contains(&axis.id));
        let title = format!("{} (+{}) ", axis.name, fraction(axis.weight));
        let key = char::from_digit(number, 10);
        html! {
            <label class="choice">
                <input type="checkbox" name="axis" value=axis.id.clone() checked=is_met data-key=key />
                <span><strong>{title}</strong>{axis.description.as_str()}</span>
                {key_cap(key)}
            </label>
        }
    };
    html! {
        <fieldset>
            <legend>"Tick what the answer achieves"</legend>
            {(1..).zip(axes).map(checkbox).collect_view()}
            <div class="actions">
                <button class="primary" name="act" value="grade" data-key="Enter">
                    "Save and go on" {key_cap(Some('↵'))}
                </button>
            </div>
        </fieldset>
    }
}

fn tag_box(tag: &Tag, key: Option<char>, is_set: bool) -> Html {
    html! {
        <label class="choice tag">
            <input type="checkbox" name="tag" value=tag.id.clone() checked=is_set data-key=key />
            <span><strong>{format!("{}: ", tag.id)}</strong>{tag.description.clone()}</span>
            {key_cap(key)}
        </label>
    }
}
