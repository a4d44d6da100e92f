use axum::extract::State;
use engine::accounts;
use engine::checking::{self, Finding};
use leptos::prelude::*;

use crate::components::{facts, row, table};
use crate::web::{App, Origin, Page, Reply, Staff};

pub async fn show(State(app): State<App>, Staff(account): Staff, Origin(origin): Origin) -> Reply {
    let accounts = accounts::list(&app.engine, account.caller()).await?;
    let server = vec![
        ("Version", env!("CARGO_PKG_VERSION").to_owned()),
        ("Database", app.engine.database_name().to_owned()),
        ("Address in links", origin),
    ];
    let findings = checking::findings(&app.engine, account.caller()).await?;
    let warning = app.site.missing_browser_half;
    let body = move || {
        let rows =
            accounts.into_iter().map(|account| row(account.name, [account.role.word()])).collect();
        view! {
            <h1>"Admin"</h1>
            {warning.map(|warning| view! { <p class="notice warning">{warning}</p> })}
            <h2>"This server"</h2>
            {facts(server)}
            <a class="button" href="/admin/providers">"Model providers"</a>
            <h2>"Running submitted code"</h2>
            <p class="muted">"Code runs only in the sandbox. Where something is missing, those answers go to a person; install it, then check the study again."</p>
            <ul class="findings">{findings.into_iter().map(finding).collect_view()}</ul>
            <h2>"Accounts"</h2>
            {table("Accounts", ["Name", "Role"], rows)}
            <p class="muted">
                "Invite graders and researchers from a study’s Grade page. For a forgotten password, run "
                <code>"grasp user reset-password NAME"</code> "."
            </p>
        }
    };
    Page::new("Admin", body).for_staff(account).reply()
}

fn finding(Finding { part, problem }: Finding) -> AnyView {
    let (class, state) =
        if problem.is_some() { ("badge warning", "Missing") } else { ("badge good", "Works") };
    view! { <li><span class=class>{state}</span><strong>{part}</strong>{problem.map(|problem| format!(": {problem}."))}</li> }.into_any()
}
