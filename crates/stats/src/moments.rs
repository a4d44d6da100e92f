/// A spread below this is rounding error.
pub const NEGLIGIBLE: f64 = 1e-9;

pub fn mean(scores: &[f64]) -> Option<f64> {
    (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

/// The sum of squared distances from the mean.
pub fn squares(scores: &[f64]) -> f64 {
    mean(scores).map_or(0.0, |mean| scores.iter().map(|score| (score - mean).powi(2)).sum())
}

/// The unbiased variance, which one score does not have.
pub fn variance(scores: &[f64]) -> Option<f64> {
    (scores.len() > 1).then(|| squares(scores) / (scores.len() - 1) as f64)
}

pub fn standard_error(scores: &[f64]) -> Option<f64> {
    variance(scores).map(|variance| (variance / scores.len() as f64).sqrt())
}

/// The mean and variance of the scores scaled to [0, 1], with half an observation added at each end.
pub fn padded(scores: &[f64], (lowest, highest): (f64, f64)) -> (f64, f64) {
    let scaled = || scores.iter().map(|score| (score - lowest) / (highest - lowest));
    let weight = scores.len() as f64 + 1.0;
    let centre = (scaled().sum::<f64>() + 0.5) / weight;
    (centre, (scaled().map(|x| x * x).sum::<f64>() + 0.5) / weight - centre * centre)
}
