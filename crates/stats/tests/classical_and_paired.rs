//! The expected values were computed with SciPy 1.17.1.

use stats::{Estimate, Slope, Spread};

fn repeated(values: &[f64], counts: &[usize]) -> Vec<f64> {
    values.iter().zip(counts).flat_map(|(&value, &count)| vec![value; count]).collect()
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
    assert_ends(stats::t_interval(&a), (0.882_078_001_728, 1.984_588_664_938), 1e-9);
    assert_ends(stats::welch_interval(&a, &b), (0.141_670_074_311, 1.494_227_361_586), 1e-9);
    assert_within(stats::welch_p(&a, &b), 0.020_280_597_838, 1e-9);
    assert_within(stats::hedges_g(&a, &b), 1.025_014_342_163, 1e-9);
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
    assert_ends(
        stats::bootstrap_interval(&repeated(&[0.0, 1.0, 2.0], &[10, 20, 30])),
        (1.1333, 1.5167),
        0.017,
    );
}

#[test]
fn what_needs_spread_or_a_second_score_is_missing_and_never_nan() {
    let (ceiling, one) = (&[2.0; 5][..], &[1.0][..]);
    assert_ends(stats::t_interval(ceiling), (2.0, 2.0), 1e-12);
    assert_ends(stats::welch_interval(ceiling, &[1.0, 1.0]), (1.0, 1.0), 1e-12);
    assert_eq!(
        [
            stats::t_interval(one),
            stats::bootstrap_interval(one),
            stats::welch_interval(one, ceiling)
        ],
        [None; 3]
    );
    assert_eq!(
        [
            stats::welch_p(ceiling, ceiling),
            stats::hedges_g(ceiling, one),
            stats::hedges_g_paired(one)
        ],
        [None; 3]
    );
}

#[test]
fn detectable_differences_match_the_noncentral_t_and_need_enough_respondents() {
    let unit = |size| Spread { variance: 1.0, size };
    assert_within(stats::detectable_difference(unit(30), unit(30)), 0.7356, 0.002);
    assert_within(stats::detectable_paired_difference(unit(20)), 0.6604, 0.002);
    assert_eq!(
        [
            stats::detectable_difference(unit(3), unit(3)),
            stats::detectable_paired_difference(unit(5))
        ],
        [None; 2]
    );
    let ceiling = Spread::of(&[2.0; 10], (0.0, 2.0));
    assert!(stats::detectable_difference(ceiling, ceiling).unwrap() > 0.5);
}

#[test]
fn a_slope_is_by_least_squares_and_needs_two_levels() {
    let slope = Slope::of(&[(1.0, 2.0), (2.0, 2.0), (3.0, 1.0), (4.0, 0.0), (5.0, 0.0)]);
    assert_eq!(slope, Some(Slope { value: -0.6, steepest: 0.3 }));
    assert_eq!(Slope::of(&[(1.0, 2.0)]), None);
}
