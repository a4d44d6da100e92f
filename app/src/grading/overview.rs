//! How far the grading has come and, for researchers, who is doing it.

use axum::extract::State;
use engine::access::{Account, Role, authorize, role_in};
use engine::accounts::{invitations, members};
use engine::checking;
use engine::grading::{self, LevelProgress};
use engine::studies::Study;
use leptos::prelude::*;

use super::audit::audit_section;
use crate::components::{
    Step, action_button, count, level_name, link, row, shareable, study_page, table,
};
use crate::web::{App, Fields, Origin, Page, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    page(&app, account, &study, None).await
}

pub async fn invite(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
    Origin(origin): Origin,
    fields: Fields,
) -> Reply {
    let role = fields.get("role").map_or(Ok(Role::Grader), str::parse)?;
    let token = invitations::invite(&app.engine, account.caller(), &study, role).await?;
    page(&app, account, &study, Some((role, format!("{origin}/join/{token}")))).await
}

pub async fn remove_member(
    State(app): State<App>,
    Staff(account): Staff,
    Segments((study, member)): Segments<(String, i64)>,
) -> Reply {
    members::remove(&app.engine, account.caller(), &study, member).await?;
    go_to(&Step::Grade.path(&study))
}

pub async fn check_again(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(study): Segments<String>,
) -> Reply {
    checking::check_again(&app.engine, account.caller(), &study).await?;
    go_to(&Step::Grade.path(&study))
}

async fn page(
    app: &App,
    account: Account,
    study: &str,
    invitation: Option<(Role, String)>,
) -> Reply {
    let (engine, caller) = (&app.engine, account.caller());
    let study = authorize(engine, caller, study, Role::Grader).await?;
    let levels = grading::progress(engine, caller, &study.name).await?;
    let previous = grading::last_graded(engine, &account, &study.name).await?.map(|(id, _)| id);
    let shown = study.clone();
    if role_in(engine, caller, &study).await? < Some(Role::Researcher) {
        let body = move || view! { <h1>{shown.definition.title.clone()}</h1> {progress(&shown, &levels, previous)} };
        return Page::new("Grade", body).for_staff(account).reply();
    }
    let (members, own_id) = (members::list(engine, caller, &study.name).await?, account.id);
    let audit = checking::audit(engine, caller, &study.name).await?;
    let body = move || {
        (
            progress(&shown, &levels, previous),
            audit_section(&shown, &audit),
            team(&shown, members, own_id, invitation),
        )
    };
    study_page(account, &study, Step::Grade, body).with_islands().reply()
}

fn progress(study: &Study, levels: &[LevelProgress], previous: Option<i64>) -> AnyView {
    if levels.is_empty() {
        return view! {
            <h2>"Nothing to grade yet"</h2>
            <p>"Answers arrive here when a student finishes the quiz or a model replies."</p>
        }
        .into_any();
    }
    let total = |part: fn(&LevelProgress) -> i64| levels.iter().map(part).sum::<i64>();
    let (waiting, in_progress) = (total(|level| level.waiting), total(|level| level.in_progress));
    let checking = total(|level| level.checking);
    let path = Step::Grade.path(&study.name);
    let rows = levels.iter().map(|level| {
        let done = level.graded + level.settled;
let all = done + level.waiting + level.checking + level.in_progress;
        let bar = view! { <progress value=done max=all aria-label=format!("Level {} graded", level.level)></progress> };
        row(level_name(&study.definition, &level.level), [level.settled.into_any(), level.graded.into_any(), level.waiting.into_any(), bar.into_any()])
    });
    view! {
        <h2>{if waiting == 0 { "Nothing is waiting to be graded".to_owned() } else { format!("{} to grade", count(waiting, "answer")) }}</h2>
        <p class="muted">"You see one answer at a time, question by question, and never who or what wrote it."</p>
        {(checking > 0).then(|| view! {
            <p class="notice">{format!("The checkers are at work on {}. ", count(checking, "more answer"))} {link(path.clone(), "Refresh")}</p>
        })}
        <div class="actions">
            {(waiting > 0).then(|| view! { <a class="button primary" href=format!("{path}/next")>"Start grading"</a> })}
            {previous.map(|id| link(format!("{path}/{id}"), "Revise my last grade"))}
        </div>
        {table("Grading progress", ["Level", "By a checker", "By a person", "Waiting", "Progress"], rows.collect())}
        {(in_progress > 0).then(|| view! {
            <p class="muted">{format!(
                "Held back: {} from people who are still taking the quiz. They join the queue when the person finishes, after three idle hours, or when the study closes.",
                count(in_progress, "answer"),
            )}</p>
        })}
    }
    .into_any()
}

fn team(
    study: &Study,
    members: Vec<Account>,
    own_id: i64,
    invitation: Option<(Role, String)>,
) -> AnyView {
    let member_row = |member: Account| {
        let remove = (member.id != own_id).then(|| {
            action_button(
                format!("/studies/{}/members/{}/remove", study.name, member.id),
                "Remove",
                "link",
            )
        });
        row(member.name, [member.role.word().into_any(), remove.into_any()])
    };
    let list = (!members.is_empty()).then(|| {
        table("Team", ["Name", "Role", "Access"], members.into_iter().map(member_row).collect())
    });
    view! {
        <h2 id="team">"Team"</h2>
        <p class="muted">"Graders see answers and nothing else. Researchers also see who wrote them, and the results."</p>
        {list}
        {invitation.map(|(role, url)| view! {
            <div class="notice">
                <p>{format!("Send this link to one {}. It works once, for {} days, and is shown only now.", role.word(), invitations::DAYS_VALID)}</p>
                {shareable(url)}
            </div>
        })}
        <form class="actions" method="post" action=format!("/studies/{}/invitations#team", study.name)>
            <button name="role" value="grader">"Invite a grader"</button>
            <button name="role" value="researcher">"Invite a researcher"</button>
        </form>
    }
    .into_any()
}
