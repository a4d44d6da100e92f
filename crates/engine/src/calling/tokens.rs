//! Tokens and money.

use llm::{Billing, Ending, Failure, Message, Reply};
use serde::{Deserialize, Serialize};

const BYTES_PER_TOKEN: u64 = 4;
/// What a message takes beside its text.
const FRAME: u64 = 4;
const USUAL_PICTURE: u64 = 1000;
/// OpenAI bills its smallest models up to 48,169 tokens for one.
const DEAREST_PICTURE: u64 = 50_000;

/// For a million tokens, in any one currency.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl Prices {
    pub fn given(input: Option<f64>, output: Option<f64>) -> crate::Result<Option<Self>> {
        let is_sound = |price| (0.0..1e9).contains(&price);
        match (input, output) {
            (None, None) => Ok(None),
            (Some(input), Some(output)) if is_sound(input) && is_sound(output) => {
                Ok(Some(Self { input, output }))
            }
            (Some(_), Some(_)) => crate::error::invalid("A price is from 0 to a billion."),
            _ => crate::error::invalid(
                "Give both prices, for a million tokens in and a million out, or neither.",
            ),
        }
    }

    pub fn of(self, tokens: Tokens) -> f64 {
        (tokens.input as f64 * self.input + tokens.output as f64 * self.output) / 1e6
    }
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input.saturating_add(other.input),
            output: self.output.saturating_add(other.output),
        }
    }
}

impl Tokens {
    /// What a message with this text usually takes.
    pub(crate) fn usual(text: &str, has_picture: bool) -> u64 {
        (text.len() as u64).div_ceil(BYTES_PER_TOKEN)
            + FRAME
            + u64::from(has_picture) * USUAL_PICTURE
    }

    fn usual_for_all(messages: &[Message]) -> u64 {
        messages
            .iter()
            .map(|message| Self::usual(&message.content, message.picture.is_some()))
            .sum()
    }

    /// No token is shorter than a byte.
    pub(super) fn at_worst(messages: &[Message], max_tokens: Option<u32>) -> Self {
        let of_message = |Message { content, picture, .. }: &Message| {
            content.len() as u64 + 4 * FRAME + picture.as_ref().map_or(0, |_| DEAREST_PICTURE)
        };
        let input = messages.iter().map(of_message).sum();
        Self { input, output: max_tokens.unwrap_or_default().into() }
    }

    /// As the provider counted them, with whether it did. Failing that they are the worst case, or
    /// for a whole reply where no cap is at stake, as its length suggests.
    pub(super) fn used(
        messages: &[Message],
        outcome: &Result<Reply, Failure>,
        worst: Self,
        is_capped: bool,
    ) -> (Self, bool) {
        let (usage, guess) = match outcome {
            Err(Failure { billing: Billing::Free, .. }) => return (Self::default(), true),
            Err(Failure { billing: Billing::Used(usage), .. }) => (**usage, worst),
            Ok(reply) => {
                let texts = reply.reasoning.iter().chain([&reply.text]);
                let written =
                    texts.map(|text| text.len() as u64).sum::<u64>().div_ceil(BYTES_PER_TOKEN);
                let is_at_limit = is_capped || reply.ending == Ending::Truncated;
                let input = if is_capped { worst.input } else { Self::usual_for_all(messages) };
                let output = written.max(if is_at_limit { worst.output } else { 0 });
                (reply.usage, Self { input, output })
            }
        };
        // Some servers write 0 for what they do not know.
        let input = usage.input.map(i64::unsigned_abs).filter(|count| *count > 0);
        let may_be_none = input.is_some() && outcome.is_err();
        let output = usage.output.map(i64::unsigned_abs).filter(|count| *count > 0 || may_be_none);
        let used =
            Self { input: input.unwrap_or(guess.input), output: output.unwrap_or(guess.output) };
        (used, input.and(output).is_some())
    }
}
