//! PostgreSQL, through sqlx.

use std::time::Duration;

use futures::TryStreamExt;
use sqlx::postgres::{PgArguments, PgPoolOptions, PgRow};
use sqlx::{AssertSqlSafe, Column, Connection, PgConnection, PgPool, Postgres, Row as _, TypeInfo};

use super::row::{Cell, Row, Visitor};
use super::{Query, Value};
use crate::{Error, Result};

/// How long a request waits for a connection, and so for a database that is down.
const PATIENCE: Duration = Duration::from_secs(10);
/// A connection that has lain idle for longer is tried before it is used.
const FRESH: Duration = Duration::from_secs(1);
const DISK_FULL: &str = "53100";

pub async fn open(url: &str) -> Result<PgPool> {
    // A pool would hide the cause of a refusal behind its time-out.
    let first = PgConnection::connect(url).await.map_err(|cause| {
        Error::Invalid(format!("PostgreSQL cannot be reached: {cause}. Check the database URL."))
    })?;
    first.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(16)
        .acquire_timeout(PATIENCE)
        .test_before_acquire(false);
    let pool = pool.before_acquire(|connection, about| {
        Box::pin(async move { Ok(about.idle_for < FRESH || connection.ping().await.is_ok()) })
    });
    Ok(pool.connect_lazy(url)?)
}

pub async fn run(connection: &mut PgConnection, query: Query) -> Result<u64> {
    Ok(prepared(query).execute(connection).await?.rows_affected())
}

pub async fn visit(
    connection: &mut PgConnection,
    query: Query,
    visitor: Visitor<'_>,
) -> Result<()> {
    let (mut found, mut row) = (prepared(query).fetch(connection), None);
    while let Some(next) = found.try_next().await? {
        let row = row.get_or_insert_with(|| Row::named(next.columns().iter().map(Column::name)));
        read(&next, row)?;
        visitor(row)?;
    }
    Ok(())
}

fn prepared(
    Query { text, values, .. }: Query,
) -> sqlx::query::Query<'static, Postgres, PgArguments> {
    values.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, value| match value {
        Value::Integer(value) => query.bind(value),
        Value::Text(value) => query.bind(value),
        Value::Boolean(value) => query.bind(value),
    })
}

fn read(found: &PgRow, row: &mut Row) -> Result<()> {
    for (index, (column, cell)) in found.columns().iter().zip(&mut row.cells).enumerate() {
        let whole = |number: Option<i64>| number.map_or(Cell::Null, Cell::Integer);
        match column.type_info().name() {
            "INT8" => *cell = whole(found.try_get_unchecked(index)?),
            "INT4" => {
                *cell = whole(found.try_get_unchecked::<Option<i32>, _>(index)?.map(i64::from))
            }
            "BOOL" => {
                *cell = whole(found.try_get_unchecked::<Option<bool>, _>(index)?.map(i64::from))
            }
            _ => match found.try_get(index)? {
                Some(text) => cell.set_text(text),
                None => *cell = Cell::Null,
            },
        }
    }
    Ok(())
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match &error {
            sqlx::Error::Database(fault) if fault.code().as_deref() == Some(DISK_FULL) => {
                Self::DiskFull
            }
            sqlx::Error::PoolTimedOut => {
                Self::Database("PostgreSQL gave no connection in ten seconds".into())
            }
            _ => Self::Database(error.to_string()),
        }
    }
}
