//! The inner loops of an LSTM, on rows that lie one after another. A row of gates holds the input
//! gate, the forget gate, the candidate and the output gate, in that order.

/// Does `work` with the widest vector instructions that this processor has. Only what is inlined gains.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

#[derive(Clone, Copy)]
pub struct Matrix<'a> {
    values: &'a [f32],
    rows: usize,
    columns: usize,
    /// From one row to the next, and from one column to the next.
    strides: (usize, usize),
}

impl<'a> Matrix<'a> {
    pub fn new(values: &'a [f32], columns: usize) -> Self {
        Self { values, rows: values.len() / columns, columns, strides: (columns, 1) }
    }

    pub fn transposed(self) -> Self {
        let strides = (self.strides.1, self.strides.0);
        Self { rows: self.columns, columns: self.rows, strides, ..self }
    }
}

/// candle's own product allocates its result, which then takes another pass to add.
#[allow(unsafe_code)]
pub fn add_product(sum: &mut [f32], left: Matrix<'_>, right: Matrix<'_>) {
    assert!(left.columns == right.rows && sum.len() == left.rows * right.columns);
    // SAFETY: a `Matrix` lies within its slice, the shapes agree, and `sum` is borrowed alone.
    unsafe {
        gemm::gemm(
            left.rows,
            right.columns,
            left.columns,
            sum.as_mut_ptr(),
            1,
            right.columns as isize,
            true,
            left.values.as_ptr(),
            left.strides.1 as isize,
            left.strides.0 as isize,
            right.values.as_ptr(),
            right.strides.1 as isize,
            right.strides.0 as isize,
            1.0,
            1.0,
            false,
            false,
            false,
            gemm::Parallelism::None,
        );
    }
}

/// In tiles, so that both sides stay in the cache.
pub fn transpose(values: &[f32], columns: usize) -> Vec<f32> {
    const TILE: usize = 8;
    let (rows, mut turned) = (values.len() / columns, vec![0.0; values.len()]);
    for (band, tile) in values.chunks(TILE * columns).enumerate() {
        for (column, line) in turned.chunks_exact_mut(rows).enumerate() {
            for (to, row) in line[band * TILE..].iter_mut().zip(tile.chunks_exact(columns)) {
                *to = row[column];
            }
        }
    }
    turned
}

#[inline(always)]
pub fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

/// Of a vector. Summing in lanes lets the loop vectorise.
pub fn length(values: &[f32]) -> f32 {
    let mut lanes = [0.0; 32];
    for chunk in values.chunks(lanes.len()) {
        lanes.iter_mut().zip(chunk).for_each(|(sum, value)| *sum += value * value);
    }
    lanes.iter().sum::<f32>().sqrt()
}

/// Turns the sums in `gates` into activations, and the last step's `cell` into this one's.
#[inline(always)]
pub fn cell_forward(gates: &mut [f32], cell: &mut [f32], hidden: &mut [f32]) {
    let [input, forget, candidate, output] = quarters(gates, cell.len());
    let hidden = &mut hidden[..cell.len()];
    for unit in 0..cell.len() {
        input[unit] = sigmoid(input[unit]);
        forget[unit] = sigmoid(forget[unit]);
        candidate[unit] = tanh(candidate[unit]);
        output[unit] = sigmoid(output[unit]);
    }
    for unit in 0..cell.len() {
        cell[unit] = forget[unit] * cell[unit] + input[unit] * candidate[unit];
        hidden[unit] = output[unit] * tanh(cell[unit]);
    }
}

/// Turns the activations in `gates` into the slopes of their sums, and `cell_slope` into the last step's.
#[inline(always)]
pub fn cell_backward(
    gates: &mut [f32],
    (last_cell, cell): (&[f32], &[f32]),
    hidden_slope: &[f32],
    cell_slope: &mut [f32],
) {
    let units = cell.len();
    let [input, forget, candidate, output] = quarters(gates, units);
    let (last_cell, hidden_slope) = (&last_cell[..units], &hidden_slope[..units]);
    let cell_slope = &mut cell_slope[..units];
    for unit in 0..units {
        let (squashed, gate) = (tanh(cell[unit]), output[unit]);
        cell_slope[unit] += hidden_slope[unit] * gate * (1.0 - squashed * squashed);
        output[unit] = hidden_slope[unit] * squashed * gate * (1.0 - gate);
    }
    for unit in 0..units {
        let (slope, taken, kept, new) =
            (cell_slope[unit], input[unit], forget[unit], candidate[unit]);
        input[unit] = slope * new * taken * (1.0 - taken);
        forget[unit] = slope * last_cell[unit] * kept * (1.0 - kept);
        candidate[unit] = slope * taken * (1.0 - new * new);
        cell_slope[unit] = slope * kept;
    }
}

/// Cutting each to `units` lets the compiler drop the loops' bounds checks.
#[inline(always)]
fn quarters(gates: &mut [f32], units: usize) -> [&mut [f32]; 4] {
    let (first, rest) = gates.split_at_mut(units);
    let (second, rest) = rest.split_at_mut(units);
    let (third, rest) = rest.split_at_mut(units);
    [first, second, third, &mut rest[..units]]
}

#[inline(always)]
fn sigmoid(value: f32) -> f32 {
    1.0 / (1.0 + exp(-value))
}

#[inline(always)]
fn tanh(value: f32) -> f32 {
    2.0 * sigmoid(2.0 * value) - 1.0
}

/// A power of two times a short Taylor series. The library's `exp` is a call, which no loop can vectorise.
#[inline(always)]
fn exp(value: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to a whole number, and leaves it in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Further out a sigmoid is flat, and its products would be subnormal, which is slow.
    let value = value.clamp(-30.0, 30.0);
    let shifted = value * std::f32::consts::LOG2_E + ROUNDER;
    let rest = value - (shifted - ROUNDER) * std::f32::consts::LN_2;
    let tail = 1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0)));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * tail));
    series * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn activations_agree_with_the_library_everywhere() {
        for value in (-5000..5000).map(|step| step as f32 / 37.0).chain([f32::MIN, f32::MAX]) {
            assert!((sigmoid(value) - 1.0 / (1.0 + (-value).exp())).abs() < 3e-7, "{value}");
            assert!((tanh(value) - value.tanh()).abs() < 5e-7, "{value}");
        }
        assert!(sigmoid(f32::NAN).is_nan());
    }
}
