//! Connections that only read, and never wait for the writer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, OpenFlags};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Place;
use crate::{Error, Result};

/// How many slow reads run at once, and how many connections are kept.
const SIZE: usize = 8;

pub struct Readers {
    place: Arc<Place>,
    idle: Mutex<Vec<Connection>>,
    turns: Arc<Semaphore>,
}

pub struct Reader {
    /// Taken only when this is dropped.
    connection: Option<Connection>,
    home: Arc<Readers>,
    _turn: Option<OwnedSemaphorePermit>,
}

impl Readers {
    pub(super) fn new(place: Arc<Place>) -> Arc<Self> {
        Arc::new(Self { place, idle: Mutex::default(), turns: Arc::new(Semaphore::new(SIZE)) })
    }

    /// At once, so that a student never queues behind a researcher's tables.
    pub fn lend(self: &Arc<Self>) -> Result<Reader> {
        let idle = self.idle().pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        Ok(Reader { connection: Some(connection), home: self.clone(), _turn: None })
    }

    pub async fn lend_in_turn(self: &Arc<Self>) -> Result<Reader> {
        let turn = self.turns.clone().acquire_owned().await.map_err(|_| closed())?;
        let mut reader = self.lend()?;
        reader._turn = Some(turn);
        Ok(reader)
    }

    pub fn is_closed(&self) -> bool {
        self.turns.is_closed()
    }

    pub fn close(&self) {
        self.turns.close();
        self.idle().clear();
    }

    fn connect(&self) -> Result<Connection> {
        if self.is_closed() {
            return Err(closed());
        }
        self.place.check()?;
        let connection = super::connect(&self.place.path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.execute_batch("PRAGMA query_only = ON")?;
        Ok(connection)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn closed() -> Error {
    Error::Database("Grasp is stopping".into())
}

impl Reader {
    pub fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("a reader has its connection until it is dropped")
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let is_clean = |connection: &Connection| {
            connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok()
        };
        let (connection, mut idle) = (self.connection.take().filter(is_clean), self.home.idle());
        if idle.len() < SIZE && !self.home.is_closed() {
            idle.extend(connection);
        }
    }
}
