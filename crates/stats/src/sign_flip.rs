use statrs::function::factorial::ln_binomial;

use crate::counts::{MOST_EXACT_TABLES, share_of_hits, tally};
use crate::moments::NEGLIGIBLE;

/// The two-sided p-value that paired differences centre on 0, counting ties as hits. One pair has none.
pub fn sign_flip_p(differences: &[f64]) -> Option<f64> {
    if differences.len() < 2 {
        return None;
    }
    let sizes = differences.iter().map(|difference| difference.abs());
    let sizes = tally(sizes.filter(|size| *size > NEGLIGIBLE).map(|size| [size]));
    let threshold = differences.iter().sum::<f64>().abs() * (1.0 - NEGLIGIBLE) - NEGLIGIBLE;
    let tables = sizes.iter().fold(1_u64, |tables, (_, count)| tables.saturating_mul(count + 1));
    if tables <= MOST_EXACT_TABLES {
        return Some(chance_of_hit(&sizes, 0.0, threshold).min(1.0));
    }
    // By Hoeffding's bound no draw would hit, and in a large study the draws take seconds.
    let squares: f64 = differences.iter().map(|difference| difference * difference).sum();
    if threshold * threshold > 60.0 * squares {
        return Some(share_of_hits(|_| false));
    }
    Some(share_of_hits(|random| {
        let sums =
            sizes.iter().map(|&([size], count)| signed_sum(size, count, random.heads(count)));
        sums.sum::<f64>().abs() >= threshold
    }))
}

fn signed_sum(size: f64, count: u64, positive: u64) -> f64 {
    size * (2.0 * positive as f64 - count as f64)
}

fn chance_of_hit(sizes: &[([f64; 1], u64)], sum: f64, threshold: f64) -> f64 {
    let Some((&([size], count), later)) = sizes.split_first() else {
        return f64::from(sum.abs() >= threshold);
    };
    let chance_with = |positive| {
        let chance = (ln_binomial(count, positive) - count as f64 * std::f64::consts::LN_2).exp();
        chance * chance_of_hit(later, sum + signed_sum(size, count, positive), threshold)
    };
    (0..=count).map(chance_with).sum()
}
