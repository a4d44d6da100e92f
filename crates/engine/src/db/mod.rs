//! One interface over SQLite and PostgreSQL, so that each statement is written once.

mod bulk;
pub mod copy;
mod guarded;
mod lookups;
mod migrate;
mod postgres;
mod row;
mod scratch;
mod shared;
mod sqlite;
mod statement;
mod steps;
mod transaction;
mod twins;

pub use row::{Datum, Json, Row, decode};
pub use scratch::Scratch;
pub use shared::Shared;
pub use sqlite::{BACKUP_MARK, SqliteFile, has_writes_in_log};
pub use statement::{Bound, Parameter, Statement, json};
pub(crate) use statement::{sql, values};
pub use steps::Steps;
pub use transaction::Transaction;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::future::BoxFuture;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::error::invalid;
use crate::{Error, Result};
use postgres::Postgres;
use row::Sink;
use sqlite::Sqlite;

const QUICK_TO_REWRITE: u64 = 16 << 20;
/// In pages.
const QUICK_TO_COPY: i64 = 1000;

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
    Postgres(Arc<Postgres>),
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
        let is_postgres =
            |url: &str| url.starts_with("postgres:") || url.starts_with("postgresql:");
        let database = match (location.file(), location) {
            (Some(file), _) => Self::Sqlite(Sqlite::open(file).await?),
            (None, Location::Url(url)) if is_postgres(url) => {
                Self::Postgres(Postgres::open(url).await?)
            }
            _ => return invalid("The database URL must begin with postgres:// or sqlite://."),
        };
        migrate::run(&database).await?;
        Ok(database)
    }

    /// SQLite's one writer is shared.
    pub fn on_other_connections(&self) -> Self {
        match self {
            Self::Sqlite(sqlite) => Self::Sqlite(sqlite.with_other_readers()),
            Self::Postgres(pool) => Self::Postgres(pool.with_other_connections()),
        }
    }

    /// For students, whose statements touch a few rows by key. SQLite runs those on the caller's
    /// thread, but for snapshots, steps and commits.
    pub fn for_few_rows(self) -> Self {
        match self {
            Self::Sqlite(sqlite) => Self::Sqlite(Sqlite { is_in_place: true, ..sqlite }),
            postgres => postgres,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }

    pub async fn all<T: DeserializeOwned + Send>(&self, query: Statement) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.read(query, &mut |row| row::decode(row).map(|row| rows.push(row))).await?;
        Ok(rows)
    }

    pub async fn optional<T: DeserializeOwned + Send>(
        &self,
        query: Statement,
    ) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    pub async fn one<T: DeserializeOwned + Send>(&self, query: Statement) -> Result<T> {
        self.optional(query).await?.ok_or_else(missing_row)
    }

    pub async fn has(&self, query: Statement) -> Result<bool> {
        Ok(self.optional::<IgnoredAny>(query).await?.is_some())
    }

    fn read<'a>(&'a self, query: Statement, sink: Sink<'a>) -> BoxFuture<'a, Result<u64>> {
        Box::pin(async move {
            match self {
                Self::Sqlite(sqlite) if sqlite.is_in_place => {
                    match sqlite.readers.in_place(&query, sink) {
                        Err(Error::Busy) => sqlite.readers.send(query, sink).await,
                        outcome => outcome,
                    }
                }
                Self::Sqlite(sqlite) => sqlite.readers.send(query, sink).await,
                Self::Postgres(pool) => pool.lend().await?.send(query, sink).await,
            }
        })
    }

    /// The way to write, but for `steps`. It returns only once all that `work` has written or seen is on the
    /// disk. If `work` fails or is dropped, nothing is kept.
    pub async fn write<T>(
        &self,
        work: impl AsyncFnOnce(&mut Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut transaction = Transaction::begin(self).await?;
        let outcome = work(&mut transaction).await?;
        transaction.commit().await?;
        Ok(outcome)
    }

    /// A write of one statement, in one round trip. Gives the number of rows that it changed.
    pub fn change(&self, statement: Statement) -> BoxFuture<'_, Result<u64>> {
        Box::pin(async move {
            let Self::Sqlite(sqlite) = self else {
                return self.read(statement, &mut |_| Ok(())).await;
            };
            let mut turn = sqlite.writer.turn(sqlite.is_in_place).await?;
            let changed = turn.send(Vec::new(), Some(statement), &mut |_| Ok(())).await?;
            turn.end().await.map(|()| changed)
        })
    }

    /// A write of several statements, none of which needs another's outcome.
    pub async fn change_all(&self, statements: Vec<Statement>) -> Result<()> {
        let mut transaction = Transaction::begin(self).await?;
        statements.into_iter().for_each(|statement| transaction.queue(statement));
        transaction.commit().await
    }

    /// For several reads that must see the same moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        Transaction::snapshot(self).await
    }

    /// Differs from what it last gave if any process has committed a change since.
    pub async fn state(&self) -> Result<String> {
        match self {
            Self::Sqlite(sqlite) => json(&sqlite.readers.data_version().await?),
            Self::Postgres(_) => self.one(sql!("SELECT CAST(pg_current_snapshot() AS TEXT)")).await,
        }
    }

    /// Whether it can be read, and its file is still in place.
    pub async fn check_health(&self) -> Result<()> {
        if let Self::Sqlite(sqlite) = self {
            sqlite.place.check()?;
        }
        self.has(sql!("SELECT version FROM migrations")).await.map(drop)
    }

    /// Empties SQLite's log, which still holds what was deleted. False if a reader is in the way.
    pub async fn forget_deleted(&self) -> Result<bool> {
        let Self::Sqlite(sqlite) = self else { return Ok(true) };
        // Most of the copying is done here, where it holds up no write.
        Ok(sqlite.readers.checkpoint().await? < QUICK_TO_COPY && sqlite.writer.empty_log().await?)
    }

    /// SQLite overwrites a deleted row, but not the pieces that it left behind when it moved between
    /// pages. Only making the file anew clears those. False if another process is writing.
    pub async fn rewrite(&self) -> Result<bool> {
        match self {
            Self::Sqlite(sqlite) => sqlite.writer.vacuum().await,
            Self::Postgres(_) => Ok(true),
        }
    }

    pub fn is_slow_to_rewrite(&self) -> bool {
        let Self::Sqlite(sqlite) = self else { return false };
        sqlite.place.path.metadata().is_ok_and(|file| file.len() > QUICK_TO_REWRITE)
    }

    /// Those that Grasp has left beside its file: from before a migration, or from a killed backup.
    pub fn remove_old_copies(&self) -> Result<()> {
        let Self::Sqlite(sqlite) = self else { return Ok(()) };
        scratch::remove_leftovers(&sqlite.place.path.with_file_name(""));
        migrate::remove_copies(&sqlite.place.path)
    }

    pub fn is_closed(&self) -> bool {
        match self {
            Self::Sqlite(sqlite) => sqlite.readers.is_closed(),
            Self::Postgres(pool) => pool.is_closed(),
        }
    }

    /// For what `on_other_connections` gave.
    pub async fn close_readers(&self) {
        match self {
            Self::Sqlite(sqlite) => sqlite.readers.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(sqlite) => sqlite.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}

fn missing_row() -> Error {
    Error::internal("A row that must exist is missing.")
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let fault = error.as_database_error();
        let code = fault.and_then(|fault| fault.code());
        if let Some(known) = code.as_ref().and_then(|code| sqlite::fault(code.parse().ok()?)) {
            return known;
        }
        match code.as_deref() {
            Some("53100") => Self::DiskFull,
            Some("42501") => Self::Database(format!(
                "{}. Make Grasp’s role the owner of its database, with ALTER DATABASE … OWNER TO …",
                fault.map_or("", |fault| fault.message())
            )),
            _ if matches!(error, sqlx::Error::PoolTimedOut) => {
                Self::Database("PostgreSQL gave no connection in ten seconds".into())
            }
            _ => Self::Database(fault.map_or(error.to_string(), |fault| fault.message().into())),
        }
    }
}
