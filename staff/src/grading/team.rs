//! Who works on the study.

use engine::access::{Permit, Seat};
use engine::accounts::invitations::{self, DAYS_VALID, OpenInvitation};
use engine::accounts::members;
use engine::model::{Account, AccountId, Role, Study};
use engine::{Error, Word, time};
use leptos::prelude::*;
use serde::Deserialize;

use super::overview;
use crate::components::{ActionButton, Once, Shareable, Step, Table, row};
use app::web::{Confirmation, Fields, Form, Html, Origin, Reply, go_to, html, paths, rendered};

#[derive(Deserialize)]
pub struct NewInvitation {
    role: Option<String>,
}

pub async fn invite(seat: Seat, Origin(origin): Origin, form: Form<NewInvitation>) -> Reply {
    let permit = seat.permit().ok_or(Error::Forbidden)?;
    let role = form.value?.role.map_or(Ok(Role::Grader), |role| role.parse())?;
    let token = invitations::invite(&permit, role).await?;
    overview::page(&seat, Some((role, origin + &paths::Join::to(token)))).await
}

pub async fn remove_member(permit: Permit, path: paths::RemoveMember, fields: Fields) -> Reply {
    let (members, back) = (members::list(&permit).await?, &Step::Grade.path(&permit.study));
    if let Some(member) =
        members.iter().find(|member| member.id == path.account && !fields.is_confirmed())
    {
        let heading = &format!("Remove {} from this study?", member.name);
        let consequence = "Their grades stay, and the invitations that they made end. They will need a \
            new one to come back, so revoke any other that they may hold.";
        return Confirmation { heading, consequence, yes: "Remove them", back }
            .ask(&permit.account, &fields);
    }
    members::remove(&permit, path.account).await?;
    go_to(back)
}

pub async fn revoke(permit: Permit, path: paths::RevokeInvitation) -> Reply {
    invitations::revoke(&permit, &path.hash).await?;
    go_to(&(Step::Grade.path(&permit.study) + "#team"))
}

pub fn team(
    study: &Study,
    members: Vec<Account>,
    open: &[OpenInvitation],
    own: AccountId,
    invitation: Option<(Role, String)>,
) -> Html {
    let member_row = |Account { id, name, role }| {
        let to = paths::RemoveMember::to(&study.name, id);
        let remove = (id != own).then(|| html! { <ActionButton to label="Remove" class="link" /> });
        row(name, [rendered(role.word()), rendered(remove)])
    };
    let invited_row = |invited: &OpenInvitation| {
        let by = invited.made_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
        let name = format!("Invited{by}, until {}", time::readable(invited.expires_at));
        let to = paths::RevokeInvitation::to(&study.name, &invited.token_hash);
        let revoke = html! { <ActionButton to label="Revoke" class="link" /> };
        row(
            html! { <span class="muted wraps">{name}</span> },
            [rendered(invited.role.word()), revoke],
        )
    };
    let rows: Vec<Html> =
        members.into_iter().map(member_row).chain(open.iter().map(invited_row)).collect();
    html! {
        <h2 id="team">"Team"</h2>
        <p class="muted">"Graders see answers and nothing else. Researchers also see who wrote \
            them, and the results."</p>
        {(!rows.is_empty()).then(|| html! { <Table label="Team" columns=&["Name", "Role", "Access"] rows /> })}
        {invitation.map(|(role, url)| html! {
            <div class="notice">
                <p>{format!(
                    "Send this link to one {}. It works once, for {DAYS_VALID} days, and is shown only now.",
                    role.word(),
                )}</p>
                <Shareable url />
            </div>
        })}
        <form class="actions" method="post" action=paths::Invite::to(&study.name) + "#team">
            <Once />
            <button name="role" value="grader">"Invite a grader"</button>
            <button name="role" value="researcher">"Invite a researcher"</button>
        </form>
    }
}
