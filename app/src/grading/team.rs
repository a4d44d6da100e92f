//! Who works on the study.

use axum::extract::State;
use engine::access::{Account, Role};
use engine::accounts::{invitations, members};
use engine::studies::Study;
use leptos::prelude::*;

use super::overview::page;
use crate::components::{Step, action_button, once, row, shareable, table};
use crate::web::{App, Fields, Origin, Question, Reply, Segments, Staff, go_to};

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
    fields: Fields,
) -> Reply {
    let members = members::list(&app.engine, account.caller(), &study).await?;
    if let Some(found) = members.iter().find(|found| found.id == member && !fields.is_confirmed()) {
        let question = Question {
            heading: format!("Remove {} from this study?", found.name),
            consequence: "Their grades stay. They will need a new invitation to come back.".into(),
            yes: "Remove them",
            back: Step::Grade.path(&study),
        };
        return question.ask(account, fields);
    }
    members::remove(&app.engine, account.caller(), &study, member).await?;
    go_to(&Step::Grade.path(&study))
}

pub fn team(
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
            {once()}
            <button name="role" value="grader">"Invite a grader"</button>
            <button name="role" value="researcher">"Invite a researcher"</button>
        </form>
    }
    .into_any()
}
