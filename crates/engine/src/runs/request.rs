//! A run as someone asks for it: in a form, at the command line, or through the API.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use utoipa::ToSchema;
use utoipa::openapi::schema::{ArrayBuilder, ObjectBuilder, OneOfBuilder, SchemaType, Type};

/// Those in which models that are started together can differ.
pub const OWN_SETTINGS: [&str; 9] = [
    "model",
    "provider",
    "base_url",
    "population",
    "temperature",
    "max_tokens",
    "reasoning_effort",
    "input_price",
    "output_price",
];

/// The options of `grasp run`. A list of models starts a run for each, on the same items.
#[derive(Debug, Clone, Default, Deserialize, clap::Args, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRun {
    #[arg(skip)]
    #[schema(required, schema_with = texts)]
    pub model: Option<String>,
    #[arg(skip)]
    #[schema(schema_with = texts)]
    pub provider: Option<String>,
    #[arg(skip)]
    #[schema(schema_with = texts)]
    pub base_url: Option<String>,
    #[arg(skip)]
    #[serde(skip)]
    pub api_key_env: Option<String>,
    #[arg(skip)]
    #[schema(schema_with = texts)]
    pub population: Option<String>,
    #[arg(skip)]
    #[schema(schema_with = numbers)]
    pub temperature: Option<f64>,
    #[arg(skip)]
    #[schema(schema_with = numbers)]
    pub max_tokens: Option<u32>,
    #[arg(skip)]
    #[schema(schema_with = texts)]
    pub reasoning_effort: Option<String>,
    #[arg(skip)]
    #[schema(schema_with = numbers)]
    pub input_price: Option<f64>,
    #[arg(skip)]
    #[schema(schema_with = numbers)]
    pub output_price: Option<f64>,
    /// How many sessions for each model, spread evenly over the conditions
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
    /// Send figures and images as pictures, in place of their words
    #[arg(long)]
    #[serde(default)]
    pub pictures: bool,
    /// Go ahead even if another model has that population
    #[arg(long)]
    #[serde(default)]
    pub pool: bool,
    /// Decides the forms and items [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// The form set [default: the study's own for models]
    #[arg(long, value_name = "SET")]
    pub forms: Option<String>,
    /// Keep to one value of each of these conditions
    #[arg(skip)]
    #[serde(default)]
    pub conditions: BTreeMap<String, String>,
    /// Calls at once, for each model [default: 8]
    #[arg(skip)]
    pub concurrency: Option<usize>,
    /// The most calls to begin in a minute, for each model
    #[arg(skip)]
    pub calls_per_minute: Option<u32>,
    /// Pause before the cost of all the models could pass this; it needs prices and a token limit
    #[arg(skip)]
    pub spending_cap: Option<f64>,
    /// Try a call again once it has been silent for so many seconds [default: 600]
    #[arg(skip)]
    pub silence_limit: Option<u64>,
}

/// What can still be changed on resuming, since it changes no answer. What is left out stays, and null lifts it.
#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(default)]
pub struct Pace {
    #[serde(deserialize_with = "given")]
    pub concurrency: Option<Option<usize>>,
    #[serde(deserialize_with = "given")]
    pub calls_per_minute: Option<Option<u32>>,
    #[serde(deserialize_with = "given")]
    pub spending_cap: Option<Option<f64>>,
    #[serde(deserialize_with = "given")]
    pub silence_limit: Option<Option<u64>>,
}

impl NewRun {
    pub(super) fn pace(&self) -> Pace {
        Pace {
            concurrency: Some(self.concurrency),
            calls_per_minute: Some(self.calls_per_minute),
            spending_cap: Some(self.spending_cap),
            silence_limit: Some(self.silence_limit),
        }
    }
}

fn given<'de, D: Deserializer<'de>, T: Deserialize<'de>>(field: D) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

fn texts() -> OneOfBuilder {
    one_or_each(Type::String)
}

fn numbers() -> OneOfBuilder {
    one_or_each(Type::Number)
}

fn one_or_each(kind: Type) -> OneOfBuilder {
    let one =
        || ObjectBuilder::new().schema_type(SchemaType::from_iter([kind.clone(), Type::Null]));
    let description = "One value for all the models, or a list with one for each";
    OneOfBuilder::new()
        .item(one())
        .item(ArrayBuilder::new().items(one()))
        .description(Some(description))
}
