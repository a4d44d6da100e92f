//! A private folder for a copy of the data while it is being made.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::{Error, Result, off_thread};

const PREFIX: &str = "grasp-";
const SUFFIX: &str = ".partial";
const FLUSH_EVERY: Duration = Duration::from_millis(50);
const LOCK: &str = "lock";

/// It is deleted when dropped. If its process is killed, the lock lapses and the next one removes it.
pub struct Scratch {
    _lock: File,
    folder: TempDir,
}

impl Scratch {
    pub fn beside(file: &Path) -> Result<Self> {
        Self::within(&std::path::absolute(file).map_err(Error::internal)?.with_file_name(""))
    }

    pub fn within(parent: &Path) -> Result<Self> {
        remove_leftovers(parent);
        let make = || {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let folder = builder.prefix(PREFIX).suffix(SUFFIX).tempdir_in(parent)?;
            // It gets its name once it is locked, so that nobody takes it for a leftover.
            let lock = tempfile::NamedTempFile::new_in(&folder)?;
            lock.as_file().lock()?;
            let scratch = Self { _lock: lock.persist(folder.path().join(LOCK))?, folder };
            tempfile::NamedTempFile::new_in(&scratch.folder)?.persist(scratch.file())?;
            std::io::Result::Ok(scratch)
        };
        make().map_err(|cause| {
            Error::Invalid(format!(
                "The folder {} cannot be written to: {}.",
                parent.display(),
                cause.kind()
            ))
        })
    }

    /// Empty at first, and only its owner can read it.
    pub fn file(&self) -> PathBuf {
        self.folder.path().join("copy.sqlite")
    }

    /// Sends what `work` writes here to the disk as it comes. One large flush at the end would hold
    /// up every commit on that disk.
    pub async fn while_flushing<T>(&self, work: impl Future<Output = T>) -> T {
        let flushing = async {
            loop {
                tokio::time::sleep(FLUSH_EVERY).await;
                let files = [self.file(), self.file().with_extension("sqlite-wal")];
                let flush = |file| File::open(file).and_then(|file| file.sync_data());
                // The commit flushes it all anyway, and reports any fault.
                let _ = off_thread(move || files.map(flush)).await;
            }
        };
        tokio::select! {
            done = work => done,
            never = flushing => never,
        }
    }

    /// `file` is at every moment the old one or the new one, whole.
    pub fn put_in_place(self, file: &Path) -> Result<()> {
        let place = || {
            File::options().write(true).open(self.file())?.sync_all()?;
            fs::rename(self.file(), file)?;
            #[cfg(unix)]
            File::open(std::path::absolute(file)?.with_file_name(""))?.sync_all()?;
            std::io::Result::Ok(())
        };
        place().map_err(|cause| {
            Error::Invalid(format!("{} cannot be written: {cause}.", file.display()))
        })
    }
}

/// Another user's cannot be opened, and stay.
pub fn remove_leftovers(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_abandoned =
            || File::open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        if name.starts_with(PREFIX) && name.ends_with(SUFFIX) && is_abandoned() {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
