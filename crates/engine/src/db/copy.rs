//! Copies every row from one database to another, of either kind.

use std::path::Path;

use tempfile::TempPath;

use super::bulk::{Bulk, placeholders, update_statistics};
use super::query::composed;
use super::{Row, Transaction, Value, migrate, sql};
use crate::{Error, Result};

const ROWS_AT_ONCE: usize = 200;
/// These hold what is under way, such as a file between its preview and its import.
const LEFT_OUT: [&str; 2] = ["uploads", "submissions"];

struct Table {
    name: String,
    /// Each with its declared type.
    columns: Vec<(String, String)>,
    /// The positions of the primary key's columns.
    key: Vec<usize>,
}

/// `to` must be empty. Returns the number of rows.
pub async fn all_rows(from: &mut Transaction, to: &mut Transaction) -> Result<u64> {
    let (tables, mut copied) = (tables()?, 0);
    for table in &tables {
        let mut last = None;
        loop {
            let mut rows = table.rows_after(last.as_ref(), from).await?;
            copied += table.insert(&rows, to).await?;
            last = rows.pop();
            if last.is_none() {
                break;
            }
        }
    }
    for table in tables.iter().filter(|table| table.is_numbered()) {
        let highest = table.highest_id(from).await?;
        table.number_on_from(highest, to).await?;
    }
    update_statistics(copied as usize, to).await?;
    Ok(copied)
}

/// On PostgreSQL it stays so, since this keeps other writers out until the transaction ends.
pub async fn is_empty(transaction: &mut Transaction) -> Result<bool> {
    for Table { name, .. } in tables()? {
        if let Transaction::Postgres(_) = transaction {
            composed(format!("LOCK TABLE {name} IN EXCLUSIVE MODE")).run(transaction).await?;
        }
        if composed(format!("SELECT 1 FROM {name} LIMIT 1"))
            .optional(&mut *transaction)
            .await?
            .is_some()
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// An empty file that only its owner can read, and that is deleted unless it is put in place.
pub fn scratch_beside(file: &Path) -> Result<TempPath> {
    let folder = std::path::absolute(file).map_err(Error::internal)?.with_file_name("");
    let scratch = tempfile::Builder::new().prefix("grasp-").suffix(".partial").tempfile_in(&folder);
    let unusable = |cause: std::io::Error| {
        Error::Invalid(format!(
            "The folder {} cannot be written to: {}.",
            folder.display(),
            cause.kind()
        ))
    };
    Ok(scratch.map_err(unusable)?.into_temp_path())
}

/// `file` is at every moment the old one or the new one, whole.
pub fn put_in_place(scratch: TempPath, file: &Path) -> Result<()> {
    let place = || {
        std::fs::File::options().write(true).open(&scratch)?.sync_all()?;
        scratch.persist(file)?;
        #[cfg(unix)]
        std::fs::File::open(std::path::absolute(file)?.with_file_name(""))?.sync_all()?;
        std::io::Result::Ok(())
    };
    place()
        .map_err(|cause| Error::Invalid(format!("{} cannot be written: {cause}.", file.display())))
}

/// In the order of their making, so each comes after those that it refers to.
fn tables() -> Result<Vec<Table>> {
    let schema = migrate::blank_schema()?;
    let mut names = schema.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('sqlite_sequence', $1, $2) ORDER BY rowid")?;
    let mut columns =
        schema.prepare("SELECT name, type FROM pragma_table_info($1) ORDER BY cid")?;
    let mut key =
        schema.prepare("SELECT cid FROM pragma_table_info($1) WHERE pk > 0 ORDER BY pk")?;
    let table = |name: rusqlite::Result<String>| {
        let name = name?;
        let columns = columns
            .query_map([&name], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<rusqlite::Result<_>>()?;
        let key = key
            .query_map([&name], |row| Ok(row.get::<_, u16>(0)?.into()))?
            .collect::<rusqlite::Result<_>>()?;
        Ok(Table { name, columns, key })
    };
    names.query_map(LEFT_OUT, |row| row.get(0))?.map(table).collect()
}

impl Table {
    /// A table without a key is small, and comes in one part.
    async fn rows_after(&self, last: Option<&Row>, from: &mut Transaction) -> Result<Vec<Row>> {
        let (all, key) =
            (format!("SELECT * FROM {}", self.name), self.names(self.key.iter().copied()));
        let query = match last {
            Some(_) if self.key.is_empty() => return Ok(Vec::new()),
            None if self.key.is_empty() => composed(all),
            None => composed(format!("{all} ORDER BY {key} LIMIT {ROWS_AT_ONCE}")),
            Some(last) => {
                let after = placeholders(0, self.key.len());
                let query = composed(format!(
                    "{all} WHERE ({key}) > {after} ORDER BY {key} LIMIT {ROWS_AT_ONCE}"
                ));
                self.key.iter().try_fold(query, |query, &column| {
                    Ok::<_, Error>(query.bind(self.value(last, column)?))
                })?
            }
        };
        query.all(from).await
    }

    async fn insert(&self, rows: &[Row], to: &mut Transaction) -> Result<u64> {
        let columns = 0..self.columns.len();
        let mut bulk = Bulk::composed(format!("{} ({})", self.name, self.names(columns.clone())));
        for row in rows {
            bulk.push(
                columns.clone().map(|column| self.value(row, column)).collect::<Result<_>>()?,
            );
        }
        bulk.insert(to).await?;
        Ok(rows.len() as u64)
    }

    fn is_numbered(&self) -> bool {
        matches!(self.key[..], [column] if self.columns[column].1 == "INTEGER")
    }

    /// Of all that were ever given out, since a withdrawn person's must not be used again.
    async fn highest_id(&self, from: &mut Transaction) -> Result<i64> {
        let counter = match from {
            Transaction::Sqlite(_) => "SELECT seq FROM sqlite_sequence WHERE name = $1",
            Transaction::Postgres(_) => {
                "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, 'id')::regclass)"
            }
        };
        let query = composed(format!(
            "SELECT COALESCE(({counter}), (SELECT MAX(id) FROM {}), 0) AS highest",
            self.name
        ));
        query.bind(&self.name).one(from).await?.get("highest")
    }

    async fn number_on_from(&self, highest: i64, to: &mut Transaction) -> Result<()> {
        let query = match to {
            Transaction::Sqlite(_) => {
                sql("DELETE FROM sqlite_sequence WHERE name = $1").bind(&self.name).run(to).await?;
                let text = "INSERT INTO sqlite_sequence SELECT name, $2 FROM sqlite_schema WHERE name = $1 AND sql LIKE '%AUTOINCREMENT%'";
                sql(text)
            }
            Transaction::Postgres(_) => {
                sql("SELECT setval(pg_get_serial_sequence($1, 'id'), $2) WHERE $2 > 0")
            }
        };
        query.bind(&self.name).bind(highest).run(to).await.map(drop)
    }

    fn names(&self, columns: impl Iterator<Item = usize>) -> String {
        columns.map(|column| self.columns[column].0.as_str()).collect::<Vec<_>>().join(", ")
    }

    fn value(&self, row: &Row, column: usize) -> Result<Value> {
        let (name, kind) = &self.columns[column];
        Ok(match kind.as_str() {
            "TEXT" => Value::Text(row.get(name)?),
            "BOOLEAN" => Value::Boolean(row.get(name)?),
            _ => Value::Integer(row.get(name)?),
        })
    }
}
