//! The admin's page of model providers. A key goes in, and is never shown again.

use axum::extract::State;
use engine::access::{Account, Role};
use engine::llm::Protocol;
use engine::providers::{self, NewProvider, Provider};
use engine::time;
use leptos::prelude::*;

use crate::components::{Field, action_button, count, once, problem_notice, select};
use crate::web::{App, Fields, Page, Problem, Question, Reply, Segments, Staff, go_to};

const PATH: &str = "/admin/providers";
const MODELS_SHOWN: usize = 8;

pub async fn show(State(app): State<App>, Staff(account): Staff) -> Reply {
    page(&app, account, Fields::default(), None).await
}

pub async fn add(State(app): State<App>, Staff(account): Staff, fields: Fields) -> Reply {
    let text = |name| fields.get(name).unwrap_or_default();
    let new = NewProvider {
        name: text("name"),
        protocol: text("protocol"),
        base_url: text("base_url"),
        key: text("key"),
    };
    match providers::add(&app.engine, account.caller(), new).await {
        Ok(()) => go_to(PATH),
        Err(error) => page(&app, account, fields, Some(error.into())).await,
    }
}

pub async fn test(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(name): Segments<String>,
) -> Reply {
    account.caller().require(Role::Admin)?;
    match providers::test(&app.engine, account.caller(), &name).await {
        Ok(_) => go_to(PATH),
        Err(error) => {
            let mut problem = Problem::from(error);
            problem.message.insert_str(0, &format!("The test of {name} failed. "));
            page(&app, account, Fields::default(), Some(problem)).await
        }
    }
}

pub async fn remove(
    State(app): State<App>,
    Staff(account): Staff,
    Segments(name): Segments<String>,
    fields: Fields,
) -> Reply {
    account.caller().require(Role::Admin)?;
    if !fields.is_confirmed() {
        let question = Question {
            heading: format!("Remove the provider {name}?"),
            consequence: "Its stored key is erased, and runs that use it cannot go on until it is added again.".into(),
            yes: "Remove it",
            back: PATH.into(),
        };
        return question.ask(account, fields);
    }
    providers::remove(&app.engine, account.caller(), &name).await?;
    go_to(PATH)
}

async fn page(app: &App, account: Account, fields: Fields, problem: Option<Problem>) -> Reply {
    account.caller().require(Role::Admin)?;
    let (providers, notice) =
        (providers::list(&app.engine, account.caller()).await?, problem.clone());
    let body = move || {
        let protocols = Protocol::ALL
            .map(|protocol| (protocol.word().to_owned(), protocol_name(protocol).to_owned()))
            .into();
        view! {
            <h1>"Model providers"</h1>
            {problem_notice(notice)}
            <div class="cards">
                <div class="stack">{providers.iter().map(card).collect_view()}</div>
                <form class="card" method="post" action=PATH>
                    {once()}
                    <h2>"Add a provider"</h2>
                    <p class="muted">"Every researcher can then run its models. Adding a name again replaces it."</p>
                    <Field name="name" label="Name" value=fields.text("name") hint="Such as department-gpu." required=true />
                    {select("protocol", "Kind", protocols, &fields.text("protocol"))}
                    <Field name="base_url" label="Base URL" value=fields.text("base_url") hint="Such as http://localhost:11434/v1. Empty: the service’s own." />
                    <Field name="key" label="API key" kind="password" autocomplete="new-password" hint="It is stored encrypted, and sent only to that address. A local server may need none." />
                    <div class="actions"><button class="primary">"Add the provider"</button></div>
                </form>
            </div>
        }
    };
    Page::new("Model providers", body).for_staff(account).status_of(problem.as_ref()).reply()
}

fn protocol_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::OpenAi => "OpenAI, or a compatible server",
        Protocol::Anthropic => "Anthropic",
        Protocol::Azure => "Azure OpenAI",
        Protocol::OpenRouter => "OpenRouter",
    }
}

fn card(provider: &Provider) -> AnyView {
    let Provider { name, models, .. } = provider;
    let listed = provider.listed_at.map(|listed_at| {
        let names: Vec<&str> =
            models.iter().take(MODELS_SHOWN).map(|model| model.id.as_str()).collect();
        let more = if models.len() > MODELS_SHOWN { ", …" } else { "" };
        format!(
            "It listed {} on {}: {}{more}",
            count(models.len(), "model"),
            time::readable(listed_at),
            names.join(", ")
        )
    });
    view! {
        <section class="card">
            <h2>{name.clone()}</h2>
            <p>
                <span class="badge">{protocol_name(provider.protocol)}</span>
                <span class="badge">{if provider.has_key { "With a key" } else { "No key" }}</span>
                {(!provider.is_stored).then(|| view! { <span class="badge">"From the environment"</span> })}
            </p>
            <p><code>{provider.base_url.clone()}</code></p>
            {provider.problem.clone().map(|problem| view! { <p class="notice warning">{problem}</p> })}
            <p class="muted">{listed.unwrap_or_else(|| "Not tested yet. A test fetches its list of models, and costs nothing.".into())}</p>
            <div class="actions">
                {action_button(format!("{PATH}/{name}/test"), format!("Test {name}"), "")}
                {provider.is_stored.then(|| action_button(format!("{PATH}/{name}/remove"), format!("Remove {name}"), ""))}
            </div>
        </section>
    }
    .into_any()
}
