use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::postgres::PgRow;
use sqlx::sqlite::SqliteRow;
use sqlx::{Decode, Postgres, Row as _, Sqlite, Type};

use super::{Database, Transaction};
use crate::{Error, Result};

/// Only a literal can be a query, so nobody's text can become SQL.
pub fn sql(text: &'static str) -> Query {
    Query { text, values: Vec::new() }
}

pub fn json(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

pub struct Query {
    text: &'static str,
    values: Vec<Value>,
}

/// A parameter. NULL keeps its type, which PostgreSQL insists on.
pub enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Boolean(bool),
}

/// Where a read happens: on any connection, or within a transaction.
pub enum On<'a> {
    Database(&'a Database),
    Transaction(&'a mut Transaction),
}

pub enum Row {
    Sqlite(SqliteRow),
    Postgres(PgRow),
}

macro_rules! prepared {
    ($query:expr) => {
        $query.values.into_iter().fold(sqlx::query($query.text), |query, value| match value {
            Value::Integer(value) => query.bind(value),
            Value::Text(value) => query.bind(value),
            Value::Boolean(value) => query.bind(value),
        })
    };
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
        self.fetch(on.into()).await?.pop().ok_or(Error::Database(sqlx::Error::RowNotFound))
    }

    /// Returns the number of rows changed.
    pub async fn run(self, transaction: &mut Transaction) -> Result<u64> {
        Ok(match transaction {
            Transaction::Sqlite(inner) => {
                prepared!(self).execute(&mut **inner).await?.rows_affected()
            }
            Transaction::Postgres(inner) => {
                prepared!(self).execute(&mut **inner).await?.rows_affected()
            }
        })
    }

    /// Runs one statement as a transaction of its own.
    pub async fn commit(self, database: &Database) -> Result<u64> {
        let mut transaction = database.begin().await?;
        let changed = self.run(&mut transaction).await?;
        transaction.commit().await?;
        Ok(changed)
    }

    async fn fetch(self, on: On<'_>) -> Result<Vec<Row>> {
        let sqlite = |rows: Vec<SqliteRow>| rows.into_iter().map(Row::Sqlite).collect();
        let postgres = |rows: Vec<PgRow>| rows.into_iter().map(Row::Postgres).collect();
        Ok(match on {
            On::Database(Database::Sqlite { readers, .. }) => {
                sqlite(prepared!(self).fetch_all(readers).await?)
            }
            On::Database(Database::Postgres(pool)) => {
                postgres(prepared!(self).fetch_all(pool).await?)
            }
            On::Transaction(Transaction::Sqlite(inner)) => {
                sqlite(prepared!(self).fetch_all(&mut **inner).await?)
            }
            On::Transaction(Transaction::Postgres(inner)) => {
                postgres(prepared!(self).fetch_all(&mut **inner).await?)
            }
        })
    }
}

impl Row {
    pub fn get<T>(&self, column: &str) -> Result<T>
    where
        T: for<'r> Decode<'r, Sqlite>
            + Type<Sqlite>
            + for<'r> Decode<'r, Postgres>
            + Type<Postgres>,
    {
        Ok(match self {
            Self::Sqlite(row) => row.try_get(column)?,
            Self::Postgres(row) => row.try_get(column)?,
        })
    }

    pub fn word<T: FromStr<Err = Error>>(&self, column: &str) -> Result<T> {
        self.get::<String>(column)?.parse().map_err(Error::internal)
    }

    pub fn json<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(&self.get::<String>(column)?)?)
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
        Self::Boolean(flag)
    }
}
