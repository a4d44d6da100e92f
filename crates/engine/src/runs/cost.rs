//! What runs are likely to take.

use super::{NewRun, Plan, launching};
use crate::Result;
use crate::access::Permit;
use crate::attempts::{Script, ScriptLine};
use crate::calling::Tokens;

/// What a reply is taken to be, unless the limit is lower.
pub const USUAL_REPLY: u64 = 300;
/// An estimate is scaled up from this many sessions.
const SAMPLED_SESSIONS: u64 = 60;

pub struct CostEstimate {
    pub sessions: u64,
    pub calls: u64,
    /// If replies are of the usual length.
    pub likely: Spending,
    /// If every reply reaches the token limit. Without a limit there is no bound.
    pub most: Option<Spending>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spending {
    pub tokens: Tokens,
    /// Unknown unless every model has prices.
    pub cost: Option<f64>,
}

impl Spending {
    pub const NOTHING: Self = Self { tokens: Tokens { input: 0, output: 0 }, cost: Some(0.0) };

    pub(super) fn of(plan: &Plan, tokens: Tokens) -> Self {
        Self { tokens, cost: plan.limits.prices.map(|prices| prices.of(tokens)) }
    }

    pub fn and(self, other: Self) -> Self {
        let cost = self.cost.zip(other.cost).map(|(own, other)| own + other);
        Self { tokens: self.tokens + other.tokens, cost }
    }
}

/// Checks the requests and sizes them up together, storing nothing and calling nobody.
pub async fn estimate(permit: &Permit, requests: Vec<NewRun>) -> Result<CostEstimate> {
    let plans = launching::plans(permit, requests).await?;
    let scripts = some_scripts(permit, &plans[0]).await?;
    let (likely, most) = (Spending::NOTHING, Some(Spending::NOTHING));
    let mut sum = CostEstimate { sessions: 0, calls: 0, likely, most };
    for plan in &plans {
        let limit = plan.settings.max_tokens.map(u64::from);
        let usual = limit.unwrap_or(USUAL_REPLY).min(USUAL_REPLY);
        sum.sessions += plan.sessions;
        sum.calls += plan.turns * u64::from(plan.samples);
        sum.likely = sum.likely.and(with_replies_of(usual, plan, &scripts));
        sum.most = sum
            .most
            .zip(limit)
            .map(|(most, limit)| most.and(with_replies_of(limit, plan, &scripts)));
    }
    Ok(sum)
}

async fn some_scripts(Permit { engine, study, .. }: &Permit, plan: &Plan) -> Result<Vec<Script>> {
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
    scripts.iter_mut().for_each(|script| script.has_pictures |= plan.pictures);
    Ok(scripts)
}

fn with_replies_of(reply: u64, plan: &Plan, scripts: &[Script]) -> Spending {
    let samples = u64::from(plan.samples);
    let input: u64 = scripts.iter().map(|script| input_of(script, reply)).sum();
    let scaled = u128::from(input) * u128::from(plan.sessions * samples) / scripts.len() as u128;
    let output = reply.saturating_mul(plan.turns * samples);
    Spending::of(plan, Tokens { input: scaled.try_into().unwrap_or(u64::MAX), output })
}

/// Each call carries all the turns before it.
fn input_of(script: &Script, reply: u64) -> u64 {
    let usual = |line: ScriptLine<'_>| Tokens::usual(&line.text, line.picture.is_some());
    let (mut history, mut total) = (script.opening().into_iter().map(usual).sum::<u64>(), 0);
    for item in &script.items {
        history += usual(script.asking(item));
        total += history;
        history += reply + Tokens::usual("", false);
    }
    total
}
