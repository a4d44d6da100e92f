//! The files of a run.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::best_epoch;
use crate::checkpoint::{Checkpoint, replace};
use crate::curves;

pub const BEST: &str = "best.safetensors";
pub const LAST: &str = "last.safetensors";
pub const CURVES: &str = "curves.svg";
pub const HISTORY: &str = "history.csv";

pub struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self> {
        let lock = std::fs::create_dir_all(path)
            .and_then(|()| File::create(path.join(".lock")))
            .with_context(|| format!("The folder {} cannot be written to", path.display()))?;
        // A file system without locks, as on some clusters, is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("Another run is training in {}. Name another folder with --out.", path.display());
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// `check` refuses a checkpoint of another run.
    pub fn last(&self, check: impl Fn(&Checkpoint) -> Result<()>) -> Result<Option<Checkpoint>> {
        let (last, best) = (self.path.join(LAST), self.path.join(BEST));
        if last.exists() {
            let checkpoint = Checkpoint::load(&last)?;
            ensure!(
                checkpoint.moments.is_some(),
                "{} has weights alone, so training cannot go on from it.",
                last.display()
            );
            return check(&checkpoint).map(|()| Some(checkpoint));
        }
        if best.exists() {
            let checkpoint = Checkpoint::load(&best)?;
            // One epoch's is what a run leaves when it is killed between its first two files.
            ensure!(
                checkpoint.history.len() == 1,
                "{} would be overwritten, and there is no {LAST} to go on from. Name another folder with --out.",
                best.display()
            );
            check(&checkpoint)?;
        }
        Ok(None)
    }

    /// The last checkpoint comes last: if it is missed, the epoch is trained again and the rest rewritten.
    pub fn save(&self, state: &Checkpoint) -> Result<()> {
        if best_epoch(&state.history).is_some_and(|(number, _)| number == state.history.len()) {
            Checkpoint { moments: None, ..state.clone() }.save(&self.path.join(BEST))?;
        }
        replace(&self.path.join(HISTORY), curves::table(&state.history).as_bytes())?;
        replace(&self.path.join(CURVES), curves::figure(state).svg().as_bytes())?;
        state.save(&self.path.join(LAST))
    }
}
