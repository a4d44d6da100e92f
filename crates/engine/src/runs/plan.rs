use llm::{CallSettings, Setting};
use quiz::checkers::KEYED;
use quiz::{Conditions, Definition, FIGURES, SessionPlan, Slot};
use serde::{Deserialize, Serialize};

use super::{NewRun, Pace, replay};
use crate::calling::{Limits, Prices};
use crate::error::ensure;
use crate::model::{AttemptId, Caller, Study, is_name};
use crate::providers::{self, ProviderChoice, Route};
use crate::{Engine, Error, Result, populations, token};

pub const MOST_SESSIONS: u64 = 1_000_000;
pub const MOST_CONCURRENT: usize = 1000;
pub const DEFAULT_CONCURRENCY: usize = 8;
const MOST_SAMPLES: u32 = 100;
/// Samples that were all alike would make no vote.
const SAMPLING_TEMPERATURE: f64 = 0.7;

/// A checked request with its defaults filled in: enough to repeat the run.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Plan {
    pub settings: CallSettings,
    pub route: Route,
    pub population: String,
    pub forms: String,
    pub conditions: Conditions,
    pub sessions: u64,
    pub turns: u64,
    pub seed: u64,
    pub repeats: Option<u64>,
    pub samples: u32,
    pub replay: Option<String>,
    #[serde(default)]
    pub pictures: bool,
    /// The attempts to replay, until their sessions are stored.
    #[serde(skip)]
    pub(super) replayed: Vec<AttemptId>,
    pub concurrency: usize,
    #[serde(flatten)]
    pub limits: Limits,
}

impl Plan {
    pub(crate) async fn new(
        engine: &Engine,
        caller: Caller<'_>,
        study: &Study,
        request: NewRun,
    ) -> Result<Self> {
        study.require_questions()?;
        let definition = &study.definition;
        let (model, pace) = (request.model.as_deref().unwrap_or_default().trim(), request.pace());
        let samples = request.samples.unwrap_or(1);
        ensure((1..=MOST_SAMPLES).contains(&samples), "An answer has from 1 to 100 samples.")?;
        if request.pictures {
            check_pictures(definition)?;
        }
        let [condition, value] = FIGURES;
        let is_condition = definition.conditions.contains_key(condition)
            && request.conditions.get(condition).is_none_or(|chosen| chosen == value);
        if request.pictures || is_condition {
            crate::pictures::check_study(definition)?;
        }
        // Votes must not be pooled with single answers unasked, nor pictures with words.
        let ways = [
            (samples > 1).then(|| format!("{samples} samples")),
            request.pictures.then(|| "pictures".into()),
        ];
        let usual_name = match Vec::from_iter(ways.into_iter().flatten()).join(", ") {
            ways if ways.is_empty() => model.to_owned(),
            ways => format!("{model} ({ways})"),
        };
        let population = request.population.as_deref().unwrap_or(&usual_name).trim();
        ensure(is_name(model), "Give the model's name, as the provider spells it.")?;
        populations::check_for_model(engine, study, population).await?;
        let prices = Prices::given(request.input_price, request.output_price)?;
        let NewRun { provider, base_url, api_key_env, .. } = request;
        let route =
            providers::route(engine, caller, ProviderChoice { provider, base_url, api_key_env })
                .await?;
        let settings = CallSettings {
            model: model.to_owned(),
            temperature: request.temperature.or((samples > 1).then_some(SAMPLING_TEMPERATURE)),
            max_tokens: request.max_tokens,
            reasoning_effort: request.reasoning_effort,
            unasked: Vec::from_iter(
                (samples > 1 && request.temperature.is_none()).then_some(Setting::Temperature),
            ),
        };
        let usual_forms = if request.replay.is_some() {
            &definition.default_forms
        } else {
            definition.model_forms()
        };
        let forms = request.forms.unwrap_or_else(|| usual_forms.to_owned());
        if samples > 1 {
            check_votes(definition, &forms, &request.conditions)?;
        }
        let seed = request.seed.unwrap_or_else(|| token::random_seed() % 1_000_000_000);
        let sessions = SessionPlan::new(definition, &forms, &request.conditions, seed)?;
        let (replayed, count, turns) = match &request.replay {
            Some(name) => {
                ensure(
                    forms == definition.default_forms && request.repeats.is_none(),
                    "A replay asks what people were asked, so it takes no other form set and no repeats.",
                )?;
                let people = replay::people(engine, study, name, &request.conditions).await?;
                let turns = people
                    .iter()
                    .map(|attempt| (attempt.answers.len() + attempt.unscored.len()) as u64)
                    .sum();
                (people.iter().map(|attempt| attempt.id).collect(), people.len() as u64, turns)
            }
            None => {
                let (sessions, count) = match request.repeats {
                    Some(repeats) => sessions
                        .repeating()
                        .map(|(sessions, once)| (sessions, once.saturating_mul(repeats)))?,
                    None => (sessions, request.sessions.unwrap_or(0)),
                };
                ensure(
                    (1..=MOST_SESSIONS).contains(&count),
                    "A run has from 1 to 1,000,000 sessions.",
                )?;
                (Vec::new(), count, sessions.turns(count))
            }
        };
        let plan = Self {
            settings: route.protocol.complete(settings).map_err(Error::Invalid)?,
            route,
            population: study.population(population),
            forms,
            conditions: request.conditions,
            sessions: count,
            turns,
            seed,
            repeats: request.repeats,
            samples,
            replay: request.replay,
            pictures: request.pictures,
            replayed,
            concurrency: DEFAULT_CONCURRENCY,
            limits: Limits { prices, ..Limits::default() },
        };
        plan.at(pace)
    }

