//! The form that estimates or starts a run.

use std::collections::BTreeSet;

use engine::model::Study;
use engine::quiz::analysis::ALL_PEOPLE;
use engine::quiz::{FIGURES, Question};
use engine::runs::{
    self, CostEstimate, DEFAULT_CONCURRENCY, MOST_MODELS, NewRun, OWN_SETTINGS, Spending,
    USUAL_REPLY,
};
use leptos::prelude::*;

use super::model_choice::{ModelChoice, price_fields, silence_field};
use crate::components::{Field, Once, ProblemNotice, Select, count, money, options, thousands};
use app::web::{CONFIRMED, Fields, Html, ONCE, Problem, html, paths};

const MORE_SETTINGS: [&str; 6] = ["pictures", "repeats", "samples", "replay", "seed", "condition"];
const COST_SETTINGS: [&str; 4] =
    ["spending_cap", "calls_per_minute", "concurrency", "silence_limit"];

pub struct RunForm<'a> {
    pub study: &'a Study,
    pub typed: &'a Fields,
    pub choice: ModelChoice,
    /// Those of people, to replay.
    pub populations: BTreeSet<String>,
    pub estimate: Option<CostEstimate>,
    pub problem: Option<Problem>,
}

/// The form as it would be for each of its models alone.
pub fn each_model(typed: &Fields) -> engine::Result<Vec<Fields>> {
    let values =
        |name: &str| Vec::from_iter(typed.pairs().filter(|pair| pair.0 == name).map(|pair| pair.1));
    let models = values("model").len().clamp(1, MOST_MODELS);
    let mut each = vec![typed.without(&OWN_SETTINGS); models];
    for name in OWN_SETTINGS {
        for (own, value) in each.iter_mut().zip(runs::one_for_each(name, &values(name), models)?) {
            own.set(name, value.unwrap_or_default());
        }
    }
    let others = each.split_off(1).into_iter().filter(|own| !own.text("model").trim().is_empty());
    Ok(each.into_iter().chain(others).collect())
}

pub async fn read_runs(typed: &Fields) -> engine::Result<Vec<NewRun>> {
    futures::future::try_join_all(each_model(typed)?.iter().map(read_run)).await
}

async fn read_run(typed: &Fields) -> engine::Result<NewRun> {
    let mut run: NewRun =
        typed.tidied().without(&[ONCE, CONFIRMED, "act", "condition"]).read().await?;
    run.pool |= typed.is_confirmed();
    let condition = typed.text("condition").split_once('=');
    run.conditions.extend(condition.map(|(name, value)| (name.to_owned(), value.to_owned())));
    // The list of sets always has one chosen, but a replay has the people's own.
    run.forms.take_if(|_| run.replay.is_some());
    Ok(run)
}

pub fn pace_fields(typed: &Fields) -> Html {
    html! {
        <Field name="spending_cap" label="Spending cap" kind="decimal" typed
            hint="For all the models together. Each needs prices and a token limit." />
        <Field name="calls_per_minute" label="Calls a minute" kind="number" typed
            hint="Empty: as the provider allows." />
        <Field name="concurrency" label="At once" kind="number" typed
            hint=format!("Empty: {DEFAULT_CONCURRENCY} calls to each model.") />
        {silence_field(typed)}
    }
}

