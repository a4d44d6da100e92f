//! Rates that cannot be enumerated, from seeded samples.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stats::{ALPHA, Block, Correction, Judged, Summary};

use crate::{RANGE, cell, holds, print_header, print_row};

const POPULATIONS: u64 = 40;
const SAMPLES: usize = 1000;
/// A sample this large stands for its population.
const EVERYONE: usize = 200_000;

/// Respondents of random ability, at five levels of random difficulty. Level 4 is scored in thirds.
struct Population {
    random: ChaCha8Rng,
    /// Of earning each part of a score, for someone of middling ability.
    chances: [f64; 5],
    /// How much ability matters.
    spread: f64,
    /// How often a score is all or nothing.
    starkness: f64,
    /// How often a judge or a grader gives the true score.
    exactness: f64,
}

/// Whether one sample of a size came out as it should, or `None` if it gave no estimate.
type Trial = fn(&mut Population, usize, f64) -> Option<bool>;
type Truth = fn(&mut Population) -> f64;

pub fn print() {
    print_header("Simulated", &["n", "Smallest", "Middle", "Largest"]);
    let rows: [(&str, [usize; 3], Truth, Trial); 5] = [
        ("Coverage of a slope", [5, 10, 60], true_slope, covers_slope),
        (
            "Coverage of a mean, with n of 60 judged answers graded",
            [10, 15, 30],
            true_mean,
            covers_mean,
        ),
        ("Coverage of H, on three forms", [60, 120, 300], true_h, covers_h),
        ("Coverage of r", [20, 60, 200], true_r, covers_r),
        ("Coverage of α within questions", [15, 30, 100], true_alpha, covers_alpha),
    ];
    for (name, sizes, truth, trial) in rows {
        print_rates(name, sizes, truth, trial, f64::min);
    }
    print_rates("False positives of a slope", [10, 13, 60], flatten, finds_slope, f64::max);
}

fn print_rates(
    name: &str,
    sizes: [usize; 3],
    truth: Truth,
    trial: Trial,
    worse: fn(f64, f64) -> f64,
) {
    let mut rates = [vec![], vec![], vec![]];
    for mut population in (0..POPULATIONS).map(Population::new) {
        let truth = truth(&mut population);
        for (rates, size) in rates.iter_mut().zip(sizes) {
            let outcomes = (0..SAMPLES).filter_map(|_| trial(&mut population, size, truth));
            let outcomes = Vec::from_iter(outcomes.map(f64::from));
            // A rate from a few samples would be mostly noise.
            rates.extend(stats::mean(&outcomes).filter(|_| 2 * outcomes.len() > SAMPLES));
        }
    }
    let sizes = sizes.map(|size| size.to_string()).join(", ");
    print_row(name, [sizes].into_iter().chain(rates.map(|rates| cell(&rates, worse))));
}

impl Population {
    fn new(seed: u64) -> Self {
        let random = ChaCha8Rng::seed_from_u64(seed);
        let mut new =
            Self { random, chances: [0.0; 5], spread: 0.0, starkness: 0.0, exactness: 0.0 };
        let lowest = 0.1 + 0.75 * new.uniform();
        new.chances = [(); 5].map(|()| lowest + (0.98 - lowest) * new.uniform());
        (new.spread, new.starkness) = (new.uniform(), new.uniform());
        new.exactness = 0.4 + 0.55 * new.uniform();
        new
    }

    fn uniform(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / 2_f64.powi(32)
    }

    fn score(&mut self, chance: f64, parts: u32) -> f64 {
        let parts = if self.uniform() < self.starkness { 1 } else { parts };
        2.0 * (0..parts).filter(|_| self.uniform() < chance).count() as f64 / f64::from(parts)
    }

    fn respondent(&mut self) -> [f64; 5] {
        let ability = self.spread * (2.0 * self.uniform() - 1.0);
        [0, 1, 2, 3, 4].map(|level| {
            let usual = self.chances[level];
            let chance = usual + ability * usual.min(1.0 - usual);
            self.score(chance, if level == 3 { 3 } else { 2 })
        })
    }

