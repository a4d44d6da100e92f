//! Opening, tidying and closing an engine.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::context::Resources;
use crate::db::Database;
use crate::time::Clock;
use crate::{
    Engine, Environment, Location, Result, erasing, import, removal, standing, submissions, token,
};

impl Engine {
    /// Opens the database, creating and migrating it as needed.
    pub async fn open(location: &Location, environment: Environment) -> Result<Self> {
        let db = Database::open(location).await?;
        standing::adopt_rule(&db).await?;
        standing::bring_up_to_date(&db).await?;
        let resources = Resources {
            staff_db: Arc::new(db.on_other_connections()),
            environment,
            folder: location.folder(),
            definitions: Default::default(),
            recent: Default::default(),
            drawing: Default::default(),
            draws: Default::default(),
            sandbox: Arc::new(sandbox::Sandbox::hiding(location.folder().into_iter().collect())),
            export_slots: Arc::new(Semaphore::new(3)),
            purses: Default::default(),
            instance: token::new().into(),
        };
        let db = Arc::new(db.for_few_rows());
        let engine = Self { resources: Arc::new(resources), db, clock: Clock::default() };
        // No command may hand out what is past its date, whether or not a server has run since.
        erasing::erase_overdue(&engine).await?;
        Ok(engine)
    }

    /// A server's endless task, which deletes what was to be kept only for a while.
    pub async fn tidy(self) {
        for second in 0_u64.. {
            let round = async {
                if second.is_multiple_of(60) {
                    erasing::erase_overdue(&self).await?;
                    import::uploads::forget_expired(&self).await?;
                    submissions::forget_expired(&self).await?;
                }
                self.recent.tidy(&self.staff_db).await?;
                let removed = removal::take_over(&self).await.and(removal::sweep(&self).await);
                removed.and(standing::bring_up_to_date(&self.staff_db).await)
            };
            let pause = match round.await {
                Ok(()) => 1,
                Err(error) => {
                    tracing::error!(%error, "what is due to be deleted will be tried again");
                    10
                }
            };
            tokio::time::sleep(Duration::from_secs(pause)).await;
        }
    }

    /// Waits for writes in progress, and folds SQLite's log into its file.
    pub async fn close(&self) {
        // A server does these each second, but there may be none.
        let _ = removal::take_over(self).await;
        let _ = removal::sweep(self).await;
        self.staff_db.close_readers().await;
        self.db.close().await;
    }
}
