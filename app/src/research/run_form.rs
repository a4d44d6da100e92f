//! The form that starts a run.

use engine::runs::{DEFAULT_CONCURRENCY, DefaultProvider, Request};
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{Field, problem_notice, select};
use crate::web::{Fields, Problem};

const MORE_SETTINGS: [&str; 5] = ["population", "temperature", "max_tokens", "seed", "concurrency"];

pub struct RunForm {
    pub provider: engine::Result<DefaultProvider>,
    pub is_admin: bool,
    /// What was entered, when the form comes back with a problem.
    pub fields: Fields,
    pub problem: Option<Problem>,
}

pub fn read_request(fields: &Fields) -> engine::Result<Request> {
    let conditions = fields.all("condition");
    Ok(Request {
        model: fields.text("model"),
        sessions: fields.required_number("sessions")?,
        base_url: fields.optional("base_url"),
        api_key_env: None,
        population: fields.optional("population"),
        concurrency: fields.number("concurrency")?,
        seed: fields.number("seed")?,
        temperature: fields.number("temperature")?,
        max_tokens: fields.number("max_tokens")?,
        forms: fields.optional("forms"),
        conditions: conditions
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
    })
}

impl RunForm {
    pub fn view(self, study: &Study) -> AnyView {
        let (fields, definition) = (&self.fields, &study.definition);
        let sets = definition
            .form_sets()
            .into_iter()
            .map(|set| (set.to_owned(), set.to_owned()))
            .collect();
        let sessions = fields.get("sessions").unwrap_or("12").to_owned();
        let address = self.is_admin.then(|| {
            let hint = "Any compatible server, such as http://localhost:11434/v1. It is sent no key.";
            view! { <Field name="base_url" label="Base URL (optional)" value=fields.text("base_url") hint /> }
        });
        view! {
            <h2>"Models"</h2>
            <p>"Each session is a fresh chat that takes one form. " {provider_note(&self.provider)}</p>
            {problem_notice(self.problem.clone())}
            <form method="post" action=format!("/studies/{}/runs#models", study.name)>
                <Field name="model" label="Model" value=fields.text("model") hint="As the provider spells it." required=true />
                <div class="pair">
                    <Field name="sessions" label="Sessions" kind="number" value=sessions required=true />
                    {select("forms", "Form set", sets, fields.get("forms").unwrap_or(&definition.default_forms))}
                </div>
                {address}
                {more_settings(study, fields)}
                <div class="actions"><button class="primary">"Start the run"</button></div>
            </form>
        }
        .into_any()
    }
}

fn provider_note(provider: &engine::Result<DefaultProvider>) -> String {
    match provider {
        Ok(provider) if provider.needs_key && !provider.has_key => {
            "No API key is set: to use OpenAI, set OPENAI_API_KEY and start Grasp again.".to_owned()
        }
        Ok(provider) => format!("Calls go to {}.", provider.base_url),
        Err(error) => error.to_string(),
    }
}

fn more_settings(study: &Study, fields: &Fields) -> AnyView {
    let values = study
        .definition
        .conditions
        .iter()
        .flat_map(|(name, values)| values.keys().map(move |value| (name, value)));
    let mut conditions = vec![(String::new(), "All, evenly".to_owned())];
    conditions.extend(
        values.map(|(name, value)| (format!("{name}={value}"), format!("Only {name} = {value}"))),
    );
    let provider_default = "Empty: the provider’s default.";
    view! {
        <details open=MORE_SETTINGS.iter().any(|name| fields.optional(name).is_some())>
            <summary>"More settings"</summary>
            <div class="pair">
                <Field name="population" label="Population" value=fields.text("population") hint="Empty: the model’s name." />
                {select("condition", "Conditions", conditions, &fields.text("condition"))}
                <Field name="temperature" label="Temperature" kind="number" step="any" value=fields.text("temperature") hint=provider_default />
                <Field name="max_tokens" label="Token limit" kind="number" value=fields.text("max_tokens") hint=provider_default />
                <Field name="seed" label="Seed" kind="number" value=fields.text("seed") hint="The same seed draws the same items." />
                <Field name="concurrency" label="At once" kind="number" value=fields.text("concurrency") hint=format!("Empty: {DEFAULT_CONCURRENCY} sessions.") />
            </div>
        </details>
    }
    .into_any()
}
