//! A network with its weights, and the characters that it knows.

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::codec::{Codec, Limits, Output, Unfit};
use crate::network::{self, Network, Sizes};

const BATCH: usize = 128;

#[derive(Debug, Clone, PartialEq)]
pub struct Model {
    pub(crate) design: Design,
    pub(crate) weights: Vec<f32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Design {
    pub sizes: Sizes,
    pub codec: Codec,
}

/// The logits of one question: a row for each output position.
pub(crate) struct Guess(Vec<Vec<f32>>);

impl Model {
    /// The same model, taking questions of up to this length whatever it was trained on.
    pub fn reading_up_to(mut self, length: usize) -> Self {
        self.design.codec.limits.question = length;
        self
    }

    /// Twelve digits that tell these weights from others.
    pub fn fingerprint(&self) -> String {
        let bytes: Vec<u8> = self.weights.iter().flat_map(|weight| weight.to_le_bytes()).collect();
        hex::encode(&Sha256::digest(bytes)[..6])
    }

    pub fn limits(&self) -> Limits {
        self.design.codec.limits
    }

    pub fn answer(&self, question: &str) -> Result<Result<Output, Unfit>> {
        let codec = &self.design.codec;
        Ok(match codec.question(&crate::pairs::plain(question)) {
            Ok(question) => Ok(codec.output(&self.guess(&[&question])?[0].written())),
            Err(unfit) => Err(unfit),
        })
    }

    pub(crate) fn guess(&self, questions: &[&[u32]]) -> Result<Vec<Guess>> {
        let tensors = self.design.network().tensors(&self.weights)?;
        let positions = self.design.codec.positions();
        let guess = |batch: &[&[u32]]| -> Result<Vec<Guess>> {
            let logits = network::logits(&tensors, batch.iter().map(|&asked| (asked, positions)))?;
            Ok(logits.to_vec2()?.chunks(positions).map(|rows| Guess(rows.to_vec())).collect())
        };
        let batches: Vec<_> = questions.par_chunks(BATCH).map(guess).collect::<Result<_>>()?;
        Ok(batches.into_iter().flatten().collect())
    }
}

impl Design {
    pub fn network(&self) -> Network {
        Network::new(self.sizes, &self.codec)
    }
}

impl Guess {
    /// The likeliest character at each position.
    pub fn written(&self) -> Vec<u32> {
        let likeliest =
            |row: &Vec<f32>| (0..).zip(row).max_by(|a, b| a.1.total_cmp(b.1)).map(|best| best.0);
        self.0.iter().filter_map(likeliest).collect()
    }

    /// The summed cross-entropy.
    pub fn loss(&self, answer: &[u32]) -> f64 {
        let at_position = |(row, &right): (&Vec<f32>, &u32)| {
            let top = row.iter().copied().fold(f32::MIN, f32::max);
            top + row.iter().map(|logit| (logit - top).exp()).sum::<f32>().ln()
                - row[right as usize]
        };
        self.0.iter().zip(answer).map(at_position).map(f64::from).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pairs::Pair;

    #[test]
    fn padding_does_not_change_a_prediction() {
        let pair = Pair { question: "0123456789+".into(), answer: "0123456789".into() };
        let codec = Codec::new(&[pair], Limits { question: 12, answer: 10 });
        let design = Design { sizes: Sizes { embedding: 6, encoder: 9, decoder: 7 }, codec };
        let weights = design.network().first_weights(2.0, &mut quiz::Random::new(1));
        let model = Model { design, weights };
        let last_logits = |model: &Model, batch: &[&str]| {
            let batch: Vec<_> =
                batch.iter().map(|text| model.design.codec.question(text).unwrap()).collect();
            let batch: Vec<_> = batch.iter().map(Vec::as_slice).collect();
            model.guess(&batch).unwrap().pop().unwrap().0.concat()
        };
        let alone = last_logits(&model, &["1+2"]);
        let gap = |other: Vec<f32>| {
            alone.iter().zip(other).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
        };

        assert!(gap(last_logits(&model, &["123456+78901", "7", "1+2"])) < 1e-6);
        assert!(gap(last_logits(&model.clone().reading_up_to(90), &[" 1 + 2    "])) < 1e-6);
        assert!(gap(last_logits(&model, &["1+20"])) > 1e-3);
    }
}
