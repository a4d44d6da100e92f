//! Many new rows for one table, stored in the way that suits each database.

use super::query::composed;
use super::{Transaction, Value, postgres, quick, sql, sqlite};
use crate::Result;

/// In one statement to PostgreSQL, where the trip costs more than the row.
const ROWS_AT_ONCE: usize = 200;
const MANY_ROWS: usize = 10_000;

pub struct Bulk {
    /// Such as `flags (pile, comment)`.
    into: String,
    rows: Vec<Vec<Value>>,
}

impl Bulk {
    /// Only a literal can name the table and its columns.
    pub fn of(into: &'static str) -> Self {
        Self::composed(into.to_owned())
    }

    pub(super) fn composed(into: String) -> Self {
        Self { into, rows: Vec::new() }
    }

    pub fn push(&mut self, row: Vec<Value>) {
        self.rows.push(row);
    }

    pub async fn insert(self, transaction: &mut Transaction) -> Result<()> {
        let Self { into, mut rows } = self;
        let Some(width) = rows.first().map(Vec::len) else { return Ok(()) };
        let statement = |count: usize| {
            let tuples: Vec<String> =
                (0..count).map(|row| placeholders(row * width, width)).collect();
            composed(format!("INSERT INTO {into} VALUES {}", tuples.join(", ")))
        };
        match transaction {
            Transaction::Sqlite(session) => {
                let mut query = statement(1);
                let work = move |connection: &rusqlite::Connection| {
                    sqlite::enlarge_cache(connection)?;
                    rows.into_iter().try_for_each(|row| {
                        query.values = row;
                        sqlite::run(connection, &query).map(drop)
                    })
                };
                session.work(false, work).await
            }
            Transaction::Postgres(inner) => {
                for rows in rows.chunks_mut(ROWS_AT_ONCE) {
                    let mut query = statement(rows.len());
                    query.values = rows.iter_mut().flat_map(std::mem::take).collect();
                    postgres::run(inner, query).await?;
                }
                Ok(())
            }
        }
    }
}

/// Rising ids for rows that others must refer to. SQLite's are kept only by inserting those rows
/// in this transaction, before it asks again.
pub async fn new_ids(
    table: &'static str,
    count: usize,
    transaction: &mut Transaction,
) -> Result<Vec<i64>> {
    if let Transaction::Postgres(_) = transaction {
        let ids = sql("SELECT nextval(sequence) AS id
                       FROM CAST(pg_get_serial_sequence($1, 'id') AS regclass) AS sequence, generate_series(1, $2) ORDER BY id");
        let rows = ids.bind(table).bind(count as i64).all(transaction).await?;
        return rows.iter().map(|row| row.get("id")).collect();
    }
    let highest = quick("SELECT COALESCE(MAX(seq), 0) AS id FROM sqlite_sequence WHERE name = $1");
    let highest: i64 = highest.bind(table).one(transaction).await?.get("id")?;
    Ok((highest + 1..).take(count).collect())
}

/// After many new rows, since PostgreSQL would go on planning for the tables as they were, and read
/// them through for each part of an export.
pub async fn update_statistics(new_rows: usize, transaction: &mut Transaction) -> Result<()> {
    if new_rows >= MANY_ROWS && matches!(transaction, Transaction::Postgres(_)) {
        sql("ANALYZE respondents, attempts, items, answers, samples, grades")
            .run(transaction)
            .await?;
    }
    Ok(())
}

/// Such as `($3, $4)`.
pub(super) fn placeholders(before: usize, count: usize) -> String {
    let numbered: Vec<String> = (1..=count).map(|number| format!("${}", before + number)).collect();
    format!("({})", numbered.join(", "))
}
