//! From slopes to new weights. candle's own optimisers keep their moments private, so a run could not resume.

mod adam;
mod muon;

use serde::{Deserialize, Serialize};

use crate::network::Network;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Optimiser {
    Adam,
    /// Muon for the two LSTMs' matrices, and Adam for the rest
    Muon,
}

/// Running means of each weight's slope, and of its square.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    pub means: Vec<f32>,
    pub squares: Vec<f32>,
}

pub struct Step {
    /// From 1.
    pub number: usize,
    pub rate: f32,
    /// Of the LSTMs' matrices, apart from their slopes.
    pub weight_decay: f32,
    /// What the slopes are multiplied by first.
    pub scale: f32,
}

impl Moments {
    pub fn new(weights: usize) -> Self {
        Self { means: vec![0.0; weights], squares: vec![0.0; weights] }
    }
}

impl Optimiser {
    pub(crate) fn update(
        self,
        network: &Network,
        weights: &mut [f32],
        slopes: &[f32],
        moments: &mut Moments,
        step: &Step,
    ) {
        for (part, span) in network.spans() {
            let (weights, slopes) = (&mut weights[span.clone()], &slopes[span.clone()]);
            let (means, squares) = (&mut moments.means[span.clone()], &mut moments.squares[span]);
            if part.is_lstm_matrix() && step.weight_decay > 0.0 {
                let kept = 1.0 - step.rate * step.weight_decay;
                weights.iter_mut().for_each(|weight| *weight *= kept);
            }
            match self {
                Self::Muon if part.is_lstm_matrix() => {
                    muon::update(weights, slopes, means, part.shape.1, step)
                }
                _ => adam::update(weights, slopes, (means, squares), step),
            }
        }
    }
}
