//! The spending cap. A call's worst case is charged before it is made, and what it did not use is
//! given back afterwards, so a call that a crash loses stays charged.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use llm::{Failure, Message, Reply};

use super::{Called, LOOK_FOR_A_STOP, Limits, Tokens};
use crate::context::Purse;
use crate::db::{Statement, sql};
use crate::model::{JudgingId, RunId, StudyId};
use crate::{Engine, Result};

/// Sums are stored in billionths, so that what is given back is exactly what was charged.
const PARTS: f64 = 1e9;
const SHORT_WAIT: Duration = Duration::from_millis(10);
/// Some models think past their token limit. Until one reply has shown how far, room is kept for so
/// many times the limit, up to a length that few replies pass.
const UNTRIED_TIMES: u64 = 20;
const LONG_THINKING: u64 = 16_000;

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
    /// Each of its own calls that is under way has a clone.
    calls: Arc<()>,
}

/// A provider may add to the prompt, and a model may think past its limit.
#[derive(Clone, Copy, Default)]
struct Seen {
    most_added: u64,
    longest_reply: u64,
}

/// A call's place in the purse.
struct Admission {
    purse: Arc<Purse>,
    margin: i64,
    _call: Arc<()>,
}

impl Drop for Admission {
    fn drop(&mut self) {
        self.purse.margin.fetch_sub(self.margin, SeqCst);
        self.purse.under_way.fetch_sub(1, SeqCst);
    }
}

pub struct Held {
    bound: Tokens,
    worst: Tokens,
    charged: i64,
    under_way: Option<Admission>,
}

/// What one try cost. Keep it until its statements are committed, since other calls wait for that.
pub struct Bill {
    statements: Vec<Statement>,
    _under_way: Option<Admission>,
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
        let budget = Self {
            engine: engine.clone(),
            name,
            payer,
            limits,
            purse,
            seen,
            calls: Arc::default(),
        };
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
        let (mut refused_at, mut kept_turn) = (None, None);
        while !is_stopping() {
            let turn = match kept_turn.take() {
                Some(turn) => Ok(turn),
                None => tokio::time::timeout(LOOK_FOR_A_STOP, self.purse.admitted.lock()).await,
            };
            let Ok(mut admitted) = turn else { continue };
            let (others, (worst, margin)) = (self.purse.under_way.load(SeqCst), self.worst(bound));
            // Nothing is given back until a call ends.
            if refused_at.replace((others, *admitted)) != Some((others, *admitted)) {
                let charged = self.cost(worst);
                let kept_free = if others == 0 {
                    0
                } else {
                    self.purse.margin.load(SeqCst).saturating_add(margin)
                };
                let room = in_parts(cap).saturating_sub(charged).saturating_sub(kept_free);
                if self.engine.db.change(sql!(CHARGE, charged, self.name, room)).await? > 0 {
                    *admitted += 1;
                    return Ok(Ok(Held {
                        bound,
                        worst,
                        charged,
                        under_way: Some(self.admit(margin)),
                    }));
                } else if others == 0 {
                    return self.reached(cap, charged).await.map(Err);
                }
            }
            // Or else the other models would use up the room that this one's first call needs.
            let is_first = margin > 0 && Arc::strong_count(&self.calls) == 1;
            kept_turn = Some(admitted).filter(|_| is_first);
            tokio::time::sleep(SHORT_WAIT).await;
        }
        Ok(Err(Called::Stopped))
    }

    /// With the sum to keep free beside it.
    fn worst(&self, bound: Tokens) -> (Tokens, i64) {
        match *self.seen() {
            Some(Seen { most_added, longest_reply }) => (
                Tokens { input: bound.input + most_added, output: bound.output.max(longest_reply) },
                0,
            ),
            None => {
                let output =
                    (bound.output * UNTRIED_TIMES).min(LONG_THINKING).saturating_sub(bound.output);
                (bound, self.cost(Tokens { input: 0, output }))
            }
        }
    }

    fn admit(&self, margin: i64) -> Admission {
        self.purse.under_way.fetch_add(1, SeqCst);
        self.purse.margin.fetch_add(margin, SeqCst);
        Admission { purse: self.purse.clone(), margin, _call: self.calls.clone() }
    }

    async fn reached(&self, cap: f64, next: i64) -> Result<Called> {
        const CHARGED: &str = "SELECT charged FROM budgets WHERE name = $1";
        let charged: i64 = self.engine.db.one(sql!(CHARGED, self.name)).await?;
        let [left, next] = [(in_parts(cap) - charged).max(0), next]
            .map(|sum| figures::decimals(sum as f64 / PARTS, 4));
        Ok(Called::Halted(format!(
            "The next call could pass the spending cap of {cap}: at its token limit it would cost {next}, and {left} is \
             left once any lost calls are counted. Raise the cap to go on."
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
