//! Changing one's own password, and setting one by an admin's link.

use axum::extract::State;
use axum::http::HeaderMap;
use engine::Engine;
use engine::accounts::{SHORTEST_PASSWORD, resets};
use engine::model::Account;
use leptos::prelude::*;

use super::sign_in::signed_in;
use crate::components::{Field, Notice, Once, ProblemNotice};
use app::web::{App, Fields, Html, Page, Problem, Query, Reply, html, paths};

const SIGNS_OUT: &str = "This signs you out everywhere else, and revokes your API tokens.";

pub async fn show(account: Account, Query(query): Query<Fields>) -> Reply {
    own_page(&account, query.get("changed").is_some(), None)
}

pub async fn change(
    State(app): State<App>,
    account: Account,
    headers: HeaderMap,
    fields: Fields,
) -> Reply {
    match resets::change_own(&app.engine, &account, fields.text("present"), fields.text("password"))
        .await
    {
        Ok(token) => {
            signed_in(&app, &headers, &token, &format!("{}?changed", paths::PASSWORD)).await
        }
        Err(error) => own_page(&account, false, Some(error.into())),
    }
}

pub async fn show_reset(State(engine): State<Engine>, path: paths::Reset) -> Reply {
    reset_page(&resets::find(&engine, &path.token).await?, None)
}

pub async fn reset(
    State(app): State<App>,
    path: paths::Reset,
    headers: HeaderMap,
    fields: Fields,
) -> Reply {
    let account = resets::find(&app.engine, &path.token).await?;
    match resets::use_link(&app.engine, &path.token, fields.text("password")).await {
        Ok(token) => signed_in(&app, &headers, &token, paths::HOME).await,
        Err(error) => reset_page(&account, Some(error.into())),
    }
}

fn own_page(account: &Account, is_changed: bool, problem: Option<Problem>) -> Reply {
    let body = html! {
        <h1>"Your password"</h1>
        <Notice when=is_changed tone="good" role="status" text="Your password has been changed." />
        <ProblemNotice problem=&problem />
        <form class="narrow-card" method="post" action=paths::PASSWORD>
            <Once />
            <Field name="present" label="Present password" kind="password" autocomplete="current-password"
                required=true />
            {new_password("Change the password")}
        </form>
    };
    Page::new("Your password", body).for_staff(account).status_of(&problem).reply()
}

fn reset_page(account: &Account, problem: Option<Problem>) -> Reply {
    let body = html! {
        <h1>{format!("A new password for {}", account.name)}</h1>
        <ProblemNotice problem=&problem />
        <form method="post"><Once />{new_password("Set the password")}</form>
    };
    Page::new("A new password", body).status_of(&problem).reply()
}

fn new_password(label: &str) -> Html {
    html! {
        <Field name="password" label="New password" kind="password" autocomplete="new-password" required=true
            hint=format!("At least {SHORTEST_PASSWORD} characters. {SIGNS_OUT}") />
        <div class="actions"><button class="primary">{label}</button></div>
    }
}
