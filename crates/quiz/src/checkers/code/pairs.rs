//! The inputs on which a gcd function is tried.

use serde_json::json;

use super::trial::Case;
use crate::Random;

/// The familiar pairs come first, since a reason quotes the first failure.
pub fn small() -> Vec<Case> {
    let familiar =
        [(24, 15), (15, 24), (7, 7), (20, 5), (5, 20), (17, 5), (462, 946), (4088, 1241)];
    let lopsided = [(300, 1), (2, 401), (1008, 468), (256, 96), (100, 75), (121, 143)];
    let grid = (1..=9).flat_map(|first| (1..=9).map(move |second| (first, second)));
    familiar.into_iter().chain(grid).chain(lopsided).map(case).collect()
}

/// Up to the largest 32-bit integer. They are built backwards from small quotients, so that
/// subtraction takes few steps while trial division takes too many.
pub fn large() -> Vec<Case> {
    const LARGEST: u64 = i32::MAX as u64;
    let mut random = Random::new(0);
    let built =
        [1, 1, 2, 6, 35, 97, 1024, 9973, 65_537, 1_000_003].into_iter().flat_map(|divisor| {
            let (mut larger, mut smaller) = (divisor, 0);
            loop {
                let next = larger * random.between([1, 5]) + smaller;
                if next > LARGEST {
                    return [(larger, smaller), (smaller, larger)];
                }
                (larger, smaller) = (next, larger);
            }
        });
    [(1_836_311_903, 1_134_903_170), (LARGEST, LARGEST)]
        .into_iter()
        .chain(built)
        .map(case)
        .collect()
}

/// Without gcd(0, 0), which some define as 0 and others leave undefined.
pub fn with_zero() -> Vec<Case> {
    [(5, 0), (0, 5), (1, 0), (0, 1), (12, 0), (0, 12)].map(case).into()
}

fn case((first, second): (u64, u64)) -> Case {
    let (mut divisor, mut remainder) = (first, second);
    while remainder != 0 {
        (divisor, remainder) = (remainder, divisor % remainder);
    }
    Case {
        arguments: json!([first, second]),
        expected: divisor.into(),
        label: format!("gcd({first}, {second})"),
    }
}
