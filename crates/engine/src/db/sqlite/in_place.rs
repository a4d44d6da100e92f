//! Runs statements on the caller's thread. sqlx wakes another thread for each and copies each value
//! back, which takes several times as long as finding it.

use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::types::{ToSqlOutput, ValueRef};
use rusqlite::{Connection, OpenFlags};
use sqlx::sqlite::LockedSqliteHandle;

use super::file::{KEPT_STATEMENTS, append};
use crate::db::row::Sink;
use crate::db::{Bound, Datum, Row, Statement, json};
use crate::{Error, Result};

pub(super) struct InPlace(Connection);

/// Of the columns, end to end, since a student's lookup has dozens and only one row.
struct ColumnNames {
    text: String,
    ends: Vec<usize>,
}

struct Scanned<'a> {
    names: &'a ColumnNames,
    row: &'a rusqlite::Row<'a>,
}

impl InPlace {
    /// It waits for nobody, and fails with `Busy` instead.
    pub fn reader(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(Duration::ZERO)?;
        Self::of(connection)
    }

    /// # Safety
    ///
    /// It must be dropped before the handle's connection is closed. Unless that is serialized, it
    /// must also be dropped before the handle is unlocked.
    #[allow(unsafe_code)]
    pub unsafe fn borrowing(handle: &mut LockedSqliteHandle<'_>) -> Result<Self> {
        // SAFETY: The caller keeps the handle open, and dropping this does not close it.
        Self::of(unsafe { Connection::from_handle(handle.as_raw_handle().as_ptr()) }?)
    }

    fn of(connection: Connection) -> Result<Self> {
        // Or an SQLite that was built with its usual options would plan a statement anew for each set of values.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.set_prepared_statement_cache_capacity(KEPT_STATEMENTS);
        Ok(Self(connection))
    }

    /// Gives the number of rows that it changed.
    pub fn run(&self, statement: &Statement, sink: Sink<'_>) -> Result<u64> {
        let is_list = |value: &Bound| matches!(value, Bound::Integers(_) | Bound::Texts(_));
        let (mut text, mut values) = (String::new(), Vec::new());
        // SQLite reads `$1` by itself, which is quick unless a statement was composed of many rows.
        let (text, values) = match &statement.text {
            Cow::Borrowed(own) if !statement.values.iter().any(is_list) => {
                (*own, &statement.values)
            }
            _ => {
                append(&mut text, &mut values, statement);
                (text.as_str(), &values)
            }
        };
        let mut prepared = self.0.prepare_cached(text)?;
        for place in 1..=prepared.parameter_count() {
            let number = prepared.parameter_name(place).and_then(|name| name[1..].parse().ok());
            let value = values.get(number.unwrap_or(place) - 1);
            let value = value.ok_or_else(|| Error::internal("A statement lacks a value."))?;
            prepared.raw_bind_parameter(place, for_sqlite(value)?)?;
        }
        let width = prepared.column_count();
        let mut names = ColumnNames {
            text: String::with_capacity(16 * width),
            ends: Vec::with_capacity(width),
        };
        for name in prepared.column_names() {
            names.text += name;
            names.ends.push(names.text.len());
        }
        let mut rows = prepared.raw_query();
        while let Some(row) = rows.next()? {
            sink(&Scanned { names: &names, row })?;
        }
        Ok(self.0.changes())
    }
}

fn for_sqlite(bound: &Bound) -> Result<ToSqlOutput<'_>> {
    Ok(match bound {
        Bound::Integer(value) => ToSqlOutput::Owned((*value).into()),
        Bound::Text(value) => ToSqlOutput::Borrowed(value.as_deref().into()),
        Bound::Boolean(value) => ToSqlOutput::Owned((*value).into()),
        Bound::Integers(values) => json(values)?.into(),
        Bound::Texts(values) => json(values)?.into(),
    })
}

impl Row for Scanned<'_> {
    fn width(&self) -> usize {
        self.names.ends.len()
    }

    fn name(&self, column: usize) -> &str {
        let ColumnNames { text, ends } = self.names;
        &text[column.checked_sub(1).map_or(0, |before| ends[before])..ends[column]]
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
        let known = error.sqlite_error().and_then(|fault| super::fault(fault.extended_code));
        known.unwrap_or_else(|| Self::Database(error.to_string()))
    }
}
