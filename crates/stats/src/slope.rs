use crate::moments::{NEGLIGIBLE, mean, squares};

/// A least-squares slope of score on level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Slope {
    pub value: f64,
    /// The steepest that these levels allow on a scale one point wide.
    pub steepest: f64,
}

impl Slope {
    /// Each point is a level and a score. It takes two different levels.
    pub fn of(points: &[(f64, f64)]) -> Option<Self> {
        let levels: Vec<f64> = points.iter().map(|(level, _)| *level).collect();
        let (centre, spread) = (mean(&levels)?, squares(&levels));
        (spread > NEGLIGIBLE).then(|| Self {
            value: points.iter().map(|(level, score)| (level - centre) * score).sum::<f64>()
                / spread,
            steepest: levels.iter().map(|level| (level - centre).max(0.0)).sum::<f64>() / spread,
        })
    }
}
