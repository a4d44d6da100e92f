//! A judge's scores, corrected by a random sample that people have graded.

use crate::moments::{NEGLIGIBLE, centred, dot};
use crate::{Range, Summary};

pub const FEWEST_SAMPLED: usize = 10;
/// On a scale of 0 to 1. It keeps a judge that happened to match the sample from passing for perfect.
const PAD: f64 = 0.25;

#[derive(Debug, Clone, Copy)]
pub struct Judged {
    pub judge: f64,
    /// Only for an answer in the sample.
    pub people: Option<f64>,
    /// Its share of the mean that is wanted, which may rest on other answers too.
    pub share: f64,
}

/// The line from a judge's scores to people's, among answers that were sampled at one rate.
#[derive(Debug, Clone, Copy)]
pub struct Correction {
    intercept: f64,
    slope: f64,
    /// People's scores' variance round the line, and in all.
    residual_variance: f64,
    variance: f64,
    /// The share of that variance which the judge does not explain, erring high.
    unexplained: f64,
    /// These answers' share of the mean.
    share: f64,
    /// Kish's sizes, of the sample and of all.
    sampled: f64,
    total: f64,
}

impl Correction {
    /// `None` if the sample is too small.
    pub fn fit(answers: &[Judged], range: Range) -> Option<Self> {
        let sample = || answers.iter().filter_map(|answer| Some((answer, answer.people?)));
        let people = centred(sample().map(|(_, people)| people));
        let judge = centred(sample().map(|(answer, _)| answer.judge));
        let n = Some(people.len()).filter(|n| *n >= FEWEST_SAMPLED)? as f64;
        let slope = (dot(&people, &judge) / dot(&judge, &judge).max(NEGLIGIBLE)).clamp(0.0, 1.0);
        let residual: f64 = people.iter().zip(&judge).map(|(y, x)| (y - slope * x).powi(2)).sum();
        let offsets =
            sample().map(|(answer, people)| (people - slope * answer.judge, answer.share));
        let offsets = Summary::weighted(&Vec::from_iter(offsets), range)?;
        let all = answers.iter().map(|answer| (answer.judge, answer.share));
        let all = Summary::weighted(&Vec::from_iter(all), range)?;
        let pad = PAD * all.span().powi(2);
        let unexplained = (residual * (n - 1.0) / (n - 2.0) + pad) / (dot(&people, &people) + pad);
        Some(Self {
            intercept: offsets.mean,
            slope,
            residual_variance: residual / n,
            variance: slope * slope * all.variance + residual / n,
            unexplained: unexplained.min(1.0),
            share: answers.iter().map(|answer| answer.share).sum(),
            sampled: offsets.size,
            total: all.size,
        })
    }

    /// What people would be expected to give.
    pub fn score(&self, judge: f64) -> f64 {
        self.intercept + self.slope * judge
    }

    /// As it would stand if the judge did as well on this many more.
    pub fn with_more(self, grades: f64) -> Self {
        Self { sampled: (self.sampled + grades).min(self.total), ..self }
    }

    /// Adds what the samples leave unknown to the summary of scores that came from `score`.
    pub fn widen(fitted: Summary, corrections: &[Self]) -> Summary {
        let unseen = |part: &Self| part.share.powi(2) / part.total * part.residual_variance;
        let variance = fitted.variance + fitted.size * corrections.iter().map(unseen).sum::<f64>();
        let pad = PAD * fitted.span().powi(2) / fitted.size;
        // A respondent's mean over several levels varies less than their answer at one of them.
        let cost = |part: &Self| {
            let unsampled = (1.0 / part.sampled - 1.0 / part.total).max(0.0);
            let relative_variance = (part.variance + pad) / (variance + pad);
            part.share.powi(2) * unsampled * part.unexplained * relative_variance
        };
        Summary {
            mean: fitted.mean.clamp(fitted.range.0, fitted.range.1),
            variance,
            size: 1.0 / (1.0 / fitted.size + corrections.iter().map(cost).sum::<f64>()),
            range: fitted.range,
        }
    }
}
