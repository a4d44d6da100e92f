//! SQLite: one connection that writes, and some that read.

mod file;
mod in_place;
mod place;
mod readers;
mod writer;

pub use file::SqliteFile;
pub use place::has_writes_in_log;
pub use readers::Reader;
pub use writer::WriterTurn;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::{Error, Result};
use place::Place;
use readers::Readers;
use writer::Writer;

/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(30);
/// A backup has this in its header, where a program may name its files: `Grsp`.
pub const BACKUP_MARK: i64 = 0x4772_7370;

#[derive(Clone)]
pub struct Sqlite {
    pub(super) place: Arc<Place>,
    pub(super) writer: Writer,
    pub(super) readers: Arc<Readers>,
    /// See `Database::for_few_rows`.
    pub(super) is_in_place: bool,
}

impl Sqlite {
    pub async fn open(path: PathBuf) -> Result<Self> {
        let path = std::path::absolute(path).map_err(Error::internal)?;
        let file = writer::connect(&path).await.map_err(|cause| {
            let path = path.display();
            Error::Invalid(format!("{path} cannot be opened as Grasp's database. {cause}"))
        })?;
        let place = Arc::new(Place::of(path));
        Ok(Self {
            writer: Writer::new(file, place.clone()),
            readers: Readers::new(place.clone()),
            place,
            is_in_place: false,
        })
    }

    pub fn with_other_readers(&self) -> Self {
        Self { readers: Readers::new(self.place.clone()), ..self.clone() }
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn closed() -> Error {
    Error::Database("Grasp is stopping".into())
}

/// The faults that callers tell apart, by SQLite's extended code.
pub fn fault(code: i32) -> Option<Error> {
    match code {
        // A quota or a size limit shows as a failed write.
        13 | 778 | 4874 => Some(Error::DiskFull),
        // It is locked, or being recovered.
        5 | 261 => Some(Error::Busy),
        _ => None,
    }
}
