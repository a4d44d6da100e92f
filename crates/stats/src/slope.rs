use crate::moments::{NEGLIGIBLE, mean, squares};

/// What the score at each of these levels counts for in a least-squares slope. It takes two levels.
pub fn slope_coefficients(levels: &[f64]) -> Option<Vec<f64>> {
    let (centre, spread) = (mean(levels)?, squares(levels));
    (spread > NEGLIGIBLE).then(|| levels.iter().map(|level| (level - centre) / spread).collect())
}
