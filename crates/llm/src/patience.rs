//! What to do about a failure, given how the other calls to the same model are faring.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

use crate::{Concern, Failure, FailureKind};

/// With the waits between them, these outlast half a minute of faults.
const TRIES: u32 = 8;
/// For silence, which is slow and dear, and for an address that has never answered.
const FEW_TRIES: u32 = 3;
const LONGEST_BACKOFF: Duration = Duration::from_secs(16);
/// A reply that broke off shows that the service is up.
const SHORT_BACKOFF: Duration = Duration::from_secs(2);
const LONGEST_OUTAGE: Duration = Duration::from_secs(3600);

/// What concurrent calls to one model share.
#[derive(Default)]
pub struct Service(Mutex<State>);

#[derive(Default)]
struct State {
    successes: u64,
    /// How often every call has been held back since the last success.
    rounds: u32,
    hold: Option<Hold>,
}

/// Why no call may begin.
#[derive(Clone)]
pub struct Hold {
    pub is_rate_limit: bool,
    /// Empty if the provider said beforehand that its limit is used up.
    pub cause: String,
    pub since: Instant,
    pub until: Instant,
}

/// What one call has been through.
#[derive(Default)]
pub struct Tries {
    /// The failures that were its own, and no outage's.
    faults: u32,
    silences: u32,
    /// The service's, at its last failure.
    successes: Option<u64>,
}

#[derive(Debug, PartialEq)]
pub enum Next {
    /// After this wait, and any hold.
    Retry(Duration),
    /// This prompt has no answer. The others go on.
    GiveUp,
    /// No call should be made until someone has looked.
    Halt,
}

impl Service {
    /// It stays after its time is up, until a call succeeds.
    pub fn hold(&self) -> Option<Hold> {
        self.state().hold.clone()
    }

    pub(crate) fn has_worked(&self) -> bool {
        self.state().successes > 0
    }

    /// `wait` is how long the rate limit is used up, by the provider's word.
    pub(crate) fn note_success(&self, wait: Option<Duration>) {
        let (mut state, now) = (self.state(), Instant::now());
        (state.successes, state.rounds) = (state.successes + 1, 0);
        state.hold.take_if(|hold| hold.until <= now);
        if let Some(hold) = &mut state.hold {
            hold.since = now;
        }
        if let Some(wait) = wait {
            state.hold_back(true, "", wait);
        }
    }

    pub fn after(&self, failure: &Failure, tries: &mut Tries) -> Next {
        match (failure.kind.concern(), failure.should_retry) {
            (Concern::Setting, _) | (Concern::Service, Some(false)) => Next::Halt,
            (Concern::Service, _) => self.wait_out(failure, tries),
            (Concern::Call, None) | (_, Some(true)) => tries.once_more(failure),
            _ => Next::GiveUp,
        }
    }

    fn wait_out(&self, failure: &Failure, tries: &mut Tries) -> Next {
        let (mut state, now) = (self.state(), Instant::now());
        let is_rate_limit = failure.kind == FailureKind::RateLimited;
        let have_others_succeeded =
            tries.successes.replace(state.successes).is_some_and(|then| then < state.successes);
        let is_unknown = failure.kind == FailureKind::Unreachable && state.successes == 0;
        tries.faults += u32::from(is_unknown || have_others_succeeded && !is_rate_limit);
        // Advice to come straight back must not become a flood.
        let own_wait = backoff(state.rounds, LONGEST_BACKOFF);
        let wait = match failure.retry_after {
            Some(advised) if state.rounds < 2 * TRIES => advised,
            advised => advised.unwrap_or_default().max(own_wait),
        };
        let lasted = state.hold.as_ref().map_or(Duration::ZERO, |hold| now - hold.since);
        if lasted.saturating_add(wait) > LONGEST_OUTAGE || is_unknown && tries.faults >= FEW_TRIES {
            return Next::Halt;
        }
        // An overloaded service turns calls away at random, so this takes more than other faults do.
        if tries.faults >= 2 * TRIES {
            return Next::GiveUp;
        }
        // Calls that were under way together fail together, and count as one round.
        if state.hold.as_ref().is_none_or(|hold| hold.until <= now) {
            state.rounds += 1;
        } else if failure.retry_after.is_none() {
            return Next::Retry(Duration::ZERO);
        }
        state.hold_back(is_rate_limit, &failure.message, wait);
        Next::Retry(Duration::ZERO)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn hold_back(&mut self, is_rate_limit: bool, cause: &str, wait: Duration) {
        let now = Instant::now();
        let (since, until) = self.hold.as_ref().map_or((now, now), |hold| (hold.since, hold.until));
        let until = until.max(now + wait);
        self.hold = Some(Hold { is_rate_limit, cause: cause.to_owned(), since, until });
    }
}

impl Tries {
    fn once_more(&mut self, failure: &Failure) -> Next {
        let longest =
            if failure.kind == FailureKind::Broken { SHORT_BACKOFF } else { LONGEST_BACKOFF };
        let wait = failure.retry_after.unwrap_or_else(|| backoff(self.faults, longest));
        self.faults += 1;
        self.silences += u32::from(failure.kind == FailureKind::Silent);
        match self.faults < TRIES && self.silences < FEW_TRIES && wait <= LONGEST_OUTAGE {
            true => Next::Retry(wait),
            false => Next::GiveUp,
        }
    }
}

fn backoff(earlier: u32, longest: Duration) -> Duration {
    let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX) / 4.0;
    Duration::from_millis(500 << earlier.min(10)).min(longest).mul_f64(1.0 - jitter)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many tries one call makes if each fails so, how many seconds they take, and how they end.
    async fn fate(
        service: &Service,
        kind: FailureKind,
        do_others_succeed: bool,
    ) -> (u32, u64, Next) {
        let (began, mut tries, failure) =
            (Instant::now(), Tries::default(), Failure::new(kind, ""));
        for count in 1.. {
            match service.after(&failure, &mut tries) {
                Next::Retry(wait) => tokio::time::sleep(wait).await,
                end => return (count, began.elapsed().as_secs(), end),
            }
            tokio::time::sleep_until(service.hold().map_or(began, |hold| hold.until)).await;
            if do_others_succeed {
                service.note_success(None);
            }
        }
        unreachable!()
    }

    #[tokio::test(start_paused = true)]
    async fn only_a_setting_or_the_service_holds_up_the_other_calls() {
        use FailureKind::*;
        for (kind, tries, seconds, end) in [
            (Transient, 8, 35..48, Next::GiveUp),
            (Broken, 8, 8..12, Next::GiveUp),
            (Silent, 3, 1..2, Next::GiveUp),
            (Filtered, 1, 0..1, Next::GiveUp),
            (QuotaSpent, 1, 0..1, Next::Halt),
            (Unreachable, 3, 1..2, Next::Halt),
        ] {
            let service = Service::default();
            let found = fate(&service, kind, false).await;
            assert!(
                found.0 == tries && seconds.contains(&found.1) && found.2 == end,
                "{kind:?}: {found:?}"
            );
            assert_eq!(service.hold().is_some(), kind == Unreachable);
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_outage_is_waited_out_for_an_hour_unless_it_meets_only_one_prompt() {
        for kind in [FailureKind::Unavailable, FailureKind::RateLimited, FailureKind::Unreachable] {
            let service = Service::default();
            service.note_success(None);
            let (tries, seconds, end) = fate(&service, kind, false).await;
            assert!(tries < 320 && (3580..=3600).contains(&seconds) && end == Next::Halt);
        }
        assert_eq!(fate(&Service::default(), FailureKind::Unavailable, true).await.2, Next::GiveUp);
    }
}
