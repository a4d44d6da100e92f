//! What a comparison rests on, which its sentence must not hide.

use std::collections::BTreeMap;

use quiz::analysis::Direction;
use stats::{Precision, Range, Summary};

use super::cohort::distinct;
use super::mix::Mix;
use super::pairing::Sides;
use super::sample::{Sample, Totals};

/// A text is mentioned if more than one in so many of a side's answers have it.
const MOST_SHARED: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Grounds {
    /// How many named questions it is on, and at which levels with their tracks pooled.
    pub questions: usize,
    pub steps: Vec<String>,
    /// Questions that only one side met, or met in that wording or condition.
    pub dropped: usize,
    /// A table did not name its questions, so whole levels are compared.
    pub has_unnamed: bool,
    /// The means are not the plain ones.
    pub is_reweighted: bool,
    /// The questions on which a is clearly higher, and clearly lower.
    pub higher: Vec<String>,
    pub lower: Vec<String>,
    pub sides: Vec<SideGrounds>,
    /// Of a slope: each track's own, and the steps that are clear by themselves.
    pub track_slopes: Vec<(String, f64)>,
    pub clear_steps: Vec<Step>,
    pub is_provisional: bool,
    /// Answers on any side whose score is a model judge's, and those of them that count as ungraded.
    pub judged: usize,
    pub unsampled: usize,
}

#[derive(Debug, Clone)]
pub struct SideGrounds {
    pub name: String,
    /// Respondents who left or failed before one of its questions.
    pub lost: usize,
    /// How many of its answers have one text, and of how many, if that is a large share.
    pub shared_text: Option<(usize, usize)>,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub from: String,
    pub to: String,
    pub direction: Direction,
}

impl Grounds {
    pub(super) fn of<const N: usize>(sides: [(&String, &Sample); N]) -> Self {
        let samples = sides.map(|(_, sample)| sample);
        let side = |(name, sample): (&String, &Sample)| {
            let (same, all) = (sample.commonest_text(), sample.entries.len());
            let shared_text = (same > 1 && same * MOST_SHARED > all).then_some((same, all));
            SideGrounds { name: name.clone(), lost: sample.tally.lost, shared_text }
        };
        Self {
            sides: sides.map(side).into(),
            is_provisional: samples.iter().any(|sample| sample.tally.is_provisional()),
            judged: samples.iter().map(|sample| sample.tally.judged).sum(),
            unsampled: samples.iter().map(|sample| sample.tally.unsampled).sum(),
            ..Self::default()
        }
        .on(&samples)
    }

    /// Counts the questions of these, which may be fewer than the sides met.
    fn on(self, samples: &[&Sample]) -> Self {
        let met = BTreeMap::from_iter(samples.iter().flat_map(|sample| sample.totals()));
        let asked = || met.values().map(|(asked, _)| asked);
        let mut steps = Vec::from_iter(asked().map(|asked| asked.step().to_owned()));
        steps.dedup();
        let is_named = asked().any(|asked| !asked.is_unnamed);
        let questions = distinct(asked().map(|asked| (&asked.level, &asked.name))).len();
        Self { questions: if is_named { questions } else { 0 }, steps, ..self }
    }

    pub(super) fn of_populations(
        labels: &[String; 2],
        whole: [&Sample; 2],
        used: &Sides,
        mix: &Mix,
    ) -> Self {
        let mut grounds = Self::of([(&labels[0], whole[0]), (&labels[1], whole[1])])
            .on(&used.samples.each_ref())
            .mixed(&[mix]);
        grounds.is_reweighted |= used.is_paired
            && (0..2).any(|side| used.samples[side].entries.len() < whole[side].entries.len());
        let mut by_name = BTreeMap::<&String, [Totals; 2]>::new();
        for question in mix.shared().filter(|_| grounds.questions > 1) {
            let sides = by_name.entry(&question.asked.name).or_default();
            (0..2).for_each(|side| sides[side].add(question.sides[side]));
        }
        for (name, sides) in by_name {
            match plain_direction(sides, whole[0].range) {
                Some(Direction::Higher) => grounds.higher.push(name.clone()),
                Some(Direction::Lower) => grounds.lower.push(name.clone()),
                None => {}
            }
        }
        grounds
    }

    /// `whole` is by population, and then by level.
    pub(super) fn of_gaps(
        labels: &[String; 2],
        levels: [&String; 2],
        whole: &[[Sample; 2]; 2],
        mixes: &[Mix; 2],
    ) -> Self {
        let places = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let names =
            places.map(|(side, level)| format!("{} at level {}", labels[side], levels[level]));
        let sides = [0, 1, 2, 3].map(|index| (&names[index], &whole[index / 2][index % 2]));
        let shared = mixes.iter().flat_map(Mix::shared).map(|question| &question.asked.name);
        let grounds = Self::of(sides);
        Self { questions: distinct(shared).len().min(grounds.questions), ..grounds }
            .mixed(&mixes.each_ref())
    }

    fn mixed(self, mixes: &[&Mix]) -> Self {
        let questions = || mixes.iter().flat_map(|mix| &mix.questions);
        let dropped = questions().filter(|question| question.weight == 0.0).count();
        let is_uneven = |mix: &&Mix| {
            let ratios = mix.shared().map(|question| question.sides[0].met / question.sides[1].met);
            Vec::from_iter(ratios).windows(2).any(|pair| (pair[0] - pair[1]).abs() > 1e-9)
        };
        let has_unnamed = mixes.iter().any(|mix| mix.has_unnamed);
        Self {
            questions: if has_unnamed { 0 } else { self.questions },
            dropped,
            has_unnamed,
            is_reweighted: dropped > 0 || mixes.iter().any(is_uneven),
            ..self
        }
    }
}

/// By two standard errors, with no correction. It only describes.
fn plain_direction(sides: [Totals; 2], range: Range) -> Option<Direction> {
    let [a, b] = sides.map(|totals| {
        // A question that is partly graded may yet go either way.
        let mean = totals.mean().filter(|_| totals.scored >= 0.9 * totals.met)?;
        let variance = (totals.squares / totals.scored - mean * mean).max(0.0);
        Some(Summary { mean, variance, size: totals.scored, range })
    });
    let (a, b) = a.zip(b)?;
    let error = Precision::of(&[(1.0, a), (-1.0, b)])?.error;
    let direction = if a.mean > b.mean { Direction::Higher } else { Direction::Lower };
    ((a.mean - b.mean).abs() > 2.0 * error).then_some(direction)
}
