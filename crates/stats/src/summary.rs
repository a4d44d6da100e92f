/// The lowest and the highest that a score can be.
pub type Range = (f64, f64);

/// A mean with its coefficient in a contrast of independent means.
pub type Term = (f64, Summary);

/// A mean that is as precise as that of `size` independent scores with this variance.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Summary {
    pub mean: f64,
    /// Not corrected for the estimate of the mean, so one score has 0.
    pub variance: f64,
    pub size: f64,
    pub range: Range,
}

impl Summary {
    pub fn of(scores: &[f64], range: Range) -> Option<Self> {
        Self::weighted(&Vec::from_iter(scores.iter().map(|&score| (score, 1.0))), range)
    }

    /// Each is a score and its weight. The size is Kish's, and the variance the sandwich estimate.
    pub fn weighted(scores: &[(f64, f64)], range: Range) -> Option<Self> {
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            scores.iter().map(|&(score, weight)| term(score, weight)).sum()
        };
        let (total, squared) = (sum(&|_, weight| weight), sum(&|_, weight| weight * weight));
        let mean = sum(&|score, weight| score * weight) / total;
        (total > 0.0 && range.0 < range.1).then(|| Self {
            mean,
            variance: sum(&|score, weight| (weight * (score - mean)).powi(2)) / squared,
            size: total * total / squared,
            range,
        })
    }

    /// One score has none.
    pub fn standard_error(self) -> Option<f64> {
        (self.size > 1.0 + 1e-9).then(|| (self.variance / (self.size - 1.0)).sqrt())
    }

    pub fn span(self) -> f64 {
        self.range.1 - self.range.0
    }

    /// From the scale of 0 to 1 back to that of the scores.
    pub(crate) fn unscaled(self, share: f64) -> f64 {
        self.range.0 + share * self.span()
    }

    /// The mean and variance on a scale of 0 to 1, after one more score that is divided between the
    /// ends: `at_top` of it at 1, and the rest at 0.
    pub(crate) fn padded(self, at_top: f64) -> (f64, f64) {
        let mean = ((self.mean - self.range.0) / self.span()).clamp(0.0, 1.0);
        let variance = (self.variance / self.span().powi(2)).min(mean * (1.0 - mean));
        let weight = self.size + 1.0;
        let between = self.size * (mean - at_top).powi(2) / weight;
        let within = self.size * variance + at_top * (1.0 - at_top);
        ((self.size * mean + at_top) / weight, (within + between) / weight)
    }
}