    pub(super) fn sessions<'a>(&self, definition: &'a Definition) -> Result<SessionPlan<'a>> {
        let sessions = SessionPlan::new(definition, &self.forms, &self.conditions, self.seed)?;
        Ok(if self.repeats.is_some() { sessions.repeating()?.0 } else { sessions })
    }

    pub(super) fn on_version(self, definition: &Definition) -> Result<Self> {
        if self.samples > 1 {
            check_votes(definition, &self.forms, &self.conditions)?;
        }
        Ok(Self { turns: self.sessions(definition)?.turns(self.sessions), ..self })
    }

    pub(super) fn at(mut self, pace: Pace) -> Result<Self> {
        let Self { concurrency, limits, .. } = &mut self;
        *concurrency =
            pace.concurrency.map_or(*concurrency, |new| new.unwrap_or(DEFAULT_CONCURRENCY));
        limits.calls_per_minute = pace.calls_per_minute.unwrap_or(limits.calls_per_minute);
        limits.spending_cap = pace.spending_cap.unwrap_or(limits.spending_cap);
        limits.silence_limit = pace.silence_limit.unwrap_or(limits.silence_limit);
        ensure(
            (1..=MOST_CONCURRENT).contains(&self.concurrency),
            "From 1 to 1,000 calls can be made at once.",
        )?;
        self.limits.check(&self.settings).map(|()| self)
    }
}

fn check_pictures(definition: &Definition) -> Result<()> {
    ensure(definition.has_pictures(), "This study has no figure or image to send as a picture.")?;
    let [condition, value] = FIGURES;
    ensure(
        !definition.conditions.get(condition).is_some_and(|values| values.contains_key(value)),
        "In this study the condition figures says who gets pictures. To send only those, keep to figures=picture.",
    )
}

fn check_votes(definition: &Definition, set: &str, conditions: &Conditions) -> Result<()> {
    let forms = definition.forms_matching(set, conditions)?;
    for id in forms.iter().flat_map(|form| &form.questions).flat_map(Slot::question_ids) {
        let question = definition.question(id)?;
        if question.scored && !question.can_be_voted_on() {
            return Err(Error::Invalid(format!(
                "Samples vote on a value, but the question {id} has none of the checkers that read one: key, script, {}.",
                KEYED.join(", ")
            )));
        }
    }
    Ok(())
}
