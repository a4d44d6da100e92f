//! A run as someone asks for it: in a form, at the command line, or through the API.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The options of `grasp run`.
#[derive(Debug, Clone, Default, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    /// The model, as the provider spells it
    #[arg(long, value_name = "NAME")]
    #[schema(required, value_type = String)]
    pub model: Option<String>,
    /// How many sessions in all, spread evenly over the conditions
    #[arg(long, value_name = "N")]
    pub sessions: Option<u64>,
    /// Ask every problem of a fixed set this often, in every condition
    #[arg(long, value_name = "N", conflicts_with_all = ["sessions", "replay"])]
    pub repeats: Option<u64>,
    /// Calls for each answer; the most frequent value wins [default: 1]
    #[arg(long, value_name = "N")]
    pub samples: Option<u32>,
    /// One session for each counted person of this population or group, on their exact items
    #[arg(long, value_name = "POPULATION", conflicts_with_all = ["sessions", "seed"])]
    pub replay: Option<String>,
    /// openai (or any compatible server), anthropic, azure, openrouter, or one that an admin added
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The server to call; for admins only [default: the provider's]
    #[arg(long, value_name = "URL", help = "The server to call [default: the provider's]")]
    pub base_url: Option<String>,
    /// The environment variable that holds the provider's key
    #[arg(long, value_name = "VARIABLE")]
    #[serde(skip)]
    pub api_key_env: Option<String>,
    /// The name in results [default: the model's]
    #[arg(long, value_name = "NAME")]
    pub population: Option<String>,
    /// Go ahead even if another model has that population
    #[arg(long)]
    #[serde(default)]
    pub pool: bool,
    /// Decides the forms and items [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// [default: the provider's]
    #[arg(long)]
    pub temperature: Option<f64>,
    /// The longest reply [default: the provider's]
    #[arg(long, value_name = "N")]
    pub max_tokens: Option<u32>,
    /// For reasoning models: such as low, medium or high
    #[arg(long, value_name = "EFFORT")]
    pub reasoning_effort: Option<String>,
    /// What a million input tokens cost
    #[arg(long, value_name = "SUM")]
    pub input_price: Option<f64>,
    /// What a million output tokens cost
    #[arg(long, value_name = "SUM")]
    pub output_price: Option<f64>,
    /// The form set [default: the study's own for models]
    #[arg(long, value_name = "SET")]
    pub forms: Option<String>,
    /// Keep to one value of each of these conditions
    #[arg(skip)]
    #[serde(default)]
    pub conditions: BTreeMap<String, String>,
    /// Sessions at once [default: 8]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<usize>,
    /// The most calls to begin in a minute
    #[arg(long, value_name = "N")]
    pub calls_per_minute: Option<u32>,
    /// Pause before the cost could pass this; it needs both prices and a token limit
    #[arg(long, value_name = "SUM")]
    pub spending_cap: Option<f64>,
}

/// What can still be changed on resuming, since it changes no answer.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
pub struct Pace {
    pub concurrency: Option<usize>,
    pub calls_per_minute: Option<u32>,
    pub spending_cap: Option<f64>,
}

impl NewRun {
    pub fn pace(&self) -> Pace {
        let Self { concurrency, calls_per_minute, spending_cap, .. } = *self;
        Pace { concurrency, calls_per_minute, spending_cap }
    }
}
