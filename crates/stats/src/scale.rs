//! Whether those who do well at one level do well at the others, within forms.

use crate::counts::Draws;
use crate::moments::{NEGLIGIBLE, centred, dot, squares};
use crate::student::t_quantile;
use crate::{ALPHA, Estimate};

/// On a scale of 0 to 1. It keeps the interval from closing where few scores differ.
const PAD: f64 = 1.5;
const MOST_DRAWS: usize = 9999;
const FEWEST_DRAWS: usize = 199;
/// Large samples get fewer draws, so that about this many scores are shuffled in all.
const SHUFFLED_SCORES: usize = 5_000_000;

/// One form's respondents who have a score at each of its levels: a list for each level.
pub type Block = Vec<Vec<f64>>;

/// Loevinger's H, with a padded jackknife interval. `None` if no two levels vary.
pub fn loevinger(blocks: &[Block], span: f64) -> Option<Estimate> {
    let (mut observed, mut most, mut changes, mut forms) = (0.0, 0.0, Vec::new(), 0);
    for block in blocks.iter().filter(|block| block.first().is_some_and(|level| level.len() > 2)) {
        let (whole, without) = comoments(block, span);
        let n = without.len() as f64;
        let mean_without = without.iter().map(|[_, most]| most).sum::<f64>() / n;
        observed += whole[0];
        // Small forms understate the most that is possible, so the jackknife corrects that too.
        most += whole[1] + (n - 1.0) * (whole[1] - mean_without * (n - 1.0) / (n - 2.0));
        changes.extend(without.iter().map(|left| [left[0] - whole[0], left[1] - whole[1]]));
        forms += 1;
    }
    let value = (most > NEGLIGIBLE).then_some(observed / most)?;
    let influences = Vec::from_iter(changes.iter().map(|[observed, most]| observed - value * most));
    let error = (squares(&influences) + PAD * PAD).sqrt() / most;
    let margin = t_quantile((changes.len() - forms) as f64, 1.0 - ALPHA / 2.0)? * error;
    Some(Estimate { value, low: value - margin, high: (value + margin).min(1.0) })
}

/// The sum of co-moments over pairs of levels, and the most that their margins allow. Then the same
/// without each respondent.
fn comoments(block: &Block, span: f64) -> ([f64; 2], Vec<[f64; 2]>) {
    let levels = Vec::from_iter(block.iter().map(|scores| Ranked::of(scores, span)));
    let size = block[0].len();
    let (mut whole, mut without) = ([0.0; 2], vec![[0.0; 2]; size]);
    for (index, x) in levels.iter().enumerate() {
        for y in &levels[..index] {
            let observed = dot(&x.scores, &y.scores);
            let level = running_products(&x.sorted, &y.sorted);
            let x_ahead = running_products(&x.sorted[1..], &y.sorted);
            let y_ahead = running_products(&x.sorted, &y.sorted[1..]);
            whole = [whole[0] + observed, whole[1] + level[size]];
            for (respondent, sums) in without.iter_mut().enumerate() {
                // Between the two ranks that are taken out, one list slides past the other.
                let (first, second) = (x.ranks[respondent], y.ranks[respondent]);
                let slid = if first < second { &x_ahead } else { &y_ahead };
                let (start, end) = (first.min(second), first.max(second));
                let most = level[start] + slid[end] - slid[start] + level[size] - level[end + 1];
                let own = x.scores[respondent] * y.scores[respondent];
                let recentring = own / (size - 1) as f64;
                sums[0] += observed - own - recentring;
                sums[1] += most - recentring;
            }
        }
    }
    (whole, without)
}

/// One level's scores, round their mean and on a scale one point wide.
struct Ranked {
    scores: Vec<f64>,
    sorted: Vec<f64>,
    ranks: Vec<usize>,
}

impl Ranked {
    fn of(scores: &[f64], span: f64) -> Self {
        let scores = centred(scores.iter().map(|score| score / span));
        let mut sorted = scores.clone();
        sorted.sort_by(f64::total_cmp);
        let rank = |score: &f64| sorted.partition_point(|lower| lower < score);
        Self { ranks: scores.iter().map(rank).collect(), scores, sorted }
    }
}

/// From 0, for no products.
fn running_products(x: &[f64], y: &[f64]) -> Vec<f64> {
    let mut sums = vec![0.0];
    for (x, y) in x.iter().zip(y) {
        sums.push(sums[sums.len() - 1] + x * y);
    }
    sums
}

/// The one-sided p that the levels are unrelated, by shuffling each within each form.
pub fn scale_p(blocks: &[Block]) -> f64 {
    let concordance = |blocks: &[Block]| -> f64 {
        let of_block = |block: &Block| -> f64 {
            let total = |respondent| block.iter().map(|level| level[respondent]).sum::<f64>();
            (0..block.first().map_or(0, Vec::len)).map(|respondent| total(respondent).powi(2)).sum()
        };
        blocks.iter().map(of_block).sum()
    };
    let threshold = concordance(blocks) * (1.0 - 1e-12) - NEGLIGIBLE;
    let size: usize = blocks.iter().flatten().map(Vec::len).sum();
    let draws = (SHUFFLED_SCORES / size.max(1)).clamp(FEWEST_DRAWS, MOST_DRAWS);
    let (mut random, mut shuffled, mut hits) = (Draws::new(), blocks.to_vec(), 0);
    for _ in 0..draws {
        shuffled.iter_mut().flatten().for_each(|level| random.shuffle(level));
        hits += usize::from(concordance(&shuffled) >= threshold);
    }
    (hits + 1) as f64 / (draws + 1) as f64
}
