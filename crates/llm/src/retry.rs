//! What a provider's headers say about trying again.

use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, Timestamp};
use reqwest::header::HeaderMap;

use crate::Failure;

const LONGEST_WAIT: Duration = Duration::from_secs(120);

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

    fn wait(headers: &[(&'static str, &str)]) -> Option<f64> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        let failure = advised(Failure::from_response(429, &"".into()), &headers);
        failure.retry_after.map(|wait| wait.as_secs_f64())
    }

    #[test]
    fn the_providers_advice_sets_the_wait() {
        assert_eq!(wait(&[("retry-after", "2")]), Some(2.0));
        assert_eq!(wait(&[("retry-after", "1.5")]), Some(1.5));
        assert_eq!(wait(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(0.25));
        assert_eq!(wait(&[("retry-after", "-1")]), None);
        let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(100));
        assert!(wait(&[("retry-after", &date)]).unwrap() > 60.0);
        let gemini = serde_json::json!([{"error": {"details": [{}, {"retryDelay": "17s"}]}}]);
        assert_eq!(Failure::from_response(429, &gemini).retry_after, Some(Duration::from_secs(17)));
    }

    #[test]
    fn a_spent_rate_limit_is_waited_out() {
        let reset = ("x-ratelimit-reset-tokens", "1m1.5s");
        assert_eq!(wait(&[("x-ratelimit-remaining-tokens", "0"), reset]), Some(61.5));
        assert_eq!(wait(&[("x-ratelimit-remaining-tokens", "7"), reset]), None);
        let soon = (Timestamp::now() + SignedDuration::from_secs(100)).to_string();
        let spent = ("anthropic-ratelimit-requests-remaining", "0");
        assert!(wait(&[spent, ("anthropic-ratelimit-requests-reset", &soon)]).unwrap() > 60.0);
    }
}
