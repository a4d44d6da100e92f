//! The options of `grasp run`.

use std::str::FromStr;

use clap::{Arg, Args};
use engine::runs::{NewRun, Pace, one_for_each};

use crate::cli::condition;

#[derive(Args)]
#[command(mut_args = only_for_a_new_run)]
pub struct RunOptions {
    #[arg(required_unless_present = "earlier")]
    pub study: Option<String>,
    #[command(flatten)]
    pub new: NewRun,
    /// Keep to one value of a condition (repeatable)
    #[arg(long = "condition", value_name = "KEY=VALUE", value_parser = condition)]
    pub conditions: Vec<(String, String)>,
    /// Estimate calls, tokens and cost, and make no call
    #[arg(long)]
    pub dry_run: bool,
    /// Go on with a run and those that were started with it, and retry their failed turns
    #[arg(long, value_name = "RUN", group = "earlier")]
    pub resume: Option<i64>,
    /// With --resume: sessions that have not begun get the study's newest version
    #[arg(long, requires = "resume")]
    pub newest_version: bool,
    /// Pause a run and those that were started with it, wherever they are being driven
    #[arg(long, value_name = "RUN", group = "earlier")]
    pub pause: Option<i64>,
    /// Stop one run for good; what it stored is kept
    #[arg(long, value_name = "RUN", group = "earlier")]
    pub cancel: Option<i64>,
    #[command(flatten)]
    pub pace: PaceOptions,
    #[command(flatten)]
    pub models: ModelOptions,
}

#[derive(Args)]
#[command(
    next_help_heading = "Models (give each once for all, or once for each in order; \"\" is the default)"
)]
pub struct ModelOptions {
    /// The model, as the provider spells it; repeat it for a run of each, on the same items
    #[arg(long, value_name = "NAME")]
    model: Vec<String>,
    /// openai (or any compatible server), anthropic, azure, openrouter, or one that an admin added
    #[arg(long, value_name = "NAME")]
    provider: Vec<OrBlank<String>>,
    /// The server to call [default: the provider's]
    #[arg(long, value_name = "URL")]
    base_url: Vec<OrBlank<String>>,
    /// The environment variable that holds the provider's key
    #[arg(long, value_name = "VARIABLE")]
    api_key_env: Vec<OrBlank<String>>,
    /// The name in results [default: the model's]
    #[arg(long, value_name = "NAME")]
    population: Vec<OrBlank<String>>,
    /// [default: the provider's]
    #[arg(long)]
    temperature: Vec<OrBlank<f64>>,
    /// The longest reply, with its reasoning [default: the provider's]
    #[arg(long, value_name = "N")]
    max_tokens: Vec<OrBlank<u32>>,
    /// For reasoning models: such as low, medium or high
    #[arg(long, value_name = "EFFORT")]
    reasoning_effort: Vec<OrBlank<String>>,
    /// What a million input tokens cost
    #[arg(long, value_name = "SUM")]
    input_price: Vec<OrBlank<f64>>,
    /// What a million output tokens cost
    #[arg(long, value_name = "SUM")]
    output_price: Vec<OrBlank<f64>>,
}

#[derive(Args)]
#[command(next_help_heading = "Cost and pace (these can change on --resume, where \"\" lifts one)")]
pub struct PaceOptions {
    /// Pause before the cost of all the models could pass this; it needs prices and a token limit
    #[arg(long, value_name = "SUM")]
    spending_cap: Option<OrBlank<f64>>,
    /// Calls at once, for each model [default: 8]
    #[arg(long, value_name = "N")]
    concurrency: Option<OrBlank<usize>>,
    /// The most calls to begin in a minute, for each model
    #[arg(long, value_name = "N")]
    calls_per_minute: Option<OrBlank<u32>>,
    /// Try a call again once it has been silent for this long [default: 600]
    #[arg(long, value_name = "SECONDS")]
    silence_limit: Option<OrBlank<u64>>,
}

#[derive(Clone, Copy)]
struct OrBlank<T>(Option<T>);

impl<T: FromStr> FromStr for OrBlank<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        Some(text).filter(|text| !text.is_empty()).map(str::parse).transpose().map(Self)
    }
}

impl PaceOptions {
    pub fn pace(&self) -> Pace {
        Pace {
            concurrency: self.concurrency.map(|given| given.0),
            calls_per_minute: self.calls_per_minute.map(|given| given.0),
            spending_cap: self.spending_cap.map(|given| given.0),
            silence_limit: self.silence_limit.map(|given| given.0),
        }
    }
}

impl ModelOptions {
    pub fn requests(&self, shared: &NewRun, pace: Pace) -> engine::Result<Vec<NewRun>> {
        let request = |(place, model): (usize, &String)| {
            let place = (place, self.model.len());
            Ok(NewRun {
                model: Some(model.clone()),
                provider: own("--provider", &self.provider, place)?,
                base_url: own("--base-url", &self.base_url, place)?,
                api_key_env: own("--api-key-env", &self.api_key_env, place)?,
                population: own("--population", &self.population, place)?,
                temperature: own("--temperature", &self.temperature, place)?,
                max_tokens: own("--max-tokens", &self.max_tokens, place)?,
                reasoning_effort: own("--reasoning-effort", &self.reasoning_effort, place)?,
                input_price: own("--input-price", &self.input_price, place)?,
                output_price: own("--output-price", &self.output_price, place)?,
                concurrency: pace.concurrency.flatten(),
                calls_per_minute: pace.calls_per_minute.flatten(),
                spending_cap: pace.spending_cap.flatten(),
                silence_limit: pace.silence_limit.flatten(),
                ..shared.clone()
            })
        };
        self.model.iter().enumerate().map(request).collect()
    }

    /// For the one run that `--resume` names.
    pub fn api_key_env(&self) -> engine::Result<Option<String>> {
        own("--api-key-env", &self.api_key_env, (0, 1))
    }
}

fn own<T: Clone>(
    flag: &str,
    given: &[OrBlank<T>],
    (place, models): (usize, usize),
) -> engine::Result<Option<T>> {
    Ok(one_for_each(flag, given, models)?.swap_remove(place).and_then(|value| value.0))
}

/// An earlier run can change only its pace and its key.
fn only_for_a_new_run(flag: Arg) -> Arg {
    let flag = match flag.get_id().as_str() {
        "resume" | "newest_version" | "pause" | "cancel" | "api_key_env" => return flag,
        "concurrency" | "calls_per_minute" | "spending_cap" | "silence_limit" => return flag,
        "model" => flag.required_unless_present("earlier"),
        "sessions" => flag.required_unless_present_any(["earlier", "replay", "repeats"]),
        _ => flag,
    };
    flag.conflicts_with("earlier")
}
