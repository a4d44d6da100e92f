//! A sample's mean under each filling of its ungraded answers, and what such means come to together.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use stats::{Correction, Estimate, Judged, Range, Summary, Term};

use super::Interval;
use super::sample::{Entry, Sample, Weighting};

/// With more than one answer in so many ungraded, the rest say too little for a mean.
const MOST_UNGRADED: usize = 10;

pub struct Mean {
    /// In order of unit.
    pub units: Vec<UnitScore>,
    /// As if the scores that come from a judge were known.
    pub fitted: Summary,
    pub corrections: Vec<Correction>,
}

#[derive(Clone, Copy)]
pub struct UnitScore {
    pub unit: i64,
    pub score: f64,
    pub weight: f64,
}

pub struct Filled {
    /// Of the graded answers alone, which tend to be the easy ones.
    pub graded: Option<Rc<Mean>>,
    /// With the others at the lowest score, and at the highest.
    ends: [Rc<Mean>; 2],
    /// Whether few enough are ungraded for `graded` to be shown.
    is_nearly_complete: bool,
}

/// A mean, or a contrast of means.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Measured {
    /// Missing while over a tenth of the answers are ungraded.
    pub value: Option<f64>,
    /// The least and the most that grading the rest could make it.
    pub bounds: Range,
    /// It holds however the rest are graded. One respondent has none by `t` or the bootstrap.
    pub interval: Option<Range>,
    pub standard_error: Option<f64>,
    pub method: Interval,
}

impl Sample<'_> {
    /// `None` if it is empty.
    pub fn filled(&self) -> Option<Filled> {
        let ungraded = self.entries.iter().filter(|entry| entry.is_ungraded()).count();
        let graded = self.mean(None).map(Rc::new);
        let end = |score| {
            if ungraded == 0 { graded.clone() } else { self.mean(Some(score)).map(Rc::new) }
        };
        Some(Filled {
            ends: [end(self.range.0)?, end(self.range.1)?],
            graded,
            is_nearly_complete: ungraded * MOST_UNGRADED <= self.entries.len(),
        })
    }

    /// With no filling, the ungraded are left out.
    fn mean(&self, filling: Option<f64>) -> Option<Mean> {
        let counted = self.entries.iter().filter(|entry| filling.is_some() || !entry.is_ungraded());
        let mut weighted = Vec::from_iter(counted.map(|entry| (entry, entry.weight)));
        if self.weighting == Weighting::Plain {
            let is_one_step =
                |a: &Entry, b: &Entry| a.unit == b.unit && a.asked.step_place == b.asked.step_place;
            for step in weighted.chunk_by_mut(|a, b| is_one_step(a.0, b.0)) {
                let total = total_of(step);
                step.iter_mut().for_each(|(_, weight)| *weight /= total);
            }
        }
        let corrections =
            if self.is_corrected() { self.corrections(&weighted) } else { BTreeMap::new() };
        let score_of = |entry: &Entry| {
            let corrected =
                entry.judge.and_then(|judge| Some(corrections.get(&entry.stratum())?.score(judge)));
            corrected.or(entry.score).or(filling).unwrap_or_default()
        };
        let unit_score = |own: &[(&Entry, f64)]| UnitScore {
            unit: own[0].0.unit,
            score: own.iter().map(|(entry, weight)| weight * score_of(entry)).sum::<f64>()
                / total_of(own),
            weight: self.weight_of_unit(own),
        };
        let units = weighted.chunk_by(|a, b| a.0.unit == b.0.unit).map(unit_score).collect();
        Mean::of(units, self.range, corrections.into_values().collect())
    }

    fn weight_of_unit(&self, own: &[(&Entry, f64)]) -> f64 {
        if self.weighting == Weighting::Plain { 1.0 } else { total_of(own) }
    }

    fn corrections<'a>(
        &self,
        weighted: &[(&Entry<'a>, f64)],
    ) -> BTreeMap<(&'a Option<String>, &'a str), Correction> {
        let units = || weighted.chunk_by(|a, b| a.0.unit == b.0.unit);
        let total: f64 = units().map(|own| self.weight_of_unit(own)).sum();
        let mut strata = BTreeMap::<_, Vec<Judged>>::new();
        for own in units() {
            let scale = self.weight_of_unit(own) / total_of(own) / total;
            for (entry, weight) in own {
                let Some(judge) = entry.judge else { continue };
                let people = entry.score.filter(|_| entry.is_sampled());
                strata.entry(entry.stratum()).or_default().push(Judged {
                    judge,
                    people,
                    share: weight * scale,
                });
            }
        }
        let fitted = |(stratum, answers): (_, Vec<Judged>)| {
            Some((stratum, Correction::fit(&answers, self.range)?))
        };
        strata.into_iter().filter_map(fitted).collect()
    }
}

