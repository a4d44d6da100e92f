use axum::extract::State;
use axum::http::HeaderMap;
use engine::Engine;
use engine::accounts::{self, sign_ins};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{Field, Hidden, Notice, Once, ProblemNotice};
use app::web::cookies::{self, NewCookie};
use app::web::{App, Form, Page, Problem, Query, Reply, go_to, html, paths};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Credentials {
    pub name: String,
    pub password: String,
    next: String,
}

pub async fn show(State(engine): State<Engine>, Query(given): Query<Credentials>) -> Reply {
    page(&engine, &given, None).await
}

pub async fn submit(State(app): State<App>, headers: HeaderMap, form: Form<Credentials>) -> Reply {
    let (given, browser) = (form.value?, cookies::read(&headers, cookies::BROWSER));
    let next = if is_local(&given.next) { &given.next } else { paths::HOME };
    match sign_ins::sign_in(&app.engine, &given.name, &given.password, browser.as_deref()).await {
        Ok(token) => signed_in(&app, &headers, &token, next).await,
        Err(error) => page(&app.engine, &given, Some(error.into())).await,
    }
}

pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Reply {
    if let Some(token) = cookies::read(&headers, cookies::SIGN_IN) {
        sign_ins::sign_out(&app.engine, &token).await?;
    }
    let cookie = NewCookie { name: cookies::SIGN_IN, value: "", path: "/", lifetime: Some(0) };
    cookie.set_on(&app, go_to(paths::SIGN_IN)?)
}

pub async fn signed_in(app: &App, headers: &HeaderMap, token: &str, next: &str) -> Reply {
    let browser = cookies::read(headers, cookies::BROWSER);
    let browser = sign_ins::remember_browser(&app.engine, token, browser.as_deref()).await?;
    let cookie =
        |name, value, lifetime| NewCookie { name, value, path: "/", lifetime: Some(lifetime) };
    let reply = cookie(cookies::SIGN_IN, token, sign_ins::LIFETIME).set_on(app, go_to(next)?)?;
    cookie(cookies::BROWSER, &browser, sign_ins::BROWSER_LIFETIME).set_on(app, reply)
}

/// Browsers read `//host` and `/\host` as other sites.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

async fn page(engine: &Engine, given: &Credentials, problem: Option<Problem>) -> Reply {
    let needs_set_up = !accounts::admin_exists(engine).await?;
    let body = html! {
        <h1>"Sign in"</h1>
        <p class="muted">"For researchers and graders. Students need no account, only their study’s link."</p>
        <Notice when=needs_set_up
            text="Grasp has no admin yet. Open the set-up link that it printed in the terminal when it started." />
        <ProblemNotice problem=&problem />
        <form method="post" action=paths::SIGN_IN>
            <Once />
            <Hidden name="next" value=&given.next />
            <Field name="name" label="Name" value=&given.name autocomplete="username" required=true />
            <Field name="password" label="Password" kind="password" autocomplete="current-password" required=true />
            <div class="actions"><button class="primary">"Sign in"</button></div>
        </form>
        <p class="hint">"Forgotten your password? An admin can make you a link to set a new one."</p>
    };
    Page::new("Sign in", body).status_of(&problem).reply()
}
