//! The form that estimates or starts a run.

use std::collections::BTreeSet;

use engine::model::Study;
use engine::providers::Provider;
use engine::quiz::Question;
use engine::quiz::analysis::ALL_PEOPLE;
use engine::runs::{CostEstimate, DEFAULT_CONCURRENCY, NewRun, Tokens, USUAL_REPLY};
use leptos::prelude::*;

use super::model_choice::ModelChoice;
use crate::components::{
    Field, Once, ProblemNotice, Select, Step, count, money, options, thousands,
};
use app::web::{CONFIRMED, Fields, Html, ONCE, Problem, html, paths};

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

pub struct RunForm<'a> {
    pub study: &'a Study,
    pub typed: &'a Fields,
    pub choice: ModelChoice<'a>,
    /// Those of people, to replay.
    pub populations: BTreeSet<String>,
    pub estimate: Option<CostEstimate>,
    pub problem: Option<Problem>,
}

pub async fn read_run(typed: &Fields) -> engine::Result<NewRun> {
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
            hint="It needs prices and a token limit." />
        <Field name="calls_per_minute" label="Calls a minute" kind="number" typed
            hint="Empty: as the provider allows." />
        <Field name="concurrency" label="At once" kind="number" typed
            hint=format!("Empty: {DEFAULT_CONCURRENCY} sessions.") />
    }
}

impl RunForm<'_> {
    pub fn view(&self) -> Html {
        let Self { study, typed, ref choice, .. } = *self;
        let (definition, filled) = (&study.definition, typed.tidied());
        let has_any = |names: &[&str]| names.iter().any(|name| filled.get(name).is_some());
        let Provider { problem, base_url, .. } = &choice.provider;
        html! {
            <h2>"Models"</h2>
            {choice.switch(&Step::Collect.path(study), "#models")}
            <p>
                "Each session is a fresh chat that takes one form. "
                {problem.clone().unwrap_or(format!("Calls go to {base_url}."))}
            </p>
            <ProblemNotice problem=&self.problem />
            {self.estimate.as_ref().map(estimate)}
            <form method="post" action=paths::StartRun::to(&study.name) + "#models">
                <Once />
                {choice.model_field()}
                <div class="pair">
                    <Field name="sessions" label="Sessions" kind="number" typed value="12" />
                    <Field name="max_tokens" label="Token limit" kind="number" typed hint="For each reply." />
                </div>
                <Select name="forms" label="Form set" options=options(definition.form_sets())
                    chosen=typed.get("forms").unwrap_or(definition.model_forms()) />
                <details open=has_any(&MORE_SETTINGS)>
                    <summary>"More settings"</summary>
                    {self.more_settings()}
                </details>
                <details open=has_any(&COST_SETTINGS)>
                    <summary>"Cost and pace"</summary>
                    <div class="pair">
                        <Field name="input_price" label="Input price" kind="decimal" typed
                            hint="For a million tokens." />
                        <Field name="output_price" label="Output price" kind="decimal" typed
                            hint="For a million tokens." />
                        {pace_fields(typed)}
                    </div>
                </details>
                <div class="actions">
                    <button name="act" value="estimate">"Estimate"</button>
                    <button class="primary" name="act" value="start">"Start the run"</button>
                    <button class="link" name="act" value="list" formnovalidate>"Fetch the list of models"</button>
                </div>
            </form>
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
                <Field name="population" label="Population" typed hint="Empty: the model’s name." />
                <Field name="seed" label="Seed" kind="number" typed hint="The same seed draws the same items." />
                <Field name="temperature" label="Temperature" kind="decimal" typed
                    hint="Empty: the provider’s default." />
                <Field name="reasoning_effort" label="Reasoning effort" typed hint="Such as low or high." />
                {definition.can_be_repeated().then(|| html! {
                    <Field name="repeats" label="Repeats" kind="number" typed
                        hint="In place of sessions: every problem, this often, in every condition." />
                })}
                {definition.questions.iter().any(Question::can_be_voted_on).then(|| html! {
                    <Field name="samples" label="Samples" kind="number" typed
                        hint="Calls for each answer; the most frequent value wins." />
                })}
            </div>
            {(!conditions.is_empty()).then(|| html! {
                <Select name="condition" label="Conditions" none="All, evenly" options=conditions
                    chosen=typed.text("condition") />
            })}
            {(!self.populations.is_empty()).then(|| html! {
                <Select name="replay" label="Replay: one session on each person’s own items"
                    none="No: draw new items" options=people chosen=typed.text("replay") />
            })}
            {self.choice.takes_base_url.then(|| html! {
                <Field name="base_url" label="Base URL" typed
                    hint="Another server, such as http://localhost:11434/v1. It is sent no key." />
            })}
        }
    }
}

fn estimate(estimate: &CostEstimate) -> Html {
    let size = |tokens: Tokens| {
        let cost = estimate.prices.map(|prices| format!(", costing {}", money(prices.of(tokens))));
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
