//! PostgreSQL.

use std::time::Duration;

use sqlx::postgres::{PgPoolOptions, PgQueryResult, PgRow};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, PgConnection, PgPool, Row as _, TypeInfo};

use super::row::{self, Sink};
use super::{Bound, Datum, Row, Statement};
use crate::{Error, Result};

/// How long a request waits for a connection, and so for a database that is down.
const PATIENCE: Duration = Duration::from_secs(10);
/// A connection that has lain idle for longer is tried before it is used.
const FRESH: Duration = Duration::from_secs(1);

pub async fn open(url: &str) -> Result<PgPool> {
    // A pool would hide the cause of a refusal behind its time-out.
    let first = PgConnection::connect(url).await.map_err(|cause| {
        Error::Invalid(format!("PostgreSQL cannot be reached: {cause}. Check the database URL."))
    })?;
    first.close().await?;
    let pool = PgPoolOptions::new().max_connections(16).acquire_timeout(PATIENCE);
    let pool = pool.test_before_acquire(false).before_acquire(|connection, about| {
        Box::pin(async move { Ok(about.idle_for < FRESH || connection.ping().await.is_ok()) })
    });
    Ok(pool.connect_lazy(url)?)
}

pub async fn send(
    connection: &mut PgConnection,
    statement: Statement,
    sink: Sink<'_>,
) -> Result<u64> {
    let (text, values) = (AssertSqlSafe(statement.text), statement.values);
    // Only without parameters may a text hold several statements, as a migration does.
    let steps = if values.is_empty() {
        connection.fetch_many(text)
    } else {
        connection.fetch_many(values.into_iter().fold(
            sqlx::query(text),
            |query, value| match value {
                Bound::Integer(value) => query.bind(value),
                Bound::Text(value) => query.bind(value),
                Bound::Boolean(value) => query.bind(value),
                Bound::Integers(values) => query.bind(values),
                Bound::Texts(values) => query.bind(values),
            },
        ))
    };
    row::drain(steps, PgQueryResult::rows_affected, sink).await
}

impl Row for PgRow {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.columns()[column].name()
    }

    fn datum(&self, column: usize) -> sqlx::Result<Datum<'_>> {
        let number = match self.try_column(column)?.type_info().name() {
            "INT8" => self.try_get_unchecked(column)?,
            "INT4" => self.try_get_unchecked::<Option<i32>, _>(column)?.map(i64::from),
            "BOOL" => self.try_get_unchecked::<Option<bool>, _>(column)?.map(i64::from),
            _ => return Ok(self.try_get::<Option<_>, _>(column)?.map_or(Datum::Null, Datum::Text)),
        };
        Ok(number.map_or(Datum::Null, Datum::Integer))
    }
}
