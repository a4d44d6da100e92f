use std::fmt;
use std::str::FromStr;

use num_rational::Rational64;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Error;

/// An exact number of points, so that three axes of ⅔ make 2 and not 1.9999.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Score(Rational64);

/// Keeps sums of scores far from overflow.
const LARGEST_TERM: u64 = 1_000_000;

impl Score {
    pub fn fraction(numerator: i64, denominator: i64) -> Option<Self> {
        (denominator > 0).then(|| Self(Rational64::new(numerator, denominator)))
    }

    /// A spreadsheet's `0.666667` is ⅔. Any other number is kept to six decimals, so that scores
    /// share their denominators and sums cannot overflow.
    pub fn nearest(value: f64) -> Option<Self> {
        let scaled = |denominator: i64| value * denominator as f64;
        let fits = |&denominator: &i64| {
            (scaled(denominator) - scaled(denominator).round()).abs() < 1e-6 * denominator as f64
        };
        let denominator = (1..=12).find(fits).unwrap_or(1_000_000);
        Self::fraction(scaled(denominator).round() as i64, denominator)
            .filter(|_| value.abs() < 1000.0)
    }

    pub fn numerator(self) -> i64 {
        *self.0.numer()
    }

    pub fn denominator(self) -> i64 {
        *self.0.denom()
    }

    pub fn to_f64(self) -> f64 {
        self.numerator() as f64 / self.denominator() as f64
    }

    pub fn mean(scores: &[Self]) -> Option<Self> {
        Self::mean_of(scores.iter().copied())
    }

    pub fn mean_of(mut scores: impl Iterator<Item = Self>) -> Option<Self> {
        let first = scores.next()?;
        let (total, count) =
            scores.fold((first.0, 1), |(total, count), score| (total + score.0, count + 1));
        // Most means are of one score, and reducing a fraction is slow.
        Some(Self(if count == 1 { total } else { total / count }))
    }
}

impl From<i64> for Score {
    fn from(points: i64) -> Self {
        Self(points.into())
    }
}

impl std::iter::Sum for Score {
    fn sum<I: Iterator<Item = Self>>(scores: I) -> Self {
        Self(scores.map(|score| score.0).sum())
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl FromStr for Score {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let terms = || -> Option<(i64, i64)> {
            if let Some((top, bottom)) = text.split_once('/') {
                return Some((top.trim().parse().ok()?, bottom.trim().parse().ok()?));
            }
            let (whole, decimals) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
            let scale = 10_i64.checked_pow(decimals.len().try_into().ok()?)?;
            Some((format!("{whole}{decimals}").parse().ok()?, scale))
        };
        terms()
            .filter(|(top, bottom)| top.unsigned_abs().max(bottom.unsigned_abs()) <= LARGEST_TERM)
            .and_then(|(top, bottom)| Self::fraction(top, bottom))
            .ok_or_else(|| Error::new(format!("`{text}` is not a score; write 2, 0.5 or \"2/3\"")))
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text,
            other => other.to_string(),
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_integers_decimals_and_fractions_exactly() {
        for (text, expected) in [("2", "2"), ("0.5", "1/2"), ("4/6", "2/3"), ("-1.25", "-5/4")] {
            assert_eq!(text.parse::<Score>().unwrap().to_string(), expected);
        }
        for text in ["", "two", "1/0", "1/-2", "NaN", "1.-5", "99999999999"] {
            assert!(
                text.parse::<Score>().unwrap_err().message.contains("is not a score"),
                "{text}"
            );
        }
    }

    #[test]
    fn rounded_thirds_become_exact_and_other_decimals_stay() {
        let nearest = |value| Score::nearest(value).map(|score| score.to_string());
        for (value, expected) in
            [(0.666667, "2/3"), (4.0 / 3.0, "4/3"), (0.67, "67/100"), (-2.0, "-2")]
        {
            assert_eq!(nearest(value).unwrap(), expected);
        }
        assert_eq!([f64::NAN, f64::INFINITY, 1e9].map(nearest), [None, None, None]);
    }
}
