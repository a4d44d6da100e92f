//! What the algorithm really does.

pub fn gcd(a: i64, b: i64) -> i64 {
    let (mut a, mut b) = (a.saturating_abs(), b.saturating_abs());
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The divisor of each step: `b`, and then every remainder but the final 0.
pub fn remainders(a: i64, b: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some((a, b)), |&(a, b)| Some((b, a.checked_rem(b)?)))
        .map(|(_, divisor)| divisor)
        .take_while(|divisor| *divisor > 0)
}

pub fn count_divisions(a: i64, b: i64) -> usize {
    remainders(a, b).count()
}

/// The larger number first.
pub fn ordered(a: i64, b: i64) -> (i64, i64) {
    (a.max(b), a.min(b))
}

/// Whether `s * a + t * b` is the greatest common divisor.
pub fn is_bezout_pair((s, t): (i64, i64), (a, b): (i64, i64)) -> bool {
    let product = |left, right| i128::from(left) * i128::from(right);
    product(s, a).checked_add(product(t, b)) == Some(gcd(a, b).into())
}

pub fn steps_in_words(count: usize) -> String {
    format!("{count} step{}", if count == 1 { "" } else { "s" })
}
