//! SQLite, called directly. sqlx's driver passes every statement and row between threads, which
//! costs several times what a short statement does.

mod place;
mod readers;
mod statement;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Once};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::{Error, Result, off_thread};
use place::Place;
pub use place::has_writes_in_log;
use readers::{Reader, Readers};
pub use statement::{run, visit};
pub use writer::enlarge_cache;
use writer::{Turn, Writer};

/// How long to wait for another process that is writing.
const PATIENCE: Duration = Duration::from_secs(30);
const TWIN_TRIES: usize = 10;
/// A backup has this in its header, where a program may name its files: `Grsp`.
pub const BACKUP_MARK: i32 = 0x4772_7370;

#[derive(Clone)]
pub struct Sqlite {
    place: Arc<Place>,
    writer: Writer,
    readers: Arc<Readers>,
}

/// A connection on loan. It is empty only while another thread works with it.
pub struct Session(Option<Loan>);

enum Loan {
    Writing(Turn),
    Reading(Reader),
}

impl Sqlite {
    pub async fn open(path: PathBuf) -> Result<Self> {
        let path = std::path::absolute(path).map_err(Error::internal)?;
        let file = path.clone();
        let connection = off_thread(move || writer::connect(&file)).await?.map_err(|cause| {
            Error::Invalid(format!(
                "{} cannot be opened as Grasp's database. {cause}",
                path.display()
            ))
        })?;
        let place = Arc::new(Place::of(path));
        Ok(Self {
            writer: Writer::new(connection, place.clone()),
            readers: Readers::new(place.clone()),
            place,
        })
    }

    pub async fn begin(&self) -> Result<Session> {
        Ok(Session(Some(Loan::Writing(self.writer.turn().await?))))
    }

    pub fn snapshot(&self) -> Result<Session> {
        let reader = self.readers.lend()?;
        reader.connection().execute_batch("BEGIN")?;
        Ok(Session(Some(Loan::Reading(reader))))
    }

    /// `None` if a commit came between the two at every try.
    pub fn twin_snapshots(&self) -> Result<Option<[Session; 2]>> {
        // It changes with every commit, and reading it fixes the moment of a transaction.
        let version = |reader: &Reader| {
            reader.connection().query_row("PRAGMA data_version", [], |row| row.get::<_, i64>(0))
        };
        for _ in 0..TWIN_TRIES {
            let twins = [self.readers.lend()?, self.readers.lend()?];
            let before = version(&twins[1])?;
            twins.iter().try_for_each(|twin| twin.connection().execute_batch("BEGIN"))?;
            version(&twins[0])?;
            if version(&twins[1])? == before {
                return Ok(Some(twins.map(|twin| Session(Some(Loan::Reading(twin))))));
            }
        }
        Ok(None)
    }

    pub async fn reader(&self, is_quick: bool) -> Result<Session> {
        let reader = if is_quick {
            // Before the loan, so that a task that has to yield holds no connection meanwhile.
            tokio::task::coop::consume_budget().await;
            self.readers.lend()?
        } else {
            self.readers.lend_in_turn().await?
        };
        Ok(Session(Some(Loan::Reading(reader))))
    }

    pub fn path(&self) -> &Path {
        &self.place.path
    }

    pub fn check_place(&self) -> Result<()> {
        self.place.check()
    }

    pub async fn empty_log(&self) -> Result<()> {
        self.writer.empty_log().await
    }

    pub fn is_closed(&self) -> bool {
        self.readers.is_closed()
    }

    pub async fn close(&self) {
        self.readers.close();
        self.writer.close().await;
    }
}

impl Session {
    /// Runs `work` on this thread if it is quick, and else on another.
    pub async fn work<T: Send + 'static>(
        &mut self,
        is_quick: bool,
        work: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let loan = self.0.take().ok_or_else(given_up)?;
        let work = move || (loan.connection().and_then(work), loan);
        let (outcome, loan) = if is_quick { work() } else { off_thread(work).await? };
        if let Loan::Writing(_) = self.0.insert(loan) {
            // An import makes millions of quick statements, and must not keep its thread for all of them.
            tokio::task::coop::consume_budget().await;
        }
        outcome
    }

    pub async fn end(self, keeps_writes: bool) -> Result<()> {
        match self.0.ok_or_else(given_up)? {
            Loan::Writing(turn) => turn.end(keeps_writes).await,
            Loan::Reading(_) => Ok(()),
        }
    }
}

impl Loan {
    fn connection(&self) -> Result<&Connection> {
        match self {
            Self::Writing(turn) => turn.connection(),
            Self::Reading(reader) => Ok(reader.connection()),
        }
    }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection> {
    stop_counting_memory();
    let connection = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(PATIENCE)?;
    // Or SQLite plans a cached statement anew whenever a parameter changes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    connection.set_prepared_statement_cache_capacity(200);
    Ok(connection)
}

/// The count is under one lock, which every allocation of every connection would take.
#[allow(unsafe_code)]
pub fn stop_counting_memory() {
    static ONCE: Once = Once::new();
    // SAFETY: the option takes one int. Every use of SQLite here calls this first, so no other thread is within it.
    ONCE.call_once(|| {
        _ = unsafe { rusqlite::ffi::sqlite3_config(rusqlite::ffi::SQLITE_CONFIG_MEMSTATUS, 0) }
    });
}

fn given_up() -> Error {
    Error::internal("A transaction was used after one of its statements was given up.")
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ffi::{SQLITE_IOERR_SHMSIZE, SQLITE_IOERR_WRITE};
        match error.sqlite_error() {
            Some(fault) if fault.code == ErrorCode::DiskFull => Self::DiskFull,
            // A quota or a size limit shows as a failed write.
            Some(fault)
                if [SQLITE_IOERR_WRITE, SQLITE_IOERR_SHMSIZE].contains(&fault.extended_code) =>
            {
                Self::DiskFull
            }
            Some(fault) if fault.code == ErrorCode::DatabaseBusy => Self::Database(
                "another process, such as a large import, has been writing for 30 seconds".into(),
            ),
            _ => Self::Database(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};

    use crate::db::{Database, Location, quick};

    #[tokio::test]
    async fn twin_snapshots_see_the_same_moment_while_another_connection_commits() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::Folder(folder.path().into());
        let database = Database::open(&location).await.unwrap();
        quick("INSERT INTO settings VALUES ('count', '0')").commit(&database).await.unwrap();
        let other = rusqlite::Connection::open(location.file().unwrap()).unwrap();
        let is_done = Arc::new(AtomicBool::new(false));
        let counting = std::thread::spawn({
            let is_done = is_done.clone();
            move || {
                while !is_done.load(Ordering::Relaxed) {
                    other
                        .execute_batch(
                            "PRAGMA synchronous = OFF; UPDATE settings SET value = value + 1",
                        )
                        .unwrap();
                }
            }
        });
        let mut moments = std::collections::BTreeSet::new();
        while moments.len() < 300 && !counting.is_finished() {
            let (mut first, Some(mut second)) = database.twin_snapshots().await.unwrap() else {
                continue;
            };
            let count = async |snapshot| {
                quick("SELECT value FROM settings")
                    .one(snapshot)
                    .await
                    .unwrap()
                    .get::<String>("value")
                    .unwrap()
            };
            let moment = count(&mut first).await;
            assert_eq!(count(&mut second).await, moment);
            moments.insert(moment);
        }
        is_done.store(true, Ordering::Relaxed);
        counting.join().unwrap();
    }
}
