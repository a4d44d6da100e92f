//! Connections that only read, and never wait for the writer. sqlx's own pool pings a connection
//! each time that it comes back, which would double the round trips.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures::future::join_all;
use tokio::sync::Semaphore;

use super::closed;
use super::in_place::InPlace;
use super::place::Place;
use crate::Result;
use crate::db::row::{self, Sink};
use crate::db::{Row, SqliteFile, Statement, sql};

/// How many reads outside a snapshot run at once, and how many connections are kept.
const SIZE: usize = 12;

pub struct Readers {
    place: Arc<Place>,
    idle: Mutex<Vec<SqliteFile>>,
    at_hand: Mutex<Vec<InPlace>>,
    turns: Semaphore,
    /// Each connection counts the others' commits in its own way, so one is kept for asking.
    watcher: tokio::sync::Mutex<Option<SqliteFile>>,
}

/// A snapshot's connection, which it takes when it first reads.
pub struct Reader {
    file: Option<SqliteFile>,
    home: Arc<Readers>,
}

impl Readers {
    pub(super) fn new(place: Arc<Place>) -> Arc<Self> {
        let (idle, at_hand, watcher) = Default::default();
        Arc::new(Self { place, idle, at_hand, turns: Semaphore::new(SIZE), watcher })
    }

    /// If the read is given up, so is its connection, which may still be busy.
    pub async fn send(&self, query: Statement, sink: Sink<'_>) -> Result<u64> {
        let _turn = self.turns.acquire().await.map_err(|_| closed())?;
        let mut file = self.take().await?;
        let outcome = file.send(Vec::new(), Some(query), sink).await;
        self.keep(&self.idle, file);
        outcome
    }

    /// Copies what it can of the log to the file, beside any writer. Gives the pages that are left.
    pub async fn checkpoint(&self) -> Result<i64> {
        let mut left = 0;
        let mut note = |row: &dyn Row| {
            let (_, logged, copied): (bool, i64, i64) = row::decode(row)?;
            left = logged - copied;
            Ok(())
        };
        self.send(sql!("PRAGMA wal_checkpoint(PASSIVE)"), &mut note).await?;
        Ok(left)
    }

    pub fn in_place(&self, query: &Statement, sink: Sink<'_>) -> Result<u64> {
        let kept = locked(&self.at_hand).pop();
        let reader = match kept {
            Some(reader) => reader,
            None => self.check().and_then(|()| InPlace::reader(&self.place.path))?,
        };
        let outcome = reader.run(query, sink);
        self.keep(&self.at_hand, reader);
        outcome
    }

    /// It takes no turn, so that a student never queues behind a researcher's tables.
    pub fn lend(self: &Arc<Self>) -> Reader {
        Reader { file: None, home: self.clone() }
    }

    pub async fn data_version(&self) -> Result<Vec<i64>> {
        self.place.check()?;
        let mut watcher = self.watcher.lock().await;
        let file = match &mut *watcher {
            Some(file) => file,
            none => none.insert(self.take().await?),
        };
        file.all(sql!("PRAGMA data_version")).await
    }

    pub fn is_closed(&self) -> bool {
        self.turns.is_closed()
    }

    pub async fn close(&self) {
        self.turns.close();
        locked(&self.at_hand).clear();
        let (watcher, idle) =
            (self.watcher.lock().await.take(), std::mem::take(&mut *locked(&self.idle)));
        join_all(idle.into_iter().chain(watcher).map(SqliteFile::close)).await;
    }

    async fn take(&self) -> Result<SqliteFile> {
        if let Some(file) = locked(&self.idle).pop() {
            return Ok(file);
        }
        self.check()?;
        let mut file = SqliteFile::open(&self.place.path).await?;
        file.run(sql!("PRAGMA query_only = ON")).await?;
        Ok(file)
    }

    /// Before a new connection is opened.
    fn check(&self) -> Result<()> {
        if self.is_closed() { Err(closed()) } else { self.place.check() }
    }

    fn keep<T>(&self, idle: &Mutex<Vec<T>>, connection: T) {
        let mut idle = locked(idle);
        if idle.len() < SIZE && !self.is_closed() {
            idle.push(connection);
        }
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Reader {
    pub async fn file(&mut self) -> Result<&mut SqliteFile> {
        let file = match self.file.take() {
            Some(file) => file,
            None => self.home.take().await?,
        };
        Ok(self.file.insert(file))
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        if let (Some(mut file), Ok(runtime)) =
            (self.file.take(), tokio::runtime::Handle::try_current())
        {
            let home = self.home.clone();
            // It gives back what `map_file` took too.
            const END: &str = "ROLLBACK; PRAGMA mmap_size = 0";
            runtime.spawn(
                async move { file.run(sql!(END)).await.map(|_| home.keep(&home.idle, file)) },
            );
        }
    }
}
