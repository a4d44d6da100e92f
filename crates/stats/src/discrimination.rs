use crate::Estimate;
use crate::counts::tally;
use crate::moments::{NEGLIGIBLE, centred, dot, squares};

pub const FEWEST_TO_DISCRIMINATE: usize = 20;
/// So many must differ from the commonest score.
const FEWEST_UNUSUAL: u64 = 5;

/// How a question's scores go with its respondents' other levels: r, with a jackknife interval on
/// Fisher's z. Each pair is one respondent's two scores.
pub fn discrimination(pairs: &[(f64, f64)]) -> Option<Estimate> {
    let own = centred(pairs.iter().map(|pair| pair.0));
    let rest = centred(pairs.iter().map(|pair| pair.1));
    let commonest = tally(pairs.iter().map(|pair| [pair.0])).into_iter().map(|(_, count)| count);
    let unusual = pairs.len() as u64 - commonest.max()?;
    let sums = [dot(&own, &own), dot(&rest, &rest), dot(&own, &rest)];
    if pairs.len() < FEWEST_TO_DISCRIMINATE || unusual < FEWEST_UNUSUAL || sums[1] < NEGLIGIBLE {
        return None;
    }
    let n = pairs.len() as f64;
    let correlation = |[xx, yy, xy]: [f64; 3]| xy / (xx * yy).max(1e-12).sqrt();
    let fisher = |r: f64| r.clamp(-0.999, 0.999).atanh();
    let without = |(x, y): (&f64, &f64)| {
        let lost = [x * x, y * y, x * y].map(|product| product * n / (n - 1.0));
        fisher(correlation([0, 1, 2].map(|index| sums[index] - lost[index])))
    };
    let spread = squares(&Vec::from_iter(own.iter().zip(&rest).map(without))) * (n - 1.0) / n;
    let (value, margin) = (correlation(sums), 1.96 * spread.max(1.0 / (n - 3.0)).sqrt());
    Some(Estimate {
        value,
        low: (fisher(value) - margin).tanh(),
        high: (fisher(value) + margin).tanh(),
    })
}
