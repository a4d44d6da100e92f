//! Choosing a provider and one of its models, for a run or for a judge.

use engine::access::Permit;
use engine::model::Role;
use engine::providers::{self, Provider};

use crate::components::{Field, Hidden, Suggestions, Switch, count};
use app::web::{Fields, Html, Problem, html, rendered};

pub struct ModelChoice<'a> {
    providers: Vec<Provider>,
    /// The one that the form names, or else the first.
    pub provider: Provider,
    pub takes_base_url: bool,
    typed: &'a Fields,
}

impl<'a> ModelChoice<'a> {
    pub async fn load(permit: &Permit, typed: &'a Fields) -> Result<Self, Problem> {
        let providers = providers::list(&permit.engine, permit.caller()).await?;
        let named = providers.iter().find(|provider| provider.name == typed.text("provider"));
        let provider = named.or(providers.first()).ok_or_else(Problem::no_such_page)?.clone();
        let takes_base_url = permit.caller().role() == Role::Admin && !provider.is_stored;
        Ok(Self { providers, provider, takes_base_url, typed })
    }

    /// Links to this page with each provider.
    pub fn switch(&self, page: &str, anchor: &str) -> Html {
        let options = self.providers.iter().map(|Provider { name, .. }| {
            (format!("{page}?provider={name}{anchor}"), name.as_str(), *name == self.provider.name)
        });
        rendered(
            (self.providers.len() > 1)
                .then(|| html! { <Switch label="Provider" options=options.collect() /> }),
        )
    }

    /// A box that offers the provider's models, and takes any other name.
    pub fn model_field(&self) -> Html {
        let Provider { name, models, .. } = &self.provider;
        let values = models.iter().map(|model| {
            let note = model.shutdown_date.as_ref().map(|date| format!("until {date}"));
            (model.id.clone(), note.unwrap_or_default())
        });
        let hint = match models.len() {
            0 => "As the provider spells it.".to_owned(),
            listed => format!(
                "Pick from the {} that {name} lists, or type a name.",
                count(listed, "model")
            ),
        };
        html! {
            <Hidden name="provider" value=name />
            <Field name="model" label="Model" typed=self.typed hint=&hint list="models-listed" required=true />
            <Suggestions id="models-listed" values=values.collect() />
        }
    }
}
