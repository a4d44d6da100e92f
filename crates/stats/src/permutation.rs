use std::collections::BTreeMap;

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use statrs::function::factorial::ln_binomial;

const MOST_EXACT_TABLES: u64 = 200_000;
const MOST_DRAWS: u32 = 100_000;
const ENOUGH_HITS: u32 = 2_000;
const NEGLIGIBLE: f64 = 1e-9;

/// The two-sided permutation p-value of Welch's t, counting ties as hits. A group of one has none.
///
/// Scores take few values, so a relabelling is a table of how many of each value fall to the first
/// group, and the work hardly grows with the number of respondents.
pub fn permutation_p(a: &[f64], b: &[f64]) -> Option<f64> {
    if a.len().min(b.len()) < 2 {
        return None;
    }
    let mut counts = BTreeMap::<i64, (u64, u64)>::new();
    for (scores, in_a) in [(a, 1), (b, 0)] {
        for score in scores {
            let (count_in_a, total) = counts.entry((score * 1e12).round() as i64).or_default();
            *count_in_a += in_a;
            *total += 1;
        }
    }
    let pool = Pool {
        values: counts.keys().map(|&key| key as f64 / 1e12).collect(),
        totals: counts.values().map(|count| count.1).collect(),
        size: (a.len() + b.len()) as u64,
        size_a: a.len() as u64,
    };
    let observed: Vec<u64> = counts.values().map(|count| count.0).collect();
    let threshold = pool.welch_size(&observed) * (1.0 - NEGLIGIBLE);
    let tables = pool
        .totals
        .iter()
        .rev()
        .skip(1)
        .fold(1_u64, |tables, total| tables.saturating_mul(total + 1));
    Some(if tables <= MOST_EXACT_TABLES {
        pool.chance_of_hit(threshold, &mut Vec::new()).min(1.0)
    } else {
        pool.sampled_share_of_hits(threshold)
    })
}

/// Both groups' scores together, as distinct values and their counts.
struct Pool {
    values: Vec<f64>,
    totals: Vec<u64>,
    size: u64,
    size_a: u64,
}

impl Pool {
    /// |t| when `in_a` of each value fall to the first group.
    fn welch_size(&self, in_a: &[u64]) -> f64 {
        let mean_and_its_variance = |count: &dyn Fn(usize) -> u64, size: u64| {
            let weighted = || {
                self.values.iter().enumerate().map(|(index, value)| (count(index) as f64, value))
            };
            let size = size as f64;
            let mean = weighted().map(|(count, value)| count * value).sum::<f64>() / size;
            let squares: f64 =
                weighted().map(|(count, value)| count * (value - mean).powi(2)).sum();
            (mean, squares / (size - 1.0) / size)
        };
        let (mean_a, variance_a) = mean_and_its_variance(&|index| in_a[index], self.size_a);
        let (mean_b, variance_b) = mean_and_its_variance(
            &|index| self.totals[index] - in_a[index],
            self.size - self.size_a,
        );
        let (gap, spread) = ((mean_a - mean_b).abs(), (variance_a + variance_b).sqrt());
        if gap < NEGLIGIBLE {
            0.0
        } else if spread < NEGLIGIBLE {
            f64::INFINITY
        } else {
            gap / spread
        }
    }

    /// The probability of the tables that begin with `table` and reach the threshold.
    fn chance_of_hit(&self, threshold: f64, table: &mut Vec<u64>) -> f64 {
        let Some((&total, later)) = self.totals[table.len()..].split_first() else {
            if self.welch_size(table) < threshold {
                return 0.0;
            }
            let ways: f64 = self
                .totals
                .iter()
                .zip(&*table)
                .map(|(&total, &count)| ln_binomial(total, count))
                .sum();
            return (ways - ln_binomial(self.size, self.size_a)).exp();
        };
        let wanted = self.size_a - table.iter().sum::<u64>();
        let mut chance = 0.0;
        for count in wanted.saturating_sub(later.iter().sum())..=wanted.min(total) {
            table.push(count);
            chance += self.chance_of_hit(threshold, table);
            table.pop();
        }
        chance
    }

    fn sampled_share_of_hits(&self, threshold: f64) -> f64 {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let mut table = vec![0; self.totals.len()];
        let (mut hits, mut draws) = (0, 0);
        while draws < MOST_DRAWS && hits < ENOUGH_HITS {
            let (mut left, mut wanted) = (self.size, self.size_a);
            for (count, &total) in table.iter_mut().zip(&self.totals) {
                let uniform = (random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
                *count = hypergeometric(left, total, wanted, uniform);
                left -= total;
                wanted -= *count;
            }
            draws += 1;
            hits += u32::from(self.welch_size(&table) >= threshold);
        }
        f64::from(hits + 1) / f64::from(draws + 1)
    }
}

/// How many of `marked` fall among `drawn` of `size`. The search runs outwards from the mode, so it
/// takes about a standard deviation of steps, where statrs' sampler takes one for each draw.
fn hypergeometric(size: u64, marked: u64, drawn: u64, mut uniform: f64) -> u64 {
    let unmarked = size - marked;
    let (fewest, most) = (drawn.saturating_sub(unmarked), drawn.min(marked));
    let mode = ((drawn + 1) * (marked + 1) / (size + 2)).clamp(fewest, most);
    let ratio_to_next = |count: u64| {
        ((marked - count) * (drawn - count)) as f64
            / ((count + 1) * (unmarked + count + 1 - drawn)) as f64
    };
    let peak = (ln_binomial(marked, mode) + ln_binomial(unmarked, drawn - mode)
        - ln_binomial(size, drawn))
    .exp();
    let (mut below, mut chance_below, mut above, mut chance_above) = (mode, peak, mode, peak);
    uniform -= peak;
    while uniform > 0.0 && (below > fewest || above < most) {
        if above < most {
            chance_above *= ratio_to_next(above);
            above += 1;
            uniform -= chance_above;
            if uniform <= 0.0 {
                return above;
            }
        }
        if below > fewest {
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
