/// A spread below this is rounding error.
pub const NEGLIGIBLE: f64 = 1e-9;

pub fn mean(scores: &[f64]) -> Option<f64> {
    (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64)
}

/// The sum of squared distances from the mean.
pub fn squares(scores: &[f64]) -> f64 {
    mean(scores).map_or(0.0, |mean| scores.iter().map(|score| (score - mean).powi(2)).sum())
}

pub fn centred(scores: impl Iterator<Item = f64>) -> Vec<f64> {
    let scores = Vec::from_iter(scores);
    let centre = mean(&scores).unwrap_or_default();
    scores.into_iter().map(|score| score - centre).collect()
}

pub fn dot(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| x * y).sum()
}