impl RunForm<'_> {
    pub fn view(&self) -> Html {
        let Self { study, typed, ref choice, .. } = *self;
        let (definition, filled) = (&study.definition, typed.tidied());
        let has_any = |names: &[&str]| names.iter().any(|name| filled.get(name).is_some());
        let mut models = each_model(typed).unwrap_or_else(|_| vec![typed.clone()]);
        if typed.text("act") == "add" {
            let last = models.last().into_iter().flat_map(Fields::pairs);
            models.push(Fields::of(
                last.filter(|(name, _)| ["provider", "base_url", "max_tokens"].contains(name)),
            ));
        }
        let whereabouts = match &choice.providers[..] {
            [only] => only.problem.clone().unwrap_or(format!("Calls go to {}.", only.base_url)),
            _ => String::new(),
        };
        html! {
            <h2>"Models"</h2>
            <p>"Each session is a fresh chat that takes one form. " {whereabouts}</p>
            <ProblemNotice problem=&self.problem />
            {self.estimate.as_ref().map(estimate)}
            <form method="post" action=paths::StartRun::to(&study.name) + "#models">
                <Once />
                // Enter presses a form's first button.
                <button name="act" value="estimate" hidden></button>
                {models.iter().enumerate().map(|(place, own)| self.model(own, place, models.len())).collect_view()}
                {choice.suggestions()}
                <div class="actions quiet">
                    {(models.len() < MOST_MODELS).then(|| html! {
                        <button class="link" name="act" value="add" formnovalidate>"Add another model"</button>
                    })}
                    <button class="link" name="act" value="list" formnovalidate>"Fetch the list of models"</button>
                </div>
                <div class="pair">
                    <Field name="sessions" label="Sessions" kind="number" typed value="12" hint="For each model." />
                    <Select name="forms" label="Form set" options=options(definition.form_sets())
                        chosen=typed.get("forms").unwrap_or(definition.model_forms()) />
                </div>
                <details open=has_any(&MORE_SETTINGS)>
                    <summary>"More settings"</summary>
                    {self.more_settings()}
                </details>
                <details open=has_any(&COST_SETTINGS)>
                    <summary>"Cost and pace"</summary>
                    <div class="pair">{pace_fields(typed)}</div>
                </details>
                <div class="actions">
                    <button name="act" value="estimate">"Estimate"</button>
                    <button class="primary" name="act" value="start">
                        {if models.len() > 1 { "Start the runs" } else { "Start the run" }}
                    </button>
                </div>
            </form>
        }
    }

    fn model(&self, typed: &Fields, place: usize, models: usize) -> Html {
        let has_settings = OWN_SETTINGS[2..].iter().any(|name| !typed.text(name).trim().is_empty());
        html! {
            <fieldset class="one-model">
                <legend class:unseen={models == 1}>{format!("No. {} of {models}", place + 1)}</legend>
                {self.choice.fields(typed, place)}
                <details open=has_settings>
                    <summary>"Its settings and prices"</summary>
                    <div class="pair">
                        <Field name="max_tokens" place label="Token limit" kind="number" typed
                            hint="For each reply, with its reasoning." />
                        <Field name="population" place label="Population" typed
                            hint="Empty: the model’s name." />
                        <Field name="temperature" place label="Temperature" kind="decimal" typed
                            hint="Empty: the provider’s default." />
                        <Field name="reasoning_effort" place label="Reasoning effort" typed
                            hint="Such as low or high." />
                        {price_fields(typed, place)}
                    </div>
                    {self.choice.takes_base_url.then(|| html! {
                        <Field name="base_url" place label="Base URL" typed
                            hint="Another server, such as http://localhost:11434/v1. It is sent no key." />
                    })}
                </details>
            </fieldset>
        }
    }

    fn more_settings(&self) -> Html {
        let (typed, definition) = (self.typed, &self.study.definition);
        let mut conditions = Vec::new();
        for (name, values) in &definition.conditions {
            conditions.extend(
                values
                    .keys()
                    .map(|value| (format!("{name}={value}"), format!("Only {name} = {value}"))),
            );
        }
        let people = definition.groups.keys().chain(&self.populations).map(String::as_str);
        let people = options([ALL_PEOPLE].into_iter().chain(people));
        html! {
            <div class="pair">
                <Field name="seed" label="Seed" kind="number" typed hint="The same seed draws the same items." />
                {definition.can_be_repeated().then(|| html! {
                    <Field name="repeats" label="Repeats" kind="number" typed
                        hint="In place of sessions: every problem, this often, in every condition." />
                })}
                {definition.questions.iter().any(Question::can_be_voted_on).then(|| html! {
                    <Field name="samples" label="Samples" kind="number" typed
                        hint="Calls for each answer; the most frequent value wins." />
                })}
            </div>
            {(definition.has_pictures() && !definition.conditions.contains_key(FIGURES[0])).then(|| html! {
                <Select name="pictures" label="Figures" none="In words" chosen=typed.text("pictures")
                    options=vec![("true".into(), "As pictures".into())] />
            })}
            {(!conditions.is_empty()).then(|| html! {
                <Select name="condition" label="Conditions" none="All, evenly" options=conditions
                    chosen=typed.text("condition") />
            })}
            {(!self.populations.is_empty()).then(|| html! {
                <Select name="replay" label="Replay: one session on each person’s own items"
                    none="No: draw new items" options=people chosen=typed.text("replay") />
            })}
        }
    }
}

fn estimate(estimate: &CostEstimate) -> Html {
    let size = |Spending { tokens, cost }| {
        let cost = cost.map(|cost| format!(", costing {}", money(cost)));
        format!(
            "{} tokens in and {} out{}",
            thousands(tokens.input),
            thousands(tokens.output),
            cost.unwrap_or_default()
        )
    };
    let most = match estimate.most {
        Some(most) => format!("If every reply reaches the limit: {}.", size(most)),
        None => "With no token limit, there is no upper bound.".to_owned(),
    };
    let (calls, sessions) = (thousands(estimate.calls), thousands(estimate.sessions));
    html! {
        <div class="notice" role="status">
            <p><strong>{format!("{} in {}.", count(calls, "call"), count(sessions, "session"))}</strong></p>
            <p>{format!("About {}. {most}", size(estimate.likely))}</p>
            <p class="hint">
                {format!("This takes four characters to a token, and up to {USUAL_REPLY} tokens to a reply. ")}
                "Reasoning models use many more."
            </p>
        </div>
    }
}
