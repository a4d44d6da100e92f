//! The expected values were computed with the Python packages krippendorff and scikit-learn.

use stats::{Undefined, alpha_interval, alpha_ordinal, exact_agreement, weighted_kappa};

/// Each word is one answer, and each digit a score that it got.
fn units(words: &str) -> Vec<Vec<f64>> {
    let scores = |word: &str| word.bytes().map(|digit| f64::from(digit - b'0')).collect();
    words.split(' ').map(scores).collect()
}

#[test]
fn alpha_and_kappa_match_other_implementations_with_grades_missing() {
    let units = units("00 121 222 21 110 00 22 202 111 22 0");
    let pairs: Vec<_> = units[..10].iter().map(|unit| (unit[0], unit[1])).collect();
    for (found, expected) in [
        (exact_agreement(&units), 0.6),
        (alpha_ordinal(&units), 0.573_923_042_901),
        (alpha_interval(&units), 0.58),
        (weighted_kappa(&pairs), 0.552_238_805_970),
    ] {
        assert!((found.unwrap() - expected).abs() < 1e-9, "{found:?} is not {expected}");
    }
}

#[test]
fn an_undefined_value_says_why() {
    assert_eq!(exact_agreement(&units("1 2")), Err(Undefined::NoPairs));
    assert_eq!(alpha_ordinal(&units("1 2")), Err(Undefined::NoPairs));
    assert_eq!(weighted_kappa(&[]), Err(Undefined::NoPairs));
    assert_eq!(exact_agreement(&units("22 22 0")), Ok(1.0));
    assert_eq!(alpha_interval(&units("22 22 0")), Err(Undefined::NoVariation));
    assert_eq!(weighted_kappa(&[(2.0, 2.0)]), Err(Undefined::NoVariation));
}
