//! The form that estimates or starts a run.

use engine::providers::{Choice, Provider};
use engine::quiz::analysis::ALL_PEOPLE;
use engine::quiz::checkers::KEYED;
use engine::runs::{DEFAULT_CONCURRENCY, Estimate, Pace, Request, Tokens, USUAL_REPLY};
use engine::studies::Study;
use leptos::prelude::*;

use crate::components::{
    Field, count, hidden, money, once, problem_notice, select, suggestions, switch, thousands,
};
use crate::web::{Fields, Problem};

const MORE_SETTINGS: [&str; 9] = [
    "repeats",
    "samples",
    "population",
    "replay",
    "base_url",
    "temperature",
    "reasoning_effort",
    "seed",
    "condition",
];
const COST_SETTINGS: [&str; 5] =
    ["input_price", "output_price", "spending_cap", "calls_per_minute", "concurrency"];

pub struct RunForm {
    pub providers: Vec<Provider>,
    /// Those of people, to replay.
    pub populations: Vec<String>,
    pub is_admin: bool,
    /// What was entered, when the form comes back.
    pub fields: Fields,
    pub outcome: Result<Option<Estimate>, Problem>,
}

pub fn read_choice(fields: &Fields) -> Choice {
    Choice {
        provider: fields.optional("provider"),
        base_url: fields.optional("base_url"),
        api_key_env: None,
    }
}

pub fn read_pace(fields: &Fields) -> engine::Result<Pace> {
    Ok(Pace {
        concurrency: fields.number("concurrency")?,
        calls_per_minute: fields.number("calls_per_minute")?,
        spending_cap: fields.number("spending_cap")?,
    })
}

pub fn read_request(fields: &Fields) -> engine::Result<Request> {
    let conditions = fields.all("condition");
    Ok(Request {
        model: fields.text("model"),
        sessions: fields.number("sessions")?.unwrap_or(0),
        replay: fields.optional("replay"),
        repeats: fields.number("repeats")?,
        samples: fields.number("samples")?,
        provider: read_choice(fields),
        population: fields.optional("population"),
        seed: fields.number("seed")?,
        temperature: fields.number("temperature")?,
        max_tokens: fields.number("max_tokens")?,
        reasoning_effort: fields.optional("reasoning_effort"),
        // The list of sets always has one chosen, but a replay has the people's own.
        forms: fields.optional("forms").filter(|_| fields.optional("replay").is_none()),
        conditions: conditions
            .iter()
            .filter_map(|pair| pair.split_once('='))
            .map(|(name, value)| (name.into(), value.into()))
            .collect(),
        input_price: fields.number("input_price")?,
        output_price: fields.number("output_price")?,
        pace: read_pace(fields)?,
    })
}

/// The provider that the fields name, or else the first, with links to the others on this page.
pub fn chosen_provider(
    providers: &[Provider],
    fields: &Fields,
    page: &str,
    anchor: &str,
) -> Option<(Provider, AnyView)> {
    let chosen = providers
        .iter()
        .find(|provider| fields.get("provider") == Some(&provider.name))
        .or(providers.first())?;
    let option = |provider: &Provider| {
        (
            format!("{page}?provider={}{anchor}", provider.name),
            provider.name.clone(),
            provider.name == chosen.name,
        )
    };
    let links =
        (providers.len() > 1).then(|| switch("Provider", providers.iter().map(option).collect()));
    Some((chosen.clone(), links.into_any()))
}

/// A box that offers the provider's models, and takes any other name.
pub fn model_field(provider: &Provider, fields: &Fields) -> AnyView {
    let note = |date: &String| format!("until {date}");
    let models = provider
        .models
        .iter()
        .map(|model| (model.id.clone(), model.shutdown_date.as_ref().map(note)))
        .collect();
    let hint = match provider.models.len() {
        0 => "As the provider spells it.".to_owned(),
        listed => format!(
            "Pick from the {} that {} lists, or type a name.",
            count(listed, "model"),
            provider.name
        ),
    };
    view! {
        {hidden("provider", provider.name.clone())}
        <Field name="model" label="Model" value=fields.text("model") hint list="models-listed" required=true />
        {suggestions("models-listed", models)}
    }
    .into_any()
}

pub fn pace_fields(fields: &Fields) -> AnyView {
    view! {
        <Field name="spending_cap" label="Spending cap" kind="number" step="any" value=fields.text("spending_cap") hint="It needs prices and a token limit." />
        <Field name="calls_per_minute" label="Calls a minute" kind="number" value=fields.text("calls_per_minute") hint="Empty: as the provider allows." />
        <Field name="concurrency" label="At once" kind="number" value=fields.text("concurrency") hint=format!("Empty: {DEFAULT_CONCURRENCY} sessions.") />
    }
    .into_any()
}