fn total_of(weighted: &[(&Entry, f64)]) -> f64 {
    weighted.iter().map(|(_, weight)| weight).sum()
}

impl Mean {
    fn of(units: Vec<UnitScore>, range: Range, corrections: Vec<Correction>) -> Option<Self> {
        let scores = Vec::from_iter(units.iter().map(|unit| (unit.score, unit.weight)));
        Some(Self { fitted: Summary::weighted(&scores, range)?, units, corrections })
    }

    pub fn summary(&self) -> Summary {
        match self.corrections[..] {
            [] => self.fitted,
            _ => Correction::widen(self.fitted, &self.corrections),
        }
    }

    fn estimate(&self, method: Interval) -> Option<Estimate> {
        match method {
            Interval::MidP => Some(stats::mid_p_interval(self.summary())),
            Interval::Bounded => Some(stats::bounded_interval(self.summary())),
            Interval::T => stats::t_interval(&[(1.0, self.summary())]),
            Interval::Bootstrap => stats::bootstrap_interval(&Vec::from_iter(
                self.units.iter().map(|unit| (unit.score, unit.weight)),
            )),
        }
    }
}

impl Filled {
    /// The units that have a score.
    pub fn size(&self) -> usize {
        self.graded.as_ref().map_or(0, |mean| mean.units.len())
    }

    pub fn value(&self) -> Option<f64> {
        Some(self.graded.as_ref().filter(|_| self.is_nearly_complete)?.summary().mean)
    }

    fn is_complete(&self) -> bool {
        Rc::ptr_eq(&self.ends[0], &self.ends[1])
    }

    /// Whether the two have the same units, each with the same share.
    pub fn weighs_like(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|filled| &filled.ends[0].units);
        let scale = own[0].weight / other[0].weight;
        let is_alike = |(a, b): (&UnitScore, &UnitScore)| {
            a.unit == b.unit && (a.weight / b.weight / scale - 1.0).abs() < 1e-9
        };
        own.len() == other.len() && own.iter().zip(other).all(is_alike)
    }

    /// A difference or a slope for each unit. `coefficients` is told which parts a unit has.
    pub fn within_units(
        parts: &[Self],
        coefficients: impl Fn(&[usize]) -> Option<Vec<f64>>,
    ) -> Option<Self> {
        let combined = |means: Vec<Option<[&Mean; 2]>>| combine(&means, &coefficients).map(Rc::new);
        let graded = combined(
            parts.iter().map(|part| part.graded.as_deref().map(|mean| [mean; 2])).collect(),
        );
        let end = |end: usize| match parts.iter().all(Self::is_complete) {
            true => graded.clone(),
            false => combined(
                parts.iter().map(|part| Some([&*part.ends[end], &*part.ends[1 - end]])).collect(),
            ),
        };
        let is_nearly_complete = parts.iter().all(|part| part.is_nearly_complete);
        Some(Self { ends: [end(0)?, end(1)?], graded, is_nearly_complete })
    }
}

