//! How far the grading has come.

use engine::access::{Permit, Seat};
use engine::accounts::{invitations, members};
use engine::checking;
use engine::grading::{self, LevelProgress, Workload};
use engine::model::{Duty, Role, Study};
use leptos::prelude::*;

use super::audit::audit_section;
use super::policy::{double_marking, old_rubric_notice};
use super::queue_path;
use super::team::team;
use crate::components::{Step, Tab, Table, count, link, row};
use app::web::{Html, Page, Reply, go_to, html, rendered};

pub async fn show(seat: Seat) -> Reply {
    page(&seat, None).await
}

pub async fn check_again(permit: Permit) -> Reply {
    checking::check_again(&permit).await?;
    go_to(&Step::Grade.path(&permit.study))
}

pub async fn page(seat: &Seat, invitation: Option<(Role, String)>) -> Reply {
    let study = &seat.study;
    let (levels, own) = grading::progress(seat).await?;
    let progress = progress(study, &levels, own);
    let Some(permit) = seat.permit() else {
        let body = html! { <h1>{study.definition.title.as_str()}</h1> {progress} };
        return Page::new("Grade", body).for_staff(&seat.account).reply();
    };
    let in_doubt: i64 = levels.iter().map(|level| level.in_doubt).sum();
    let sections = [
        rendered((in_doubt > 0).then(|| {
            html! {
                <p class="notice warning">
                    {format!("After an edit, {} cannot be scored ", count(in_doubt, "answer"))}
                    "until you say whether it was a correction. "
                    {link(Step::Design.path(study), "Decide")}
                </p>
            }
        })),
        old_rubric_notice(study, &grading::old_rubrics(&permit).await?),
        progress,
        double_marking(study, levels.iter().map(|level| level.to_adjudicate).sum()),
        audit_section(study, &checking::audit(&permit).await?, &checking::upgrade(&permit).await?),
        team(
            study,
            members::list(&permit).await?,
            &invitations::list(&permit).await?,
            seat.account.id,
            invitation,
        ),
    ];
    Tab::Progress.page(&permit, rendered(sections)).reply()
}

fn progress(study: &Study, levels: &[LevelProgress], own: Workload) -> Html {
    if levels.is_empty() {
        return html! {
            <h2>"Nothing to grade yet"</h2>
            <p>"Answers arrive here when a student finishes the quiz or a model replies."</p>
        };
    }
    let total = |part: fn(&LevelProgress) -> i64| levels.iter().map(part).sum::<i64>();
    let (checking, in_progress) = (total(|level| level.checking), total(|level| level.in_progress));
    let path = queue_path(study, Duty::Grade);
    let heading = match own.left {
        0 => "Nothing is waiting for you".to_owned(),
        left => format!("{} for you to grade", count(left, "answer")),
    };
    let columns =
        &["Level", "By a checker", "By people", "Waiting", "Second marks due", "Progress"];
    html! {
        <h2>{heading}</h2>
        <p class="muted">"You see one answer at a time, question by question, and never who or \
            what wrote it. Identical answers are graded, and counted here, once."</p>
        {(checking > 0).then(|| html! {
            <p class="notice">
                {format!("The checkers are at work on {}. ", count(checking, "more answer"))}
                <a href=&path>"Refresh"</a>
            </p>
        })}
        <div class="actions">
            {(own.left > 0).then(|| html! {
                <a class="button primary" href=format!("{path}/next")>"Start grading"</a>
            })}
            {(own.done > 0).then(|| link(format!("{path}/mine"), "My grades"))}
        </div>
        <Table label="Grading progress" columns rows=levels.iter().map(|level| level_row(study, level)).collect() />
        {(in_progress > 0).then(|| html! {
            <p class="muted">{format!(
                "Held back: {} from people who are still taking the quiz. They join the queue \
                 when the person finishes, after three idle hours, or when the study closes.",
                count(in_progress, "answer"),
            )}</p>
        })}
    }
}

fn level_row(study: &Study, level: &LevelProgress) -> Html {
    let by_people = level.graded + level.to_adjudicate;
    let done = by_people + level.settled;
    let all = done
        + level.waiting
        + level.waiting_for_second
        + level.checking
        + level.in_progress
        + level.in_doubt;
    let bar = html! { <progress value=done max=all aria-label=format!("Level {} graded", level.level)></progress> };
    let counts = [level.settled, by_people, level.waiting, level.waiting_for_second].map(rendered);
    row(study.definition.level_name(&level.level), counts.into_iter().chain([bar]))
}
