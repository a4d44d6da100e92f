//! How a model is trained.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use crate::Optimiser;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// Chivandire and Erdal's: Adam at a constant rate, until the validation loss stops falling
    Published,
    /// Muon at a rate that falls along a cosine, with clipping and weight decay
    Tuned,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub epochs: usize,
    /// It stops after this many epochs without a better validation loss.
    pub patience: Option<usize>,
    pub batch: usize,
    pub optimiser: Optimiser,
    pub learning_rate: f64,
    pub schedule: Schedule,
    /// The longest that the vector of all slopes may be.
    pub clip: Option<f64>,
    pub weight_decay: f64,
    /// Whether the loss covers the padding after an answer.
    pub learns_padding: bool,
    /// Embeddings begin uniform within this distance of zero.
    pub embedding_spread: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Schedule {
    Constant,
    /// Up over the first 2% of the steps, and down to zero at the last
    Cosine,
}

impl Preset {
    pub fn recipe(self) -> Recipe {
        match self {
            Self::Published => Recipe {
                epochs: 100,
                patience: Some(7),
                batch: 128,
                optimiser: Optimiser::Adam,
                learning_rate: 0.001,
                schedule: Schedule::Constant,
                clip: None,
                weight_decay: 0.0,
                learns_padding: true,
                embedding_spread: 0.05,
            },
            Self::Tuned => Recipe {
                epochs: 30,
                patience: None,
                batch: 256,
                optimiser: Optimiser::Muon,
                learning_rate: 0.012,
                schedule: Schedule::Cosine,
                clip: Some(1.0),
                weight_decay: 0.15,
                learns_padding: false,
                embedding_spread: 1.0,
            },
        }
    }
}

impl Recipe {
    /// `progress` runs from 0 to 1 over all the epochs.
    pub(crate) fn rate_at(&self, progress: f64) -> f64 {
        const WARM_UP: f64 = 0.02;
        self.learning_rate
            * match self.schedule {
                Schedule::Constant => 1.0,
                Schedule::Cosine => {
                    (progress / WARM_UP).min(1.0) * (1.0 + (PI * progress).cos()) / 2.0
                }
            }
    }
}
