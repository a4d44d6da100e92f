//! Opening, tidying and closing an engine.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::context::Resources;
use crate::db::Database;
use crate::time::Clock;
use crate::{Engine, Environment, Location, Result, import, standing, submissions, token};

impl Engine {
    /// Opens the database, creating and migrating it as needed.
    pub async fn open(location: &Location, environment: Environment) -> Result<Self> {
        let db = Database::open(location).await?;
        standing::bring_up_to_date(&db).await?;
        let resources = Resources {
            db,
            environment,
            folder: location.folder(),
            definitions: Default::default(),
            sandbox: Arc::new(sandbox::Sandbox::hiding(location.folder().into_iter().collect())),
            export_slots: Arc::new(Semaphore::new(3)),
            instance: token::new().into(),
        };
        Ok(Self { resources: Arc::new(resources), clock: Clock::default() })
    }

    /// A server's endless task, which deletes what was to be kept only for a while.
    pub async fn tidy(self) {
        loop {
            let uploads = import::uploads::forget_expired(&self).await;
            if let Err(error) = uploads.and(submissions::forget_expired(&self).await) {
                tracing::error!(%error, "old uploads and forms could not be deleted");
            }
            tokio::time::sleep(Duration::from_secs(60)).await;
        }
    }

    /// Waits for writes in progress, and folds SQLite's log into its file.
    pub async fn close(&self) {
        self.db.close().await;
    }
}
