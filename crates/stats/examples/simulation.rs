//! Prints the intervals' coverage and the tests' false-positive rates, on simulated scores of 0, 1 and 2.
//!
//!     cargo run --release -p stats --example simulation

use std::collections::HashMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use stats::Estimate;

const SAMPLES: u32 = 2000;
const RANGE: (f64, f64) = (0.0, 2.0);
const SIZES: [(usize, usize); 4] = [(5, 5), (10, 10), (30, 30), (10, 60)];

/// How many tenths of a population, or how many of a sample, score 0, 1 and 2.
type Counts = [usize; 3];

fn main() {
    let populations: Vec<Counts> = (0..=10)
        .flat_map(|zeros| (0..=10 - zeros).map(move |ones| [zeros, ones, 10 - zeros - ones]))
        .filter(|tenths| !tenths.contains(&10))
        .collect();
    let alike: Vec<_> = populations.iter().map(|&population| (population, population)).collect();
    let unlike: Vec<_> = populations
        .iter()
        .flat_map(|&a| populations.iter().map(move |&b| (a, b)))
        .filter(|(a, b)| a != b && mean(a) == mean(b))
        .collect();
    let reversed: Vec<_> = populations
        .iter()
        .map(|&[zeros, ones, twos]| ([zeros, ones, twos], [twos, ones, zeros]))
        .collect();

    println!(
        "Simulated: {SAMPLES} samples from each of {} populations; mean (worst).\n",
        populations.len()
    );
    println!(
        "| Coverage of the 95% interval | n = 5 | 10 | 30 | 10 against 60 |\n|---|---|---|---|---|"
    );
    for (name, method) in [
        (
            "`bounded`",
            (|scores| stats::bounded_interval(scores, RANGE)) as fn(&[f64]) -> Option<Estimate>,
        ),
        ("`t`", stats::t_interval),
        ("`bootstrap`", stats::bootstrap_interval),
    ] {
        let mut known = HashMap::new();
        report(name, &alike, 3, f64::min, |(population, _), a, _| {
            holds(*known.entry(a).or_insert_with(|| method(&scores(a))), mean(population))
        });
    }
    let mut known = HashMap::new();
    report("A difference, `bounded`", &reversed, 4, f64::min, |(first, second), a, b| {
        let mut of = |counts| {
            *known.entry(counts).or_insert_with(|| stats::bounded_interval(&scores(counts), RANGE))
        };
        holds(of(a).zip(of(b)).map(|(a, b)| stats::difference(a, b)), mean(first) - mean(second))
    });

    println!(
        "\n| False positives at 5% | n = 5 | 10 | 30 | 10 against 60 |\n|---|---|---|---|---|"
    );
    for (name, test) in [
        ("Permutation", stats::permutation_p as fn(&[f64], &[f64]) -> Option<f64>),
        ("Welch", stats::welch_p),
    ] {
        let mut known = HashMap::new();
        for (case, pairs) in [("same population", &alike), ("same mean, other spread", &unlike)] {
            report(&format!("{name}: {case}"), pairs, 4, f64::max, |_, a, b| {
                *known.entry((a, b)).or_insert_with(|| rejects(test(&scores(a), &scores(b))))
            });
        }
    }
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for (case, pairs) in [("same population", &alike), ("same mean, other spread", &unlike)] {
        report(&format!("Sign-flip: {case}"), pairs, 3, f64::max, |_, a, b| {
            let mut partners = scores(b);
            let mut paired = |score: &f64| {
                score - partners.swap_remove(random.next_u32() as usize % partners.len())
            };
            rejects(stats::sign_flip_p(&scores(a).iter().map(&mut paired).collect::<Vec<_>>()))
        });
    }
}

/// One row: how often `outcome` holds of two samples, for the first `sizes` of `SIZES`.
fn report(
    name: &str,
    pairs: &[(Counts, Counts)],
    sizes: usize,
    worse: fn(f64, f64) -> f64,
    mut outcome: impl FnMut(&(Counts, Counts), Counts, Counts) -> bool,
) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut cells = vec!["–".to_owned(); SIZES.len()];
    for (cell, (size_a, size_b)) in cells.iter_mut().zip(SIZES).take(sizes) {
        let mut rate = |pair: &(Counts, Counts)| {
            let hits = (0..SAMPLES).filter(|_| {
                outcome(pair, draw(&mut random, pair.0, size_a), draw(&mut random, pair.1, size_b))
            });
            100.0 * hits.count() as f64 / f64::from(SAMPLES)
        };
        let rates: Vec<f64> = pairs.iter().map(&mut rate).collect();
        let worst = rates.iter().copied().fold(rates[0], worse);
        *cell = format!("{:.1}% ({worst:.1}%)", rates.iter().sum::<f64>() / rates.len() as f64);
    }
    println!("| {name} | {} |", cells.join(" | "));
}

fn draw(random: &mut ChaCha8Rng, tenths: Counts, size: usize) -> Counts {
    let mut counts = [0; 3];
    for _ in 0..size {
        let tenth = random.next_u32() as usize % 10;
        counts[usize::from(tenth >= tenths[0]) + usize::from(tenth >= tenths[0] + tenths[1])] += 1;
    }
    counts
}

fn scores(counts: Counts) -> Vec<f64> {
    [0.0, 1.0, 2.0].into_iter().zip(counts).flat_map(|(score, count)| vec![score; count]).collect()
}

fn mean(tenths: &Counts) -> f64 {
    (tenths[1] + 2 * tenths[2]) as f64 / 10.0
}

fn holds(interval: Option<Estimate>, truth: f64) -> bool {
    interval.is_some_and(|interval| (interval.low - 1e-9..=interval.high + 1e-9).contains(&truth))
}

fn rejects(p: Option<f64>) -> bool {
    p.is_some_and(|p| p < 0.05)
}
