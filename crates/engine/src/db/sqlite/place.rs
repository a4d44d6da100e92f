//! A database is its file and its log, which holds the latest commits. SQLite would go on writing
//! to either after it was deleted, and report success.

use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// The files that were opened.
pub struct Place {
    pub path: PathBuf,
    identity: Option<(u64, u64)>,
    log: PathBuf,
    log_identity: Option<(u64, u64)>,
}

impl Place {
    pub fn of(path: PathBuf) -> Self {
        let log = log_of(&path);
        Self { identity: identity(&path), path, log_identity: identity(&log), log }
    }

    pub fn check(&self) -> Result<()> {
        let (file, remedy) = if identity(&self.path) != self.identity {
            (&self.path, "move it back, or stop Grasp and restore a backup into a new folder")
        } else if identity(&self.log) != self.log_identity {
            (&self.log, "stop Grasp without killing it, and start it again")
        } else {
            return Ok(());
        };
        Err(Error::Database(format!("{} has been moved or deleted; {remedy}", file.display())))
    }
}

pub fn has_writes_in_log(file: &Path) -> bool {
    has_content(&log_of(file))
}

/// SQLite would begin a new database, and throw the log away.
pub fn refuse_lone_log(file: &Path) -> Result<()> {
    if has_writes_in_log(file) && !has_content(file) {
        return Err(Error::invalid(
            "It is missing or empty, but the file beside it that ends in -wal holds its latest \
             writes. Put it back, or use a new folder.",
        ));
    }
    Ok(())
}

/// Beside the file itself, and not beside a link to it.
fn log_of(file: &Path) -> PathBuf {
    let mut log = file.canonicalize().unwrap_or_else(|_| file.to_owned()).into_os_string();
    log.push("-wal");
    log.into()
}

fn has_content(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.len() > 0)
}

#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|about| (about.dev(), about.ino()))
}

/// Elsewhere an open file cannot be deleted.
#[cfg(not(unix))]
fn identity(_: &Path) -> Option<(u64, u64)> {
    None
}
