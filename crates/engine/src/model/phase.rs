//! How a study closes on those who have begun.

use super::Times;
use crate::time::{DAY, HOUR, MINUTE, Millis};

/// How long they may go on after the closing time.
pub const GRACE: Millis = 15 * MINUTE;
const WARNING: Millis = HOUR;
/// How long a device may take to come back online with what was typed in time.
const LATEST_ARRIVAL: Millis = 7 * DAY;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Phase {
    Open,
    /// The closing time is near, or just past.
    Closing {
        at: Millis,
    },
    /// `since` is when it stopped taking answers, if it ever took any and that is known.
    Closed {
        since: Option<Millis>,
    },
}

impl Phase {
    /// `closed_at` is when it was closed by hand, which takes effect at once.
    pub(crate) fn of(
        times: Times,
        is_switched_on: bool,
        closed_at: Option<Millis>,
        now: Millis,
    ) -> Self {
        let deadline = times.closes_at.map(|time| time + GRACE);
        if !is_switched_on {
            return Self::Closed {
                since: closed_at.map(|time| time.min(deadline.unwrap_or(time))),
            };
        }
        if times.opens_at.is_some_and(|time| now < time) {
            return Self::Closed { since: None };
        }
        match times.closes_at {
            Some(at) if now >= at + GRACE => Self::Closed { since: deadline },
            Some(at) if now >= at - WARNING => Self::Closing { at },
            _ => Self::Open,
        }
    }

    pub fn takes_answers(self) -> bool {
        !matches!(self, Self::Closed { .. })
    }

    /// Whether something that was done at `done_at`, and arrives only `now`, still counts.
    pub(crate) fn takes_late(self, done_at: Millis, now: Millis) -> bool {
        match self {
            Self::Closed { since } => {
                since.is_some_and(|since| done_at <= since && now < since + LATEST_ARRIVAL)
            }
            Self::Open | Self::Closing { .. } => true,
        }
    }
}
