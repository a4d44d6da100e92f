//! The one connection that writes. Transactions take turns on it, each in a savepoint, and all that
//! were waiting together share one commit, since the disk takes only about a thousand in a second.
//! Nobody is told of success before that commit.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags};
use tokio::sync::{Mutex, OwnedMutexGuard, oneshot};

use super::readers::closed;
use super::{BACKUP_MARK, PATIENCE, Place, place};
use crate::{Error, Result, off_thread};

const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    -- What a person withdraws is overwritten, not just marked as free.
    PRAGMA secure_delete = ON;
    -- Savepoints keep their pages in memory, and not in a file outside the data folder.
    PRAGMA temp_store = MEMORY;
    PRAGMA wal_autocheckpoint = 4000;
    PRAGMA journal_size_limit = 33554432;
    -- A read opens the log, which then stays for as long as this connection does.
    SELECT 1 FROM sqlite_schema WHERE name = '';
    PRAGMA busy_timeout = 0;";

const USUAL_CACHE: &str = "PRAGMA cache_size = -16000";

#[derive(Clone)]
pub struct Writer(Arc<Mutex<Group>>);

struct Group {
    /// Gone once the database is closed.
    connection: Option<Connection>,
    place: Arc<Place>,
    /// Those whose turn is over, and who wait for the commit.
    waiting: Vec<oneshot::Sender<Result<()>>>,
}

pub struct Turn {
    group: OwnedMutexGuard<Group>,
    is_over: bool,
}

pub fn connect(path: &Path) -> Result<Connection> {
    place::refuse_lone_log(path)?;
    let connection =
        super::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE)?;
    // In use it would no longer match its checksum, and the next backup could replace it.
    if connection.query_row("PRAGMA application_id", [], |row| row.get(0)) == Ok(BACKUP_MARK) {
        return Err(Error::invalid(
            "It is a backup. Load it into a new folder with `grasp restore`.",
        ));
    }
    // Switching a new file to WAL does not wait for another process that is doing the same.
    let start = Instant::now();
    while let Err(error) = connection.execute_batch("PRAGMA journal_mode = WAL") {
        if !is_worth_waiting(&error, start) {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    connection.execute_batch(SETTINGS)?;
    connection.execute_batch(USUAL_CACHE)?;
    Ok(connection)
}

/// Until the next commit. Rows land all over the indexes, so a large import that outgrew the cache
/// would write and read a page for each.
pub fn enlarge_cache(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch("PRAGMA cache_size = -160000")?)
}

impl Writer {
    pub(super) fn new(connection: Connection, place: Arc<Place>) -> Self {
        Self(Arc::new(Mutex::new(Group {
            connection: Some(connection),
            place,
            waiting: Vec::new(),
        })))
    }

    pub async fn turn(&self) -> Result<Turn> {
        let start = Instant::now();
        let mut group = self.0.clone().lock_owned().await;
        if group.connection()?.is_autocommit() {
            group.tell_waiting(Err(undone()));
            loop {
                match step(group.connection()?, "BEGIN IMMEDIATE") {
                    Err(error) if is_worth_waiting(&error, start) => {}
                    begun => break begun?,
                }
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
            // The lock is fair, so the commit comes after everyone who is waiting now.
            let writer = self.clone();
            tokio::spawn(async move { writer.after_commit(|_| Ok(())).await });
        }
        step(group.connection()?, "SAVEPOINT turn")?;
        Ok(Turn { group, is_over: false })
    }

    pub async fn empty_log(&self) -> Result<()> {
        // Waiting long for a reader would hold up every other write.
        let statements = "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)";
        self.after_commit(|group| {
            let emptied = group.connection()?.execute_batch(statements);
            Ok(group.connection()?.busy_timeout(Duration::ZERO).and(emptied)?)
        })
        .await
    }

    /// The last connection to close folds the log into the file.
    pub async fn close(&self) {
        let close = |group: &mut Group| {
            group.rescue_log();
            group.connection = None;
            Ok(())
        };
        let _ = self.after_commit(close).await;
    }

    async fn after_commit(
        &self,
        work: impl FnOnce(&mut Group) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let mut group = self.0.clone().lock_owned().await;
        off_thread(move || {
            let outcome = group.commit();
            group.tell_waiting(outcome);
            work(&mut group)
        })
        .await?
    }
}

impl Group {
    fn connection(&self) -> Result<&Connection> {
        self.connection.as_ref().ok_or_else(closed)
    }

