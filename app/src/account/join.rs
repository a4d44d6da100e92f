//! The set-up link, and invitations to a study.

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use engine::access::Account;
use engine::accounts::SHORTEST_PASSWORD;
use engine::accounts::invitations::{self, Invitation};
use leptos::prelude::*;

use super::sign_in::signed_in;
use crate::components::{Field, action_button, link, once, problem_notice};
use crate::web::{App, Fields, Page, Problem, Reply, Segments, Staff, go_to};

pub async fn show(
    State(app): State<App>,
    Segments(token): Segments<String>,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let invitation = invitations::find(&app.engine, &token).await?;
    match Staff::find(&app, &headers).await? {
        Some(account) if invitation.study.is_some() => member_page(&invitation, &uri, account),
        _ => newcomer_page(&invitation, &uri, String::new(), None),
    }
}

pub async fn submit(
    State(app): State<App>,
    Segments(token): Segments<String>,
    uri: Uri,
    headers: HeaderMap,
    fields: Fields,
) -> Reply {
    let invitation = invitations::find(&app.engine, &token).await?;
    let next =
        invitation.study.as_ref().map_or("/".into(), |study| format!("/studies/{}", study.name));
    if let (None, Some(account)) = (fields.get("name"), Staff::find(&app, &headers).await?) {
        invitations::accept(&app.engine, &token, &account).await?;
        return go_to(&next);
    }
    let name = fields.text("name");
    match invitations::accept_as_newcomer(&app.engine, &token, &name, &fields.text("password"))
        .await
    {
        Ok(sign_in) => signed_in(&app, &sign_in, &next),
        Err(error) => newcomer_page(&invitation, &uri, name, Some(error.into())),
    }
}

fn greeting(invitation: &Invitation) -> (&'static str, String) {
    match &invitation.study {
        Some(study) => (
            "Join a study",
            format!(
                "You are invited to “{}” as a {}.",
                study.definition.title,
                invitation.role.word()
            ),
        ),
        None => (
            "Welcome to Grasp",
            "Create the admin account. It can see every study and invite others.".into(),
        ),
    }
}

fn newcomer_page(
    invitation: &Invitation,
    uri: &Uri,
    name: String,
    problem: Option<Problem>,
) -> Reply {
    let ((title, greeting), action) = (greeting(invitation), uri.path().to_owned());
    let sign_in = invitation.study.is_some().then(|| format!("/sign-in?next={action}"));
    let shown_problem = problem.clone();
    let body = move || {
        let hint = format!("At least {SHORTEST_PASSWORD} characters.");
        view! {
            <h1>{title}</h1>
            <p>{greeting}</p>
            {problem_notice(shown_problem)}
            <form method="post" action=action>
                {once()}
                <Field name="name" label="Name" value=name autocomplete="username" required=true />
                <Field name="password" label="Password" kind="password" hint autocomplete="new-password" required=true />
                <div class="actions"><button class="primary">"Create account"</button></div>
            </form>
            {sign_in.map(|path| view! { <p class="muted">"Already have an account? " {link(path, "Sign in")} " to join with it."</p> })}
        }
    };
    Page::new(title, body).status_of(problem.as_ref()).reply()
}

fn member_page(invitation: &Invitation, uri: &Uri, account: Account) -> Reply {
    let ((title, greeting), action) = (greeting(invitation), uri.path().to_owned());
    let label = format!("Join as {}", account.name);
    let body = move || {
        view! {
            <h1>{title}</h1>
            <p>{greeting} " The link works once, so if it is meant for someone else, pass it on without joining."</p>
            {action_button(action, label, "primary")}
        }
    };
    Page::new(title, body).for_staff(account).reply()
}
