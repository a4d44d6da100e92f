use std::time::Duration;

use jiff::Timestamp;

/// Milliseconds since 1970 in UTC, or a span of them.
pub type Millis = i64;

pub(crate) const SECOND: Millis = 1000;
pub(crate) const MINUTE: Millis = 60 * SECOND;
pub(crate) const HOUR: Millis = 60 * MINUTE;
pub(crate) const DAY: Millis = 24 * HOUR;

#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    ahead: Millis,
}

impl Clock {
    pub fn now(self) -> Millis {
        Timestamp::now().as_millisecond() + self.ahead
    }

    pub fn later_by(self, wait: Duration) -> Self {
        Self { ahead: self.ahead + wait.as_millis() as Millis }
    }
}

pub fn iso_8601(time: Millis) -> String {
    format(time, "%Y-%m-%dT%H:%M:%SZ")
}

pub fn date(time: Millis) -> String {
    format(time, "%Y-%m-%d")
}

pub fn readable(time: Millis) -> String {
    format(time, "%-d %b %Y, %H:%M UTC")
}

fn format(time: Millis, pattern: &str) -> String {
    Timestamp::from_millisecond(time)
        .map(|time| time.strftime(pattern).to_string())
        .unwrap_or_default()
}
