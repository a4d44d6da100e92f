//! The expected values were computed with SciPy 1.17.1.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stats::{bounded_interval, difference, holm, permutation_p};

/// Scores, each with the number of times that it occurs.
type Counts = &'static [(f64, usize)];

fn scores(counts: Counts) -> Vec<f64> {
    counts.iter().flat_map(|&(score, times)| vec![score; times]).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn bounded_intervals_match_scipy_from_one_score_to_100_000() {
    let cases: [(Counts, f64, f64); 7] = [
        (&[(2.0, 10)], 1.565607465, 2.000000000),
        (&[(0.0, 5)], 0.000000000, 0.758754285),
        (&[(1.0, 1)], 0.245507766, 1.754492234),
        (&[(0.0, 2), (1.0, 3), (2.0, 8)], 1.000224632, 1.773240025),
        (&[(2.0 / 3.0, 2), (4.0 / 3.0, 1), (2.0, 4)], 0.967323250, 1.830986181),
        (&[(0.0, 20000), (1.0, 30000), (2.0, 50000)], 1.295152474, 1.304833907),
        (&[(1.0, 5000)], 0.999608125, 1.000391875),
    ];
    for (counts, low, high) in cases {
        let estimate = bounded_interval(&scores(counts), (0.0, 2.0)).unwrap();
        assert_near(estimate.low, low, 1e-7);
        assert_near(estimate.high, high, 1e-7);
    }
    assert_eq!(bounded_interval(&[], (0.0, 2.0)), None);
}

#[test]
fn a_difference_combines_the_two_intervals() {
    let estimate = |counts| bounded_interval(&scores(counts), (0.0, 2.0)).unwrap();
    let gap = difference(estimate(&[(2.0, 10)]), estimate(&[(0.0, 2), (1.0, 3), (2.0, 8)]));
    assert_near(gap.value, 7.0 / 13.0, 1e-12);
    assert_near(gap.low, 0.003807689, 1e-7);
    assert_near(gap.high, 0.999775368, 1e-7);
}

#[test]
fn exact_permutation_tests_match_scipy() {
    let cases: [(Counts, Counts, f64); 4] = [
        (&[(2.0, 10)], &[(0.0, 2), (1.0, 3), (2.0, 8)], 0.045736872),
        (&[(2.0, 3)], &[(0.0, 3)], 0.100000000),
        (&[(2.0, 4)], &[(2.0, 6)], 1.000000000),
        (
            &[(0.0, 1), (2.0 / 3.0, 3), (2.0, 2)],
            &[(4.0 / 3.0, 9), (1.0, 4), (2.0, 20)],
            0.115168072,
        ),
    ];
    for (a, b, p) in cases {
        assert_near(permutation_p(&scores(a), &scores(b)).unwrap(), p, 1e-8);
    }
    assert_eq!(permutation_p(&[2.0], &[0.0, 1.0]), None);
}

#[test]
fn a_sampled_permutation_test_matches_scipy_within_its_error() {
    let (a, b) = (
        scores(&[(0.0, 300), (1.0, 300), (2.0, 400)]),
        scores(&[(0.0, 680), (1.0, 600), (2.0, 720)]),
    );
    assert_near(permutation_p(&a, &b).unwrap(), 0.0133, 0.002);
}

#[test]
fn holm_steps_down_and_never_reverses_the_order() {
    assert_eq!(holm(&[0.25, 0.03125, 0.1875, 0.75]), [0.5625, 0.125, 0.5625, 0.75]);
    assert_eq!(holm(&[0.6, 0.7]), [1.0, 1.0]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_interval_has_width_holds_the_mean_and_moves_with_the_scale(thirds in prop::collection::vec(0..=6, 1..40)) {
        let scores: Vec<f64> = thirds.iter().map(|&thirds| f64::from(thirds) / 3.0).collect();
        let found = bounded_interval(&scores, (0.0, 2.0)).unwrap();
        prop_assert!([0.0, found.low, found.value, found.high, 2.0].is_sorted() && found.low < found.high);
        let shifted: Vec<f64> = scores.iter().map(|score| 1.0 + 2.0 * score).collect();
        assert_near(bounded_interval(&shifted, (1.0, 5.0)).unwrap().low, 1.0 + 2.0 * found.low, 1e-9);
    }
}
