//! The page round a sheet, and the forms that work without scripts.

use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use engine::access::Seat;
use engine::grading::{self, Act, Assessment, Shown, Workload};
use engine::model::{AccountId, BlindId, Duty, Study};
use engine::quiz::Mark;
use engine::{Error, token};
use leptos::prelude::*;
use serde::Deserialize;

use super::keys::key_list;
use super::queue_path;
use super::sheet::sheet_view;
use crate::components::{Hidden, Once, ProblemNotice, Step};
use app::islands::Desk;
use app::web::{Form, Html, Page, Problem, Query, Reply, Sent, go_to, html, island};

pub type AnswerPath = Result<Path<(String, BlindId)>, PathRejection>;

/// A sheet's form, with the button that sent it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Marking {
    act: Option<String>,
    account: Option<AccountId>,
    pub stamp: String,
    fingerprint: String,
    rubric_version: Option<i64>,
    revising: bool,
    score: Option<String>,
    axis: Vec<String>,
    tag: Vec<String>,
    comment: String,
    for_author: Sent,
}

/// The act that led to a page, if a plain form did, and which its Undo takes back.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LastAct {
    last: Option<BlindId>,
    stamp: String,
    undone: Sent,
}

#[derive(Deserialize)]
pub struct Undo {
    answer: BlindId,
    #[serde(default)]
    stamp: String,
}

pub async fn next(seat: Seat) -> Reply {
    go_to_next(&seat, None, "").await
}

pub async fn show(seat: Seat, path: AnswerPath, Query(last): Query<LastAct>) -> Reply {
    page(&seat, path?.1, last, None, None).await
}

pub async fn submit(seat: Seat, path: AnswerPath, form: Form<Marking>) -> Reply {
    let (id, marking) = (path?.1, Marking { stamp: token::new(), ..form.value? });
    let Err(error) = act(&seat, id, &marking).await else {
        return go_to_next(&seat, Some(id), &format!("?last={id}&stamp={}", marking.stamp)).await;
    };
    let Marking { axis, tag, comment, for_author: Sent(is_for_author), .. } = marking;
    let entered = Assessment {
        mark: Mark::AxesMet(axis),
        tags: tag,
        comment: comment.clone(),
        is_for_author,
    };
    let page = page(&seat, id, LastAct::default(), Some(entered), Some(error.into())).await;
    page.map_err(|problem| problem.keeping(comment))
}

pub async fn undo(seat: Seat, form: Form<Undo>) -> Reply {
    let Undo { answer, stamp } = form.value?;
    grading::undo(Act { seat: &seat, answer, stamp: &stamp }).await?;
    go_to(&format!("{}/{answer}?undone", queue_path(&seat.study, seat.duty)))
}

/// Does what the button that sent the form stands for.
pub async fn act(seat: &Seat, answer: BlindId, marking: &Marking) -> engine::Result<()> {
    // On a shared computer, an open tab outlives the sign-in that opened it.
    if marking.account.is_some_and(|author| author != seat.account.id) {
        return Err(Error::SomeoneElse);
    }
    let (act, comment) = (Act { seat, answer, stamp: &marking.stamp }, &marking.comment);
    match marking.act.as_deref().unwrap_or("grade") {
        "grade" => {
            let incomplete = Error::Invalid("The form arrived without its rubric_version.".into());
            let shown = Shown {
                fingerprint: marking.fingerprint.clone(),
                rubric_version: marking.rubric_version.ok_or(incomplete)?,
                has_earlier_grade: marking.revising,
            };
            let mark = match &marking.score {
                Some(score) => Mark::Point(score.parse()?),
                None => Mark::AxesMet(marking.axis.clone()),
            };
            let given = Assessment {
                mark,
                tags: marking.tag.clone(),
                comment: comment.clone(),
                is_for_author: marking.for_author.0,
            };
            grading::grade(act, &shown, &given).await
        }
        "flag" => grading::flag(act, comment).await,
        "dismiss" => grading::dismiss(act, comment).await,
        "undo" => grading::undo(act).await,
        "skip" => Ok(()),
        _ => Err(Error::Invalid("The desk has no such action.".into())),
    }
}

/// `query` tells the next page what its Undo would take back.
async fn go_to_next(seat: &Seat, after: Option<BlindId>, query: &str) -> Reply {
    if let Some(id) = grading::next(seat, after, &[]).await? {
        return go_to(&format!("{}/{id}{query}", queue_path(&seat.study, seat.duty)));
    }
    if grading::workload(seat).await?.left == 0 {
        return go_to(&Step::Grade.path(&seat.study));
    }
    Page::new("Grade", the_end("Others have the rest", &seat.study))
        .for_staff(&seat.account)
        .reply()
}

/// `entered` is a form that could not be saved, which is shown again.
async fn page(
    seat: &Seat,
    id: BlindId,
    last: LastAct,
    entered: Option<Assessment>,
    problem: Option<Problem>,
) -> Reply {
    let sheet = grading::sheet(seat, id).await?;
    let Workload { done, left } = grading::workload(seat).await?;
    let (base, overview) = (queue_path(&seat.study, seat.duty), Step::Grade.path(&seat.study));
    let contents = html! {
        {tools(&base, &last)}
        <ProblemNotice problem=&problem />
        <div data-slot>{sheet_view(&sheet, seat.account.id, entered, last.undone.0)}</div>
        <p class="desk-loading muted">"Fetching the next answer…"</p>
        <div data-end>{the_end("That is all for now", &seat.study)}</div>
        {key_list(&sheet)}
    };
    let body = island(
        || html! { <Desk base overview account=seat.account.id.0 done left>{contents}</Desk> },
    );
    let title = if seat.duty == Duty::Grade { "Grade" } else { "Adjudicate" };
    Page::new(title, body).for_staff(&seat.account).status_of(&problem).reply()
}

fn tools(base: &str, LastAct { last, stamp, .. }: &LastAct) -> Html {
    html! {
        <div class="desk-tools">
            <form method="post" action=format!("{base}/undo") data-undo class:scripted=last.is_none()>
                <Once />
                {last.map(|id| html! {
                    <Hidden name="answer" value=id.to_string() /> <Hidden name="stamp" value=stamp />
                })}
                <button class="link" data-key="u">"Undo"</button>
            </form>
            <a href=format!("{base}/mine")>"My grades"</a>
            <label><input type="checkbox" id="show-rendered" data-key="m" />"Rendered"</label>
            <button type="button" class="link scripted" data-key="?">"Keys"</button>
        </div>
    }
}

fn the_end(title: &str, study: &Study) -> Html {
    html! {
        <h1 tabindex="-1">{title}</h1>
        <p>"No answer is free for you. Any that others have open and then leave come back within ten minutes."</p>
        <a class="button primary" href=Step::Grade.path(study)>"See the progress"</a>
    }
}
