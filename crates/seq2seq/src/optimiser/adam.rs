//! Adam (Kingma and Ba, 2015), with Keras's constants.

use super::Step;
use crate::kernels::vectorised;

const MEAN_MEMORY: f32 = 0.9;
const SQUARE_MEMORY: f32 = 0.999;
const EPSILON: f32 = 1e-7;

pub fn update(
    weights: &mut [f32],
    slopes: &[f32],
    (means, squares): (&mut [f32], &mut [f32]),
    step: &Step,
) {
    let warmth = |memory: f32| 1.0 - memory.powf(step.number as f32);
    let (rate, scale) =
        (step.rate * warmth(SQUARE_MEMORY).sqrt() / warmth(MEAN_MEMORY), step.scale);
    vectorised(
        #[inline(always)]
        move || {
            for ((weight, slope), (mean, square)) in
                weights.iter_mut().zip(slopes).zip(means.iter_mut().zip(squares))
            {
                let slope = slope * scale;
                *mean += (1.0 - MEAN_MEMORY) * (slope - *mean);
                *square += (1.0 - SQUARE_MEMORY) * (slope * slope - *square);
                *weight -= rate * *mean / (square.sqrt() + EPSILON);
            }
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_slope_moves_a_weight_by_the_rate_whatever_its_size() {
        let (mut weights, mut means, mut squares) = ([1.0; 3], [0.0; 3], [0.0; 3]);
        for number in 1..=5 {
            let step = Step { number, rate: 0.01, weight_decay: 0.0, scale: 1.0 };
            update(&mut weights, &[300.0, -0.2, 0.0], (&mut means, &mut squares), &step);
        }
        for (weight, expected) in weights.into_iter().zip([0.95, 1.05, 1.0]) {
            assert!((weight - expected).abs() < 1e-4, "{weights:?}");
        }
    }
}
