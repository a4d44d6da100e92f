//! PostgreSQL.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sqlx::pool::PoolConnection;
use sqlx::postgres::types::Oid;
use sqlx::postgres::{PgArguments, PgConnectOptions, PgPoolOptions, PgQueryResult, PgRow};
use sqlx::query::Query;
use sqlx::{AssertSqlSafe, Column, Connection, Executor, PgConnection, PgPool, Row as _};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::lookups::Lookups;
use super::row::{self, Sink};
use super::{Bound, Datum, Row, Statement};
use crate::{Error, Result};

/// Students have this many, and so do staff, which is more than their snapshots can take.
const CONNECTIONS: u32 = 12;
/// How long a request waits for a connection, and so for a database that is down.
const PATIENCE: Duration = Duration::from_secs(10);
/// A connection that has lain idle for longer is tried before it is used.
const FRESH: Duration = Duration::from_secs(1);

const BOOL: Oid = Oid(16);
const INT8: Oid = Oid(20);
const INT4: Oid = Oid(23);
const TEXT: Oid = Oid(25);

type Pooled = PoolConnection<sqlx::Postgres>;

pub struct Postgres {
    pool: PgPool,
    /// Those that were just used, and when. The pool would ping each that came back to it, which
    /// would nearly double the round trips.
    warm: Mutex<Vec<(Pooled, Instant)>>,
    turns: Arc<Semaphore>,
    pub(super) lookups: Lookups,
}

/// A connection, for one statement or one transaction.
pub struct Loan {
    home: Arc<Postgres>,
    /// Gone only once it is dropped.
    held: Option<(Pooled, OwnedSemaphorePermit)>,
    /// No statement is under way or has failed.
    is_ready: bool,
    pub is_in_transaction: bool,
}

impl Postgres {
    pub async fn open(url: &str) -> Result<Arc<Self>> {
        let unreachable = |cause: sqlx::Error| {
            Error::Invalid(format!(
                "PostgreSQL cannot be reached: {cause}. Check the database URL."
            ))
        };
        // PgBouncer refuses this parameter, and Grasp stores no floats.
        let options =
            url.parse::<PgConnectOptions>().map_err(unreachable)?.extra_float_digits(None);
        // A pool would hide the cause of a refusal behind its time-out.
        PgConnection::connect_with(&options).await.map_err(unreachable)?.close().await?;
        // Students' statements find a few rows by key, and planning them costs more than running them.
        Ok(Self::new(options, "SET plan_cache_mode = force_generic_plan"))
    }

    pub fn with_other_connections(&self) -> Arc<Self> {
        // Compiling a query takes longer than it saves, and one query should not take every core.
        // With the usual memory, counting a large study's piles would go through the disk.
        Self::new(
            (*self.pool.connect_options()).clone(),
            "SET jit = off; SET max_parallel_workers_per_gather = 0; SET work_mem = '64MB'",
        )
    }

    fn new(options: PgConnectOptions, setting: &'static str) -> Arc<Self> {
        let pool = PgPoolOptions::new().max_connections(CONNECTIONS).acquire_timeout(PATIENCE);
        let pool = pool.after_connect(move |connection, _| {
            Box::pin(async move { connection.execute(setting).await.map(drop) })
        });
        Arc::new(Self {
            pool: pool.connect_lazy_with(options),
            warm: Mutex::default(),
            turns: Arc::new(Semaphore::new(CONNECTIONS as usize)),
            lookups: Lookups::default(),
        })
    }

    pub async fn lend(self: &Arc<Self>) -> Result<Loan> {
        let taking = async {
            let turn = self.turns.clone().acquire_owned().await;
            let turn = turn.map_err(|_| sqlx::Error::PoolClosed)?;
            let connection = match self.take_warm() {
                Some(connection) => connection,
                None => self.pool.acquire().await?,
            };
            Ok::<_, sqlx::Error>((connection, turn))
        };
        let held = tokio::time::timeout(PATIENCE, taking).await;
        let held = Some(held.unwrap_or(Err(sqlx::Error::PoolTimedOut))?);
        Ok(Loan { home: self.clone(), held, is_ready: true, is_in_transaction: false })
    }

