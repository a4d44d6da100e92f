//! Scores take few values, so resampling works on how often each occurs, and hardly grows with n.

use std::collections::{BTreeMap, HashMap};

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use statrs::function::factorial::ln_binomial;

/// Up to this many tables of counts, a test goes through them all.
pub const MOST_EXACT_TABLES: u64 = 200_000;
const MOST_DRAWS: u32 = 100_000;
const ENOUGH_HITS: u32 = 2_000;

/// Each distinct list of values in rising order, with its count.
pub fn tally<const N: usize>(lists: impl IntoIterator<Item = [f64; N]>) -> Vec<([f64; N], u64)> {
    let mut counts = BTreeMap::<[i64; N], ([f64; N], u64)>::new();
    for list in lists {
        counts.entry(list.map(|value| (value * 1e12).round() as i64)).or_insert((list, 0)).1 += 1;
    }
    counts.into_values().collect()
}

/// A p-value from draws, which stop early once it is plainly large.
pub fn share_of_hits(mut is_hit: impl FnMut(&mut Draws) -> bool) -> f64 {
    let (mut random, mut hits, mut draws) = (Draws::new(), 0, 0);
    while draws < MOST_DRAWS && hits < ENOUGH_HITS {
        draws += 1;
        hits += u32::from(is_hit(&mut random));
    }
    f64::from(hits + 1) / f64::from(draws + 1)
}

/// Always seeded alike, so that a table never changes between two exports.
pub struct Draws {
    random: ChaCha8Rng,
    /// The chance of the mode, by a distribution's parameters. They recur, and it is most of a draw's cost.
    peaks: HashMap<[u64; 2], f64>,
}

impl Draws {
    pub fn new() -> Self {
        Self { random: ChaCha8Rng::seed_from_u64(0), peaks: HashMap::new() }
    }

    pub fn shuffle(&mut self, scores: &mut [f64]) {
        for last in 1..scores.len() {
            let place = (u64::from(self.random.next_u32()) * (last as u64 + 1)) >> 32;
            scores.swap(last, place as usize);
        }
    }

    /// Of so many tosses of a fair coin.
    pub fn heads(&mut self, tosses: u64) -> u64 {
        const MOST_TOSSED: u64 = 2048;
        if tosses > MOST_TOSSED {
            return self.binomial(tosses, 0.5);
        }
        let word = |done: u64| {
            (self.random.next_u32() >> 32_u64.saturating_sub(tosses - done)).count_ones()
        };
        (0..tosses).step_by(32).map(word).map(u64::from).sum()
    }

    /// The search runs outwards from the mode, so it takes about a standard deviation of steps,
    /// where statrs' sampler takes one for each trial.
    pub fn binomial(&mut self, trials: u64, chance: f64) -> u64 {
        if chance >= 1.0 {
            return trials;
        }
        let mode = (((trials + 1) as f64 * chance) as u64).min(trials);
        let peak = *self.peaks.entry([trials, chance.to_bits()]).or_insert_with(|| {
            (ln_binomial(trials, mode)
                + mode as f64 * chance.ln()
                + (trials - mode) as f64 * (1.0 - chance).ln())
            .exp()
        });
        let ratio_to_next =
            |count: u64| (trials - count) as f64 / (count + 1) as f64 * chance / (1.0 - chance);
        let mut uniform = (self.random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
        let (mut below, mut chance_below, mut above, mut chance_above) = (mode, peak, mode, peak);
        uniform -= peak;
        while uniform > 0.0 && (below > 0 || above < trials) {
            if above < trials {
                chance_above *= ratio_to_next(above);
                above += 1;
                uniform -= chance_above;
                if uniform <= 0.0 {
                    return above;
                }
            }
            if below > 0 {
                below -= 1;
                chance_below /= ratio_to_next(below);
                uniform -= chance_below;
                if uniform <= 0.0 {
                    return below;
                }
            }
        }
        mode
    }
}
