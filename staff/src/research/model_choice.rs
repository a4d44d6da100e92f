//! Choosing a provider and one of its models, for a run or for a judge.

use engine::access::Permit;
use engine::calling::DEFAULT_SILENCE;
use engine::model::Role;
use engine::providers::{self, Provider};
use leptos::prelude::*;

use crate::components::{Field, Hidden, Select, Suggestions, count, options};
use app::web::{Fields, Html, Problem, html};

pub struct ModelChoice {
    /// At least one.
    pub providers: Vec<Provider>,
    pub takes_base_url: bool,
}

impl ModelChoice {
    pub async fn load(permit: &Permit) -> Result<Self, Problem> {
        let providers = providers::list(&permit.engine, permit.caller()).await?;
        let has_built_in = providers.iter().any(|provider| !provider.is_stored);
        Ok(Self {
            providers,
            takes_base_url: permit.caller().role() == Role::Admin && has_built_in,
        })
    }

    /// Such as `https://…`, or with several providers `the provider that you choose (a at https://…; …)`.
    pub fn addresses(&self) -> String {
        let named = |provider: &Provider| format!("{} at {}", provider.name, provider.base_url);
        match &self.providers[..] {
            [only] => only.base_url.clone(),
            all => format!(
                "the provider that you choose ({})",
                Vec::from_iter(all.iter().map(named)).join("; ")
            ),
        }
    }

    /// The box offers the listed models, and takes any other name. `place` counts a form's models from 0.
    pub fn fields(&self, typed: &Fields, place: usize) -> Html {
        let listed = self.providers.iter().map(|provider| provider.models.len()).sum();
        let hint = match (place, listed) {
            (1.., _) => "Leave it empty to drop this model.".to_owned(),
            (_, 0) => "As the provider spells it.".to_owned(),
            _ => format!("Pick from the {} listed, or type a name.", count(listed, "model")),
        };
        let model = html! {
            <Field name="model" place label="Model" typed hint list="models-listed" required={place == 0} />
        };
        match &self.providers[..] {
            [only] => html! { <Hidden name="provider" value=&only.name /> {model} },
            all => html! {
                <div class="pair">
                    <Select name="provider" place label="Provider"
                        options=options(all.iter().map(|provider| &provider.name)) chosen=typed.text("provider") />
                    {model}
                </div>
            },
        }
    }

    /// Once in a form.
    pub fn suggestions(&self) -> Html {
        let mut values = Vec::new();
        for Provider { name, models, .. } in &self.providers {
            values.extend(models.iter().map(|model| {
                let until = model.shutdown_date.as_ref().map(|date| format!(", until {date}"));
                (model.id.clone(), format!("{name}{}", until.unwrap_or_default()))
            }));
        }
        html! { <Suggestions id="models-listed" values /> }
    }
}

pub fn price_fields(typed: &Fields, place: usize) -> Html {
    html! {
        <Field name="input_price" place label="Input price" kind="decimal" typed
            hint="For a million tokens." />
        <Field name="output_price" place label="Output price" kind="decimal" typed
            hint="For a million tokens." />
    }
}

pub fn silence_field(typed: &Fields) -> Html {
    html! {
        <Field name="silence_limit" label="Limit on silence" kind="number" typed
            hint=format!("Seconds before a call is tried again. Empty: {DEFAULT_SILENCE}.") />
    }
}
