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

#[test]
fn within_questions_an_easy_question_beside_a_hard_one_is_no_agreement() {
    let questions = [units(&["22"; 20].join(" ")), units(&["00 01 10 11"; 5].join(" "))];
    assert!(alpha_interval(&questions.concat()).unwrap() > 0.8);
    let within = stats::alpha_within(&questions, 2.0).unwrap();
    assert!(within.value.abs() < 0.03 && within.low < -0.3 && within.high < 0.6, "{within:?}");

    let perfect = stats::alpha_within(&[units(&["00 22 11"; 5].join(" "))], 2.0).unwrap();
    assert!(perfect.value == 1.0 && (0.3..0.9).contains(&perfect.low), "{perfect:?}");
    assert_eq!(stats::alpha_within(&[units("22"), units("00")], 2.0), Err(Undefined::NoPairs));
    assert_eq!(stats::alpha_within(&questions[..1], 2.0), Err(Undefined::NoVariation));
}