/// Each part has a mean for where its coefficient is positive, and one for where it is negative.
fn combine(
    parts: &[Option<[&Mean; 2]>],
    coefficients: impl Fn(&[usize]) -> Option<Vec<f64>>,
) -> Option<Mean> {
    let (mut scores, mut span) = (Vec::new(), 0.0);
    for (part, means) in parts.iter().enumerate() {
        let Some([added, taken]) = means else { continue };
        span = added.fitted.span();
        scores.extend(
            added.units.iter().zip(&taken.units).map(|(added, taken)| (part, added, taken)),
        );
    }
    scores.sort_by_key(|(_, added, _)| added.unit);
    let (mut units, mut limit) = (Vec::new(), 0.0_f64);
    let (mut met, mut known) = (Vec::new(), FxHashMap::<Vec<usize>, _>::default());
    for own in scores.chunk_by(|a, b| a.1.unit == b.1.unit) {
        met.clear();
        met.extend(own.iter().map(|(part, ..)| *part));
        if !known.contains_key(&met) {
            known.insert(met.clone(), coefficients(&met));
        }
        let Some(coefficients) = &known[&met] else { continue };
        let mut sum = UnitScore { unit: own[0].1.unit, score: 0.0, weight: 0.0 };
        for (coefficient, (_, added, taken)) in coefficients.iter().zip(own) {
            sum.score += coefficient * if *coefficient > 0.0 { added.score } else { taken.score };
            sum.weight += added.weight / own.len() as f64;
        }
        limit = limit
            .max(span * coefficients.iter().map(|coefficient| coefficient.max(0.0)).sum::<f64>());
        units.push(sum);
    }
    Mean::of(units, (-limit, limit), Vec::new())
}

/// Independent means, each with its coefficient.
pub struct Sum(pub Vec<(f64, Filled)>);

impl Sum {
    pub fn of(only: Filled) -> Self {
        Self(vec![(1.0, only)])
    }

    pub fn is_complete(&self) -> bool {
        self.0.iter().all(|(_, filled)| filled.is_complete())
    }

    /// With the filling that makes the sum least, at 0, or greatest, at 1.
    pub fn at_end(&self, end: usize) -> Vec<(f64, &Mean)> {
        let means = self.0.iter().map(|(coefficient, filled)| {
            (*coefficient, &*filled.ends[if *coefficient > 0.0 { end } else { 1 - end }])
        });
        means.collect()
    }

    pub fn graded(&self) -> Option<Vec<Term>> {
        let term = |(coefficient, filled): &(f64, Filled)| {
            Some((
                *coefficient,
                filled.graded.as_ref().filter(|_| filled.is_nearly_complete)?.summary(),
            ))
        };
        self.0.iter().map(term).collect()
    }

    pub fn measure(&self, method: Interval) -> Measured {
        // The other methods know nothing of what a judge's sample leaves open.
        let is_corrected = self.0.iter().any(|(_, filled)| !filled.ends[0].corrections.is_empty());
        let method = if is_corrected { Interval::MidP } else { method };
        let estimate = |end| match (method, self.at_end(end)) {
            (Interval::T, means) => stats::t_interval(&terms(&means)),
            (_, means) => {
                let each = means
                    .iter()
                    .map(|(coefficient, mean)| Some((*coefficient, mean.estimate(method)?)));
                Some(stats::mover(&each.collect::<Option<Vec<_>>>()?))
            }
        };
        let lowest = estimate(0);
        let highest = if self.is_complete() { lowest } else { estimate(1) };
        let graded = self.graded();
        let value = graded.as_deref().map(value_of);
        let variance =
            |(coefficient, summary): &Term| Some((coefficient * summary.standard_error()?).powi(2));
        Measured {
            value,
            bounds: [0, 1].map(|end| value_of(&terms(&self.at_end(end)))).into(),
            interval: lowest.zip(highest).map(|(Estimate { low, .. }, Estimate { high, .. })| {
                (low.min(value.unwrap_or(low)), high.max(value.unwrap_or(high)))
            }),
            standard_error: graded
                .and_then(|terms| terms.iter().map(variance).sum::<Option<f64>>())
                .map(f64::sqrt),
            method,
        }
    }
}

pub fn terms(means: &[(f64, &Mean)]) -> Vec<Term> {
    means.iter().map(|(coefficient, mean)| (*coefficient, mean.summary())).collect()
}

fn value_of(terms: &[Term]) -> f64 {
    terms.iter().map(|(coefficient, summary)| coefficient * summary.mean).sum()
}
