//! Keeps a run's concurrent calls within its rate and its spending cap.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Plan, Run, Tokens};

/// How soon to ask again, while calls under way hold the rest of the budget.
const SHORT_WAIT: Duration = Duration::from_millis(20);

pub struct Throttle<'a> {
    plan: &'a Plan,
    state: Mutex<State>,
}

struct State {
    spent: f64,
    /// The most that the calls under way can cost.
    reserved: f64,
    under_way: usize,
    next_call: Instant,
}

#[derive(Debug, PartialEq)]
pub enum Admission {
    Go,
    Wait(Duration),
    CapReached,
}

impl<'a> Throttle<'a> {
    pub fn of(run: &'a Run) -> Self {
        let state = State {
            spent: run.cost().unwrap_or_default(),
            reserved: 0.0,
            under_way: 0,
            next_call: Instant::now(),
        };
        Self { plan: &run.plan, state: Mutex::new(state) }
    }

    /// A call goes only if its worst case fits under the cap. After `Go`, `settle` must follow.
    pub fn admit(&self, worst: Tokens) -> Admission {
        let (mut state, now) = (self.state(), Instant::now());
        if self
            .plan
            .spending_cap
            .is_some_and(|cap| state.spent + state.reserved + self.cost(worst) > cap)
        {
            return if state.under_way == 0 {
                Admission::CapReached
            } else {
                Admission::Wait(SHORT_WAIT)
            };
        }
        if now < state.next_call {
            return Admission::Wait(state.next_call - now);
        }
        state.next_call = now
            + self
                .plan
                .calls_per_minute
                .map_or(Duration::ZERO, |calls| Duration::from_secs(60) / calls);
        state.reserved += self.cost(worst);
        state.under_way += 1;
        Admission::Go
    }

    pub fn settle(&self, worst: Tokens, used: Tokens) {
        let mut state = self.state();
        state.reserved -= self.cost(worst);
        state.spent += self.cost(used);
        state.under_way -= 1;
    }

    fn cost(&self, tokens: Tokens) -> f64 {
        self.plan.prices.map_or(0.0, |prices| prices.of(tokens))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
