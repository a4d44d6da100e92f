//! Calls to one model, for a run or a judge: each waits its turn, fits under the cap, and is tried again as it deserves.

mod budget;
mod tokens;
mod waiting;

pub use budget::{Bill, Payer};
pub use tokens::{Prices, Tokens};

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use llm::{CallSettings, Failure, Message, Next, Reply, Tries};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep, sleep_until};

use crate::error::ensure;
use crate::providers::{self, ProviderConnection, Route};
use crate::time::Millis;
use crate::{Engine, Result};
use budget::Budget;
use waiting::{Board, Doing};

pub const DEFAULT_SILENCE: u64 = 600;
const LONGEST_SILENCE: u64 = 86_400;
/// A call that is held back looks this often for a stop.
const LOOK_FOR_A_STOP: Duration = Duration::from_millis(100);

/// What calls may cost, and how fast and how patiently they are made.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Limits {
    pub prices: Option<Prices>,
    pub spending_cap: Option<f64>,
    pub calls_per_minute: Option<u32>,
    /// In seconds.
    pub silence_limit: Option<u64>,
}

pub struct Dispatcher {
    engine: Engine,
    connection: ProviderConnection,
    settings: CallSettings,
    limits: Limits,
    budget: Budget,
    /// When the pace allows the next call. Calls queue for it, and so begin in order.
    next_call: Mutex<Instant>,
    /// One for each call that may be under way.
    lines: Semaphore,
    board: Board,
    is_stopping: AtomicBool,
}

pub enum Called {
    Ended(Box<EndedCall>),
    /// It is to be made again later.
    Stopped,
    /// The same, and no other call should be made either, for this reason.
    Halted(String),
}

pub struct EndedCall {
    pub outcome: std::result::Result<Reply, Failure>,
    pub started_at: Millis,
    /// For the last try, to be stored with its outcome.
    pub bill: Bill,
}

impl Limits {
    pub fn check(&self, settings: &CallSettings) -> Result<()> {
        ensure(self.calls_per_minute != Some(0), "Allow at least one call a minute.")?;
        ensure(
            self.silence_limit.is_none_or(|limit| (1..=LONGEST_SILENCE).contains(&limit)),
            "The limit on silence is from 1 to 86,400 seconds.",
        )?;
        let Some(cap) = self.spending_cap else { return Ok(()) };
        ensure(cap > 0.0 && cap < 1e9, "The spending cap must be above 0, and below a billion.")?;
        ensure(
            self.prices.is_some() && settings.max_tokens.is_some(),
            "A spending cap needs both prices and a token limit for each model, since without those a call could cost anything.",
        )
    }

    fn silence(&self) -> Duration {
        Duration::from_secs(self.silence_limit.unwrap_or(DEFAULT_SILENCE))
    }
}

impl Dispatcher {
    pub async fn open(
        engine: &Engine,
        payer: Payer,
        route: &Route,
        settings: CallSettings,
        limits: Limits,
        calls_at_once: usize,
    ) -> Result<Self> {
        Ok(Self {
            connection: providers::connect(engine, route).await?,
            budget: Budget::open(engine, payer, limits).await?,
            engine: engine.clone(),
            settings,
            limits,
            next_call: Mutex::new(Instant::now()),
            lines: Semaphore::new(calls_at_once),
            board: Board::default(),
            is_stopping: AtomicBool::new(false),
        })
    }

    pub fn may_drop_turns(&self) -> bool {
        self.connection.client.may_drop_turns()
    }

    /// Calls under way still end.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    /// What it is waiting for, if that is anything but the usual.
    pub fn waiting(&self) -> Vec<String> {
        let hold = self.connection.client.service.hold().filter(|_| !self.is_stopping());
        self.board.sentences(hold, self.limits.silence())
    }

    pub async fn call(&self, messages: &[Message]) -> Result<Called> {
        let (client, entry) = (&self.connection.client, self.board.entry());
        let (mut tries, mut wait) = (Tries::default(), Duration::ZERO);
        let bound = Tokens::at_worst(messages, self.settings.max_tokens);
        if self.limits.calls_per_minute.is_some() {
            entry.set(Doing::KeepingThePace);
        }
        loop {
            let Some((line, mut next_call)) = self.unless_stopped(self.turn(wait)).await else {
                return Ok(Called::Stopped);
            };
            entry.set(Doing::WaitingForMoney);
            let held = match self.budget.hold(bound, || self.is_stopping()).await? {
                Ok(held) => held,
                Err(called) => return Ok(called),
            };
            let gap = self.limits.calls_per_minute.map(|calls| Duration::from_secs(60) / calls);
            *next_call = Instant::now() + gap.unwrap_or_default();
            drop(next_call);

            entry.set(Doing::Calling);
            let started_at = self.engine.now();
            let outcome = client.ask(&self.settings, messages, self.limits.silence()).await;
            drop(line);
            let bill = self.budget.bill(held, messages, &outcome);
            let next = outcome
                .as_ref()
                .err()
                .map(|failure| (client.service.after(failure, &mut tries), failure));
            match next {
                None | Some((Next::GiveUp, _)) => {
                    return Ok(Called::Ended(EndedCall { outcome, started_at, bill }.into()));
                }
                Some((Next::Halt, failure)) => {
                    bill.pay(&self.engine).await?;
                    return Ok(Called::Halted(self.connection.with_remedy(failure)));
                }
                Some((Next::Retry(after), failure)) => {
                    wait = after;
                    entry.set(Doing::Retrying(failure.clone()));
                    bill.pay(&self.engine).await?;
                }
            }
        }
    }

    async fn turn(&self, wait: Duration) -> (Option<SemaphorePermit<'_>>, MutexGuard<'_, Instant>) {
        if !wait.is_zero() {
            sleep(wait).await;
        }
        let line = self.lines.acquire().await.ok();
        let next_call = self.next_call.lock().await;
        loop {
            let hold = self.connection.client.service.hold();
            let earliest = hold.map_or(*next_call, |hold| hold.until.max(*next_call));
            if earliest <= Instant::now() {
                return (line, next_call);
            }
            sleep_until(earliest).await;
        }
    }

    async fn unless_stopped<T>(&self, waiting: impl Future<Output = T>) -> Option<T> {
        let stopped = async {
            while !self.is_stopping() {
                sleep(LOOK_FOR_A_STOP).await;
            }
        };
        tokio::select! {
            biased;
            found = waiting => Some(found).filter(|_| !self.is_stopping()),
            () = stopped => None,
        }
    }
}
