//! `grasp-seq2seq train`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use seq2seq::checkpoint::Checkpoint;
use seq2seq::pairs::{self, Split};
use seq2seq::training::{BEST, CURVES, Ending, Epoch, Run, best_epoch};
use seq2seq::{Limits, Optimiser, Preset, Recipe, Schedule, Sizes, grouped};

use super::{percent, within};

#[derive(clap::Args)]
pub struct TrainOptions {
    /// Files with a question and its answer on alternate lines, gzipped or not
    #[arg(required_unless_present = "generate", conflicts_with = "generate")]
    files: Vec<PathBuf>,
    /// Train on questions from the arithmetic study's generator, as many as --pairs
    #[arg(long, requires = "pairs")]
    generate: bool,
    /// The folder for the checkpoints and the learning curves
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The pairs to measure on after each epoch [default: a tenth is set aside, at most 5,000]
    #[arg(long, value_name = "FILE")]
    validation: Option<PathBuf>,
    /// Train on a seeded sample of this many pairs [default: all]
    #[arg(long, value_name = "N", value_parser = within(1..=20_000_000))]
    pairs: Option<usize>,
    /// Decides the sample, the first weights and the order of the pairs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Stop after the epoch in which this much time has passed
    #[arg(long, value_name = "N", value_parser = not_negative)]
    minutes: Option<f64>,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    recipe: RecipeOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The model")]
struct ModelOptions {
    /// In characters, without spaces
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = within(1..=1000))]
    longest_question: usize,
    /// In characters, without spaces
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = within(1..=100))]
    longest_answer: usize,
    /// Numbers for each character
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = within(1..=1024))]
    embedding: usize,
    /// Units of the LSTM that reads
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = within(1..=2048))]
    encoder: usize,
    /// Units of the LSTM that writes
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = within(1..=2048))]
    decoder: usize,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The recipe (each option changes one thing in the preset)")]
struct RecipeOptions {
    #[arg(long, value_enum, default_value_t = Preset::Published)]
    preset: Preset,
    /// At most this many passes over the pairs
    #[arg(long, value_name = "N", value_parser = within(1..=100_000))]
    epochs: Option<usize>,
    /// Stop after this many epochs without a better validation loss; 0 never does
    #[arg(long, value_name = "N")]
    patience: Option<usize>,
    /// Pairs in each step
    #[arg(long, value_name = "N", value_parser = within(1..=8192))]
    batch: Option<usize>,
    /// What turns slopes into steps
    #[arg(long, value_enum)]
    optimiser: Option<Optimiser>,
    /// The rate, at its highest
    #[arg(long, value_name = "RATE", value_parser = not_negative)]
    learning_rate: Option<f64>,
    /// How the rate changes
    #[arg(long, value_enum)]
    schedule: Option<Schedule>,
    /// Shorten the gradient to this length; 0 never does
    #[arg(long, value_name = "LENGTH", value_parser = not_negative)]
    clip: Option<f64>,
    /// Each step shrinks the LSTMs' matrices by this times the rate
    #[arg(long, value_name = "SHARE", value_parser = not_negative)]
    weight_decay: Option<f64>,
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or("write a number from 0 up, such as 0.5")
}

impl RecipeOptions {
    fn recipe(&self) -> Recipe {
        let preset = self.preset.recipe();
        Recipe {
            epochs: self.epochs.unwrap_or(preset.epochs),
            patience: self.patience.or(preset.patience).filter(|&epochs| epochs > 0),
            batch: self.batch.unwrap_or(preset.batch),
            optimiser: self.optimiser.unwrap_or(preset.optimiser),
            learning_rate: self.learning_rate.unwrap_or(preset.learning_rate),
            schedule: self.schedule.unwrap_or(preset.schedule),
            clip: self.clip.or(preset.clip).filter(|&length| length > 0.0),
            weight_decay: self.weight_decay.unwrap_or(preset.weight_decay),
            ..preset
        }
    }
}

pub fn run(options: TrainOptions) -> Result<()> {
    let ModelOptions { longest_question, longest_answer, embedding, encoder, decoder } =
        options.model;
    let (sizes, limits) = (
        Sizes { embedding, encoder, decoder },
        Limits { question: longest_question, answer: longest_answer },
    );
    let (split, recipe) = (split(&options, limits)?, options.recipe.recipe());
    let pairs = split.training.len();
    split.remarks.iter().for_each(|remark| eprintln!("{remark}"));
    eprintln!(
        "{} training pairs, {} validation pairs.",
        grouped(pairs),
        grouped(split.validation.len())
    );

    let mut run = Run::open(&options.out, split, (sizes, limits), recipe, options.seed)?;
    if !run.history().is_empty() && run.ending().is_none() {
        eprintln!("Going on after epoch {}.", run.history().len());
    }
    let (start, style) = (
        Instant::now(),
        ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} pairs, {eta} left")?,
    );
    while run.ending().is_none() {
        let name = format!("Epoch {:>2}", run.history().len() + 1);
        let bar =
            ProgressBar::new(pairs as u64).with_style(style.clone()).with_message(name.clone());
        let epoch = run.epoch(|done| bar.inc(done as u64));
        bar.finish_and_clear();
        eprintln!("{name}: {}", describe(&epoch?, pairs));
        if options.minutes.is_some_and(|minutes| start.elapsed().as_secs_f64() >= 60.0 * minutes) {
            break;
        }
    }
    match (run.ending(), recipe.patience) {
        (Some(Ending::NoBetterLoss), Some(epochs)) => {
            eprintln!("Stopped early: no better validation loss in {epochs} epochs.")
        }
        (Some(_), _) => eprintln!("All {} epochs are done.", run.history().len()),
        (None, _) => eprintln!("The time is up. Run the same command to go on."),
    }
    let (best, curves) = (options.out.join(BEST), options.out.join(CURVES));
    if let Some((number, epoch)) = best_epoch(&Checkpoint::load(&best)?.history) {
        eprintln!(
            "The best is epoch {number}, with {} exact: {}",
            percent(epoch.validation.exact_share()),
            best.display()
        );
        eprintln!("Learning curves: {}", curves.display());
    }
    Ok(())
}

fn split(options: &TrainOptions, limits: Limits) -> Result<Split> {
    let validation = options.validation.as_deref().map(pairs::read).transpose()?;
    let training = match options.pairs.filter(|_| options.generate) {
        // The spare ones are for validation, or stand in for those that the validation file has.
        Some(count) => pairs::generate(
            count + validation.as_ref().map_or(pairs::spare_for(count), Vec::len),
            limits,
            options.seed,
        )?,
        None => {
            options.files.iter().map(|file| pairs::read(file)).collect::<Result<Vec<_>>>()?.concat()
        }
    };
    Split::new(training, validation, options.pairs, limits, options.seed)
}

fn describe(
    Epoch { training_loss, validation_loss, validation, seconds }: &Epoch,
    pairs: usize,
) -> String {
    format!(
        "{:>5} exact, {} per character, loss {validation_loss:.4} ({training_loss:.4} in training), {} pairs a second",
        percent(validation.exact_share()),
        percent(validation.character_share()),
        grouped((pairs as f64 / seconds) as usize)
    )
}
