//! An LSTM over a batch of sequences, as one candle operation with its own backward pass.
//! No step is spent on padding, and sequences that begin alike, as with "What is", share those steps.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use candle_core::{CpuStorage, CustomOp2, Error, Layout, Result, Shape, Tensor};

use crate::kernels::{self, Matrix, add_product, vectorised};

/// The state after each sequence's last step.
///
/// A step names a row of `inputs`, which holds what that input adds to the four gates, with their bias.
pub fn last_states(inputs: &Tensor, weights: &Tensor, sequences: &[&[u32]]) -> Result<Tensor> {
    inputs.apply_op2(weights, Recurrence::new(sequences, |length| length - 1..length))
}

/// The state after every step, sequence by sequence.
pub fn all_states(inputs: &Tensor, weights: &Tensor, sequences: &[&[u32]]) -> Result<Tensor> {
    inputs.apply_op2(weights, Recurrence::new(sequences, |length| 0..length))
}

struct Recurrence {
    /// Step by step.
    places: Vec<Place>,
    /// Each step's places.
    steps: Vec<Range<usize>>,
    /// The places whose states are the result.
    wanted: Vec<usize>,
    tape: Mutex<Option<Tape>>,
}

/// One step of the sequences that are the same up to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    row: usize,
    /// The place that it goes on from.
    before: Option<usize>,
}

/// What the forward pass leaves for the backward one, by place.
struct Tape {
    gates: Vec<f32>,
    cells: Vec<f32>,
    /// The state that each place began with, from the second step on.
    earlier: Vec<f32>,
    turned_weights: Vec<f32>,
}

impl Recurrence {
    fn new(sequences: &[&[u32]], wanted_steps: fn(usize) -> Range<usize>) -> Self {
        let (mut places, mut steps, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        let mut paths: Vec<Vec<usize>> = vec![Vec::new(); sequences.len()];
        for step in 0..sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0) {
            let start = places.len();
            for (sequence, path) in sequences.iter().zip(&mut paths) {
                let Some(&row) = sequence.get(step) else { continue };
                let place = Place { row: row as usize, before: path.last().copied() };
                path.push(*known.entry(place).or_insert_with(|| {
                    places.push(place);
                    places.len() - 1
                }));
            }
            steps.push(start..places.len());
        }
        let wanted =
            paths.iter().flat_map(|path| &path[wanted_steps(path.len())]).copied().collect();
        Self { places, steps, wanted, tape: Mutex::new(None) }
    }

    #[inline(always)]
    fn forward(&self, inputs: &[f32], weights: &[f32], units: usize) -> (Vec<f32>, Tape) {
        let (width, size) = (4 * units, self.places.len() * units);
        let (mut gates, mut states) = (Vec::with_capacity(4 * size), vec![0.0; size]);
        let (mut cells, mut earlier) = (Vec::with_capacity(size), Vec::with_capacity(size));
        for places in &self.steps {
            let start = earlier.len();
            for place in &self.places[places.clone()] {
                gates.extend_from_slice(&inputs[row(place.row, width)]);
                if let Some(before) = place.before {
                    earlier.extend_from_slice(&states[row(before, units)]);
                    cells.extend_from_within(row(before, units));
                }
            }
            if places.start == 0 {
                cells.resize(places.len() * units, 0.0);
            } else {
                let last = Matrix::new(&earlier[start..], units);
                add_product(&mut gates[rows(places, width)], last, Matrix::new(weights, width));
            }
            for place in places.clone() {
                kernels::cell_forward(
                    &mut gates[row(place, width)],
                    &mut cells[row(place, units)],
                    &mut states[row(place, units)],
                );
            }
        }
        let mut result = Vec::with_capacity(self.wanted.len() * units);
        for &place in &self.wanted {
            result.extend_from_slice(&states[row(place, units)]);
        }
        (result, Tape { gates, cells, earlier, turned_weights: kernels::transpose(weights, width) })
    }

    /// The slopes of the inputs and of the weights.
    #[inline(always)]
    fn backward(&self, tape: Tape, slopes: &[f32], inputs: usize, units: usize) -> [Vec<f32>; 2] {
        let (Tape { mut gates, cells, earlier, turned_weights }, width) = (tape, 4 * units);
        let (mut state_slopes, mut cell_slopes) = (vec![0.0; cells.len()], vec![0.0; cells.len()]);
        for (&place, slope) in self.wanted.iter().zip(slopes.chunks_exact(units)) {
            kernels::add(&mut state_slopes[row(place, units)], slope);
        }
        let (mut input_slopes, empty_cell) = (vec![0.0; inputs * width], vec![0.0; units]);
        for places in self.steps.iter().rev() {
            for index in places.clone() {
                let (place, gates) = (self.places[index], &mut gates[row(index, width)]);
                let last_cell =
                    place.before.map_or(&empty_cell[..], |before| &cells[row(before, units)]);
                let (earlier_slopes, own_slope) = cell_slopes.split_at_mut(index * units);
                kernels::cell_backward(
                    gates,
                    (last_cell, &cells[row(index, units)]),
                    &state_slopes[row(index, units)],
                    own_slope,
                );
                kernels::add(&mut input_slopes[row(place.row, width)], gates);
                if let Some(before) = place.before {
                    kernels::add(&mut earlier_slopes[row(before, units)], own_slope);
                }
            }
            if places.start > 0 {
                let mut passed = vec![0.0; places.len() * units];
                let sums = Matrix::new(&gates[rows(places, width)], width);
                add_product(&mut passed, sums, Matrix::new(&turned_weights, units));
                let befores = self.places[places.clone()].iter().filter_map(|place| place.before);
                for (before, slope) in befores.zip(passed.chunks_exact(units)) {
                    kernels::add(&mut state_slopes[row(before, units)], slope);
                }
            }
        }
        let mut weight_slopes = turned_weights;
        weight_slopes.fill(0.0);
        let later = Matrix::new(&gates[gates.len() - 4 * earlier.len()..], width);
        add_product(&mut weight_slopes, Matrix::new(&earlier, units).transposed(), later);
        [input_slopes, weight_slopes]
    }
}