    /// Any that has lain idle goes back to the pool, which tries it before it is used.
    fn take_warm(&self) -> Option<Pooled> {
        let mut warm = self.warm();
        warm.retain(|(_, used)| used.elapsed() < FRESH);
        warm.pop().map(|(connection, _)| connection)
    }

    fn warm(&self) -> MutexGuard<'_, Vec<(Pooled, Instant)>> {
        self.warm.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_closed(&self) -> bool {
        self.turns.is_closed()
    }

    pub async fn close(&self) {
        self.turns.close();
        self.warm().clear();
        self.pool.close().await;
    }
}

impl Loan {
    pub async fn send(&mut self, statement: Statement, sink: Sink<'_>) -> Result<u64> {
        let (connection, _) = self.held.as_mut().ok_or(sqlx::Error::PoolClosed)?;
        self.is_ready = false;
        let changed = send(connection, statement, sink).await?;
        self.is_ready = true;
        Ok(changed)
    }

    /// For rows that another task is to read.
    pub(super) async fn fetch(&mut self, query: Statement) -> Result<Vec<PgRow>> {
        let (connection, _) = self.held.as_mut().ok_or(sqlx::Error::PoolClosed)?;
        self.is_ready = false;
        let rows = connection.fetch_all(bound(query)).await?;
        self.is_ready = true;
        Ok(rows)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let Some((mut connection, turn)) = self.held.take() else { return };
        let is_in_transaction = self.is_in_transaction;
        if self.is_ready && !is_in_transaction {
            let mut warm = self.home.warm();
            return warm.extend((!self.home.is_closed()).then(|| (connection, Instant::now())));
        }
        // It keeps its turn meanwhile, so that nobody waits for this one connection.
        tokio::spawn(async move {
            let settled = match is_in_transaction {
                true => connection.execute("ROLLBACK").await.map(drop),
                false => connection.ping().await,
            };
            if settled.is_err() {
                connection.close_on_drop();
            }
            drop((connection, turn));
        });
    }
}

async fn send(connection: &mut PgConnection, statement: Statement, sink: Sink<'_>) -> Result<u64> {
    // Only without parameters may a text hold several statements, as a migration does.
    let steps = if statement.values.is_empty() {
        connection.fetch_many(AssertSqlSafe(statement.text))
    } else {
        connection.fetch_many(bound(statement))
    };
    row::drain(steps, PgQueryResult::rows_affected, sink).await
}

fn bound(statement: Statement) -> Query<'static, sqlx::Postgres, PgArguments> {
    let query = sqlx::query(AssertSqlSafe(statement.text));
    statement.values.into_iter().fold(query, |query, value| match value {
        Bound::Integer(value) => query.bind(value),
        Bound::Text(value) => query.bind(value),
        Bound::Boolean(value) => query.bind(value),
        Bound::Integers(values) => query.bind(values),
        Bound::Texts(values) => query.bind(values),
    })
}

impl Row for PgRow {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.columns()[column].name()
    }

    fn datum(&self, column: usize) -> sqlx::Result<Datum<'_>> {
        let number = match self.try_column(column)?.type_info().oid() {
            Some(INT8) => self.try_get_unchecked(column)?,
            Some(INT4) => self.try_get_unchecked::<Option<i32>, _>(column)?.map(i64::from),
            Some(BOOL) => self.try_get_unchecked::<Option<bool>, _>(column)?.map(i64::from),
            Some(TEXT) => {
                let text = self.try_get_unchecked::<Option<_>, _>(column)?;
                return Ok(text.map_or(Datum::Null, Datum::Text));
            }
            _ => return Ok(self.try_get::<Option<_>, _>(column)?.map_or(Datum::Null, Datum::Text)),
        };
        Ok(number.map_or(Datum::Null, Datum::Integer))
    }
}
