//! A client for OpenAI's Chat Completions and the servers that imitate it.

mod client;
mod endpoint;
mod failure;
mod reply;
mod retry;

use serde::{Deserialize, Serialize};

pub use client::Client;
pub use endpoint::{ApiKey, Endpoint, OPENAI_BASE_URL};
pub use failure::{Failure, FailureKind};
pub use reply::{Ending, Reply};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    System,
    User,
    Assistant,
}

/// What is unset is left out of the request, so the provider's default applies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub model: String,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
}
