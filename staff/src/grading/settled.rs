//! What the checkers are certain of, with a way to override each.

use engine::access::Seat;
use engine::checking::{self, SETTLED_PAGE, SettledAnswer};
use engine::grading::{self, Act, Sheet};
use engine::model::{AnswerId, BlindId, GradeSource};
use engine::quiz::{Rubric, ScalePoint};
use engine::{Error, token};
use leptos::prelude::*;
use serde::Deserialize;

use super::desk::{self, AnswerPath, Marking};
use super::rubric_form::shown_fields;
use crate::components::{
    Badge, Hidden, Once, QuestionText, Select, Tab, Verbatim, fraction, link, options,
};
use app::web::{Form, Html, Query, Reply, go_to, html, paths};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Listing {
    question: Option<String>,
    before: Option<AnswerId>,
    /// The override that has just been made, which can be undone.
    last: Option<BlindId>,
    stamp: String,
}

impl Listing {
    fn address(&self, path: String, before: Option<AnswerId>, more: &[(&str, String)]) -> String {
        let pairs =
            [("question", self.question.clone()), ("before", before.map(|id| id.to_string()))];
        let pairs = pairs.into_iter().filter_map(|(name, value)| Some((name, value?)));
        paths::with_query(path, pairs.chain(more.iter().cloned()))
    }
}

pub async fn show(seat: Seat, Query(listing): Query<Listing>) -> Reply {
    let (permit, study) = (seat.permit().ok_or(Error::Forbidden)?, &seat.study);
    let found = checking::settled(&permit, listing.question.as_deref(), listing.before).await?;
    let mut entries = Vec::new();
    for answer in &found {
        entries.push(entry(
            &seat,
            &listing,
            answer,
            &grading::sheet(&seat, answer.blind_id).await?,
        ));
    }
    let here = paths::Settled::to(&study.name);
    let older =
        found.get(SETTLED_PAGE - 1).map(|last| listing.address(here.clone(), Some(last.id), &[]));
    let checked = study.definition.questions.iter().filter(|question| question.checker.is_some());
    let body = html! {
        <h2>"What the checkers settled"</h2>
        <p class="muted">"Newest first, and identical answers once. To override a score, press another."</p>
        <form class="one-line" action=here>
            <Select name="question" label="Question" none="All" options=options(checked.map(|question| &question.id))
                chosen=listing.question.as_deref().unwrap_or_default() />
            <button>"Show"</button>
        </form>
        {found.is_empty().then(|| html! { <p>"No checker has settled an answer here."</p> })}
        {entries}
        {older.map(|older| html! { <p>{link(older, "Older answers")}</p> })}
    };
    Tab::Progress.page(&permit, body).reply()
}

pub async fn overrule(
    seat: Seat,
    path: AnswerPath,
    Query(listing): Query<Listing>,
    form: Form<Marking>,
) -> Reply {
    let (answer, mut marking, mut more) = (path?.1, form.value?, Vec::new());
    if marking.stamp.is_empty() {
        marking.stamp = token::new();
        desk::act(&seat, answer, &marking).await?;
        more = vec![("last", answer.to_string()), ("stamp", marking.stamp)];
    } else {
        grading::undo(Act { seat: &seat, answer, stamp: &marking.stamp }).await?;
    }
    let back = listing.address(paths::Settled::to(&seat.study.name), listing.before, &more);
    go_to(&format!("{back}#answer-{answer}"))
}

fn entry(seat: &Seat, listing: &Listing, answer: &SettledAnswer, sheet: &Sheet) -> Html {
    let (item, id) = (&sheet.item, sheet.blind_id);
    let action = listing.address(paths::Overrule::to(&seat.study.name, id), listing.before, &[]);
    let points = if let Rubric::Scale(points) = &sheet.rubric { &points[..] } else { &[] };
    let button = |point: &ScalePoint| {
        let is_current = answer.score.is_some_and(|found| found.score == point.score);
        html! {
            <button class="small" class:primary=is_current name="score" value=point.score.to_string()
                title=point.label.as_str() aria-current=is_current.then_some("true")>{fraction(point.score)}</button>
        }
    };
    let verdict = sheet.hint.as_ref().and_then(|hint| {
        Some(format!("The checker gave {}: {}", fraction(hint.score?), hint.reason))
    });
    let is_by_person = answer.score.is_some_and(|found| found.source != GradeSource::Checker);
    html! {
        <section class="example" id=format!("answer-{id}")>
            <details>
                <summary>{format!("Question {}", item.question)}</summary>
                <QuestionText prompt=&item.prompt figure=&item.figure options=&item.choices />
            </details>
            <Verbatim text=&sheet.text />
            <p class="hint">{verdict}</p>
            <div class="actions">
                <form class="actions" method="post" action=action.clone()>
                    <Once />
                    {shown_fields(sheet, seat.account.id)}
                    <span>"Score"</span>
                    {points.iter().map(button).collect_view()}
                    <Badge when=is_by_person text="Given by a person" />
                </form>
                {(listing.last == Some(id)).then(|| html! {
                    <form method="post" action=action.clone()>
                        <Once />
                        <Hidden name="stamp" value=&listing.stamp />
                        <button class="link">"Undo"</button>
                    </form>
                })}
            </div>
        </section>
    }
}
