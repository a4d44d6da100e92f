//! What decides a run's result, and so must not change when it goes on.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::model::Design;
use crate::{Recipe, Schedule};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Setup {
    pub recipe: Recipe,
    pub seed: u64,
    pub pairs: usize,
    /// Of the training and validation pairs, in order.
    pub digest: String,
}

const REMEDY: &str = "To go on with it, give the same options as before. To start anew, name \
    another folder with --out.";

pub(super) fn check_same(old: (&Setup, &Design), new: (&Setup, &Design)) -> Result<()> {
    for ((option, before), (_, now)) in options(old).into_iter().zip(options(new)) {
        if before != now {
            bail!("The folder holds a run whose {option} was {before}, not {now}. {REMEDY}");
        }
    }
    ensure!(old.0.digest == new.0.digest, "The folder holds a run on other pairs. {REMEDY}");
    Ok(())
}

/// When to stop is not among them, unless the schedule is laid out over the epochs.
fn options((setup, design): (&Setup, &Design)) -> Vec<(&'static str, String)> {
    let (recipe, sizes, limits) = (setup.recipe, design.sizes, design.codec.limits);
    let mut options = vec![
        ("--preset", if recipe.learns_padding { "published" } else { "tuned" }.to_owned()),
        ("--seed", setup.seed.to_string()),
        ("--embedding", sizes.embedding.to_string()),
        ("--encoder", sizes.encoder.to_string()),
        ("--decoder", sizes.decoder.to_string()),
        ("--longest-question", limits.question.to_string()),
        ("--longest-answer", limits.answer.to_string()),
        ("--pairs", setup.pairs.to_string()),
        ("--batch", recipe.batch.to_string()),
        ("--optimiser", format!("{:?}", recipe.optimiser).to_lowercase()),
        ("--learning-rate", recipe.learning_rate.to_string()),
        ("--schedule", format!("{:?}", recipe.schedule).to_lowercase()),
        ("--clip", recipe.clip.unwrap_or(0.0).to_string()),
        ("--weight-decay", recipe.weight_decay.to_string()),
    ];
    options.extend(
        (recipe.schedule == Schedule::Cosine).then(|| ("--epochs", recipe.epochs.to_string())),
    );
    options
}
