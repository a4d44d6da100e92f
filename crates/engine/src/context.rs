//! What every use case works with.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::AtomicI64;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use quiz::Definition;
use tokio::sync::{OnceCell, Semaphore, oneshot};

use crate::db::{Database, Statement};
use crate::model::{AttemptId, StudyId, VersionId};
use crate::recent::Recent;
use crate::time::{Clock, Millis};
use crate::{Error, Result};

const HEALTH_PATIENCE: Duration = Duration::from_secs(3);

/// The environment variables that provider keys and addresses are read from.
pub type Environment = HashMap<String, String>;

/// Each request clones it several times, so that must be cheap.
#[derive(Clone)]
pub struct Engine {
    pub(crate) resources: Arc<Resources>,
    pub(crate) db: Arc<Database>,
    pub(crate) clock: Clock,
}

pub struct Resources {
    /// The same database, on connections that no student needs.
    pub(crate) staff_db: Arc<Database>,
    pub(crate) environment: Environment,
    /// Where the data are, if on this computer.
    pub(crate) folder: Option<PathBuf>,
    /// Parsed study files. A version never changes, so this cannot go stale.
    pub(crate) definitions: Mutex<HashMap<VersionId, Arc<OnceCell<Arc<Definition>>>>>,
    pub(crate) recent: Recent,
    /// The turns at drawing each study's items.
    pub(crate) drawing: Mutex<HashMap<StudyId, Arc<Semaphore>>>,
    /// Those who wait for a place in each version's blocks.
    pub(crate) draws: Mutex<HashMap<VersionId, Arc<DrawLine>>>,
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

#[derive(Default)]
pub struct DrawLine {
    pub waiting: Mutex<Vec<(Draw, oneshot::Sender<Result<bool>>)>>,
    /// Whoever has it draws for the others too.
    pub turn: tokio::sync::Mutex<()>,
}

/// A random assignment, and what is to be stored with it.
pub struct Draw {
    pub attempt: AttemptId,
    pub population: String,
    /// What is being assigned. With the population, it names one series of blocks.
    pub lottery: String,
    /// Each with the guard of a `change_if` that assigns it.
    pub outcomes: Vec<(String, Statement)>,
    pub rest: Vec<Statement>,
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

    /// The same engine, for work that no student should queue behind.
    pub fn for_staff(&self) -> Self {
        Self { db: self.staff_db.clone(), ..self.clone() }
    }

    pub fn now(&self) -> Millis {
        self.clock.now()
    }

    pub fn database_name(&self) -> &'static str {
        self.db.name()
    }

    pub async fn check_health(&self) -> Result<()> {
        let checked = tokio::time::timeout(HEALTH_PATIENCE, self.db.check_health()).await;
        checked.map_err(|_| Error::Database("it gave no answer in three seconds".into()))?
    }
}
