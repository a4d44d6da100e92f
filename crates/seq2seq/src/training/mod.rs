//! A training run, which lives in a folder and goes on from its last whole epoch.

mod folder;
mod setup;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use quiz::Random;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::checkpoint::Checkpoint;
use crate::codec::{Codec, Example};
use crate::evaluation::{self, Tally};
use crate::model::{Design, Model};
use crate::optimiser::{Moments, Step};
use crate::pairs::{Pair, Split};
use crate::{Limits, Recipe, Sizes, kernels};

use folder::Folder;
pub use folder::{BEST, CURVES, HISTORY, LAST};
pub use setup::Setup;

/// A smaller share of a batch is not worth a thread.
const SMALLEST_SHARE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    /// Cross-entropy for each position that is learnt.
    pub training_loss: f64,
    pub validation_loss: f64,
    pub validation: Tally,
    /// Of training alone, without validating and saving.
    pub seconds: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Ending {
    AllEpochs,
    NoBetterLoss,
}

pub struct Run {
    state: Checkpoint,
    folder: Folder,
    examples: Vec<Example>,
    validation: Vec<Pair>,
}

impl Run {
    /// Goes on with the run in `folder` if there is one, which must have been set up in the same way.
    pub fn open(
        folder: &Path,
        split: Split,
        (sizes, limits): (Sizes, Limits),
        recipe: Recipe,
        seed: u64,
    ) -> Result<Self> {
        let setup = Setup { recipe, seed, pairs: split.training.len(), digest: split.digest() };
        let design = Design { sizes, codec: Codec::new(&split.training, limits) };
        let example = |pair| {
            design.codec.example(pair, recipe.learns_padding).map_err(|unfit| anyhow!("{unfit}"))
        };
        let examples = split.training.iter().map(example).collect::<Result<_>>()?;
        ensure!(
            split.validation.iter().any(|pair| example(pair).is_ok()),
            "Every validation pair has a character that no training pair has."
        );
        let folder = Folder::open(folder)?;
        let is_same = |old: &Checkpoint| {
            setup::check_same((&old.setup, &old.model.design), (&setup, &design))
        };
        let state = match folder.last(is_same)? {
            Some(last) => Checkpoint { setup, ..last },
            None => {
                let mut random = Random::new(Random::derive(seed, "weights", 0));
                let weights =
                    design.network().first_weights(recipe.embedding_spread as f32, &mut random);
                Checkpoint {
                    model: Model { design, weights },
                    setup,
                    history: Vec::new(),
                    moments: None,
                }
            }
        };
        Ok(Self { state, folder, examples, validation: split.validation })
    }

    pub fn history(&self) -> &[Epoch] {
        &self.state.history
    }

    pub fn ending(&self) -> Option<Ending> {
        ending(self.history(), &self.state.setup.recipe)
    }

    /// Trains, validates and saves one epoch. `on_batch` hears how many more pairs are done.
    pub fn epoch(&mut self, on_batch: impl Fn(usize)) -> Result<Epoch> {
        let start = Instant::now();
        let training_loss = self.train(on_batch)?;
        let seconds = start.elapsed().as_secs_f64();
        let is_padded = self.state.setup.recipe.learns_padding;
        let (validation_loss, validation) =
            evaluation::validate(&self.state.model, &self.validation, is_padded)?;
        ensure!((training_loss + validation_loss).is_finite(), DIVERGED);
        // With fewer digits, a checkpoint's JSON gives them back exactly.
        let [training_loss, validation_loss, seconds] =
            [training_loss, validation_loss, seconds].map(|value| (value * 1e8).round() / 1e8);
        let epoch = Epoch { training_loss, validation_loss, validation, seconds };
        self.state.history.push(epoch);
        self.folder.save(&self.state)?;
        Ok(epoch)
    }

