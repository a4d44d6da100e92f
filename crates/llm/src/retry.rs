use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};
use reqwest::header::HeaderMap;

use crate::{Failure, FailureKind};

const RETRIES: u32 = 2;
/// Concurrent sessions meet rate limits as a matter of course, so those get more patience.
const RATE_LIMIT_RETRIES: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// How long to wait before trying again, or `None` to give up.
pub fn delay(failure: &Failure, retries_so_far: u32) -> Option<Duration> {
    let allowed = match (failure.kind, failure.should_retry) {
        (FailureKind::QuotaSpent, _) | (_, Some(false)) => 0,
        (FailureKind::RateLimited, _) => RATE_LIMIT_RETRIES,
        (FailureKind::Transient | FailureKind::Unreachable, _) | (_, Some(true)) => RETRIES,
        _ => 0,
    };
    if retries_so_far >= allowed {
        return None;
    }
    let wait = failure.retry_after.unwrap_or_else(|| {
        let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX) / 4.0;
        Duration::from_millis(500 << retries_so_far.min(4)).mul_f64(1.0 - jitter)
    });
    (wait <= LONGEST_WAIT).then_some(wait)
}

/// Adds what the response's headers say about trying again.
pub fn advised(failure: Failure, headers: &HeaderMap) -> Failure {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let span = |name: &str, per_second: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
    };
    let until_date = || {
        httpdate::parse_http_date(header("retry-after")?)
            .ok()?
            .duration_since(SystemTime::now())
            .ok()
    };
    Failure {
        should_retry: header("x-should-retry").and_then(|value| value.parse().ok()),
        retry_after: span("retry-after-ms", 1000.0)
            .or_else(|| span("retry-after", 1.0))
            .or_else(until_date)
            .or(failure.retry_after)
            .or_else(|| until_limit_resets(headers)),
        ..failure
    }
}

/// How long until a rate limit that is used up is renewed. A longer wait is left to a 429 to report.
pub fn until_limit_resets(headers: &HeaderMap) -> Option<Duration> {
    let header = |name: String| headers.get(name)?.to_str().ok();
    let waits = ["requests", "tokens"].into_iter().flat_map(|what| {
        let is_spent = |name| header(name) == Some("0");
        let openai = header(format!("x-ratelimit-reset-{what}"))
            .filter(|_| is_spent(format!("x-ratelimit-remaining-{what}")));
        let anthropic = header(format!("anthropic-ratelimit-{what}-reset"))
            .filter(|_| is_spent(format!("anthropic-ratelimit-{what}-remaining")));
        let until = |time: &str| {
            time.parse::<Timestamp>().ok()?.duration_since(Timestamp::now()).try_into().ok()
        };
        [openai.and_then(span), anthropic.and_then(until)]
    });
    waits.flatten().max().filter(|wait| *wait <= LONGEST_WAIT)
}

/// Such as `1.5s` or `6m0s`.
pub fn span(text: &str) -> Option<Duration> {
    text.parse::<SignedDuration>().ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(kind: FailureKind, headers: &[(&'static str, &str)], retries: u32) -> Option<f64> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        delay(&advised(Failure::new(kind, ""), &headers), retries).map(|wait| wait.as_secs_f64())
    }

    #[test]
    fn the_providers_advice_sets_the_wait() {
        let limited = |headers| wait(FailureKind::RateLimited, headers, 0);
        assert_eq!(limited(&[("retry-after", "2")]), Some(2.0));
        assert_eq!(limited(&[("retry-after", "1.5")]), Some(1.5));
        assert_eq!(limited(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(0.25));
        assert_eq!(limited(&[("retry-after", "121")]), None);
        assert_eq!(limited(&[("x-should-retry", "false")]), None);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
        assert!(limited(&[("retry-after", &date)]).unwrap() > 60.0);
        assert!(wait(FailureKind::Rejected, &[("x-should-retry", "true")], 0).is_some());
    }

    #[test]
    fn a_spent_rate_limit_is_waited_out() {
        let soon = (Timestamp::now() + SignedDuration::from_secs(100)).to_string();
        let limited = |headers: &[_]| wait(FailureKind::RateLimited, headers, 0).unwrap();
        assert_eq!(
            limited(&[
                ("x-ratelimit-remaining-tokens", "0"),
                ("x-ratelimit-reset-tokens", "1m1.5s")
            ]),
            61.5
        );
        assert!(
            limited(&[("x-ratelimit-remaining-tokens", "7"), ("x-ratelimit-reset-tokens", "9s")])
                < 1.0
        );
        assert!(
            limited(&[
                ("anthropic-ratelimit-requests-remaining", "0"),
                ("anthropic-ratelimit-requests-reset", &soon)
            ]) > 60.0
        );
        let gemini = serde_json::json!([{"error": {"details": [{}, {"retryDelay": "17s"}]}}]);
        assert_eq!(
            delay(&advised(Failure::from_response(429, &gemini), &HeaderMap::new()), 0),
            Some(Duration::from_secs(17))
        );
    }

    #[test]
    fn without_advice_waits_double_from_half_a_second_to_eight() {
        for (retries, longest) in (0..).zip([0.5, 1.0, 2.0, 4.0, 8.0, 8.0]) {
            let wait = wait(FailureKind::RateLimited, &[("retry-after", "-1")], retries).unwrap();
            assert!((0.75 * longest..=longest).contains(&wait), "{wait}");
        }
        assert_eq!(wait(FailureKind::Transient, &[], 2), None);
        assert_eq!(wait(FailureKind::QuotaSpent, &[], 0), None);
    }
}
