use llm::Settings;
use quiz::{Conditions, SessionPlan};
use serde::{Deserialize, Serialize};

use super::provider;
use crate::access::{Caller, Role, authorize};
use crate::error::ensure;
use crate::studies::Study;
use crate::{Engine, Error, Result, token};

pub const MOST_SESSIONS: u64 = 1_000_000;
pub const MOST_CONCURRENT: usize = 1000;
pub const DEFAULT_CONCURRENCY: usize = 8;

/// A run as someone asks for it. What is left out gets its default.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub model: String,
    pub sessions: u64,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub population: Option<String>,
    pub concurrency: Option<usize>,
    pub seed: Option<u64>,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub forms: Option<String>,
    pub conditions: Conditions,
}

/// A checked request with its defaults filled in: enough to repeat the run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub settings: Settings,
    pub base_url: String,
    /// The name of the variable that holds the key, if the run names one.
    pub api_key_env: Option<String>,
    pub population: String,
    pub forms: String,
    pub conditions: Conditions,
    pub sessions: u64,
    pub turns: u64,
    pub seed: u64,
    pub concurrency: usize,
}

pub struct Estimate {
    pub sessions: u64,
    pub calls: u64,
}

/// Checks a request and counts its calls, storing nothing and calling nobody.
pub async fn estimate(
    engine: &Engine,
    caller: Caller<'_>,
    study: &str,
    request: Request,
) -> Result<Estimate> {
    let study = authorize(engine, caller, study, Role::Researcher).await?;
    let plan = Plan::new(engine, caller, &study, request)?;
    Ok(Estimate { sessions: plan.sessions, calls: plan.turns })
}

impl Plan {
    pub(crate) fn new(
        engine: &Engine,
        caller: Caller<'_>,
        study: &Study,
        request: Request,
    ) -> Result<Self> {
        study.require_questions()?;
        let model = request.model.trim();
        let population = request.population.as_deref().unwrap_or(model).trim();
        let concurrency = request.concurrency.unwrap_or(DEFAULT_CONCURRENCY);
        ensure(is_name(model), "Give the model's name, as the provider spells it.")?;
        ensure(is_name(population), "A population's name needs 1 to 200 characters, on one line.")?;
        ensure(
            (1..=MOST_SESSIONS).contains(&request.sessions),
            "A run has from 1 to 1,000,000 sessions.",
        )?;
        ensure(
            (1..=MOST_CONCURRENT).contains(&concurrency),
            "From 1 to 1,000 sessions can run at once.",
        )?;
        ensure(
            request.temperature.is_none_or(|value| (0.0..=2.0).contains(&value)),
            "The temperature must be from 0 to 2.",
        )?;
        ensure(request.max_tokens != Some(0), "The maximum of tokens must be at least 1.")?;

        let definition = &study.definition;
        let people = definition
            .population_question()
            .map(|question| question.choices.as_slice())
            .unwrap_or_default();
        if people.iter().any(|choice| choice.value == population) {
            return Err(Error::Invalid(format!(
                "{population} is a population of people in this study. Give the model's another name."
            )));
        }
        let endpoint = provider::chosen_endpoint(engine, caller, request.base_url.as_deref())?;
        // Only an admin decides which of the server's secrets is sent.
        if request.api_key_env.is_some() {
            caller.require(Role::Admin)?;
        }
        let forms = request.forms.unwrap_or_else(|| definition.default_forms.clone());
        let seed = request.seed.unwrap_or_else(|| token::random_seed() % 1_000_000_000);
        Ok(Self {
            settings: Settings {
                model: model.to_owned(),
                temperature: request.temperature,
                max_tokens: request.max_tokens,
            },
            base_url: endpoint.to_string(),
            api_key_env: request.api_key_env,
            population: study.population(population),
            turns: SessionPlan::new(definition, &forms, &request.conditions, seed)?
                .turns(request.sessions),
            forms,
            conditions: request.conditions,
            sessions: request.sessions,
            seed,
            concurrency,
        })
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=200).contains(&name.chars().count()) && !name.contains(char::is_control)
}
