use std::borrow::Cow;

use serde::Serialize;

use super::{Database, Row, Transaction, postgres, sqlite};
use crate::{Error, Result};

/// Only a literal can be a query, so nobody's text can become SQL.
pub fn sql(text: &'static str) -> Query {
    Query { text: text.into(), values: Vec::new(), is_quick: false }
}

/// A query that touches a few rows, found by an index. SQLite runs it on the caller's thread,
/// which takes less time than handing it to another.
pub fn quick(text: &'static str) -> Query {
    Query { is_quick: true, ..sql(text) }
}

/// For text that is made from the names in Grasp's own schema.
pub(super) fn composed(text: String) -> Query {
    Query { text: text.into(), ..sql("") }
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

pub struct Query {
    pub(super) text: Cow<'static, str>,
    pub(super) values: Vec<Value>,
    is_quick: bool,
}

/// A parameter. NULL keeps its type, which PostgreSQL insists on.
pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Boolean(Option<bool>),
}

/// Where a read happens: on any connection, or within a transaction.
pub enum On<'a> {
    Database(&'a Database),
    Transaction(&'a mut Transaction),
}

impl Query {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub async fn all<'a>(self, on: impl Into<On<'a>>) -> Result<Vec<Row>> {
        self.fetch(on.into()).await
    }

    pub async fn optional<'a>(self, on: impl Into<On<'a>>) -> Result<Option<Row>> {
        Ok(self.fetch(on.into()).await?.pop())
    }

    pub async fn one<'a>(self, on: impl Into<On<'a>>) -> Result<Row> {
        self.fetch(on.into())
            .await?
            .pop()
            .ok_or_else(|| Error::internal("A row that must exist is missing."))
    }

    /// Gathers a long result into `state`, without keeping its rows.
    pub async fn fold<S: Send + 'static>(
        self,
        transaction: &mut Transaction,
        state: S,
        mut step: impl FnMut(&mut S, &Row) -> Result<()> + Send + 'static,
    ) -> Result<S> {
        self.visit(transaction.into(), state, move |state, row| step(state, row)).await
    }

    /// Returns the number of rows changed.
    pub async fn run(self, transaction: &mut Transaction) -> Result<u64> {
        match transaction {
            Transaction::Sqlite(session) => {
                session.work(self.is_quick, move |connection| sqlite::run(connection, &self)).await
            }
            Transaction::Postgres(inner) => postgres::run(inner, self).await,
        }
    }

    /// Runs one statement as a transaction of its own.
    pub async fn commit(self, database: &Database) -> Result<u64> {
        let mut transaction = database.begin().await?;
        let changed = self.run(&mut transaction).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    async fn fetch(self, on: On<'_>) -> Result<Vec<Row>> {
        let keep = |rows: &mut Vec<Row>, row: &mut Row| {
            rows.push(row.take());
            Ok(())
        };
        // Boxed, so that a connection's state is no part of every handler's.
        Box::pin(self.visit(on, Vec::new(), keep)).await
    }

    async fn visit<S: Send + 'static>(
        self,
        on: On<'_>,
        mut state: S,
        mut step: impl FnMut(&mut S, &mut Row) -> Result<()> + Send + 'static,
    ) -> Result<S> {
        let mut reader;
        let session = match on {
            On::Database(Database::Sqlite(database)) => {
                reader = database.reader(self.is_quick).await?;
                &mut reader
            }
            On::Transaction(Transaction::Sqlite(session)) => session,
            On::Database(Database::Postgres(pool)) => {
                postgres::visit(&mut *pool.acquire().await?, self, &mut |row| {
                    step(&mut state, row)
                })
                .await?;
                return Ok(state);
            }
            On::Transaction(Transaction::Postgres(inner)) => {
                postgres::visit(inner, self, &mut |row| step(&mut state, row)).await?;
                return Ok(state);
            }
        };
        let is_quick = self.is_quick;
        let work = move |connection: &rusqlite::Connection| {
            sqlite::visit(connection, &self, &mut |row| step(&mut state, row))?;
            Ok(state)
        };
        session.work(is_quick, work).await
    }
}

impl<'a> From<&'a Database> for On<'a> {
    fn from(database: &'a Database) -> Self {
        Self::Database(database)
    }
}

impl<'a> From<&'a mut Transaction> for On<'a> {
    fn from(transaction: &'a mut Transaction) -> Self {
        Self::Transaction(transaction)
    }
}

impl From<Option<&str>> for Value {
    fn from(text: Option<&str>) -> Self {
        // PostgreSQL cannot store NUL, and both databases must hold the same text.
        Self::Text(text.map(|text| text.replace('\0', "\u{fffd}")))
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Some(text).into()
    }
}

impl From<&String> for Value {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Option<i64>> for Value {
    fn from(number: Option<i64>) -> Self {
        Self::Integer(number)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Some(number).into()
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Boolean(Some(flag))
    }
}
