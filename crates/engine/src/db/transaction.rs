//! Several statements on one connection. Round trips are the cost, so a statement whose outcome is
//! not needed is queued, and travels with the next.

use futures::future::BoxFuture;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::postgres::Loan;
use super::row::{self, Sink};
use super::sqlite::{Reader, WriterTurn};
use super::twins::Twin;
use super::{Database, Statement, missing_row, sql};
use crate::{Error, Result};

pub struct Transaction {
    channel: Channel,
    queued: Vec<Statement>,
    /// A statement failed or was given up, after which the database may have undone the rest.
    is_broken: bool,
    /// See `Database::twinned`.
    pub(super) twin: Option<Box<Twin>>,
}

enum Channel {
    Writer(WriterTurn),
    Reader(Reader),
    /// With the words that begin its transaction, which wait for the first statement.
    Postgres(Loan, &'static str),
}

impl Transaction {
    pub(super) fn begin(database: &Database) -> BoxFuture<'_, Result<Self>> {
        Box::pin(async move {
            let (channel, queued) = match database {
                Database::Sqlite(sqlite) => (
                    Channel::Writer(sqlite.writer.turn(sqlite.is_in_place).await?),
                    vec![sql!("SAVEPOINT turn")],
                ),
                Database::Postgres(pool) => {
                    (Channel::Postgres(pool.lend().await?, "BEGIN"), Vec::new())
                }
            };
            Ok(Self { channel, queued, is_broken: false, twin: None })
        })
    }

    pub(super) async fn begin_step(database: &Database) -> Result<Self> {
        let Database::Sqlite(sqlite) = database else { return Self::begin(database).await };
        let channel = Channel::Writer(sqlite.writer.turn_alone().await?);
        Ok(Self { channel, queued: Vec::new(), is_broken: false, twin: None })
    }

    pub(super) async fn snapshot(database: &Database) -> Result<Self> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        let (channel, queued) = match database {
            Database::Sqlite(sqlite) => {
                (Channel::Reader(sqlite.readers.lend()), vec![sql!("BEGIN")])
            }
            Database::Postgres(pool) => (Channel::Postgres(pool.lend().await?, BEGIN), vec![]),
        };
        Ok(Self { channel, queued, is_broken: false, twin: None })
    }

    pub(super) fn is_on_postgres(&self) -> bool {
        matches!(self.channel, Channel::Postgres(..))
    }

    /// If it fails, so does the next call.
    pub fn queue(&mut self, statement: Statement) {
        self.queued.push(statement);
    }

    /// Makes transactions that name the same thing take turns, as all of SQLite's do anyway.
    pub fn lock(&mut self, name: &str) {
        if self.is_on_postgres() {
            self.queue(sql!("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", name));
        }
    }

    /// Gives the number of rows that it changed.
    pub async fn change(&mut self, statement: Statement) -> Result<u64> {
        self.send(Some(statement), &mut |_| Ok(())).await
    }

    /// For a result that is too long to keep as it comes. In a snapshot on SQLite it holds up its
    /// thread, so a student's request may read only a few rows this way.
    pub async fn each<T: DeserializeOwned>(
        &mut self,
        query: Statement,
        mut take: impl FnMut(T) + Send,
    ) -> Result<()> {
        self.scan(query, &mut |row| row::decode(row).map(&mut take)).await
    }

    /// The same, for a reader that can fail, or that borrows texts from the row with `decode`.
    pub fn scan<'a>(&'a mut self, query: Statement, sink: Sink<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if matches!(self.channel, Channel::Reader(_)) {
                self.send(None, &mut |_| Ok(())).await?;
            }
            match &mut self.channel {
                Channel::Reader(reader) => reader.file().await?.scan(&query, sink).await,
                _ => self.send(Some(query), sink).await.map(drop),
            }
        })
    }

    pub async fn all<T: DeserializeOwned + Send>(&mut self, query: Statement) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.send(Some(query), &mut |row| row::decode(row).map(|row| rows.push(row))).await?;
        Ok(rows)
    }

    pub async fn optional<T: DeserializeOwned + Send>(
        &mut self,
        query: Statement,
    ) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    pub async fn one<T: DeserializeOwned + Send>(&mut self, query: Statement) -> Result<T> {
        self.optional(query).await?.ok_or_else(missing_row)
    }

    pub async fn has(&mut self, query: Statement) -> Result<bool> {
        Ok(self.optional::<IgnoredAny>(query).await?.is_some())
    }

    /// Sends what is queued, and then `last`, whose rows go to `sink`.
    pub(super) fn send<'a>(
        &'a mut self,
        last: Option<Statement>,
        sink: Sink<'a>,
    ) -> BoxFuture<'a, Result<u64>> {
        Box::pin(async move {
            if std::mem::replace(&mut self.is_broken, true) {
                return Err(Error::internal("A transaction went on after a statement failed."));
            }
            let queued = std::mem::take(&mut self.queued);
            let changed = match &mut self.channel {
                Channel::Writer(turn) => turn.send(queued, last, sink).await?,
                Channel::Reader(reader) => reader.file().await?.send(queued, last, sink).await?,
                Channel::Postgres(loan, begin) => {
                    let has_begun = std::mem::replace(&mut loan.is_in_transaction, true);
                    for statement in (!has_begun).then(|| sql!(begin)).into_iter().chain(queued) {
                        loan.send(statement, &mut |_| Ok(())).await?;
                    }
                    match last {
                        Some(last) => loan.send(last, sink).await?,
                        None => 0,
                    }
                }
            };
            self.is_broken = false;
            Ok(changed)
        })
    }

    pub(super) fn commit(mut self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let ending = match &self.channel {
                Channel::Writer(turn) => turn.has_savepoint().then(|| sql!("RELEASE turn")),
                Channel::Reader(_) => None,
                Channel::Postgres(..) => Some(sql!("COMMIT")),
            };
            self.send(ending, &mut |_| Ok(())).await?;
            match self.channel {
                Channel::Writer(turn) => return turn.end().await,
                Channel::Reader(_) => {}
                Channel::Postgres(mut loan, _) => loan.is_in_transaction = false,
            }
            Ok(())
        })
    }
}
