//! Muon (Jordan and others, 2024): a matrix moves along its mean slope, made nearly orthogonal, so
//! that rare directions are learnt as fast as common ones.

use super::Step;
use crate::kernels::{self, Matrix, add_product};

const MEMORY: f32 = 0.95;
/// Of the odd polynomial that each round of the Newton-Schulz iteration applies to the singular values.
const POLYNOMIAL: [f32; 3] = [3.4445, -4.775, 2.0315];
const ROUNDS: usize = 5;

pub fn update(weights: &mut [f32], slopes: &[f32], means: &mut [f32], columns: usize, step: &Step) {
    let look_ahead = |(mean, slope): (&mut f32, &f32)| {
        *mean += (1.0 - MEMORY) * (slope * step.scale - *mean);
        MEMORY * *mean + (1.0 - MEMORY) * slope * step.scale
    };
    let direction = orthogonalised(means.iter_mut().zip(slopes).map(look_ahead).collect(), columns);
    // This makes a step about as long as Adam's, so that one rate serves both.
    let rate = step.rate * 0.2 * (columns.max(weights.len() / columns) as f32).sqrt();

    weights.iter_mut().zip(direction).for_each(|(weight, change)| *weight -= rate * change);
}

fn orthogonalised(mut values: Vec<f32>, columns: usize) -> Vec<f32> {
    let (rows, length) = (values.len() / columns, kernels::length(&values) + 1e-12);
    values.iter_mut().for_each(|value| *value /= length);
    let [linear, cubic, quintic] = POLYNOMIAL;
    for _ in 0..ROUNDS {
        let (matrix, mut square) = (Matrix::new(&values, columns), vec![0.0; rows * rows]);
        add_product(&mut square, matrix, matrix.transposed());
        let scaled = |factor: f32| square.iter().map(|value| factor * value).collect::<Vec<_>>();
        let mut factor = scaled(cubic);
        add_product(&mut factor, Matrix::new(&scaled(quintic), rows), Matrix::new(&square, rows));
        factor.iter_mut().step_by(rows + 1).for_each(|value| *value += linear);
        let mut next = vec![0.0; values.len()];
        add_product(&mut next, Matrix::new(&factor, rows), matrix);
        values = next;
    }
    values
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_direction_ends_about_as_long_as_a_strong_one() {
        let found = orthogonalised(vec![30.0, 40.0, 0.0, -0.8, 0.6, 0.0], 3);
        for (row, direction) in found.chunks(3).zip([[0.6, 0.8, 0.0], [-0.8, 0.6, 0.0]]) {
            let length = kernels::length(row);
            assert!((0.6..1.25).contains(&length), "{found:?}");
            assert!(
                row.iter().zip(direction).all(|(value, unit)| (value / length - unit).abs() < 1e-3)
            );
        }
    }
}
