//! One interface over SQLite and PostgreSQL, so that each query is written once.

mod migrate;
mod query;

use std::path::{Path, PathBuf};
use std::time::Duration;

use sqlx::postgres::PgPoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{Connection, PgConnection, PgPool, Postgres, Sqlite, SqlitePool};

use crate::{Error, Result};
pub use query::{Query, Row, Value, json, sql};

const PATIENCE: Duration = Duration::from_secs(30);

pub enum Location {
    /// A folder that holds an SQLite file.
    Folder(PathBuf),
    /// `postgres://…` or `sqlite://…`.
    Url(String),
}

impl Location {
    /// The folder that holds the data, if that is on this computer's disk.
    pub(crate) fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.clone()),
            Self::Url(url) if url.starts_with("sqlite:") => {
                let file =
                    url.parse::<SqliteConnectOptions>().ok()?.get_filename().canonicalize().ok()?;
                file.parent().map(Path::to_owned)
            }
            Self::Url(_) => None,
        }
    }
}

#[derive(Clone)]
pub enum Database {
    /// SQLite allows one writer, and queueing for a single connection is fairer than its busy wait.
    Sqlite {
        writer: SqlitePool,
        readers: SqlitePool,
    },
    Postgres(PgPool),
}

pub enum Transaction {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(sqlx::Transaction<'static, Postgres>),
}

impl Database {
    pub async fn open(location: &Location) -> Result<Self> {
        let database = match location {
            Location::Folder(folder) => {
                create_private_folder(folder).map_err(|cause| {
                    let folder = folder.display();
                    Error::Invalid(format!("The data folder {folder} cannot be used: {cause}. Choose another with --data."))
                })?;
                Self::sqlite(SqliteConnectOptions::new().filename(folder.join("grasp.sqlite")))
                    .await?
            }
            Location::Url(url) => match url.split_once(':') {
                Some(("sqlite", _)) => Self::sqlite(url.parse()?).await?,
                Some(("postgres" | "postgresql", _)) => Self::postgres(url).await?,
                _ => {
                    return Err(Error::invalid(
                        "The database URL must begin with postgres:// or sqlite://.",
                    ));
                }
            },
        };
        migrate::run(&database).await?;
        Ok(database)
    }

    async fn sqlite(options: SqliteConnectOptions) -> Result<Self> {
        let options =
            options.busy_timeout(PATIENCE).synchronous(SqliteSynchronous::Full).foreign_keys(true);
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let writing = options.clone().create_if_missing(true).journal_mode(SqliteJournalMode::Wal);
        // What a person withdraws is overwritten, not just marked as free.
        let writing = writing.pragma("secure_delete", "ON");
        // Switching a new file to WAL does not wait for another process that is doing the same.
        let mut tries = 0;
        let writer = loop {
            match pool(1).connect_with(writing.clone()).await {
                Err(sqlx::Error::Database(error))
                    if error.message().contains("locked") && tries < 50 =>
                {
                    tries += 1;
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
                outcome => break outcome?,
            }
        };
        Ok(Self::Sqlite {
            writer,
            readers: pool(8).connect_lazy_with(options.pragma("query_only", "ON")),
        })
    }

    async fn postgres(url: &str) -> Result<Self> {
        // A pool would hide the cause of a refusal behind its time-out.
        let first = PgConnection::connect(url).await.map_err(|cause| {
            Error::Invalid(format!(
                "PostgreSQL cannot be reached: {cause}. Check the database URL."
            ))
        })?;
        first.close().await?;
        Ok(Self::Postgres(
            PgPoolOptions::new().max_connections(16).acquire_timeout(PATIENCE).connect_lazy(url)?,
        ))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Sqlite { .. } => "SQLite",
            Self::Postgres(_) => "PostgreSQL",
        }
    }

    /// Every write goes through one of these.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite { writer, .. } => {
                Transaction::Sqlite(writer.begin_with("BEGIN IMMEDIATE").await?)
            }
            Self::Postgres(pool) => Transaction::Postgres(pool.begin().await?),
        })
    }

    /// For several reads that must see the same moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        Ok(match self {
            Self::Sqlite { readers, .. } => Transaction::Sqlite(readers.begin().await?),
            Self::Postgres(pool) => Transaction::Postgres(
                pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await?,
            ),
        })
    }

    /// Empties SQLite's log, which still holds what was deleted. If a reader is in the way, later
    /// writes overwrite it.
    pub async fn forget_deleted(&self) -> Result<()> {
        if let Self::Sqlite { writer, .. } = self {
            // Waiting for that reader would hold up every other write.
            let statements = "PRAGMA busy_timeout = 200; PRAGMA wal_checkpoint(TRUNCATE)";
            let mut connection = writer.acquire().await?;
            connection.close_on_drop();
            sqlx::raw_sql(statements).execute(&mut *connection).await?;
        }
        Ok(())
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite { writer, readers } => {
                readers.close().await;
                writer.close().await;
            }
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

    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Sqlite(transaction) => transaction.commit().await?,
            Self::Postgres(transaction) => transaction.commit().await?,
        }
        Ok(())
    }
}

fn create_private_folder(folder: &Path) -> std::io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
