//! A person's tokens for the JSON API.

use axum::extract::State;
use engine::accounts::api_tokens::{self, ApiToken};
use engine::model::Account;
use engine::{Engine, time};
use leptos::prelude::*;
use serde::Deserialize;

use crate::components::{ActionButton, Field, Once, Shareable, Table, row};
use app::web::{Confirmation, Fields, Form, Html, Page, Reply, go_to, html, paths, rendered};

#[derive(Deserialize)]
pub struct NewToken {
    #[serde(default)]
    name: String,
}

pub async fn show(State(engine): State<Engine>, account: Account) -> Reply {
    page(&engine, &account, None).await
}

pub async fn create(State(engine): State<Engine>, account: Account, form: Form<NewToken>) -> Reply {
    let secret = api_tokens::create(&engine, &account, &form.value?.name).await?;
    page(&engine, &account, Some(secret)).await
}

pub async fn revoke(
    State(engine): State<Engine>,
    account: Account,
    path: paths::RevokeToken,
    fields: Fields,
) -> Reply {
    let tokens = api_tokens::list(&engine, &account).await?;
    if let Some(token) =
        tokens.iter().find(|token| token.id == path.token && !fields.is_confirmed())
    {
        let heading = &format!("Revoke the token “{}”?", token.name);
        let consequence =
            "Scripts that use it stop working at once, and it cannot be brought back.";
        return Confirmation { heading, consequence, yes: "Revoke it", back: paths::TOKENS }
            .ask(&account, &fields);
    }
    api_tokens::revoke(&engine, &account, path.token).await?;
    go_to(paths::TOKENS)
}

async fn page(engine: &Engine, account: &Account, secret: Option<String>) -> Reply {
    let token_row = |ApiToken { id, name, created_at }| {
        let revoke =
            html! { <ActionButton to=paths::RevokeToken::to(id) label="Revoke" class="link" /> };
        row(name, [rendered(time::readable(created_at)), revoke])
    };
    let rows: Vec<Html> =
        api_tokens::list(engine, account).await?.into_iter().map(token_row).collect();
    let body = html! {
        <h1>"API tokens"</h1>
        <p>
            "A token lets a script do what you may: read your studies’ tables, and start runs. Send it as "
            <code>"Authorization: Bearer TOKEN"</code>
            ". The " <a href="/api/v1/openapi.json">"OpenAPI document"</a> " lists the routes."
        </p>
        {secret.map(|url| html! {
            <div class="notice"><p>"Copy this token now. It is not shown again."</p><Shareable url /></div>
        })}
        {(!rows.is_empty()).then(|| html! { <Table label="Tokens" columns=&["Name", "Made", "Access"] rows /> })}
        <form class="one-line" method="post" action=paths::TOKENS>
            <Once />
            <Field name="name" label="What will use it" required=true />
            <button class="primary">"Make a token"</button>
        </form>
    };
    Page::new("API tokens", body).for_staff(account).reply()
}
