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

pub async fn submit(State(app): State<App>, form: Form<Credentials>) -> Reply {
    let given = form.value?;
    match sign_ins::sign_in(&app.engine, &given.name, &given.password).await {
        Ok(token) => {
            signed_in(&app, &token, if is_local(&given.next) { &given.next } else { paths::HOME })
        }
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

pub fn signed_in(app: &App, token: &str, next: &str) -> Reply {
    let lifetime = Some(sign_ins::LIFETIME);
    NewCookie { name: cookies::SIGN_IN, value: token, path: "/", lifetime }
        .set_on(app, go_to(next)?)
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
    };
    Page::new("Sign in", body).status_of(&problem).reply()
}
