//! The spending cap. A call's worst case is charged before it is made, and what it did not use is
//! given back afterwards, so a call that a crash loses stays charged.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use llm::{Failure, Message, Reply};

use super::{Called, Limits, Tokens};
use crate::context::Purse;
use crate::db::{Statement, sql};
use crate::model::{JudgingId, RunId, StudyId};
use crate::{Engine, Result};

/// Sums are stored in billionths, so that what is given back is exactly what was charged.
const PARTS: f64 = 1e9;
const SHORT_WAIT: Duration = Duration::from_millis(10);
/// Some models think past their token limit. Until one reply has shown how far, calls go side by
/// side only if the cap would hold with each costing so many times its worst case.
const UNTRIED_MARGIN: i64 = 20;

#[derive(Clone, Copy)]
pub enum Payer {
    /// Runs that were started together have one `launch`, and so one budget.
    Run {
        id: RunId,
        launch: RunId,
        study: StudyId,
        used: Tokens,
        longest_reply: Option<u64>,
    },
    Judging {
        id: JudgingId,
        study: StudyId,
    },
}

pub struct Budget {
    engine: Engine,
    name: String,
    payer: Payer,
    limits: Limits,
    purse: Arc<Purse>,
    /// Missing until a reply has come.
    seen: Mutex<Option<Seen>>,
}

/// A provider may add to the prompt, and a model may think past its limit.
#[derive(Clone, Copy, Default)]
struct Seen {
    most_added: u64,
    longest_reply: u64,
}

pub struct Held {
    bound: Tokens,
    worst: Tokens,
    charged: i64,
    under_way: Option<Arc<()>>,
}

/// What one try cost. Keep it until its statements are committed, since other calls wait for that.
pub struct Bill {
    statements: Vec<Statement>,
    _under_way: Option<Arc<()>>,
}

impl Budget {
    pub async fn open(engine: &Engine, payer: Payer, limits: Limits) -> Result<Self> {
        const OPEN: &str = "INSERT INTO budgets (name, study_id, charged) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING";
        let (name, study, used, longest_reply) = match payer {
            Payer::Run { launch, study, used, longest_reply, .. } => {
                (format!("runs {launch}"), study, used, longest_reply)
            }
            Payer::Judging { id, study } => {
                (format!("judging {id}"), study, Tokens::default(), None)
            }
        };
        let purse = {
            let mut purses = engine.purses.lock().unwrap_or_else(PoisonError::into_inner);
            purses.retain(|_, purse| purse.strong_count() > 0);
            let purse = purses.get(&name).and_then(Weak::upgrade).unwrap_or_default();
            purses.insert(name.clone(), Arc::downgrade(&purse));
            purse
        };
        let seen =
            Mutex::new(longest_reply.map(|longest_reply| Seen { most_added: 0, longest_reply }));
        let budget = Self { engine: engine.clone(), name, payer, limits, purse, seen };
        if limits.prices.is_some() {
            engine.db.change(sql!(OPEN, budget.name, study, budget.cost(used))).await?;
        }
        Ok(budget)
    }

