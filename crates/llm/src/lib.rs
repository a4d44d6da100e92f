//! A client for OpenAI's Chat Completions and Responses, the servers that imitate them, and Anthropic's Messages.

mod api;
mod client;
mod endpoint;
mod failure;
mod manner;
mod patience;
mod protocol;
mod receiving;
mod reply;
mod retry;

use serde::{Deserialize, Serialize};

pub use client::{Client, Model, http_client};
pub use endpoint::{ApiKey, Endpoint};
pub use failure::{Billing, Concern, Failure, FailureKind};
pub use patience::{Hold, Next, Service, Tries};
pub use protocol::{Protocol, ROOMY_LIMIT};
pub use reply::{Ending, Reply, Usage};

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub role: Speaker,
    pub content: String,
    /// It goes before the text.
    pub picture: Option<Picture>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    pub media_type: String,
    pub base64: std::sync::Arc<str>,
}

impl Message {
    pub fn new(role: Speaker, content: impl Into<String>) -> Self {
        Self { role, content: content.into(), picture: None }
    }
}

impl Picture {
    fn as_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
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
    /// Those that Grasp chose. They give way if the model refuses them, which a user's never do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unasked: Vec<Setting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Temperature,
    MaxTokens,
    ReasoningEffort,
}
