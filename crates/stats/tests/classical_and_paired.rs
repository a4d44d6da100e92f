//! The expected values were computed with SciPy 1.17.1.

use stats::{Estimate, Precision, Summary, Term};

fn repeated(values: &[f64], counts: &[usize]) -> Vec<f64> {
    values.iter().zip(counts).flat_map(|(&value, &count)| vec![value; count]).collect()
}

fn summary(scores: &[f64]) -> Summary {
    Summary::of(scores, (0.0, 2.0)).unwrap()
}

/// The first minus any second.
fn terms(sides: &[&[f64]]) -> Vec<Term> {
    [1.0, -1.0].into_iter().zip(sides.iter().map(|scores| summary(scores))).collect()
}

#[track_caller]
fn assert_within(found: Option<f64>, expected: f64, tolerance: f64) {
    assert!((found.unwrap() - expected).abs() < tolerance, "{found:?} is not {expected}");
}

#[track_caller]
fn assert_ends(found: Option<Estimate>, (low, high): (f64, f64), tolerance: f64) {
    assert_within(found.map(|found| found.low), low, tolerance);
    assert_within(found.map(|found| found.high), high, tolerance);
}

#[test]
fn the_t_interval_welchs_test_and_hedges_g_match_scipy() {
    let (a, b) = (
        repeated(&[0.0, 2.0 / 3.0, 1.0, 2.0], &[1, 2, 1, 6]),
        repeated(&[0.0, 1.0, 2.0], &[7, 4, 2]),
    );
    assert_ends(stats::t_interval(&terms(&[&a])), (0.882_078_001_728, 1.984_588_664_938), 1e-9);
    assert_ends(stats::t_interval(&terms(&[&a, &b])), (0.141_670_074_311, 1.494_227_361_586), 1e-9);
    assert_within(stats::welch_p(&terms(&[&a, &b])), 0.020_280_597_838, 1e-9);
    assert_within(stats::hedges_g(summary(&a), summary(&b)), 1.025_014_342_163, 1e-9);
}

#[test]
fn the_sign_flip_test_matches_scipy_exactly_or_within_its_sampling_error() {
    let third = 1.0 / 3.0;
    let few = repeated(&[-2.0, -2.0 * third, 0.0, 2.0 * third, 1.0, 2.0], &[1, 2, 3, 3, 2, 4]);
    assert_within(stats::sign_flip_p(&few), 0.092_773_437_5, 1e-9);
    assert_within(
        stats::sign_flip_p(&repeated(&[-1.0, 1.0], &[470, 530])),
        0.062_023_195_098,
        1e-9,
    );
    let many = repeated(
        &[-2.0, -1.0, -2.0 * third, -third, third, 2.0 * third, 1.0, 2.0],
        &[20, 30, 30, 30, 30, 35, 35, 30],
    );
    assert_within(stats::sign_flip_p(&many), 0.1069, 0.008);
    assert_eq!([&[0.0, 0.0][..], &[1.0]].map(stats::sign_flip_p), [Some(1.0), None]);
}

#[test]
fn the_bootstrap_matches_scipy_within_one_step_of_the_mean() {
    let scores = repeated(&[0.0, 1.0, 2.0], &[10, 20, 30]).into_iter().map(|score| (score, 0.5));
    assert_ends(stats::bootstrap_interval(&Vec::from_iter(scores)), (1.1333, 1.5167), 0.017);
}

#[test]
fn what_needs_spread_or_a_second_score_is_missing_and_never_nan() {
    let (ceiling, one) = (&[2.0; 5][..], &[1.0][..]);
    assert_ends(stats::t_interval(&terms(&[ceiling])), (2.0, 2.0), 1e-12);
    assert_ends(stats::t_interval(&terms(&[ceiling, &[1.0, 1.0]])), (1.0, 1.0), 1e-12);
    assert_eq!(stats::t_interval(&terms(&[one])), None);
    assert_eq!(stats::t_interval(&terms(&[one, ceiling])), None);
    assert_eq!(stats::bootstrap_interval(&[(1.0, 1.0)]), None);
    assert_eq!(stats::welch_p(&terms(&[ceiling, ceiling])), None);
    assert_eq!(stats::hedges_g(summary(ceiling), summary(one)), None);
    assert_eq!(stats::hedges_g_paired(summary(one)), None);
}

#[test]
fn detectable_differences_match_the_noncentral_t_and_need_enough_respondents() {
    let detectable = |signs: &[f64], size, alpha| {
        let side = Summary { mean: 0.0, variance: 1.0, size, range: (-1.0, 1.0) };
        let terms = Vec::from_iter(signs.iter().map(|&sign| (sign, side)));
        Precision::assuming(&terms)?.detectable(alpha)
    };
    assert_within(detectable(&[1.0, -1.0], 30.0, 0.05), 0.7356, 0.002);
    assert_within(detectable(&[1.0, -1.0], 30.0, 0.005), 0.9760, 0.005);
    assert_within(detectable(&[1.0], 20.0, 0.05), 0.6604, 0.002);
    assert_eq!(detectable(&[1.0, -1.0], 3.0, 0.05), None);

    let pairs =
        |size| Precision::of_pairs(Summary::of(&vec![0.0; size], (-2.0, 2.0))?)?.detectable(0.05);
    assert!(pairs(5).is_none() && pairs(6).is_some());
    let ceiling = Precision::of(&terms(&[&[2.0; 10], &[2.0; 10]])).unwrap();
    assert!(ceiling.detectable(0.05).unwrap() > 0.5);
}

#[test]
fn a_slope_is_by_least_squares_and_needs_two_levels() {
    let coefficients = stats::slope_coefficients(&[1.0, 2.0, 3.0, 4.0, 5.0]);
    assert_eq!(coefficients, Some(vec![-0.2, -0.1, 0.0, 0.1, 0.2]));
    assert_eq!(stats::slope_coefficients(&[1.0]), None);
}
