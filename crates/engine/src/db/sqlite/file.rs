//! One connection to an SQLite file. Each has a thread, so a round trip costs more than a statement.

use std::path::Path;

use serde::de::DeserializeOwned;
use sqlx::sqlite::{SqliteConnectOptions, SqliteQueryResult, SqliteRow};
use sqlx::{
    AssertSqlSafe, Column, ConnectOptions, Connection, Executor, Row as _, SqliteConnection,
    TypeInfo, ValueRef,
};

use super::PATIENCE;
use super::in_place::InPlace;
use crate::Result;
use crate::db::row::{self, Sink};
use crate::db::{Bound, Datum, Row, Statement, json};

/// A statement with more goes alone, since prepared statements are kept by their whole text.
const MOST_JOINED_VALUES: usize = 200;
pub(super) const KEPT_STATEMENTS: usize = 200;

pub struct SqliteFile(SqliteConnection);

/// One that can also be used on the caller's thread.
pub(super) struct SharedFile {
    /// First, so that it is dropped first.
    in_place: InPlace,
    file: SqliteFile,
}

impl SqliteFile {
    pub async fn open(path: &Path) -> Result<Self> {
        Self::with(SqliteConnectOptions::new().filename(path)).await
    }

    pub async fn with(options: SqliteConnectOptions) -> Result<Self> {
        // On macOS, a commit survives a power cut only with this.
        let options = options.pragma("fullfsync", "ON");
        let options = options.busy_timeout(PATIENCE).statement_cache_capacity(KEPT_STATEMENTS);
        Ok(Self(options.row_buffer_size(2000).disable_statement_logging().connect().await?))
    }

    pub async fn run(&mut self, statement: Statement) -> Result<u64> {
        self.send(Vec::new(), Some(statement), &mut |_| Ok(())).await
    }

    pub async fn all<T: DeserializeOwned + Send>(&mut self, query: Statement) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        self.send(Vec::new(), Some(query), &mut |row| row::decode(row).map(|row| rows.push(row)))
            .await?;
        Ok(rows)
    }

    /// Joins the statements into as few round trips as it can.
    pub async fn send(
        &mut self,
        queued: Vec<Statement>,
        last: Option<Statement>,
        sink: Sink<'_>,
    ) -> Result<u64> {
        let (mut text, mut values) = (String::new(), Vec::new());
        for statement in queued.into_iter().chain(last) {
            if !text.is_empty() && values.len() + statement.values.len() > MOST_JOINED_VALUES {
                self.execute(std::mem::take(&mut text), std::mem::take(&mut values), sink).await?;
            }
            append(&mut text, &mut values, &statement);
        }
        self.execute(text, values, sink).await
    }

    /// For a long result. It holds up its thread until the last row.
    pub async fn scan(&mut self, query: &Statement, sink: Sink<'_>) -> Result<()> {
        let mut handle = self.0.lock_handle().await?;
        // SAFETY: It is dropped before the handle is.
        #[allow(unsafe_code)]
        let in_place = unsafe { InPlace::borrowing(&mut handle) }?;
        in_place.run(query, sink).map(drop)
    }

    async fn execute(&mut self, text: String, values: Vec<Bound>, sink: Sink<'_>) -> Result<u64> {
        let mut query = sqlx::query(AssertSqlSafe(text));
        for value in values {
            query = match value {
                Bound::Integer(value) => query.bind(value),
                Bound::Text(value) => query.bind(value),
                Bound::Boolean(value) => query.bind(value),
                Bound::Integers(values) => query.bind(json(&values)?),
                Bound::Texts(values) => query.bind(json(&values)?),
            };
        }
        row::drain(self.0.fetch_many(query), SqliteQueryResult::rows_affected, sink).await
    }

    pub async fn close(self) -> Result<()> {
        Ok(self.0.close().await?)
    }
}

impl SharedFile {
    pub async fn with(options: SqliteConnectOptions) -> Result<Self> {
        let mut file = SqliteFile::with(options.serialized(true)).await?;
        // SAFETY: The connection is serialized, and is never closed or replaced before this is dropped.
        #[allow(unsafe_code)]
        let in_place = unsafe { InPlace::borrowing(&mut file.0.lock_handle().await?) }?;
        Ok(Self { in_place, file })
    }

    pub fn file(&mut self) -> &mut SqliteFile {
        &mut self.file
    }

    pub fn in_place(&self) -> &InPlace {
        &self.in_place
    }

    pub async fn close(self) -> Result<()> {
        drop(self.in_place);
        self.file.close().await
    }
}

/// In SQLite's words for `= ANY($1)`. Parameters become `?`, since sqlx looks up each numbered one
/// in a time that grows with their number.
pub(super) fn append(text: &mut String, values: &mut Vec<Bound>, statement: &Statement) {
    let mut parts = statement.text.split('$');
    text.extend(parts.next());
    for part in parts {
        let rest = part.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let number = part[..part.len() - rest.len()].parse::<usize>().ok();
        let Some(value) = number.and_then(|number| statement.values.get(number.checked_sub(1)?))
        else {
            text.extend(["$", part]);
            continue;
        };
        values.push(value.clone());
        match text.strip_suffix("= ANY(") {
            Some(before) => {
                text.replace_range(before.len().., "IN (SELECT value FROM json_each(?)")
            }
            None => text.push('?'),
        }
        text.push_str(rest);
    }
    text.push(';');
}

impl Row for SqliteRow {
    fn width(&self) -> usize {
        self.len()
    }

    fn name(&self, column: usize) -> &str {
        self.columns()[column].name()
    }

    fn datum(&self, column: usize) -> sqlx::Result<Datum<'_>> {
        let value = self.try_get_raw(column)?;
        Ok(match value.type_info().name() {
            _ if value.is_null() => Datum::Null,
            "INTEGER" => Datum::Integer(self.try_get_unchecked(column)?),
            _ => Datum::Text(self.try_get(column)?),
        })
    }
}
