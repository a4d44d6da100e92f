//! One interface over SQLite and PostgreSQL, so that each query is written once.

mod bulk;
pub mod copy;
mod interning;
mod migrate;
mod postgres;
mod query;
mod row;
mod sqlite;

use std::path::{Path, PathBuf};

use sqlx::{PgPool, Postgres};

use crate::{Error, Result};
pub use bulk::{Bulk, new_ids, update_statistics};
pub use interning::Interned;
pub use query::{Query, Value, json, quick, sql};
pub use row::Row;
pub use sqlite::{BACKUP_MARK, has_writes_in_log, stop_counting_memory};
use sqlite::{Session, Sqlite};

pub enum Location {
    /// A folder that holds an SQLite file.
    Folder(PathBuf),
    /// An SQLite file.
    File(PathBuf),
    /// `postgres://…` or `sqlite://…`.
    Url(String),
}

impl Location {
    /// The database, if it is a file on this computer's disk.
    pub fn file(&self) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join("grasp.sqlite")),
            Self::File(file) => Some(file.clone()),
            Self::Url(url) => {
                let path = url.strip_prefix("sqlite:")?.split('?').next()?;
                Some(path.strip_prefix("//").unwrap_or(path).into())
            }
        }
    }

    pub(crate) fn folder(&self) -> Option<PathBuf> {
        self.file()?.canonicalize().ok()?.parent().map(Path::to_owned)
    }
}

#[derive(Clone)]
pub enum Database {
    Sqlite(Sqlite),
    Postgres(PgPool),
}

/// Dropping one undoes what it wrote.
pub enum Transaction {
    Sqlite(Session),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

impl Database {
    pub async fn open(location: &Location) -> Result<Self> {
        if let Location::Folder(folder) = location {
            create_private_folder(folder).map_err(|cause| {
                let folder = folder.display();
                Error::Invalid(format!(
                    "The data folder {folder} cannot be used: {cause}. Choose another with --data."
                ))
            })?;
        }
        let database = match (location.file(), location) {
            (Some(file), _) => Self::Sqlite(Sqlite::open(file).await?),
            (None, Location::Url(url))
                if url.starts_with("postgres:") || url.starts_with("postgresql:") =>
            {
                Self::Postgres(postgres::open(url).await?)
            }
            _ => {
                return Err(Error::invalid(
                    "The database URL must begin with postgres:// or sqlite://.",
                ));
            }
        };
        migrate::run(&database).await?;
        Ok(database)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }

    /// Every write goes through one of these.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite(sqlite) => Transaction::Sqlite(sqlite.begin().await?),
            Self::Postgres(pool) => Transaction::Postgres(pool.begin().await?),
        })
    }

    /// For several reads that must see the same moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite(sqlite) => Transaction::Sqlite(sqlite.snapshot()?),
            Self::Postgres(pool) => Transaction::Postgres(
                pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            ),
        })
    }

    /// A snapshot, and if possible a second of the same moment, so that two cores can read.
    /// PostgreSQL has none, since it works beside its client anyway.
    pub async fn twin_snapshots(&self) -> Result<(Transaction, Option<Transaction>)> {
        if let Self::Sqlite(sqlite) = self
            && let Some([first, second]) = sqlite.twin_snapshots()?
        {
            return Ok((Transaction::Sqlite(first), Some(Transaction::Sqlite(second))));
        }
        Ok((self.snapshot().await?, None))
    }

    /// Whether it can be read, and its file is still in place.
    pub async fn check_health(&self) -> Result<()> {
        if let Self::Sqlite(sqlite) = self {
            sqlite.check_place()?;
        }
        quick("SELECT version FROM migrations").all(self).await.map(drop)
    }

    /// Empties SQLite's log, which still holds what was deleted. If a reader is in the way, later
    /// writes overwrite it.
    pub async fn forget_deleted(&self) -> Result<()> {
        match self {
            Self::Sqlite(sqlite) => sqlite.empty_log().await,
            Self::Postgres(_) => Ok(()),
        }
    }

    pub fn is_closed(&self) -> bool {
        match self {
            Self::Sqlite(sqlite) => sqlite.is_closed(),
            Self::Postgres(pool) => pool.is_closed(),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(sqlite) => sqlite.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

impl Transaction {
    /// Makes transactions that name the same thing take turns, as all of SQLite's do anyway.
    pub async fn lock(&mut self, name: &str) -> Result<()> {
        if let Self::Postgres(_) = self {
            sql("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))")
                .bind(name)
                .run(self)
                .await?;
        }
        Ok(())
    }

    /// Returns once the writes are on the disk.
    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(session) => session.end(true).await,
            Self::Postgres(transaction) => Ok(transaction.commit().await?),
        }
    }

    /// For finding that the work is done already. It undoes this transaction's writes, and returns
    /// once those that it has seen are on the disk, since SQLite's may still await their commit.
    pub async fn abandon(self) -> Result<()> {
        match self {
            Self::Sqlite(session) => session.end(false).await,
            Self::Postgres(transaction) => Ok(transaction.rollback().await?),
        }
    }
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
