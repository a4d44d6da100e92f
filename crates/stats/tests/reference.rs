//! The expected values were computed with SciPy 1.17.1.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stats::{Summary, bounded_interval, contrast_p, holm, mid_p_interval, mover};

/// Scores, each with the number of times that it occurs.
type Counts = &'static [(f64, usize)];

fn summary(counts: Counts) -> Summary {
    let scores = counts.iter().flat_map(|&(score, times)| vec![score; times]);
    Summary::of(&Vec::from_iter(scores), (0.0, 2.0)).unwrap()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not {expected}");
}

#[test]
fn mid_p_and_bounded_intervals_match_scipy_from_one_score_to_100_000() {
    let cases: [(Counts, [f64; 4]); 7] = [
        (&[(2.0, 10)], [1.482268898, 2.0, 1.565607465, 2.0]),
        (&[(0.0, 5)], [0.0, 0.901439457, 0.0, 0.758754285]),
        (&[(1.0, 1)], [0.10675082, 1.89324918, 0.245507766, 1.754492234]),
        (&[(0.0, 2), (1.0, 3), (2.0, 8)], [0.973798534, 1.789241267, 1.000224632, 1.773240025]),
        (
            &[(2.0 / 3.0, 2), (4.0 / 3.0, 1), (2.0, 4)],
            [0.892298837, 1.857459782, 0.967323250, 1.830986181],
        ),
        (
            &[(0.0, 20000), (1.0, 30000), (2.0, 50000)],
            [1.295152434, 1.304833947, 1.295152474, 1.304833907],
        ),
        (&[(1.0, 5000)], [0.999470943, 1.000529057, 0.999608125, 1.000391875]),
    ];
    for (counts, expected) in cases {
        let (mid_p, bounded) = (mid_p_interval(summary(counts)), bounded_interval(summary(counts)));
        for (found, expected) in
            [mid_p.low, mid_p.high, bounded.low, bounded.high].iter().zip(expected)
        {
            assert_near(*found, expected, 1e-7);
        }
    }
    assert_eq!(Summary::of(&[], (0.0, 2.0)), None);
}

#[test]
fn a_difference_and_its_p_match_scipy() {
    let cases: [(Counts, Counts, [f64; 3]); 7] = [
        (&[(2.0, 10)], &[(0.0, 2), (1.0, 3), (2.0, 8)], [-0.074265662, 1.026201466, 0.079712]),
        (&[(2.0, 3)], &[(0.0, 3)], [0.213574337, 2.0, 0.025126]),
        (&[(2.0, 4)], &[(2.0, 6)], [-1.054258391, 0.786075538, 1.0]),
        (
            &[(0.0, 1), (2.0 / 3.0, 3), (2.0, 2)],
            &[(4.0 / 3.0, 9), (1.0, 4), (2.0, 20)],
            [-1.294419031, -0.079423330, 0.022256],
        ),
        (&[(2.0, 1)], &[(0.0, 1), (1.0, 1)], [-0.731057203, 1.955322538, 0.336587]),
        (&[(2.0, 60)], &[(0.0, 60)], [1.862247359, 2.0, 0.0]),
        (
            &[(0.0, 200_000), (1.0, 300_000), (2.0, 500_000)],
            &[(0.0, 200_000), (1.0, 300_200), (2.0, 499_800)],
            [-0.001964781, 0.002364780, 0.856308],
        ),
    ];
    for (a, b, [low, high, p]) in cases {
        let terms = [(1.0, summary(a)), (-1.0, summary(b))];
        let difference = mover(&terms.map(|(sign, side)| (sign, mid_p_interval(side))));
        assert_near(difference.low, low, 1e-7);
        assert_near(difference.high, high, 1e-7);
        assert_near(contrast_p(&terms), p, 3e-6);
    }
}

#[test]
fn holm_steps_down_and_never_reverses_the_order() {
    assert_eq!(holm(&[0.25, 0.03125, 0.1875, 0.75]), [0.5625, 0.125, 0.5625, 0.75]);
    assert_eq!(holm(&[0.6, 0.7]), [1.0, 1.0]);
}

fn thirds() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec((0..=6).prop_map(|thirds| f64::from(thirds) / 3.0), 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_interval_has_width_holds_the_mean_and_moves_with_the_scale(scores in thirds()) {
        let shifted: Vec<f64> = scores.iter().map(|score| 1.0 + 2.0 * score).collect();
        for method in [mid_p_interval, bounded_interval] {
            let found = method(Summary::of(&scores, (0.0, 2.0)).unwrap());
            prop_assert!([0.0, found.low, found.value, found.high, 2.0].is_sorted() && found.low < found.high);
            assert_near(method(Summary::of(&shifted, (1.0, 5.0)).unwrap()).low, 1.0 + 2.0 * found.low, 1e-9);
        }
    }

    #[test]
    fn p_is_below_five_per_cent_just_where_the_interval_leaves_out_zero(
        sides in prop::collection::vec(thirds(), 2..=4)
    ) {
        let sides = sides.iter().map(|scores| Summary::of(scores, (0.0, 2.0)).unwrap());
        let terms = Vec::from_iter([1.0, -1.0, -0.2, 0.2].into_iter().zip(sides));
        let found = mover(&Vec::from_iter(terms.iter().map(|&(sign, side)| (sign, mid_p_interval(side)))));
        prop_assert_eq!(contrast_p(&terms) < 0.05, found.low > 0.0 || found.high < 0.0);
    }
}
