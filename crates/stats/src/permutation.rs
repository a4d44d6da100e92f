use statrs::function::factorial::ln_binomial;

use crate::counts::{MOST_EXACT_TABLES, share_of_hits, tally};
use crate::moments::NEGLIGIBLE;

/// The two-sided permutation p-value of Welch's t, counting ties as hits. A group of one has none.
///
/// A relabelling is a table of how many of each value fall to the first group.
pub fn permutation_p(a: &[f64], b: &[f64]) -> Option<f64> {
    if a.len().min(b.len()) < 2 {
        return None;
    }
    let (values, totals): (Vec<f64>, Vec<u64>) =
        tally(a.iter().chain(b).copied()).into_iter().unzip();
    let mut observed = vec![0; values.len()];
    for (value, count) in tally(a.iter().copied()) {
        observed[values.partition_point(|lower| *lower < value)] = count;
    }
    let pool = Pool { values, totals, size: (a.len() + b.len()) as u64, size_a: a.len() as u64 };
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
        let mut table = vec![0; self.totals.len()];
        share_of_hits(|random| {
            let (mut left, mut wanted) = (self.size, self.size_a);
            for (count, &total) in table.iter_mut().zip(&self.totals) {
                *count = random.hypergeometric(left, total, wanted);
                left -= total;
                wanted -= *count;
            }
            self.welch_size(&table) >= threshold
        })
    }
}
