use statrs::function::beta::beta_reg;

/// A value with its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

/// The mean of scores that lie in `[lowest, highest]`, with an interval that keeps its width when
/// everyone scores the same. On right-or-wrong scores it is the Jeffreys interval.
pub fn bounded_interval(scores: &[f64], (lowest, highest): (f64, f64)) -> Option<Estimate> {
    let span = highest - lowest;
    if scores.is_empty() || span <= 0.0 {
        return None;
    }
    let scaled = || scores.iter().map(|score| (score - lowest) / span);
    // Half an observation is added at each end of the scale.
    let weight = scores.len() as f64 + 1.0;
    let centre = (scaled().sum::<f64>() + 0.5) / weight;
    let variance = (scaled().map(|x| x * x).sum::<f64>() + 0.5) / weight - centre * centre;
    let concentration = centre * (1.0 - centre) * (weight + 1.0) / variance - 1.0;
    let (alpha, beta) = (centre * concentration, (1.0 - centre) * concentration);
    if !(alpha > 0.0 && beta > 0.0) {
        return None;
    }
    let value = scores.iter().sum::<f64>() / scores.len() as f64;
    Some(Estimate {
        value,
        low: value.min(lowest + span * beta_quantile(alpha, beta, 0.025)),
        high: value.max(lowest + span * beta_quantile(alpha, beta, 0.975)),
    })
}

/// `a − b` for independent groups, by Newcombe's square-and-add (MOVER).
pub fn difference(a: Estimate, b: Estimate) -> Estimate {
    let value = a.value - b.value;
    Estimate {
        value,
        low: value - (a.value - a.low).hypot(b.high - b.value),
        high: value + (a.high - a.value).hypot(b.value - b.low),
    }
}

/// Bisection, because it converges for every shape, however close to an end of the scale.
fn beta_quantile(alpha: f64, beta: f64, probability: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        if beta_reg(alpha, beta, middle) < probability {
            low = middle;
        } else {
            high = middle;
        }
    }
    (low + high) / 2.0
}
