//! How far graders agree. A unit is one answer, given as the scores that it got.

use std::collections::BTreeMap;

use crate::moments::{NEGLIGIBLE, squares};
use crate::{Estimate, Summary, mid_p_interval};

/// Why a measure has no value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Undefined {
    NoPairs,
    /// Chance alone would give perfect agreement, so there is nothing to improve on.
    NoVariation,
}

pub type Measure = Result<f64, Undefined>;

/// The share of the units with two or more scores whose scores are all the same.
pub fn exact_agreement(units: &[Vec<f64>]) -> Measure {
    let agreed = pairable(units).filter(|unit| unit.iter().all(|score| *score == unit[0])).count();
    match pairable(units).count() {
        0 => Err(Undefined::NoPairs),
        total => Ok(agreed as f64 / total as f64),
    }
}

/// Krippendorff's alpha, with the squared difference of two scores as their distance.
pub fn alpha_interval(units: &[Vec<f64>]) -> Measure {
    let all: Vec<f64> = pairable(units).flatten().copied().collect();
    varies(&all)?;
    let within: f64 = pairable(units).map(|unit| disagreement(unit)).sum();
    Ok(1.0 - within / disagreement(&all))
}

/// Alpha, with chance taken as the disagreement between two answers to one question. So questions
/// that are easy for everyone, or hard, cannot pass for agreement. `span` is the scale's width.
pub fn alpha_within(questions: &[Vec<Vec<f64>>], span: f64) -> Result<Estimate, Undefined> {
    let (mut observed, mut expected) = (Vec::new(), 0.0);
    for units in questions.iter().filter(|units| pairable(units).count() > 1) {
        let all: Vec<f64> = pairable(units).flatten().copied().collect();
        // Over every two scores that are of different answers.
        let (mut distances, mut pairs) = (all.len() as f64 * squares(&all), all.len().pow(2));
        for unit in pairable(units) {
            distances -= unit.len() as f64 * squares(unit);
            pairs -= unit.len().pow(2);
            observed.push((disagreement(unit) / unit.len() as f64, unit.len() as f64));
        }
        expected += all.len() as f64 * distances / pairs as f64;
    }
    let expected = expected / observed.iter().map(|(_, weight)| weight).sum::<f64>();
    let observed = Summary::weighted(&observed, (0.0, span * span / 2.0));
    let observed = mid_p_interval(observed.ok_or(Undefined::NoPairs)?);
    if expected < NEGLIGIBLE {
        return Err(Undefined::NoVariation);
    }
    let alpha = |disagreement: f64| (1.0 - disagreement / expected).max(-1.0);
    Ok(Estimate {
        value: alpha(observed.value),
        low: alpha(observed.high),
        high: alpha(observed.low),
    })
}

/// Krippendorff's ordinal distance is the squared difference of mid-ranks.
pub fn alpha_ordinal(units: &[Vec<f64>]) -> Measure {
    let key = |score: f64| (score * 1e9).round() as i64;
    let mut ranks = BTreeMap::<i64, f64>::new();
    for score in pairable(units).flatten() {
        *ranks.entry(key(*score)).or_default() += 1.0;
    }
    let mut below = 0.0;
    for count in ranks.values_mut() {
        (*count, below) = (below + *count / 2.0, below + *count);
    }
    let ranked = |unit: &Vec<f64>| unit.iter().map(|score| ranks[&key(*score)]).collect();
    alpha_interval(&pairable(units).map(ranked).collect::<Vec<_>>())
}

/// Cohen's kappa for two graders, weighted by the squared difference of their scores.
pub fn weighted_kappa(pairs: &[(f64, f64)]) -> Measure {
    let (first, second): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    varies(&[first.as_slice(), &second].concat())?;
    let size = pairs.len() as f64;
    let observed = pairs.iter().map(|(a, b)| (a - b).powi(2)).sum::<f64>() / size;
    let by_chance = (squares(&first) + squares(&second)) / size
        + (pairs.iter().map(|(a, b)| a - b).sum::<f64>() / size).powi(2);
    Ok(1.0 - observed / by_chance)
}

fn pairable(units: &[Vec<f64>]) -> impl Iterator<Item = &Vec<f64>> {
    units.iter().filter(|unit| unit.len() > 1)
}

fn varies(scores: &[f64]) -> Result<(), Undefined> {
    let first = scores.first().ok_or(Undefined::NoPairs)?;
    if scores.iter().all(|score| score == first) { Err(Undefined::NoVariation) } else { Ok(()) }
}

/// Half the sum, over each score, of its mean squared distance from the others.
fn disagreement(scores: &[f64]) -> f64 {
    let size = scores.len() as f64;
    squares(scores) * size / (size - 1.0)
}
