//! A client for OpenAI's Chat Completions, the servers that imitate it, and Anthropic's Messages.

mod client;
mod endpoint;
mod failure;
mod protocol;
mod reply;
mod request;
mod retry;

use serde::{Deserialize, Serialize};

pub use client::{Call, Client, Model, http_client};
pub use endpoint::{ApiKey, Endpoint};
pub use failure::{Failure, FailureKind};
pub use protocol::Protocol;
pub use reply::{Ending, Reply, Usage};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Message {
    pub role: Speaker,
    pub content: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    System,
    User,
    Assistant,
}

/// What is unset is left out of the request, so the provider's default applies.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CallSettings {
    pub model: String,
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
}
