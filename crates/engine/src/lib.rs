//! Grasp's use cases, each in one module with its SQL. Pages and commands are thin callers of
//! these functions, which take the caller's authority as an argument.

#[macro_use]
mod word;

pub mod access;
pub mod accounts;
pub mod agreement;
pub mod attempts;
pub mod authoring;
pub mod backup;
pub mod checking;
pub mod data;
mod db;
pub mod demo;
mod error;
pub mod export;
#[macro_use]
pub mod grading;
pub mod import;
pub mod judging;
pub mod planning;
pub mod populations;
pub mod providers;
pub mod recruiting;
pub mod results;
pub mod runs;
mod sealing;
pub mod studies;
pub mod submissions;
pub mod time;
pub mod token;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use db::Location;
pub use error::{Error, Result};
pub use {drafts, figures, llm, quiz, stats, tables};

/// The environment variables that provider keys and addresses are read from.
pub type Environment = HashMap<String, String>;

#[derive(Clone)]
pub struct Engine {
    db: db::Database,
    environment: Arc<Environment>,
    /// Where the data are, if on this computer.
    folder: Option<std::path::PathBuf>,
    /// Parsed study files by version. A version never changes, so this cannot go stale.
    definitions: Arc<Mutex<HashMap<i64, Arc<quiz::Study>>>>,
    sandbox: Arc<sandbox::Sandbox>,
    /// A download holds a database connection for as long as its reader takes, so few may run at once.
    export_slots: Arc<tokio::sync::Semaphore>,
    clock: time::Clock,
    /// Tells this process from others on the same database.
    instance: Arc<str>,
}

impl Engine {
    /// Opens the database, creating and migrating it as needed.
    pub async fn open(location: &Location, environment: Environment) -> Result<Self> {
        Ok(Self {
            db: db::Database::open(location).await?,
            environment: Arc::new(environment),
            folder: location.folder(),
            definitions: Arc::default(),
            sandbox: Arc::new(sandbox::Sandbox::hiding(location.folder().into_iter().collect())),
            export_slots: Arc::new(tokio::sync::Semaphore::new(3)),
            clock: time::Clock::default(),
            instance: token::new().into(),
        })
    }

    /// The same engine at a later time, for testing what expires.
    pub fn later_by(&self, wait: std::time::Duration) -> Self {
        Self { clock: self.clock.later_by(wait), ..self.clone() }
    }

    pub fn now(&self) -> time::Millis {
        self.clock.now()
    }

    pub fn database_name(&self) -> &'static str {
        self.db.name()
    }

    pub async fn check_health(&self) -> Result<()> {
        self.db.check_health().await
    }

    /// A server's endless task, which deletes what was to be kept only for a while.
    pub async fn tidy(self) {
        loop {
            let uploads = import::uploads::forget_expired(&self).await;
            if let Err(error) = uploads.and(submissions::forget_expired(&self).await) {
                tracing::error!(%error, "old uploads and forms could not be deleted");
            }
            tokio::time::sleep(std::time::Duration::from_secs(60)).await;
        }
    }

    /// Waits for writes in progress, and folds SQLite's log into its file.
    pub async fn close(&self) {
        self.db.close().await;
    }
}

/// Long work must not hold up the threads that serve students.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}
