//! The set-up link, and invitations to a study.

use axum::extract::State;
use axum::http::{HeaderMap, Uri};
use engine::accounts::SHORTEST_PASSWORD;
use engine::accounts::invitations::{self, Invitation};
use engine::model::Account;
use engine::{Engine, Word};
use leptos::prelude::*;

use super::sign_in::{Credentials, signed_in};
use crate::components::{ActionButton, Field, Once, ProblemNotice, link};
use app::web::{App, Form, Page, Problem, Reply, go_to, html, paths, signed_in_account};

pub async fn show(
    State(engine): State<Engine>,
    path: paths::Join,
    uri: Uri,
    headers: HeaderMap,
) -> Reply {
    let invitation = invitations::find(&engine, &path.token).await?;
    match signed_in_account(&engine, &headers).await? {
        Some(account) if invitation.study.is_some() => member_page(&invitation, &uri, &account),
        _ => newcomer_page(&invitation, &uri, "", None),
    }
}

pub async fn submit(
    State(app): State<App>,
    path: paths::Join,
    uri: Uri,
    headers: HeaderMap,
    form: Form<Credentials>,
) -> Reply {
    let (engine, token) = (&app.engine, &path.token);
    let invitation = invitations::find(engine, token).await?;
    let next = invitation
        .study
        .as_ref()
        .map_or(paths::HOME.into(), |study| paths::StudyHome::to(&study.name));
    if let (None, Some(account)) =
        (form.typed.get("name"), signed_in_account(engine, &headers).await?)
    {
        invitations::accept(engine, token, &account).await?;
        return go_to(&next);
    }
    let Credentials { name, password, .. } = form.value?;
    match invitations::accept_as_newcomer(engine, token, &name, &password).await {
        Ok(sign_in) => signed_in(&app, &headers, &sign_in, &next).await,
        Err(error) => newcomer_page(&invitation, &uri, &name, Some(error.into())),
    }
}

fn greeting(Invitation { role, study }: &Invitation) -> (&'static str, String) {
    let Some(study) = study else {
        let greeting = "Create the admin account. It can see every study and invite others.";
        return ("Welcome to Grasp", greeting.into());
    };
    (
        "Join a study",
        format!("You are invited to “{}” as a {}.", study.definition.title, role.word()),
    )
}

fn newcomer_page(
    invitation: &Invitation,
    uri: &Uri,
    name: &str,
    problem: Option<Problem>,
) -> Reply {
    let (title, greeting) = greeting(invitation);
    let hint = &format!("At least {SHORTEST_PASSWORD} characters.");
    let sign_in = link(format!("{}?next={}", paths::SIGN_IN, uri.path()), "Sign in");
    let body = html! {
        <h1>{title}</h1>
        <p>{greeting}</p>
        <ProblemNotice problem=&problem />
        <form method="post" action=uri.path()>
            <Once />
            <Field name="name" label="Name" value=name autocomplete="username" required=true />
            <Field name="password" label="Password" kind="password" hint autocomplete="new-password" required=true />
            <div class="actions"><button class="primary">"Create account"</button></div>
        </form>
        {invitation.study.is_some().then(|| html! {
            <p class="muted">"Already have an account? " {sign_in} " to join with it."</p>
        })}
    };
    Page::new(title, body).status_of(&problem).reply()
}

fn member_page(invitation: &Invitation, uri: &Uri, account: &Account) -> Reply {
    let (title, greeting) = greeting(invitation);
    let body = html! {
        <h1>{title}</h1>
        <p>{greeting} " The link works once, so if it is meant for someone else, pass it on without joining."</p>
        <ActionButton to=uri.path() label=format!("Join as {}", account.name) class="primary" />
    };
    Page::new(title, body).for_staff(account).reply()
}
