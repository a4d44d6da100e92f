/// Where a rising function passes 0, or the nearer end if it does not.
///
/// Chandrupatla's method, which bisects until interpolation is safe. A distribution function is
/// nearly a step when the sample is large, and each p needs hundreds of its values.
pub fn crossing(rising: impl Fn(f64) -> f64, (low, high): (f64, f64), tolerance: f64) -> f64 {
    let at = |x: f64| (x, rising(x));
    let mut newest = at(low);
    if newest.1 >= 0.0 {
        return low;
    }
    let mut opposite = at(high);
    if opposite.1 <= 0.0 {
        return high;
    }
    let mut step = 0.5;
    loop {
        let tried = at(newest.0 + step * (opposite.0 - newest.0));
        let is_same_side = (tried.1 < 0.0) == (newest.1 < 0.0);
        let dropped = if is_same_side { newest } else { std::mem::replace(&mut opposite, newest) };
        newest = tried;
        let [(a, at_a), (b, at_b), (c, at_c)] = [newest, opposite, dropped];
        let least_step = tolerance / (b - a).abs();
        if least_step >= 0.5 || at_a == 0.0 {
            return if at_a.abs() < at_b.abs() { a } else { b };
        }
        let (across, up) = ((a - b) / (c - b), (at_a - at_b) / (at_c - at_b));
        step = if up * up < across && (1.0 - up).powi(2) < 1.0 - across {
            at_a / (at_b - at_a) * at_c / (at_b - at_c)
                + (c - a) / (b - a) * at_a / (at_c - at_a) * at_b / (at_c - at_b)
        } else {
            0.5
        };
        step = step.clamp(least_step, 1.0 - least_step);
    }
}

/// The same for a function that is nearly straight, with a slope near 1, in a few secant steps from `guess`.
/// `None` if those do not settle.
pub fn crossing_near(rising: impl Fn(f64) -> f64, guess: f64, tolerance: f64) -> Option<f64> {
    const MOST_STEPS: usize = 9;
    let (mut x, mut height, mut slope) = (guess, rising(guess), 1.0);
    for _ in 0..MOST_STEPS {
        let next = Some(x - height / slope).filter(|next| next.is_finite() && slope > 0.0)?;
        // The error after a secant step is far below the step itself.
        if (next - x).abs().max(height.abs()) <= tolerance {
            return Some(next);
        }
        let next_height = rising(next);
        (x, height, slope) = (next, next_height, (next_height - height) / (next - x));
    }
    None
}

/// The standard normal quantile, on whose scale a distribution function is nearly straight.
pub fn probit(probability: f64) -> f64 {
    -std::f64::consts::SQRT_2 * statrs::function::erf::erfc_inv(2.0 * probability)
}
