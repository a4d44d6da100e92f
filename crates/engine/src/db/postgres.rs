//! PostgreSQL.

use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow};
use sqlx::{AssertSqlSafe, Column, Connection, Executor, PgConnection, PgPool, Row as _, TypeInfo};

use super::row::{self, Sink};
use super::{Bound, Datum, Row, Statement};
use crate::{Error, Result};

/// Students have this many, and so do staff, which is more than their snapshots can take.
const CONNECTIONS: u32 = 12;
/// How long a request waits for a connection, and so for a database that is down.
const PATIENCE: Duration = Duration::from_secs(10);
/// A connection that has lain idle for longer is tried before it is used.
const FRESH: Duration = Duration::from_secs(1);

pub async fn open(url: &str) -> Result<PgPool> {
    let unreachable = |cause: sqlx::Error| {
        Error::Invalid(format!("PostgreSQL cannot be reached: {cause}. Check the database URL."))
    };
    // PgBouncer refuses this parameter, and Grasp stores no floats.
    let options = url.parse::<PgConnectOptions>().map_err(unreachable)?.extra_float_digits(None);
    // A pool would hide the cause of a refusal behind its time-out.
    PgConnection::connect_with(&options).await.map_err(unreachable)?.close().await?;
    // Students' statements find a few rows by key, and planning them costs more than running them.
    Ok(pool(options, "SET plan_cache_mode = force_generic_plan"))
}

pub fn pool_beside(other: &PgPool) -> PgPool {
    // Compiling a query takes longer than it saves, and one query should not take every core.
    pool(
        (*other.connect_options()).clone(),
        "SET jit = off; SET max_parallel_workers_per_gather = 0",
    )
}

fn pool(options: PgConnectOptions, setting: &'static str) -> PgPool {
    let pool = PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(PATIENCE);
    let pool = pool.test_before_acquire(false).before_acquire(|connection, about| {
        Box::pin(async move { Ok(about.idle_for < FRESH || connection.ping().await.is_ok()) })
    });
    let pool = pool.after_connect(move |connection, _| {
        Box::pin(async move { connection.execute(setting).await.map(drop) })
    });
    pool.connect_lazy_with(options)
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
