//! A person's tokens for the JSON API.

use axum::extract::State;
use engine::access::Account;
use engine::accounts::api_tokens::{self, ApiToken};
use engine::time;
use leptos::prelude::*;

use crate::components::{Field, action_button, link, once, row, shareable, table};
use crate::web::{App, Fields, Page, Question, Reply, Segments, Staff, go_to};

pub async fn show(State(app): State<App>, Staff(account): Staff) -> Reply {
    page(&app, account, None).await
}

pub async fn create(State(app): State<App>, Staff(account): Staff, fields: Fields) -> Reply {
    let secret = api_tokens::create(&app.engine, &account, &fields.text("name")).await?;
    page(&app, account, Some(secret)).await
}

pub async fn revoke(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(id): Segments<i64>,
    fields: Fields,
) -> Reply {
    let tokens = api_tokens::list(&app.engine, &account).await?;
    if let Some(token) = tokens.iter().find(|token| token.id == id && !fields.is_confirmed()) {
        let question = Question {
            heading: format!("Revoke the token “{}”?", token.name),
            consequence: "Scripts that use it stop working at once, and it cannot be brought back."
                .into(),
            yes: "Revoke it",
            back: "/tokens".into(),
        };
        return question.ask(account, fields);
    }
    api_tokens::revoke(&app.engine, &account, id).await?;
    go_to("/tokens")
}

async fn page(app: &App, account: Account, secret: Option<String>) -> Reply {
    let tokens = api_tokens::list(&app.engine, &account).await?;
    let token_row = |token: &ApiToken| {
        row(
            token.name.clone(),
            [
                time::readable(token.created_at).into_any(),
                action_button(format!("/tokens/{}/revoke", token.id), "Revoke", "link"),
            ],
        )
    };
    let body = move || {
        view! {
            <h1>"API tokens"</h1>
            <p>
                "A token lets a script do what you may: read your studies’ tables, and start runs. Send it as "
                <code>"Authorization: Bearer TOKEN"</code> ". The " {link("/api/v1/openapi.json".into(), "OpenAPI document")} " lists the routes."
            </p>
            {secret.map(|secret| view! { <div class="notice"><p>"Copy this token now. It is not shown again."</p>{shareable(secret)}</div> })}
            {(!tokens.is_empty()).then(|| table("Tokens", ["Name", "Made", "Access"], tokens.iter().map(token_row).collect()))}
            <form class="one-line" method="post" action="/tokens">
                {once()}
                <Field name="name" label="What will use it" required=true />
                <button class="primary">"Make a token"</button>
            </form>
        }
    };
    Page::new("API tokens", body).for_staff(account).with_islands().reply()
}