    /// Waits while calls under way hold the money that it needs.
    pub async fn hold(
        &self,
        bound: Tokens,
        is_stopping: impl Fn() -> bool,
    ) -> Result<std::result::Result<Held, Called>> {
        const CHARGE: &str =
            "UPDATE budgets SET charged = charged + $1 WHERE name = $2 AND charged <= $3";
        let Some(cap) = self.limits.spending_cap else {
            return Ok(Ok(Held { bound, worst: bound, charged: 0, under_way: None }));
        };
        let mut refused_at = None;
        while !is_stopping() {
            let mut admitted = self.purse.admitted.lock().await;
            let others = Arc::strong_count(&self.purse.calls) as i64 - 1;
            // Nothing is given back until a call ends.
            if refused_at != Some((others, *admitted)) {
                let seen = *self.seen();
                let Seen { most_added, longest_reply } = seen.unwrap_or_default();
                let worst = Tokens {
                    input: bound.input + most_added,
                    output: bound.output.max(longest_reply),
                };
                let charged = self.cost(worst);
                let times =
                    if seen.is_none() && others > 0 { UNTRIED_MARGIN * (others + 1) } else { 1 };
                let room = in_parts(cap).saturating_sub(charged.saturating_mul(times));
                if self.engine.db.change(sql!(CHARGE, charged, self.name, room)).await? > 0 {
                    *admitted += 1;
                    let under_way = Some(self.purse.calls.clone());
                    return Ok(Ok(Held { bound, worst, charged, under_way }));
                }
                if others == 0 {
                    return self.reached(cap, charged).await.map(Err);
                }
                refused_at = Some((others, *admitted));
            }
            drop(admitted);
            tokio::time::sleep(SHORT_WAIT).await;
        }
        Ok(Err(Called::Stopped))
    }

    async fn reached(&self, cap: f64, next: i64) -> Result<Called> {
        const CHARGED: &str = "SELECT charged FROM budgets WHERE name = $1";
        let charged: i64 = self.engine.db.one(sql!(CHARGED, self.name)).await?;
        let [charged, next] = [charged, next].map(|sum| figures::decimals(sum as f64 / PARTS, 4));
        Ok(Called::Halted(format!(
            "The next call could pass the spending cap of {cap}: it could cost {next}, and {charged} is \
             spent, with lost calls at their worst case. Raise the cap to go on."
        )))
    }

    pub fn bill(
        &self,
        Held { bound, worst, charged, under_way }: Held,
        messages: &[Message],
        outcome: &std::result::Result<Reply, Failure>,
    ) -> Bill {
        const SETTLE: &str = "UPDATE budgets SET charged = charged + $1 WHERE name = $2";
        let (used, is_counted) = Tokens::used(messages, outcome, worst, under_way.is_some());
        if outcome.is_ok() || is_counted && used.output > 0 {
            let mut seen = self.seen();
            let seen = seen.get_or_insert_default();
            seen.most_added = seen.most_added.max(used.input.saturating_sub(bound.input));
            seen.longest_reply = seen.longest_reply.max(used.output);
        }
        let change = self.cost(used) - charged;
        let statements = [
            (change != 0).then(|| sql!(SETTLE, change, self.name)),
            (used != Tokens::default()).then(|| self.payer.count(used, is_counted)),
        ];
        Bill { statements: statements.into_iter().flatten().collect(), _under_way: under_way }
    }

    fn cost(&self, tokens: Tokens) -> i64 {
        self.limits.prices.map_or(0, |prices| in_parts(prices.of(tokens)))
    }

    fn seen(&self) -> MutexGuard<'_, Option<Seen>> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn in_parts(sum: f64) -> i64 {
    (sum * PARTS).round() as i64
}

impl Payer {
    fn count(self, used: Tokens, is_counted: bool) -> Statement {
        const RUN: &str = "
            UPDATE runs SET input_tokens = input_tokens + $1, output_tokens = output_tokens + $2,
                estimated_calls = estimated_calls + $3 WHERE id = $4";
        const JUDGING: &str = "
            UPDATE judgings SET input_tokens = input_tokens + $1, output_tokens = output_tokens + $2 WHERE id = $3";
        match self {
            Self::Run { id, .. } => sql!(RUN, used.input, used.output, i64::from(!is_counted), id),
            Self::Judging { id, .. } => sql!(JUDGING, used.input, used.output, id),
        }
    }
}

impl Bill {
    pub fn queue_in(&mut self, transaction: &mut crate::db::Transaction) {
        self.statements.drain(..).for_each(|statement| transaction.queue(statement));
    }

    pub async fn pay(mut self, engine: &Engine) -> Result<()> {
        match std::mem::take(&mut self.statements) {
            none if none.is_empty() => Ok(()),
            statements => engine.db.change_all(statements).await,
        }
    }
}