    fn slopes(&mut self, size: usize) -> Vec<f64> {
        let slope =
            |scores: [f64; 5]| (2.0 * (scores[4] - scores[0]) + scores[3] - scores[1]) / 10.0;
        (0..size).map(|_| slope(self.respondent())).collect()
    }

    fn block(&mut self, size: usize) -> Block {
        let rows = Vec::from_iter((0..size).map(|_| self.respondent()));
        (0..5).map(|level| rows.iter().map(|row| row[level]).collect()).collect()
    }

    /// Its mistakes are generous.
    fn reading_of(&mut self, score: f64) -> f64 {
        if self.uniform() < self.exactness { score } else { self.score(0.8, 2) }
    }

    fn r(&mut self, size: usize) -> Option<stats::Estimate> {
        let pair = |scores: [f64; 5]| (scores[0], scores[1..].iter().sum::<f64>() / 4.0);
        stats::discrimination(&Vec::from_iter((0..size).map(|_| pair(self.respondent()))))
    }

    fn alpha(&mut self, size: usize) -> Option<stats::Estimate> {
        let mut questions = vec![Vec::new(); 5];
        for answer in 0..size {
            let score = self.respondent()[answer % 5];
            questions[answer % 5].push(vec![self.reading_of(score), self.reading_of(score)]);
        }
        stats::alpha_within(&questions, 2.0).ok()
    }
}

fn true_slope(population: &mut Population) -> f64 {
    stats::mean(&population.slopes(EVERYONE)).unwrap_or_default()
}

fn covers_slope(population: &mut Population, size: usize, truth: f64) -> Option<bool> {
    let slopes = Summary::of(&population.slopes(size), (-0.6, 0.6));
    Some(holds(slopes.map(stats::mid_p_interval), truth))
}

fn flatten(population: &mut Population) -> f64 {
    population.chances = [population.chances[0]; 5];
    0.0
}

fn finds_slope(population: &mut Population, size: usize, _: f64) -> Option<bool> {
    Some(stats::sign_flip_p(&population.slopes(size))? < ALPHA)
}

fn true_mean(population: &mut Population) -> f64 {
    2.0 * population.chances[0]
}

fn covers_mean(population: &mut Population, sampled: usize, truth: f64) -> Option<bool> {
    let answer = |place| {
        let score = population.respondent()[0];
        let people = (place < sampled).then_some(score);
        Judged { judge: population.reading_of(score), people, share: 1.0 / 60.0 }
    };
    let answers = Vec::from_iter((0..60).map(answer));
    let correction = Correction::fit(&answers, RANGE)?;
    let fitted = Vec::from_iter(answers.iter().map(|answer| correction.score(answer.judge)));
    let corrected = Correction::widen(Summary::of(&fitted, RANGE)?, &[correction]);
    Some(holds(Some(stats::mid_p_interval(corrected)), truth))
}

fn true_h(population: &mut Population) -> f64 {
    stats::loevinger(&[population.block(EVERYONE)], 2.0).map_or(0.0, |found| found.value)
}

fn covers_h(population: &mut Population, size: usize, truth: f64) -> Option<bool> {
    let blocks = [(); 3].map(|()| population.block(size / 3));
    Some(holds(Some(stats::loevinger(&blocks, 2.0)?), truth))
}

fn true_r(population: &mut Population) -> f64 {
    population.r(EVERYONE).map_or(0.0, |found| found.value)
}

fn covers_r(population: &mut Population, size: usize, truth: f64) -> Option<bool> {
    Some(holds(Some(population.r(size)?), truth))
}

fn true_alpha(population: &mut Population) -> f64 {
    population.alpha(EVERYONE).map_or(0.0, |found| found.value)
}

fn covers_alpha(population: &mut Population, size: usize, truth: f64) -> Option<bool> {
    Some(holds(Some(population.alpha(size)?), truth))
}