    fn train(&mut self, on_batch: impl Fn(usize)) -> Result<f64> {
        let Checkpoint { model, setup: Setup { recipe, seed, .. }, history, moments } =
            &mut self.state;
        let moments = moments.get_or_insert_with(|| Moments::new(model.weights.len()));
        let mut order: Vec<&Example> = self.examples.iter().collect();
        // The order follows from the seed and the epoch alone, so a resumed run repeats it.
        Random::new(Random::derive(*seed, "order", history.len() as u64)).shuffle(&mut order);
        let (batches, mut loss) = (order.len().div_ceil(recipe.batch), 0.0);
        for (number, batch) in (history.len() * batches + 1..).zip(order.chunks(recipe.batch)) {
            let (batch_loss, slopes) = loss_and_slopes(model, batch)?;
            ensure!(batch_loss.is_finite(), DIVERGED);
            let mean = 1.0 / positions(batch) as f32;
            let step = Step {
                number,
                rate: recipe.rate_at((number as f64 - 0.5) / (batches * recipe.epochs) as f64)
                    as f32,
                weight_decay: recipe.weight_decay as f32,
                scale: recipe
                    .clip
                    .map_or(mean, |clip| mean.min(clip as f32 / kernels::length(&slopes))),
            };
            recipe.optimiser.update(
                &model.design.network(),
                &mut model.weights,
                &slopes,
                moments,
                &step,
            );
            loss += f64::from(batch_loss);
            on_batch(batch.len());
        }
        Ok(loss / positions(&order) as f64)
    }
}

const DIVERGED: &str = "The loss is no longer a number. Start again in another folder with a \
    lower --learning-rate, or with --clip.";

/// The number of the epoch with the most exact answers, from 1. A lower loss breaks ties.
pub fn best_epoch(history: &[Epoch]) -> Option<(usize, &Epoch)> {
    (1..).zip(history).max_by(|(_, one), (_, other)| {
        (one.validation.exact.cmp(&other.validation.exact))
            .then(other.validation_loss.total_cmp(&one.validation_loss))
    })
}

fn ending(history: &[Epoch], recipe: &Recipe) -> Option<Ending> {
    let lowest =
        (1..).zip(history).min_by(|a, b| a.1.validation_loss.total_cmp(&b.1.validation_loss));
    let waited = lowest.map_or(0, |(number, _)| history.len() - number);
    if recipe.patience.is_some_and(|patience| waited >= patience) {
        Some(Ending::NoBetterLoss)
    } else {
        (history.len() >= recipe.epochs).then_some(Ending::AllEpochs)
    }
}

fn positions(examples: &[&Example]) -> usize {
    examples.iter().map(|example| example.answer.len()).sum()
}

/// Each thread takes a share of the batch through the whole network, so they meet once in a step.
fn loss_and_slopes(model: &Model, batch: &[&Example]) -> Result<(f32, Vec<f32>)> {
    let threads = rayon::current_num_threads().min(batch.len().div_ceil(SMALLEST_SHARE));
    let (network, mut batch) = (model.design.network(), batch.to_vec());
    // Dealt out by length, the shares take equally long.
    batch.sort_by_key(|example| example.question.len());
    let share = |first: usize| {
        let examples: Vec<&Example> = batch.iter().copied().skip(first).step_by(threads).collect();
        network.loss_and_slopes(&model.weights, &examples)
    };
    let shares: Vec<_> = (0..threads).into_par_iter().map(share).collect::<Result<_, _>>()?;
    // In order, because the last digit of a sum depends on it.
    let sum = shares.into_iter().reduce(|(loss, mut slopes), (more_loss, more)| {
        kernels::add(&mut slopes, &more);
        (loss + more_loss, slopes)
    });
    Ok(sum.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Preset;

    #[test]
    fn a_run_stops_when_the_loss_has_not_fallen_for_its_patience() {
        let recipe = Recipe { epochs: 6, patience: Some(2), ..Preset::Published.recipe() };
        let end = |losses: &[f64]| {
            let epoch = |&validation_loss| Epoch {
                training_loss: 0.0,
                validation_loss,
                validation: Tally::default(),
                seconds: 0.0,
            };
            ending(&losses.iter().map(epoch).collect::<Vec<_>>(), &recipe)
        };
        assert_eq!(end(&[]), None);
        assert_eq!(end(&[3.0, 2.0, 2.5, 1.0, 1.5]), None);
        assert_eq!(end(&[3.0, 2.0, 2.5, 2.0]), Some(Ending::NoBetterLoss));
        assert_eq!(end(&[3.0, 2.0, 2.5, 1.0, 1.5, 0.5]), Some(Ending::AllEpochs));
    }
}
