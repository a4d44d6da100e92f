//! Exact rates, from every sample that a population could give.

use statrs::function::factorial::ln_factorial;
use stats::{Estimate, Summary};

use crate::{RANGE, cell, holds, print_header, print_row};

const WHOLES: [f64; 3] = [0.0, 1.0, 2.0];
const THIRDS: [f64; 4] = [0.0, 2.0 / 3.0, 4.0 / 3.0, 2.0];

/// How many have each score: of a sample, or of a population's equal parts.
type Counts = Vec<usize>;
type Method = fn(&[f64]) -> Option<Estimate>;

const MID_P: Method = |scores| Summary::of(scores, RANGE).map(stats::mid_p_interval);
const BOUNDED: Method = |scores| Summary::of(scores, RANGE).map(stats::bounded_interval);
const T: Method = |scores| stats::t_interval(&[(1.0, Summary::of(scores, RANGE)?)]);
const BOOTSTRAP: Method =
    |scores| stats::bootstrap_interval(&Vec::from_iter(scores.iter().map(|&score| (score, 1.0))));

/// The scores that there are, and into how many parts their populations are divided.
#[derive(Clone, Copy)]
struct Scale(&'static [f64], usize);

pub fn print() {
    let (wholes, thirds) = (Scale(&WHOLES, 20), Scale(&THIRDS, 10));
    print_header("Coverage of the 95% interval", &["n = 5", "10", "30"]);
    for (name, scale, method) in [
        ("`mid-p`", wholes, MID_P),
        ("`mid-p`, thirds", thirds, MID_P),
        ("`bounded`", wholes, BOUNDED),
        ("`t`", wholes, T),
        ("`bootstrap`", wholes, BOOTSTRAP),
    ] {
        print_row(name, [5, 10, 30].map(|size| cell(&scale.coverage(method, size), f64::min)));
    }
    let sizes = [(10, 10), (10, 13), (30, 30), (5, 60), (10, 60)];
    print_header(
        "False positives at 5%",
        &["10 and 10", "10 and 13", "30 and 30", "5 and 60", "10 and 60"],
    );
    for (name, scale) in [("Scores 0, 1, 2", wholes), ("Thirds", thirds)] {
        print_row(name, sizes.map(|sizes| cell(&scale.false_positives(sizes), f64::max)));
    }
}

impl Scale {
    fn populations(self) -> Vec<Counts> {
        let mut populations = splits(self.1, self.0.len());
        populations.retain(|parts| !parts.contains(&self.1));
        populations
    }

    fn scores(self, counts: &Counts) -> Vec<f64> {
        self.0.iter().zip(counts).flat_map(|(&score, &count)| vec![score; count]).collect()
    }

    fn mean(self, counts: &Counts) -> f64 {
        stats::mean(&self.scores(counts)).unwrap_or_default()
    }

    /// Each sample of this size, with its interval.
    fn samples(self, method: Method, size: usize) -> Vec<(Counts, Option<Estimate>)> {
        let with_interval = |counts: Counts| {
            let interval = method(&self.scores(&counts));
            (counts, interval)
        };
        splits(size, self.0.len()).into_iter().map(with_interval).collect()
    }

    /// For each population.
    fn coverage(self, method: Method, size: usize) -> Vec<f64> {
        let samples = self.samples(method, size);
        let of_population = |population: &Counts| {
            let truth = self.mean(population);
            let covering = samples.iter().filter(|(_, interval)| holds(*interval, truth));
            covering.map(|(sample, _)| chance(sample, population)).sum()
        };
        self.populations().iter().map(of_population).collect()
    }

    /// For each two populations with one mean. p is below 5% just where the interval leaves out 0.
    fn false_positives(self, sizes: (usize, usize)) -> Vec<f64> {
        let [firsts, seconds] = [sizes.0, sizes.1].map(|size| self.samples(MID_P, size));
        let populations = self.populations();
        let chances = |samples: &[(Counts, _)]| -> Vec<Vec<f64>> {
            let of_sample =
                |sample| populations.iter().map(|parts| chance(sample, parts)).collect();
            samples.iter().map(|(sample, _)| of_sample(sample)).collect()
        };
        let (first_chances, second_chances) = (chances(&firsts), chances(&seconds));
        let means = Vec::from_iter(populations.iter().map(|parts| self.mean(parts)));
        let pairs = (0..means.len()).flat_map(|a| (0..means.len()).map(move |b| (a, b)));
        let pairs = Vec::from_iter(pairs.filter(|&(a, b)| (means[a] - means[b]).abs() < 1e-9));
        let mut rates = vec![0.0; pairs.len()];
        for ((_, first), first_chances) in firsts.iter().zip(&first_chances) {
            let mut rejected = vec![0.0; populations.len()];
            for ((_, second), chances) in seconds.iter().zip(&second_chances) {
                let difference =
                    first.zip(*second).map(|(a, b)| stats::mover(&[(1.0, a), (-1.0, b)]));
                if !holds(difference, 0.0) {
                    rejected.iter_mut().zip(chances).for_each(|(sum, chance)| *sum += chance);
                }
            }
            for (rate, &(a, b)) in rates.iter_mut().zip(&pairs) {
                *rate += first_chances[a] * rejected[b];
            }
        }
        rates
    }
}

/// Every way to divide `total` among so many scores.
fn splits(total: usize, scores: usize) -> Vec<Counts> {
    if scores == 1 {
        return vec![vec![total]];
    }
    let beginning_with = |first| {
        splits(total - first, scores - 1).into_iter().map(move |rest| [vec![first], rest].concat())
    };
    (0..=total).flat_map(beginning_with).collect()
}

fn chance(sample: &Counts, population: &Counts) -> f64 {
    let (size, parts) = (sample.iter().sum::<usize>(), population.iter().sum::<usize>());
    let drawn = sample.iter().zip(population).filter(|(count, _)| **count > 0);
    let logs = drawn.map(|(&count, &share)| {
        count as f64 * (share as f64 / parts as f64).ln() - ln_factorial(count as u64)
    });
    (ln_factorial(size as u64) + logs.sum::<f64>()).exp()
}
