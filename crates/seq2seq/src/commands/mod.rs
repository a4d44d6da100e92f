//! One module for each command, and what they share.

pub mod eval;
pub mod serve;
pub mod train;

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use seq2seq::checkpoint::Checkpoint;
use seq2seq::training::BEST;

#[derive(clap::Args)]
pub struct Choice {
    /// A checkpoint, or a run's folder for its best one [default: the baseline that comes with the program]
    #[arg(long, value_name = "PATH")]
    checkpoint: Option<PathBuf>,
}

impl Choice {
    fn load(&self) -> Result<Checkpoint> {
        match &self.checkpoint {
            Some(folder) if folder.is_dir() => Checkpoint::load(&folder.join(BEST)),
            Some(file) => Checkpoint::load(file),
            None => Checkpoint::baseline(),
        }
    }
}

pub fn within(range: RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