fn row(index: usize, width: usize) -> Range<usize> {
    rows(&(index..index + 1), width)
}

fn rows(indices: &Range<usize>, width: usize) -> Range<usize> {
    indices.start * width..indices.end * width
}

fn values<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let (start, end) =
        layout.contiguous_offsets().ok_or(Error::RequiresContiguous { op: "lstm" })?;
    Ok(&storage.as_slice()?[start..end])
}

impl CustomOp2 for Recurrence {
    fn name(&self) -> &'static str {
        "lstm"
    }

    fn cpu_fwd(
        &self,
        inputs: &CpuStorage,
        inputs_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let units = weights_layout.dims()[0];
        let (inputs, weights) = (values(inputs, inputs_layout)?, values(weights, weights_layout)?);
        let (result, tape) = vectorised(
            #[inline(always)]
            || self.forward(inputs, weights, units),
        );
        *self.tape.lock().map_err(Error::msg)? = Some(tape);
        Ok((CpuStorage::F32(result), (self.wanted.len(), units).into()))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        weights: &Tensor,
        _result: &Tensor,
        slopes: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        let tape = self.tape.lock().map_err(Error::msg)?.take();
        let tape = tape.ok_or_else(|| Error::msg("the backward pass has used up its tape"))?;
        let (slopes, rows, units) =
            (slopes.flatten_all()?.to_vec1()?, inputs.dim(0)?, weights.dim(0)?);
        let [input_slopes, weight_slopes] = vectorised(
            #[inline(always)]
            || self.backward(tape, &slopes, rows, units),
        );
        Ok((
            Some(Tensor::from_vec(input_slopes, inputs.shape(), inputs.device())?),
            Some(Tensor::from_vec(weight_slopes, weights.shape(), weights.device())?),
        ))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::{DType, Device, Var};

    use super::*;

    const UNITS: usize = 11;

    fn numbers(rows: usize, columns: usize, seed: u64) -> Var {
        let mut random = quiz::Random::new(seed);
        let values =
            (0..rows * columns).map(|_| random.below(2000) as f32 / 1000.0 - 1.0).collect();
        Var::from_vec::<_, f32>(values, (rows, columns), &Device::Cpu).unwrap()
    }

    /// One sequence at a time, from candle's own operations, whose slopes candle finds.
    fn plainly(inputs: &Tensor, weights: &Tensor, sequence: &[u32]) -> Result<Vec<Tensor>> {
        let mut state = Tensor::zeros((1, UNITS), DType::F32, &Device::Cpu)?;
        let (mut cell, mut states) = (state.clone(), Vec::new());
        for &row in sequence {
            let sums =
                (inputs.narrow(0, row as usize, 1)? + state.matmul(weights)?)?.chunk(4, 1)?;
            let gate = |index: usize| (sums[index].neg()?.exp()? + 1.0)?.recip();
            cell = ((gate(1)? * cell)? + (gate(0)? * sums[2].tanh()?)?)?;
            state = (gate(3)? * cell.tanh()?)?;
            states.push(state.clone());
        }
        Ok(states)
    }

    #[test]
    fn states_and_slopes_are_those_of_a_plain_lstm() -> Result<()> {
        let (inputs, weights) = (numbers(5, 4 * UNITS, 1), numbers(UNITS, 4 * UNITS, 2));
        let batches: [&[&[u32]]; 2] = [
            &[&[1, 2], &[0, 4, 4, 1, 2], &[2], &[0, 4, 0, 1, 2], &[1, 2, 1], &[1, 2]],
            &[&[3], &[0]],
        ];
        for sequences in batches {
            let plain: Vec<_> =
                sequences.iter().map(|steps| plainly(&inputs, &weights, steps).unwrap()).collect();
            let last = plain.iter().map(|states| states.last().unwrap().clone()).collect();
            for (ours, plain) in [
                (last_states(&inputs, &weights, sequences)?, last),
                (all_states(&inputs, &weights, sequences)?, plain.concat()),
            ] {
                let blend = numbers(plain.len(), UNITS, 3);
                let [ours, plain] = [ours, Tensor::cat(&plain, 0)?].map(|states| {
                    let slopes = states.mul(&blend).unwrap().sum_all().unwrap().backward().unwrap();
                    let slope = |of: &Var| slopes.get(of).unwrap().clone();
                    Tensor::cat(
                        &[states, slope(&inputs), slope(&weights)]
                            .map(|all| all.flatten_all().unwrap()),
                        0,
                    )
                });
                let gap: f32 = (ours? - plain?)?.abs()?.max_all()?.to_scalar()?;
                assert!(gap < 1e-5, "{gap}");
            }
        }
        Ok(())
    }
}
