use axum::extract::State;
use engine::Word;
use engine::accounts::administering::{self, ListedAccount};
use engine::checking::{self, Finding};
use engine::model::Account;
use leptos::prelude::*;

use crate::components::{Badge, Facts, Notice, Table, link, row};
use app::web::{App, Html, Origin, Page, Reply, html, paths};

pub async fn show(State(app): State<App>, account: Account, Origin(origin): Origin) -> Reply {
    let account_row = |ListedAccount { account, is_disabled }| {
        let state = if is_disabled { "disabled" } else { "active" };
        row(link(paths::OneAccount::to(account.id), account.name), [account.role.word(), state])
    };
    let accounts = administering::list(&app.engine, account.caller()).await?;
    let rows = accounts.into_iter().map(account_row).collect();
    let findings = checking::findings(&app.engine, account.caller()).await?;
    let facts = vec![
        ("Version", env!("CARGO_PKG_VERSION").to_owned()),
        ("Database", app.engine.database_name().to_owned()),
        ("Address in links", origin),
    ];
    let body = html! {
        <h1>"Admin"</h1>
        <Notice tone="warning" text=app.site.missing_browser_half.unwrap_or_default() />
        <h2>"This server"</h2>
        <Facts facts />
        <a class="button" href=paths::PROVIDERS>"Model providers"</a>
        <h2>"Running submitted code"</h2>
        <p class="muted">"Code runs only in the sandbox. Where something is missing, those \
            answers go to a person; install it, then check the study again."</p>
        <ul class="findings">{findings.into_iter().map(finding).collect_view()}</ul>
        <h2>"Accounts"</h2>
        <Table label="Accounts" columns=&["Name", "Role", "State"] rows />
        <p class="muted">
            "Invite graders and researchers from a study’s Grade page. Open an account to make a "
            "password reset link, change its role or disable it."
        </p>
    };
    Page::new("Admin", body).for_staff(&account).reply()
}

fn finding(Finding { part, problem }: Finding) -> Html {
    let (tone, text) = if problem.is_some() { ("warning", "Missing") } else { ("good", "Works") };
    let problem = problem.map(|problem| format!(": {problem}."));
    html! { <li><Badge tone text /><strong>{part}</strong>{problem}</li> }
}
