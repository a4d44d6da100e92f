//! The expected values were computed with NumPy and SciPy 1.17.1.

use stats::{Block, Correction, Estimate, Judged, Summary};

fn digits(scores: &str) -> Vec<f64> {
    scores.bytes().map(|digit| f64::from(digit - b'0')).collect()
}

fn block(levels: &str) -> Block {
    levels.split(' ').map(digits).collect()
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3]) {
    let is_near =
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-8);
    assert!(is_near, "{found:?} is not {expected:?}");
}

fn parts(found: Option<Estimate>) -> [f64; 3] {
    found.map(|Estimate { value, low, high }| [value, low, high]).unwrap()
}

#[test]
fn a_judge_is_corrected_by_ten_grades_or_more_and_each_further_one_adds_precision() {
    let judge = digits("221202122210212202211222012221");
    let fit = |people: &str| {
        let (people, share) = (digits(people), 1.0 / 30.0);
        let answer =
            |(place, &judge)| Judged { judge, people: people.get::<usize>(place).copied(), share };
        Correction::fit(&Vec::from_iter(judge.iter().enumerate().map(answer)), (0.0, 2.0))
    };
    let correction = fit("211201022110").unwrap();
    let fitted = Vec::from_iter(judge.iter().map(|&score| correction.score(score)));
    let corrected = |more| {
        Correction::widen(Summary::of(&fitted, (0.0, 2.0)).unwrap(), &[correction.with_more(more)])
    };
    let Summary { mean, variance, size, .. } = corrected(0.0);
    assert_near([mean, variance, size], [1.123694779, 0.536748762, 17.733713172]);
    assert!(corrected(5.0).size > size && (corrected(99.0).size - 30.0).abs() < 1e-9);
    assert!(fit("211201022").is_none());
}

#[test]
fn h_is_within_forms_and_needs_two_levels_that_vary() {
    let forms = [block("2221202122 2210201021 1200200020"), block("221201 120200 220100 110000")];
    assert_near(parts(stats::loevinger(&forms, 2.0)), [0.887755102, 0.460091359, 1.0]);
    assert_eq!(stats::loevinger(&[block("2222 2222"), block("0000 0120")], 2.0), None);
    let p = stats::scale_p(&[block("2221202122 2010211021 1200100120")]);
    assert!((p - 0.0968).abs() < 0.01, "{p}");
    assert_eq!(stats::scale_p(&[block("2222 2222"), block("0000 0000")]), 1.0);
}

#[test]
fn discrimination_needs_twenty_answers_of_which_five_differ() {
    let rest = digits("2102011221002121012102");
    let of =
        |own| stats::discrimination(&Vec::from_iter(digits(own).into_iter().zip(rest.clone())));
    assert_near(parts(of("2212021222102122022112")), [0.802076722, 0.574860915, 0.914453322]);
    assert_eq!([of("2212021222102122022"), of("0000222222222222222222")], [None; 2]);
}