    /// Some faults, such as a full disk, make SQLite undo the whole transaction by itself.
    fn open_connection(&self) -> Result<&Connection> {
        Some(self.connection()?).filter(|connection| !connection.is_autocommit()).ok_or_else(undone)
    }

    fn commit(&self) -> Result<()> {
        let connection = self.open_connection()?;
        let outcome = self.place.check().and_then(|()| Ok(step(connection, "COMMIT")?));
        if !connection.is_autocommit() {
            step(connection, "ROLLBACK")?;
        }
        // The outcome is settled, whatever becomes of this.
        let _ = connection.execute_batch(USUAL_CACHE);
        if outcome.is_err() {
            self.rescue_log();
        }
        outcome
    }

    /// If the file and its log have been parted, this connection is the last to hold both.
    fn rescue_log(&self) {
        if let (Err(_), Some(connection)) = (self.place.check(), &self.connection) {
            let _ = connection.execute_batch("PRAGMA wal_checkpoint(FULL)");
        }
    }

    fn tell_waiting(&mut self, outcome: Result<()>) {
        for waiter in self.waiting.drain(..) {
            // Someone who has gone needs no answer.
            let _ = waiter.send(outcome.clone());
        }
    }
}

impl Turn {
    pub fn connection(&self) -> Result<&Connection> {
        self.group.open_connection()
    }

    pub async fn end(mut self, keeps_writes: bool) -> Result<()> {
        if keeps_writes {
            step(self.connection()?, "RELEASE turn")?;
            self.is_over = true;
        }
        let (sender, committed) = oneshot::channel();
        self.group.waiting.push(sender);
        drop(self);
        committed.await.unwrap_or_else(|_| Err(closed()))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        if let (false, Ok(connection)) = (self.is_over, self.connection())
            && step(connection, "ROLLBACK TO turn")
                .and_then(|()| step(connection, "RELEASE turn"))
                .is_err()
        {
            // Half of a transaction must never be committed with the others.
            let _ = step(connection, "ROLLBACK");
        }
    }
}

fn step(connection: &Connection, statement: &str) -> rusqlite::Result<()> {
    connection.prepare_cached(statement)?.raw_execute().map(drop)
}

fn is_worth_waiting(error: &rusqlite::Error, start: Instant) -> bool {
    error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && start.elapsed() < PATIENCE
}

fn undone() -> Error {
    Error::Database("a fault in another write undid this one too".into())
}

#[cfg(test)]
mod tests {
    use crate::db::{Database, Location, Query, quick};

    fn put(name: &str) -> Query {
        quick("INSERT INTO settings (name, value) VALUES ($1, '')").bind(name)
    }

    async fn stored(database: &Database) -> String {
        let rows = quick("SELECT name FROM settings ORDER BY name").all(database).await.unwrap();
        rows.iter().map(|row| row.get::<&str>("name").unwrap()).collect()
    }

    async fn open(folder: &tempfile::TempDir) -> Database {
        Database::open(&Location::Folder(folder.path().into())).await.unwrap()
    }

    #[tokio::test]
    async fn a_transaction_that_fails_or_is_dropped_leaves_the_rest_of_its_group_whole() {
        let folder = tempfile::tempdir().unwrap();
        let database = &open(&folder).await;
        let write = async |names: &[&str], commits: bool| {
            let mut transaction = database.begin().await?;
            for name in names {
                put(name).run(&mut transaction).await?;
            }
            if commits { transaction.commit().await } else { Ok(()) }
        };
        let told = tokio::join!(
            write(&["a"], true),
            write(&["b", "a"], true),
            write(&["c"], false),
            write(&["d"], true)
        );
        assert_eq!(
            [told.0, told.1, told.2, told.3].map(|told| told.is_ok()),
            [true, false, true, true]
        );
        assert_eq!(stored(database).await, "ad");
    }

    #[tokio::test]
    async fn nobody_is_told_of_success_when_their_group_is_undone() {
        let folder = tempfile::tempdir().unwrap();
        let database = &open(&folder).await;
        let has_seen_it = async { database.begin().await?.abandon().await };
        let undoing = quick("INSERT OR ROLLBACK INTO settings (name, value) VALUES ('a', '')");
        let told = tokio::join!(
            put("a").commit(database),
            has_seen_it,
            undoing.commit(database),
            put("b").commit(database)
        );
        assert!(told.0.is_err() && told.1.is_err() && told.2.is_err() && told.3.is_ok());
        assert_eq!(stored(database).await, "b");
    }
}
