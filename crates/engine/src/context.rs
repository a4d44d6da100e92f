//! What every use case works with.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicI64;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use quiz::Definition;
use tokio::sync::Semaphore;

use crate::db::Database;
use crate::model::VersionId;
use crate::time::{Clock, Millis};
use crate::{Error, Result};

/// The environment variables that provider keys and addresses are read from.
pub type Environment = HashMap<String, String>;

/// Each request clones it several times, so that must be cheap.
#[derive(Clone)]
pub struct Engine {
    pub(crate) resources: Arc<Resources>,
    pub(crate) clock: Clock,
}

pub struct Resources {
    pub(crate) db: Database,
    pub(crate) environment: Environment,
    /// Where the data are, if on this computer.
    pub(crate) folder: Option<PathBuf>,
    /// Parsed study files. A version never changes, so this cannot go stale.
    pub(crate) definitions: Mutex<HashMap<VersionId, Arc<Definition>>>,
    pub(crate) sandbox: Arc<sandbox::Sandbox>,
    /// A download holds a connection for as long as its reader takes, so few may run at once.
    pub(crate) export_slots: Arc<Semaphore>,
    /// By the budget's name.
    pub(crate) purses: Mutex<HashMap<String, Weak<Purse>>>,
    /// Tells this process from others on the same database.
    pub(crate) instance: Arc<str>,
}

/// What this process's calls under one spending cap share.
#[derive(Default)]
pub struct Purse {
    /// How many have begun. They are admitted one at a time.
    pub admitted: tokio::sync::Mutex<u64>,
    pub under_way: AtomicI64,
    /// What is kept free beside the charges, for calls to models that have not yet answered.
    pub margin: AtomicI64,
}

impl std::ops::Deref for Engine {
    type Target = Resources;

    fn deref(&self) -> &Resources {
        &self.resources
    }
}

impl Engine {
    /// The same engine at a later time, for testing what expires.
    pub fn later_by(&self, wait: Duration) -> Self {
        Self { clock: self.clock.later_by(wait), ..self.clone() }
    }

    pub fn now(&self) -> Millis {
        self.clock.now()
    }

    pub fn database_name(&self) -> &'static str {
        self.db.name()
    }

    pub async fn check_health(&self) -> Result<()> {
        self.db.check_health().await
    }
}

/// Long work must not hold up the threads that serve students.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)
}

/// For work that nobody is waiting for, which gives way to all other work for the processor.
pub async fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T> {
    let (sender, outcome) = tokio::sync::oneshot::channel();
    // A thread of its own, since a priority cannot be raised again.
    let spawned = std::thread::Builder::new().spawn(move || {
        // Only on Linux is a priority one thread's own. Failing that, the work is just less polite.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        let _ = sender.send(work());
    });
    spawned.map_err(Error::internal)?;
    outcome.await.map_err(Error::internal)
}
