//! How far the grading has come.

use axum::extract::State;
use engine::access::{Account, Role, authorize, role_in};
use engine::accounts::members;
use engine::checking;
use engine::grading::{self, Duty, LevelProgress, Workload};
use engine::studies::Study;
use leptos::prelude::*;

use super::audit::audit_section;
use super::policy::{double_marking, old_rubric_notice};
use super::queue_path;
use super::team::team;
use crate::components::{GradeTab, Step, count, link, row, table};
use crate::web::{App, Page, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    page(&app, account, &study, None).await
}

pub async fn check_again(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    checking::check_again(&app.engine, account.caller(), &study).await?;
    go_to(&Step::Grade.path(&study))
}

pub async fn page(
    app: &App,
    account: Account,
    study: &str,
    invitation: Option<(Role, String)>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Grader).await?;
    let levels = grading::progress(engine, caller, &study.name).await?;
    let own = grading::workload(engine, &account, &study.name, Duty::Grade).await?;
    if role_in(engine, caller, &study).await? < Some(Role::Researcher) {
        let body = move || view! { <h1>{study.definition.title.clone()}</h1> {progress(&study, &levels, own)} };
        return Page::new("Grade", body).for_staff(account).reply();
    }
    let (members, own_id) = (members::list(engine, caller, &study.name).await?, account.id);
    let audit = checking::audit(engine, caller, &study.name).await?;
    let upgrade = checking::upgrade(engine, caller, &study.name).await?;
    let old_rubrics = grading::old_rubrics(engine, caller, &study.name).await?;
    let body = move |study: &Study| {
        view! {
            {old_rubric_notice(study, &old_rubrics)}
            {progress(study, &levels, own)}
            {double_marking(study, levels.iter().map(|level| level.to_adjudicate).sum())}
            {audit_section(study, &audit, &upgrade)}
            {team(study, members, own_id, invitation)}
        }
        .into_any()
    };
    GradeTab::Progress.page(account, &study, body).with_islands().reply()
}

fn progress(study: &Study, levels: &[LevelProgress], own: Workload) -> AnyView {
    if levels.is_empty() {
        return view! {
            <h2>"Nothing to grade yet"</h2>
            <p>"Answers arrive here when a student finishes the quiz or a model replies."</p>
        }
        .into_any();
    }
    let total = |part: fn(&LevelProgress) -> i64| levels.iter().map(part).sum::<i64>();
    let (checking, in_progress) = (total(|level| level.checking), total(|level| level.in_progress));
    let path = queue_path(&study.name, Duty::Grade);
    let columns = ["Level", "By a checker", "By people", "Waiting", "Second marks due", "Progress"];
    view! {
        <h2>{if own.left == 0 { "Nothing is waiting for you".to_owned() } else { format!("{} for you to grade", count(own.left, "answer")) }}</h2>
        <p class="muted">"You see one answer at a time, question by question, and never who or what wrote it. Identical answers are graded, and counted here, once."</p>
        {(checking > 0).then(|| view! {
            <p class="notice">{format!("The checkers are at work on {}. ", count(checking, "more answer"))} {link(path.clone(), "Refresh")}</p>
        })}
        <div class="actions">
            {(own.left > 0).then(|| view! { <a class="button primary" href=format!("{path}/next")>"Start grading"</a> })}
            {(own.done > 0).then(|| link(format!("{path}/mine"), "My grades"))}
        </div>
        {table("Grading progress", columns, levels.iter().map(|level| level_row(study, level)).collect())}
        {(in_progress > 0).then(|| view! {
            <p class="muted">{format!(
                "Held back: {} from people who are still taking the quiz. They join the queue when the person finishes, after three idle hours, or when the study closes.",
                count(in_progress, "answer"),
            )}</p>
        })}
    }
    .into_any()
}

fn level_row(study: &Study, level: &LevelProgress) -> AnyView {
    let by_people = level.graded + level.to_adjudicate;
    let done = by_people + level.settled;
    let all = done + level.waiting + level.waiting_for_second + level.checking + level.in_progress;
    let bar = view! { <progress value=done max=all aria-label=format!("Level {} graded", level.level)></progress> };
    let counts =
        [level.settled, by_people, level.waiting, level.waiting_for_second].map(IntoAny::into_any);
    row(study.definition.level_name(&level.level), counts.into_iter().chain([bar.into_any()]))
}
