//! What each call is doing, and that in words.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use llm::{Concern, Failure, Hold};
use tokio::time::Instant;

/// A shorter wait is not worth a word.
const SLOW: Duration = Duration::from_secs(5);

pub enum Doing {
    KeepingThePace,
    WaitingForMoney,
    Calling,
    Retrying(Failure),
}

#[derive(Default)]
pub struct Board {
    calls: Mutex<HashMap<u64, (Doing, Instant)>>,
    count: AtomicU64,
}

/// One call's line on the board, for as long as it lives.
pub struct BoardEntry<'a>(&'a Board, u64);

impl Board {
    pub fn entry(&self) -> BoardEntry<'_> {
        BoardEntry(self, self.count.fetch_add(1, Ordering::Relaxed))
    }

    pub fn sentences(&self, hold: Option<Hold>, silence: Duration) -> Vec<String> {
        let (mut slow, mut faults, mut lacks_money, mut is_paced) =
            (Vec::new(), Vec::new(), false, false);
        for (doing, since) in self.calls().values() {
            let is_slow = since.elapsed() >= SLOW;
            match doing {
                Doing::KeepingThePace => is_paced |= is_slow && hold.is_none(),
                Doing::WaitingForMoney => lacks_money |= is_slow,
                Doing::Calling => slow.extend(is_slow.then(|| since.elapsed())),
                Doing::Retrying(failure) if failure.kind.concern() == Concern::Service => {}
                Doing::Retrying(failure) => faults.push(failure.message.clone()),
            }
        }
        let sentences = [
            hold.and_then(of_hold),
            slow.iter().max().map(|longest| {
                format!(
                    "Waiting for {}, for {}{} so far. The limit on silence is {}.",
                    calls(slow.len(), "slow "),
                    if slow.len() > 1 { "up to " } else { "" },
                    span(*longest),
                    span(silence)
                )
            }),
            faults
                .iter()
                .min()
                .map(|cause| format!("Waiting to try {} again. {cause}", calls(faults.len(), ""))),
            is_paced.then(|| "Keeping to the limit on calls a minute.".to_owned()),
            lacks_money
                .then(|| "The spending cap has no room for another call until those under way have ended.".to_owned()),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn calls(&self) -> MutexGuard<'_, HashMap<u64, (Doing, Instant)>> {
        self.calls.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl BoardEntry<'_> {
    pub fn set(&self, doing: Doing) {
        self.0.calls().insert(self.1, (doing, Instant::now()));
    }
}

impl Drop for BoardEntry<'_> {
    fn drop(&mut self) {
        self.0.calls().remove(&self.1);
    }
}

fn of_hold(Hold { is_rate_limit, cause, since, until }: Hold) -> Option<String> {
    let left = until.checked_duration_since(Instant::now())?;
    let (left, lasted) = (span(left + Duration::from_secs(1)), span(since.elapsed()));
    let sentence = match is_rate_limit {
        true => format!("Waiting {left} more for the provider's rate limit. {cause}"),
        false => format!(
            "Waiting out an outage, for {lasted} so far; the next try is in {left}. {cause}"
        ),
    };
    Some(sentence.trim_end().to_owned())
}

fn calls(count: usize, kind: &str) -> String {
    format!("{count} {kind}call{}", if count == 1 { "" } else { "s" })
}

fn span(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds => format!("{} min", seconds / 60),
    }
}
