//! Embedding, encoder, decoder and dense layer. All weights lie in one vector, part after part.

use std::ops::Range;

use candle_core::{Device, Result, Tensor, Var};
use quiz::Random;
use serde::{Deserialize, Serialize};

use crate::codec::{Codec, Example};
use crate::{kernels, recurrence};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sizes {
    pub embedding: usize,
    pub encoder: usize,
    pub decoder: usize,
}

pub struct Network {
    pub parts: [Part; 9],
}

pub struct Part {
    pub name: &'static str,
    pub shape: (usize, usize),
    start: Start,
}

/// How a part is filled before training, as Keras does by default.
enum Start {
    Embedding,
    Glorot,
    Orthogonal,
    /// One for the forget gate, so that a cell begins by remembering.
    GateBias,
    Zero,
}

impl Part {
    pub fn is_lstm_matrix(&self) -> bool {
        self.name.ends_with(".input") || self.name.ends_with(".recurrent")
    }
}

impl Network {
    pub fn new(Sizes { embedding, encoder, decoder }: Sizes, codec: &Codec) -> Self {
        let (inputs, outputs) = codec.alphabet_sizes();
        let parts = [
            ("embedding", (inputs, embedding), Start::Embedding),
            ("encoder.input", (embedding, 4 * encoder), Start::Glorot),
            ("encoder.bias", (1, 4 * encoder), Start::GateBias),
            ("encoder.recurrent", (encoder, 4 * encoder), Start::Orthogonal),
            ("decoder.input", (encoder, 4 * decoder), Start::Glorot),
            ("decoder.bias", (1, 4 * decoder), Start::GateBias),
            ("decoder.recurrent", (decoder, 4 * decoder), Start::Orthogonal),
            ("dense.weight", (decoder, outputs), Start::Glorot),
            ("dense.bias", (1, outputs), Start::Zero),
        ];
        Self { parts: parts.map(|(name, shape, start)| Part { name, shape, start }) }
    }

    pub fn first_weights(&self, embedding_spread: f32, random: &mut Random) -> Vec<f32> {
        let fill = |part: &Part| {
            let (rows, columns) = part.shape;
            let mut uniform = |spread: f32| -> Vec<f32> {
                let unit = |_| random.below(1 << 24) as f32 / (1 << 23) as f32 - 1.0;
                (0..rows * columns).map(unit).map(|value| value * spread).collect()
            };
            match part.start {
                Start::Embedding => uniform(embedding_spread),
                Start::Glorot => uniform((6.0 / (rows + columns) as f32).sqrt()),
                Start::Orthogonal => orthonormal(uniform(1.0), columns),
                Start::GateBias => {
                    (0..columns).map(|at| f32::from(at * 4 / columns == 1)).collect()
                }
                Start::Zero => vec![0.0; columns],
            }
        };
        self.parts.iter().flat_map(fill).collect()
    }

    /// Where each part lies in the vector.
    pub fn spans(&self) -> impl Iterator<Item = (&Part, Range<usize>)> {
        self.parts.iter().scan(0, |end, part| {
            let start = std::mem::replace(end, *end + part.shape.0 * part.shape.1);
            Some((part, start..*end))
        })
    }

    pub fn tensors(&self, weights: &[f32]) -> Result<Vec<Tensor>> {
        let variables = self
            .spans()
            .map(|(part, span)| Var::from_slice(&weights[span], part.shape, &Device::Cpu));
        variables.map(|variable| Ok(variable?.into_inner())).collect()
    }

    /// The summed cross-entropy over the examples' answers, and its slope for each weight.
    pub fn loss_and_slopes(
        &self,
        weights: &[f32],
        examples: &[&Example],
    ) -> Result<(f32, Vec<f32>)> {
        let tensors = self.tensors(weights)?;
        let asked = examples.iter().map(|example| (&example.question[..], example.answer.len()));
        let logits = logits(&tensors, asked)?;
        let answers = examples.iter().flat_map(|example| example.answer.iter().copied());
        let answers = Tensor::from_iter(answers, &Device::Cpu)?.unsqueeze(1)?;
        let loss = (logits.log_sum_exp(1)? - logits.gather(&answers, 1)?.squeeze(1)?)?.sum_all()?;
        let (found, mut slopes) = (loss.backward()?, Vec::with_capacity(weights.len()));
        for tensor in &tensors {
            let slope =
                found.get(tensor).ok_or_else(|| candle_core::Error::msg("a part is unused"))?;
            slopes.extend(slope.flatten_all()?.to_vec1::<f32>()?);
        }
        Ok((loss.to_scalar()?, slopes))
    }
}

/// For each question, a row for each of the output positions asked for.
pub fn logits<'a>(
    tensors: &[Tensor],
    asked: impl Iterator<Item = (&'a [u32], usize)>,
) -> Result<Tensor> {
    let [embedding, encoder @ .., dense, dense_bias] = tensors else {
        candle_core::bail!("a part is missing")
    };
    let (encoder, decoder) = encoder.split_at(3);
    let gate_inputs =
        |rows: &Tensor, layer: &[Tensor]| rows.matmul(&layer[0])?.broadcast_add(&layer[1]);
    let (questions, repeats): (Vec<&[u32]>, Vec<Vec<u32>>) =
        (0..).zip(asked).map(|(row, (question, length))| (question, vec![row; length])).unzip();
    let repeats: Vec<&[u32]> = repeats.iter().map(Vec::as_slice).collect();
    // Each character, and each encoded question, is multiplied once, however often it is read.
    let encoded =
        recurrence::last_states(&gate_inputs(embedding, encoder)?, &encoder[2], &questions)?;
    let decoded = recurrence::all_states(&gate_inputs(&encoded, decoder)?, &decoder[2], &repeats)?;
    decoded.matmul(dense)?.broadcast_add(dense_bias)
}

/// Gram and Schmidt's method, on the rows.
fn orthonormal(mut values: Vec<f32>, columns: usize) -> Vec<f32> {
    let dot = |one: &[f32], other: &[f32]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f32>();
    for start in (0..values.len()).step_by(columns) {
        let (done, rest) = values.split_at_mut(start);
        let row = &mut rest[..columns];
        for earlier in done.chunks_exact(columns) {
            let overlap = dot(row, earlier);
            kernels::add(row, &earlier.iter().map(|value| -overlap * value).collect::<Vec<_>>());
        }
        let length = dot(row, row).sqrt();
        row.iter_mut().for_each(|value| *value /= length);
    }
    values
}
