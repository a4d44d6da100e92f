//! Reads a long result in place. sqlx copies each value and sends it to another thread, which
//! takes several times as long as finding it.

use rusqlite::types::{Value, ValueRef};
use sqlx::SqliteConnection;

use crate::db::row::Sink;
use crate::db::{Bound, Datum, Row, json};
use crate::{Error, Result};

struct Scanned<'a> {
    names: &'a [String],
    row: &'a rusqlite::Row<'a>,
}

/// It holds up its thread until the last row.
pub(super) async fn scan(
    connection: &mut SqliteConnection,
    text: &str,
    values: Vec<Bound>,
    sink: Sink<'_>,
) -> Result<()> {
    let values = values.into_iter().map(value).collect::<Result<Vec<_>>>()?;
    let mut locked = connection.lock_handle().await?;
    // SAFETY: sqlx's thread leaves the handle alone while it is locked. `borrowed` and its
    // statement are dropped before the lock is, and dropping them does not close the handle.
    #[allow(unsafe_code)]
    let borrowed = unsafe { rusqlite::Connection::from_handle(locked.as_raw_handle().as_ptr()) }?;
    let mut statement = borrowed.prepare(text)?;
    let names = Vec::from_iter(statement.column_names().map(str::to_owned));
    let mut rows = statement.query(rusqlite::params_from_iter(values))?;
    while let Some(row) = rows.next()? {
        sink(&Scanned { names: &names, row })?;
    }
    Ok(())
}

fn value(bound: Bound) -> Result<Value> {
    Ok(match bound {
        Bound::Integer(value) => value.into(),
        Bound::Text(value) => value.into(),
        Bound::Boolean(value) => value.into(),
        Bound::Integers(values) => json(&values)?.into(),
        Bound::Texts(values) => json(&values)?.into(),
    })
}

impl Row for Scanned<'_> {
    fn width(&self) -> usize {
        self.names.len()
    }

    fn name(&self, column: usize) -> &str {
        &self.names[column]
    }

    fn datum(&self, column: usize) -> sqlx::Result<Datum<'_>> {
        match self.row.get_ref(column).map_err(sqlx::Error::decode)? {
            ValueRef::Null => Ok(Datum::Null),
            ValueRef::Integer(number) => Ok(Datum::Integer(number)),
            other => other.as_str().map(Datum::Text).map_err(sqlx::Error::decode),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DiskFull) => Self::DiskFull,
            Some(rusqlite::ErrorCode::DatabaseBusy) => Self::Busy,
            _ => Self::Database(error.to_string()),
        }
    }
}
