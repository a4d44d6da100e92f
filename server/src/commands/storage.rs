//! Finding and opening the database.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};
use engine::{Engine, Location};

use crate::cli::Storage;

impl Storage {
    /// A flag wins over either variable, so `--data` never ends up in someone's PostgreSQL.
    pub fn location(&self) -> Result<Location> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        Ok(match (&self.data, &self.database_url) {
            (Some(_), Some(_)) => bail!("Give either --data or --database-url, not both."),
            (Some(folder), None) => Location::Folder(folder.clone()),
            (None, Some(url)) => Location::Url(url.clone()),
            (None, None) => match variable("GRASP_DATABASE_URL") {
                Some(url) => Location::Url(url),
                None => Location::Folder(PathBuf::from(
                    variable("GRASP_DATA").as_deref().unwrap_or("grasp-data"),
                )),
            },
        })
    }

    /// Lets a command that only reads avoid leaving an empty database behind.
    pub fn exists(&self) -> Result<bool> {
        Ok(self.location()?.file().is_none_or(|file| file.exists()))
    }

    pub async fn with_engine<T>(&self, work: impl AsyncFnOnce(&Engine) -> Result<T>) -> Result<T> {
        let environment = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let engine = Engine::open(&self.location()?, environment.collect()).await?;
        let outcome = work(&engine).await;
        engine.close().await;
        outcome
    }
}
