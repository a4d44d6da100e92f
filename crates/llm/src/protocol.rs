use serde::{Deserialize, Serialize};

use crate::{CallSettings, Endpoint, Setting};

/// How a provider is spoken to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Chat Completions or Responses, from OpenAI or any compatible server.
    #[default]
    OpenAi,
    /// The same, with the key in another header.
    Azure,
    /// The same, and told neither to drop settings nor to shorten the conversation.
    OpenRouter,
    Anthropic,
}

/// For where a limit is needed and none was set. It leaves room for a model that thinks first.
pub const ROOMY_LIMIT: u32 = 32_000;
const AZURE_HOSTS: [&str; 3] =
    [".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com"];
/// Anthropic has all but the first two.
const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

impl Protocol {
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Azure, Self::OpenRouter];

    pub fn word(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Azure => "azure",
            Self::OpenRouter => "openrouter",
            Self::Anthropic => "anthropic",
        }
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|protocol| protocol.word() == word)
    }

    /// The address of its own service. Each of Azure's customers has their own.
    pub fn home(self) -> Option<&'static str> {
        match self {
            Self::OpenAi => Some("https://api.openai.com/v1"),
            Self::Azure => None,
            Self::OpenRouter => Some("https://openrouter.ai/api/v1"),
            Self::Anthropic => Some("https://api.anthropic.com"),
        }
    }

    /// The service that the address belongs to, if it is a known one. All of those need a key.
    pub fn of(endpoint: &Endpoint) -> Option<Self> {
        match endpoint.host() {
            "api.openai.com" => Some(Self::OpenAi),
            "openrouter.ai" => Some(Self::OpenRouter),
            "api.anthropic.com" => Some(Self::Anthropic),
            host => AZURE_HOSTS.iter().any(|end| host.ends_with(end)).then_some(Self::Azure),
        }
    }

    /// The settings with all that must be sent filled in, or why they cannot be.
    pub fn complete(self, settings: CallSettings) -> Result<CallSettings, String> {
        let is_anthropic = self == Self::Anthropic;
        let hottest = if is_anthropic { 1.0 } else { 2.0 };
        if settings.temperature.is_some_and(|value| !(0.0..=hottest).contains(&value)) {
            return Err(format!("The temperature must be from 0 to {hottest} for this provider."));
        }
        let efforts = if is_anthropic { &EFFORTS[2..] } else { &EFFORTS };
        match (settings.max_tokens, settings.reasoning_effort.as_deref()) {
            (Some(0), _) => Err("The maximum of tokens must be at least 1.".into()),
            (_, Some(effort)) if !efforts.contains(&effort) => {
                Err(format!("The reasoning effort must be one of: {}.", efforts.join(", ")))
            }
            // Anthropic takes no call without a limit.
            _ if is_anthropic => Ok(settings.with_a_limit()),
            _ => Ok(settings),
        }
    }
}

impl CallSettings {
    pub fn with_a_limit(mut self) -> Self {
        if self.max_tokens.is_none() {
            self.max_tokens = Some(ROOMY_LIMIT);
            self.unasked.push(Setting::MaxTokens);
        }
        self
    }
}
