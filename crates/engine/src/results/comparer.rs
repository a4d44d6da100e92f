//! Makes each kind of comparison.

use quiz::{Level, Unit};
use rustc_hash::FxHashSet;
use stats::Precision;

use super::asked::Asked;
use super::cohort::{Cohort, distinct};
use super::comparison::correct;
use super::grounds::{Grounds, Step};
use super::means::{Filled, Sum, terms};
use super::mix::Mix;
use super::pairing::{BY_PROBLEM, BY_REPLAY, BY_SEED, Difference, Sides};
use super::sample::{Entry, Sample};
use super::{Comparison, Contrast, Results};
use crate::model::WAVE;
use crate::work::stop_if_abandoned;

/// Each method gives `None` if a side has no answers, or none to a question that the other met.
#[derive(Clone, Copy)]
pub struct Comparer<'a> {
    pub results: &'a Results,
    /// A figure needs only the intervals, and p is the costly part.
    pub with_tests: bool,
}

impl Comparer<'_> {
    /// The samples are the cohorts' at that level.
    pub fn populations(
        self,
        cohorts: [&Cohort; 2],
        samples: [&Sample; 2],
        level: &str,
    ) -> Option<Comparison> {
        let mix = Mix::of(samples, self.results.view.shared_questions);
        let sides = self
            .paired_populations(samples, &mix)
            .unwrap_or_else(|| Sides { samples: mix.applied(samples), is_paired: false });
        let labels = cohorts.map(Cohort::label);
        let grounds = Grounds::of_populations(&labels, samples, &sides, &mix);
        let same_questions = match self.results.study.definition.unit {
            Unit::Respondent if sides.is_paired => true,
            _ => grounds.dropped == 0 && samples[0].questions() == samples[1].questions(),
        };
        let base = Comparison { same_questions, ..about(cohorts, level, None, grounds) };
        self.of_sides(base, &sides)
    }

    fn paired_populations<'a>(self, samples: [&Sample<'a>; 2], mix: &Mix) -> Option<Sides<'a>> {
        if self.results.study.definition.unit == Unit::Question {
            return Sides::matched(samples, BY_PROBLEM, |entry| mix.place(entry));
        }
        let place = |entry: &Entry<'a>| (&entry.attempt.form, mix.place(entry));
        let has_any =
            |sample: &&Sample, is_so: fn(&Entry) -> bool| sample.entries.iter().any(is_so);
        if samples.iter().any(|sample| has_any(sample, |entry| entry.brief.is_of_replay)) {
            Sides::matched(samples, BY_REPLAY, place)
        } else if samples.iter().all(|sample| has_any(sample, |entry| entry.brief.is_of_model)) {
            Sides::matched(samples, BY_SEED, place)
        } else {
            None
        }
    }

    pub fn conditions(
        self,
        cohort: &Cohort,
        condition: &str,
        values: [&str; 2],
        level: &str,
    ) -> Option<Comparison> {
        let [a, b] = cohort.sides(condition, values).map(|side| side.at(&[level]));
        let names = values.map(|value| format!("{condition} = {value}"));
        let grounds = Grounds::of([(&names[0], &a), (&names[1], &b)]);
        let definition = &self.results.study.definition;
        let paired = match definition.unit {
            Unit::Question => Sides::matched([&a, &b], BY_PROBLEM, |_| ()),
            Unit::Respondent if definition.paired_conditions => {
                Sides::matched([&a, &b], BY_SEED, |entry| &entry.asked.name)
            }
            Unit::Respondent => None,
        };
        let [first, second] = names;
        let base = Comparison {
            same_questions: a.questions() == b.questions(),
            ..about([cohort; 2], level, Some(Contrast::Conditions(first, second)), grounds)
        };
        let on_one_mix = || Sides {
            samples: Mix::of_levels([&a, &b], condition).applied([&a, &b]),
            is_paired: false,
        };
        self.of_sides(base, &paired.unwrap_or_else(on_one_mix))
    }

    /// The first wave minus the second, on those who took both.
    pub fn waves(self, cohort: &Cohort, waves: [&str; 2], level: &str) -> Option<Comparison> {
        let [a, b] = waves.map(|wave| {
            cohort
                .those(cohort.name.clone(), |attempt| attempt.wave.as_deref() == Some(wave))
                .at(&[level])
        });
        let [first, second] = waves.map(|wave| format!("{WAVE} = {wave}"));
        let grounds = Grounds::of([(&first, &a), (&second, &b)]);
        let base = Comparison {
            same_questions: a.questions() == b.questions(),
            ..about([cohort; 2], level, Some(Contrast::Conditions(first, second)), grounds)
        };
        let paired = Sides::matched([&a, &b], |entry| Some(entry.unit), |entry| entry.asked.step());
        self.of_sides(base, &paired.unwrap_or_else(|| Sides::within([&a, &b])))
    }

    pub fn levels(self, cohort: &Cohort, a: &[String], b: &[String]) -> Option<Comparison> {
        let (first, second) = (cohort.at(a), cohort.at(b));
        let (a, b) = (a.join("+"), b.join("+"));
        let grounds =
            Grounds::of([(&format!("level {a}"), &first), (&format!("level {b}"), &second)]);
        let base = about([cohort; 2], &format!("{a} − {b}"), Some(Contrast::Levels(a, b)), grounds);
        self.of_sides(base, &Sides::within([&first, &second]))
    }

    /// Each of the two levels has its own common mix.
    pub fn gaps(self, cohorts: [&Cohort; 2], a: &[String], b: &[String]) -> Option<Comparison> {
        let whole = cohorts.map(|cohort| [cohort.at(a), cohort.at(b)]);
        let [own, other] = whole.each_ref().map(|samples| Sides::within(samples.each_ref()));
        let at = |level: usize| [&own.samples[level], &other.samples[level]];
        let mixes = [0, 1].map(|level| Mix::of(at(level), self.results.view.shared_questions));
        let [[own_a, other_a], [own_b, other_b]] =
            [0, 1].map(|level| mixes[level].applied(at(level)));
        let sides = [
            Sides { samples: [own_a, own_b], is_paired: own.is_paired },
            Sides { samples: [other_a, other_b], is_paired: other.is_paired },
        ];
        let gaps = [sides[0].difference(1.0)?, sides[1].difference(-1.0)?];
        let [n_a, n_b] = [0, 1].map(|side| {
            gaps[side].sizes[0] + if sides[side].is_paired { 0 } else { gaps[side].sizes[1] }
        });
        let means = gaps.each_ref().map(|gap| Some(gap.means[0]? - gap.means[1]?));
        let (a, b) = (a.join("+"), b.join("+"));
        let grounds = Grounds::of_gaps(&cohorts.map(Cohort::label), [&a, &b], &whole, &mixes);
        let base = Comparison {
            n_a,
            n_b,
            means,
            same_questions: grounds.dropped == 0,
            ..about(cohorts, &format!("{a} − {b}"), Some(Contrast::Gaps(a, b)), grounds)
        };
        Some(self.finish(base, &Sum(gaps.into_iter().flat_map(|gap| gap.terms).collect())))
    }

    /// Over all levels, with each track's own slope and the steps that are clear by themselves.
    pub fn slope(self, cohort: &Cohort) -> Option<Comparison> {
        let whole = cohort.at(&numbered_steps(cohort));
        let mut slope = self.slope_along(cohort, &whole, None)?;
        let estimator = Self { with_tests: false, ..self };
        for track in estimator.slopes_of_tracks(cohort, &whole) {
            slope
                .grounds
                .track_slopes
                .extend(track.difference.value.map(|value| (track.level, value)));
        }
        let mut steps = self.steps(cohort);
        correct(&mut steps);
        let clear = |step: Comparison| {
            let (to, from) = step.contrast.as_ref()?.sides()?;
            Some(Step { from: from.to_owned(), to: to.to_owned(), direction: step.direction()? })
        };
        slope.grounds.clear_steps = steps.into_iter().filter_map(clear).collect();
        Some(slope)
    }

    /// Each numbered level against the one before.
    pub fn steps(self, cohort: &Cohort) -> Vec<Comparison> {
        let steps = numbered_steps(cohort);
        steps.windows(2).filter_map(|pair| self.levels(cohort, &pair[1..], &pair[..1])).collect()
    }

    pub fn track_slopes(self, cohort: &Cohort) -> Vec<Comparison> {
        self.slopes_of_tracks(cohort, &cohort.at(&numbered_steps(cohort)))
    }

    /// `whole` is its sample at all the numbered levels, here and below.
    fn slopes_of_tracks(self, cohort: &Cohort, whole: &Sample) -> Vec<Comparison> {
        let tracked =
            cohort.levels().into_iter().filter(|(level, _)| Level::pool_of(level).is_some());
        let tracks = distinct(tracked.filter_map(|(level, _)| level.chars().last()));
        let slopes = tracks.iter().filter(|_| tracks.len() > 1);
        slopes.filter_map(|&track| self.slope_along(cohort, whole, Some(track))).collect()
    }

    /// One slope for each respondent who has answers at two numbered levels, and on the track if there is one.
    fn slope_along(
        self,
        cohort: &Cohort,
        whole: &Sample,
        track: Option<char>,
    ) -> Option<Comparison> {
        let has_tracks = |asked: &Asked| Level::pool_of(&asked.level).is_some();
        let is_on_track = |asked: &Asked| track.is_none_or(|track| asked.level.ends_with(track));
        let takers = track.map(|_| {
            let (answers, _) = cohort.answers_to(|asked| has_tracks(asked) && is_on_track(asked));
            let counted = answers.filter(|(_, brief)| brief.is_entry(cohort.counting));
            FxHashSet::from_iter(counted.map(|(_, brief)| brief.unit))
        });
        let (mut numbers, mut parts) = (Vec::new(), Vec::new());
        for step in numbered_steps(cohort) {
            let mut sample = cohort.at_questions(|asked| {
                asked.step() == step && (!has_tracks(asked) || is_on_track(asked))
            });
            if let Some(takers) = &takers {
                sample = sample.of_units(|unit| takers.contains(&unit));
            }
            if let Some(part) = sample.filled() {
                numbers.push(Level::number(&step)? as f64);
                parts.push(part);
            }
        }
        // A judge's correction holds for a level's mean, and for no one respondent.
        let is_paired = !whole.is_corrected();
        let sum = match is_paired {
            true => Sum::of(Filled::within_units(&parts, |met| {
                stats::slope_coefficients(&Vec::from_iter(met.iter().map(|&part| numbers[part])))
            })?),
            false => Sum(stats::slope_coefficients(&numbers)?.into_iter().zip(parts).collect()),
        };
        let size = sum.0.iter().map(|(_, filled)| filled.size()).max()?;
        let level = track.map_or(Level::ALL.to_owned(), |track| format!("track {track}"));
        let grounds = Grounds::of([(&cohort.label(), whole)]);
        let base = about([cohort; 2], &level, Some(Contrast::Slope), grounds);
        Some(self.finish(Comparison { n_a: size, n_b: size, is_paired, ..base }, &sum))
    }

    fn of_sides(self, base: Comparison, sides: &Sides) -> Option<Comparison> {
        let Difference { terms, means, sizes: [n_a, n_b] } = sides.difference(1.0)?;
        let base = Comparison { n_a, n_b, means, is_paired: sides.is_paired, ..base };
        Some(self.finish(base, &Sum(terms)))
    }

    fn finish(self, base: Comparison, sum: &Sum) -> Comparison {
        stop_if_abandoned();
        let difference = sum.measure(self.results.view.interval);
        let p_at = |end| match (base.is_paired, sum.at_end(end)) {
            (true, pairs) => {
                stats::sign_flip_p(&Vec::from_iter(pairs[0].1.units.iter().map(|unit| unit.score)))
            }
            (false, means) => Some(stats::contrast_p(&terms(&means))),
        };
        // Of the filling that is least favourable to a difference.
        let p = match difference.bounds {
            _ if !self.with_tests => None,
            (least, _) if least > 0.0 || sum.is_complete() => p_at(0),
            (_, most) if most < 0.0 => p_at(1),
            _ => Some(1.0),
        };
        let graded = sum.graded();
        let precision = graded.as_deref().and_then(|graded| match graded {
            [(_, pairs)] => Precision::of_pairs(*pairs),
            _ => Precision::of(graded),
        });
        let (p_welch, hedges_g) = match graded.as_deref().filter(|_| sum.is_complete()) {
            Some([(_, pairs)]) => (None, stats::hedges_g_paired(*pairs)),
            Some(both @ [(_, a), (_, b)]) if base.contrast != Some(Contrast::Slope) => {
                (stats::welch_p(both), stats::hedges_g(*a, *b))
            }
            _ => (None, None),
        };
        Comparison { difference, p, p_welch, hedges_g, precision, ..base }
    }
}

fn about(
    [a, b]: [&Cohort; 2],
    level: &str,
    contrast: Option<Contrast>,
    grounds: Grounds,
) -> Comparison {
    Comparison {
        split: a.split.clone(),
        level: level.to_owned(),
        population_a: a.name.clone(),
        population_b: b.name.clone(),
        labels: [a.label(), b.label()],
        contrast,
        grounds,
        ..Comparison::default()
    }
}

fn numbered_steps(cohort: &Cohort) -> Vec<String> {
    let numbered = cohort.levels().into_iter().filter(|(level, _)| level.parse::<u64>().is_ok());
    numbered.map(|(level, _)| level.to_owned()).collect()
}
