//! Every population against every other, at one level.

use stats::ALPHA;

use super::{Comparison, Measured, Member, Results, Tests};

pub struct Matrix<'a> {
    pub split: Vec<String>,
    pub populations: Vec<&'a Member>,
    /// The row's population minus the column's. Missing where they have no question in common.
    pub cells: Vec<Vec<Option<MatrixCell>>>,
    pub pairs: usize,
}

#[derive(Clone, Copy)]
pub struct MatrixCell {
    pub difference: Measured,
    /// In its own family, and also after a correction for all the matrix's pairs.
    pub is_clear: bool,
    pub is_provisional: bool,
}

impl Results {
    /// One for each split that has something to compare.
    pub fn matrices(&self, tests: &Tests, level: &str) -> Vec<Matrix<'_>> {
        let rows =
            Vec::from_iter(tests.rows().filter(|row| row.contrast.is_none() && row.level == level));
        let matrix = |cells: &[super::Cell]| {
            let mut populations = self.populations();
            populations.retain(|member| cells.iter().any(|cell| cell.population == member.name));
            matrix(cells[0].split.clone(), populations, &rows)
        };
        let all = self.cells.chunk_by(|a, b| a.split == b.split).map(matrix);
        all.filter(|matrix| matrix.pairs > 0).collect()
    }
}

fn matrix<'a>(
    split: Vec<String>,
    populations: Vec<&'a Member>,
    rows: &[&Comparison],
) -> Matrix<'a> {
    let mut found = Vec::new();
    for (first, a) in populations.iter().enumerate() {
        for (second, b) in populations.iter().enumerate().skip(first + 1) {
            let row =
                rows.iter().find(|row| row.split == split && row.is_between(&a.name, &b.name));
            found.extend(row.map(|&row| match row.population_a == a.name {
                true => (first, second, row),
                false => (second, first, row),
            }));
        }
    }
    let adjusted = stats::holm(&Vec::from_iter(found.iter().map(|(.., row)| row.p.unwrap_or(1.0))));
    let mut cells = vec![vec![None; populations.len()]; populations.len()];
    for (&(a, b, row), p) in found.iter().zip(adjusted) {
        let cell = MatrixCell {
            difference: row.difference,
            is_clear: row.direction().is_some() && p < ALPHA,
            is_provisional: row.grounds.is_provisional,
        };
        cells[a][b] = Some(cell);
        cells[b][a] = Some(MatrixCell { difference: negated(row.difference), ..cell });
    }
    Matrix { split, populations, cells, pairs: found.len() }
}

fn negated(difference: Measured) -> Measured {
    let turned = |(low, high): (f64, f64)| (-high, -low);
    Measured {
        value: difference.value.map(|value| -value),
        bounds: turned(difference.bounds),
        interval: difference.interval.map(turned),
        ..difference
    }
}
