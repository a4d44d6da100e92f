use axum::extract::State;
use axum::http::HeaderMap;
use engine::accounts::{self, sign_ins};
use leptos::prelude::*;

use crate::components::{Field, once, problem_notice};
use crate::web::cookies::{self, NewCookie};
use crate::web::{App, Fields, Page, Problem, Query, Reply, go_to};

pub async fn show(State(app): State<App>, Query(query): Query) -> Reply {
    page(&app, query, None).await
}

pub async fn submit(State(app): State<App>, fields: Fields) -> Reply {
    match sign_ins::sign_in(&app.engine, &fields.text("name"), &fields.text("password")).await {
        Ok(token) => {
            signed_in(&app, &token, fields.get("next").filter(|next| is_local(next)).unwrap_or("/"))
        }
        Err(error) => page(&app, fields, Some(error.into())).await,
    }
}

pub async fn sign_out(State(app): State<App>, headers: HeaderMap) -> Reply {
    if let Some(token) = cookies::read(&headers, cookies::SIGN_IN) {
        sign_ins::sign_out(&app.engine, &token).await?;
    }
    NewCookie { name: cookies::SIGN_IN, value: "", path: "/", lifetime: Some(0) }
        .set_on(&app, go_to("/sign-in")?)
}

pub fn signed_in(app: &App, token: &str, next: &str) -> Reply {
    NewCookie {
        name: cookies::SIGN_IN,
        value: token,
        path: "/",
        lifetime: Some(sign_ins::LIFETIME),
    }
    .set_on(app, go_to(next)?)
}

/// Browsers read `//host` and `/\host` as other sites.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

async fn page(app: &App, fields: Fields, problem: Option<Problem>) -> Reply {
    let needs_set_up = !accounts::admin_exists(&app.engine).await?;
    let shown_problem = problem.clone();
    let body = move || {
        view! {
            <h1>"Sign in"</h1>
            <p class="muted">"For researchers and graders. Students need no account, only their study’s link."</p>
            {needs_set_up.then(|| view! {
                <p class="notice">"Grasp has no admin yet. Open the set-up link that it printed in the terminal when it started."</p>
            })}
            {problem_notice(shown_problem)}
            <form method="post" action="/sign-in">
                {once()}
                <input type="hidden" name="next" value=fields.text("next") />
                <Field name="name" label="Name" value=fields.text("name") autocomplete="username" required=true />
                <Field name="password" label="Password" kind="password" autocomplete="current-password" required=true />
                <div class="actions"><button class="primary">"Sign in"</button></div>
            </form>
        }
    };
    Page::new("Sign in", body).status_of(problem.as_ref()).reply()
}
