//! Tokens and money: what a run is likely to take, and what it has.

use llm::{Call, Message, Reply};
use serde::{Deserialize, Serialize};

use super::{NewRun, Plan};
use crate::Result;
use crate::access::Permit;
use crate::attempts::Script;

/// What a reply is taken to be, unless the limit is lower.
pub const USUAL_REPLY: u64 = 300;
const BYTES_PER_TOKEN: u64 = 4;
/// What a message takes beside its text.
const FRAME: u64 = 4;
/// An estimate is scaled up from this many sessions.
const SAMPLED_SESSIONS: u64 = 60;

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

pub struct CostEstimate {
    pub sessions: u64,
    pub calls: u64,
    /// If replies are of the usual length.
    pub likely: Tokens,
    /// If every reply reaches the token limit. Without a limit there is no bound.
    pub most: Option<Tokens>,
    pub prices: Option<Prices>,
}

impl Prices {
    pub fn of(self, tokens: Tokens) -> f64 {
        (tokens.input as f64 * self.input + tokens.output as f64 * self.output) / 1e6
    }
}

impl Tokens {
    /// With the tries that gave no answer.
    pub(super) fn used(messages: &[Message], call: &Call) -> Self {
        let answered =
            call.outcome.as_ref().map(|reply| Self::of_reply(messages, reply)).unwrap_or_default();
        call.wasted.iter().fold(answered, |sum, usage| Self {
            input: sum.input + usage.input.map_or(0, i64::unsigned_abs),
            output: sum.output + usage.output.map_or(0, i64::unsigned_abs),
        })
    }

    /// As the provider counted them, or else by length.
    fn of_reply(messages: &[Message], reply: &Reply) -> Self {
        let written = in_text(&reply.text) + reply.reasoning.as_deref().map_or(0, in_text);
        Self {
            input: reply.usage.input.map_or_else(|| in_messages(messages), i64::unsigned_abs),
            output: reply.usage.output.map_or(written, i64::unsigned_abs),
        }
    }

    /// Digits and code take up to twice the usual tokens.
    pub(super) fn at_worst(messages: &[Message], max_tokens: Option<u32>) -> Self {
        Self { input: 2 * in_messages(messages), output: max_tokens.unwrap_or_default().into() }
    }
}

fn in_text(text: &str) -> u64 {
    (text.len() as u64).div_ceil(BYTES_PER_TOKEN)
}

fn in_messages(messages: &[Message]) -> u64 {
    messages.iter().map(|message| in_text(&message.content) + FRAME).sum()
}

/// Checks a request and sizes it up, storing nothing and calling nobody.
pub async fn estimate(permit: &Permit, request: NewRun) -> Result<CostEstimate> {
    let Permit { engine, study, .. } = permit;
    let plan = Plan::new(engine, permit.caller(), study, request).await?;
    let mut scripts = Vec::new();
    if plan.replay.is_some() {
        for &attempt_id in plan.replayed.iter().take(SAMPLED_SESSIONS as usize) {
            scripts.push(Script::of_attempt(engine, attempt_id).await?);
        }
    } else {
        let sessions = plan.sessions(&study.definition)?;
        for (form, ticket) in
            (0..plan.sessions.min(SAMPLED_SESSIONS)).map(|index| sessions.session(index))
        {
            scripts.push(Script::draw(&study.definition, form, ticket)?);
        }
    }
    let samples = u64::from(plan.samples);
    let with_replies_of = |reply: u64| {
        let input: u64 = scripts.iter().map(|script| input_of(script, reply)).sum();
        let scaled =
            u128::from(input) * u128::from(plan.sessions * samples) / scripts.len() as u128;
        Tokens {
            input: scaled.try_into().unwrap_or(u64::MAX),
            output: reply * plan.turns * samples,
        }
    };
    let limit = plan.settings.max_tokens.map(u64::from);
    Ok(CostEstimate {
        sessions: plan.sessions,
        calls: plan.turns * samples,
        likely: with_replies_of(limit.unwrap_or(USUAL_REPLY).min(USUAL_REPLY)),
        most: limit.map(with_replies_of),
        prices: plan.prices,
    })
}

/// Each call carries all the turns before it.
fn input_of(script: &Script, reply: u64) -> u64 {
    let (mut history, mut total) = (in_messages(&script.opening()), 0);
    for item in &script.items {
        history += in_text(&item.text()) + FRAME;
        total += history;
        history += reply + FRAME;
    }
    total
}