impl RunForm {
    pub fn view(self, study: &Study) -> AnyView {
        let (fields, definition) = (&self.fields, &study.definition);
        let Some((provider, links)) = chosen_provider(
            &self.providers,
            fields,
            &format!("/studies/{}/collect", study.name),
            "#models",
        ) else {
            return ().into_any();
        };
        let sets = definition
            .form_sets()
            .into_iter()
            .map(|set| (set.to_owned(), set.to_owned()))
            .collect();
        let sessions = fields.get("sessions").unwrap_or("12").to_owned();
        let has_any = |names: &[&str]| names.iter().any(|name| fields.optional(name).is_some());
        view! {
            <h2>"Models"</h2>
            {links}
            <p>"Each session is a fresh chat that takes one form. " {provider.problem.clone().unwrap_or_else(|| format!("Calls go to {}.", provider.base_url))}</p>
            {problem_notice(self.outcome.as_ref().err().cloned())}
            {self.outcome.as_ref().ok().and_then(Option::as_ref).map(estimate)}
            <form method="post" action=format!("/studies/{}/runs#models", study.name)>
                {once()}
                {model_field(&provider, fields)}
                <div class="pair">
                    <Field name="sessions" label="Sessions" kind="number" value=sessions />
                    <Field name="max_tokens" label="Token limit" kind="number" value=fields.text("max_tokens") hint="For each reply." />
                </div>
                {select("forms", "Form set", sets, fields.get("forms").unwrap_or(definition.model_forms()))}
                <details open=has_any(&MORE_SETTINGS)><summary>"More settings"</summary>{self.more_settings(study, &provider)}</details>
                <details open=has_any(&COST_SETTINGS)>
                    <summary>"Cost and pace"</summary>
                    <div class="pair">
                        <Field name="input_price" label="Input price" kind="number" step="any" value=fields.text("input_price") hint="For a million tokens." />
                        <Field name="output_price" label="Output price" kind="number" step="any" value=fields.text("output_price") hint="For a million tokens." />
                        {pace_fields(fields)}
                    </div>
                </details>
                <div class="actions">
                    <button name="act" value="estimate">"Estimate"</button>
                    <button class="primary" name="act" value="start">"Start the run"</button>
                    <button class="link" name="act" value="list" formnovalidate>"Fetch the list of models"</button>
                </div>
            </form>
        }
        .into_any()
    }

    fn more_settings(&self, study: &Study, provider: &Provider) -> AnyView {
        let (fields, definition) = (&self.fields, &study.definition);
        let values = definition
            .conditions
            .iter()
            .flat_map(|(name, values)| values.keys().map(move |value| (name, value)));
        let mut conditions = vec![(String::new(), "All, evenly".to_owned())];
        conditions
            .extend(values.map(|(name, value)| {
                (format!("{name}={value}"), format!("Only {name} = {value}"))
            }));
        let people = [ALL_PEOPLE]
            .into_iter()
            .chain(definition.groups.keys().chain(&self.populations).map(String::as_str));
        let mut replays = vec![(String::new(), "No: draw new items".to_owned())];
        replays.extend(people.map(|name| (name.to_owned(), name.to_owned())));
        let has_fixed_set =
            definition.questions.iter().any(|question| definition.fixed_size(question).is_some());
        let can_vote = definition
            .questions
            .iter()
            .filter_map(|question| question.checker.as_deref())
            .any(|checker| KEYED.contains(&checker));
        let provider_default = "Empty: the provider’s default.";
        view! {
            <div class="pair">
                <Field name="population" label="Population" value=fields.text("population") hint="Empty: the model’s name." />
                <Field name="seed" label="Seed" kind="number" value=fields.text("seed") hint="The same seed draws the same items." />
                <Field name="temperature" label="Temperature" kind="number" step="any" value=fields.text("temperature") hint=provider_default />
                <Field name="reasoning_effort" label="Reasoning effort" value=fields.text("reasoning_effort") hint="Such as low or high." />
                {has_fixed_set.then(|| view! { <Field name="repeats" label="Repeats" kind="number" value=fields.text("repeats") hint="In place of sessions: every problem, this often, in every condition." /> })}
                {can_vote.then(|| view! { <Field name="samples" label="Samples" kind="number" value=fields.text("samples") hint="Calls for each answer; the most frequent value wins." /> })}
            </div>
            {(conditions.len() > 1).then(|| select("condition", "Conditions", conditions, &fields.text("condition")))}
            {(!self.populations.is_empty()).then(|| select("replay", "Replay: one session on each person’s own items", replays, &fields.text("replay")))}
            {(self.is_admin && !provider.is_stored).then(|| {
                let hint = "Another server, such as http://localhost:11434/v1. It is sent no key.";
                view! { <Field name="base_url" label="Base URL" value=fields.text("base_url") hint /> }
            })}
        }
        .into_any()
    }
}

fn estimate(estimate: &Estimate) -> AnyView {
    let size = |tokens: Tokens| {
        let cost = estimate
            .prices
            .map(|prices| format!(", costing {}", money(prices.of(tokens))))
            .unwrap_or_default();
        format!("{} tokens in and {} out{cost}", thousands(tokens.input), thousands(tokens.output))
    };
    let most =
        estimate.most.map_or("With no token limit, there is no upper bound.".to_owned(), |most| {
            format!("If every reply reaches the limit: {}.", size(most))
        });
    view! {
        <div class="notice" role="status">
            <p><strong>{format!("{} in {}.", count(thousands(estimate.calls), "call"), count(thousands(estimate.sessions), "session"))}</strong></p>
            <p>{format!("About {}. {most}", size(estimate.likely))}</p>
            <p class="hint">{format!("This takes four characters to a token, and up to {USUAL_REPLY} tokens to a reply. Reasoning models use many more.")}</p>
        </div>
    }
    .into_any()
}
