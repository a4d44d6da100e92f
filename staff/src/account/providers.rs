//! The admin's page of model providers. A key goes in, and is never shown again.

use axum::extract::State;
use engine::llm::Protocol;
use engine::model::{Account, Role};
use engine::providers::{self, NewProvider, Provider};
use engine::{Engine, time};
use leptos::prelude::*;

use crate::components::{ActionButton, Badge, Field, Notice, Once, ProblemNotice, Select, count};
use app::web::{Confirmation, Fields, Form, Html, Page, Problem, Reply, go_to, html, paths};

const MODELS_SHOWN: usize = 8;

pub async fn show(State(engine): State<Engine>, account: Account) -> Reply {
    page(&engine, &account, &Fields::default(), None).await
}

pub async fn add(State(engine): State<Engine>, account: Account, form: Form<NewProvider>) -> Reply {
    match providers::add(&engine, account.caller(), form.value?).await {
        Ok(()) => go_to(paths::PROVIDERS),
        Err(error) => page(&engine, &account, &form.typed, Some(error.into())).await,
    }
}

pub async fn test(
    State(engine): State<Engine>,
    account: Account,
    path: paths::TestProvider,
) -> Reply {
    account.caller().require(Role::Admin)?;
    let Err(error) = providers::test(&engine, account.caller(), &path.provider).await else {
        return go_to(paths::PROVIDERS);
    };
    let mut problem = Problem::from(error);
    problem.message.insert_str(0, &format!("The test of {} failed. ", path.provider));
    page(&engine, &account, &Fields::default(), Some(problem)).await
}

pub async fn remove(
    State(engine): State<Engine>,
    account: Account,
    path: paths::RemoveProvider,
    fields: Fields,
) -> Reply {
    account.caller().require(Role::Admin)?;
    if !fields.is_confirmed() {
        let heading = &format!("Remove the provider {}?", path.provider);
        let consequence =
            "Its stored key is erased, and runs that use it cannot go on until it is added again.";
        return Confirmation { heading, consequence, yes: "Remove it", back: paths::PROVIDERS }
            .ask(&account, &fields);
    }
    providers::remove(&engine, account.caller(), &path.provider).await?;
    go_to(paths::PROVIDERS)
}

async fn page(
    engine: &Engine,
    account: &Account,
    typed: &Fields,
    problem: Option<Problem>,
) -> Reply {
    account.caller().require(Role::Admin)?;
    let providers = providers::list(engine, account.caller()).await?;
    let options = Protocol::ALL.map(|kind| (kind.word().into(), protocol_name(kind).into())).into();
    let body = html! {
        <h1>"Model providers"</h1>
        <ProblemNotice problem=&problem />
        <div class="cards">
            <div class="stack">{providers.iter().map(card).collect_view()}</div>
            <form class="card" method="post" action=paths::PROVIDERS>
                <Once />
                <h2>"Add a provider"</h2>
                <p class="muted">"Every researcher can then run its models. Adding a name again replaces it."</p>
                <Field typed name="name" label="Name" hint="Such as department-gpu." required=true />
                <Select name="protocol" label="Kind" options chosen=typed.text("protocol") />
                <Field typed name="base_url" label="Base URL"
                    hint="Such as http://localhost:11434/v1. Empty: the service’s own." />
                <Field name="key" label="API key" kind="password" autocomplete="new-password"
                    hint="It is stored encrypted, and sent only to that address. A local server may need none." />
                <div class="actions"><button class="primary">"Add the provider"</button></div>
            </form>
        </div>
    };
    Page::new("Model providers", body).for_staff(account).status_of(&problem).reply()
}

fn protocol_name(protocol: Protocol) -> &'static str {
    match protocol {
        Protocol::OpenAi => "OpenAI, or a compatible server",
        Protocol::Anthropic => "Anthropic",
        Protocol::Azure => "Azure OpenAI",
        Protocol::OpenRouter => "OpenRouter",
    }
}

fn card(provider: &Provider) -> Html {
    let Provider { name, models, .. } = provider;
    let listed = provider.listed_at.map(time::readable).map(|time| {
        let names = Vec::from_iter(models.iter().take(MODELS_SHOWN).map(|model| model.id.as_str()));
        let more = if models.len() > MODELS_SHOWN { ", …" } else { "" };
        format!("It listed {} on {time}: {}{more}", count(models.len(), "model"), names.join(", "))
    });
    let untested = "Not tested yet. A test fetches its list of models, and costs nothing.";
    html! {
        <section class="card">
            <h2>{name.as_str()}</h2>
            <p>
                <Badge text=protocol_name(provider.protocol) />
                <Badge text=if provider.has_key { "With a key" } else { "No key" } />
                <Badge when=!provider.is_stored text="From the environment" />
            </p>
            <p><code>{provider.base_url.as_str()}</code></p>
            <Notice tone="warning" text=provider.problem.clone().unwrap_or_default() />
            <p class="muted">{listed.as_deref().unwrap_or(untested)}</p>
            <div class="actions">
                <ActionButton to=paths::TestProvider::to(name) label=format!("Test {name}") />
                {provider.is_stored.then(|| html! {
                    <ActionButton to=paths::RemoveProvider::to(name) label=format!("Remove {name}") />
                })}
            </div>
        </section>
    }
}
