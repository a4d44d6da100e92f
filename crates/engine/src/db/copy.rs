//! Copies every row from one database to another, of either kind.

use super::bulk::placeholders;
use super::{Bound, Datum, Row, Statement, Transaction, migrate, sql, values};
use crate::{Busy, Result};

const ROWS_AT_ONCE: usize = 1000;

struct StoredTable {
    name: String,
    /// Each with its declared type.
    columns: Vec<(String, String)>,
    /// The positions of the primary key's columns.
    key: Vec<usize>,
}

/// `to` must be empty.
pub fn all_rows<'a>(from: &'a mut Transaction, to: &'a mut Transaction) -> Busy<'a, ()> {
    Box::pin(async move {
        let (tables, mut copied) = (tables().await?, 0);
        to.make_room();
        for table in &tables {
            let names = table.names(0..table.columns.len());
            let insert = format!("INSERT INTO {} ({names}) VALUES ...", table.name);
            let mut after = Vec::new();
            loop {
                let rows = table.rows_after(after, from).await?;
                let Some(last) = rows.last() else { break };
                after = table.key.iter().map(|&column| last[column].clone()).collect();
                copied += rows.len();
                to.queue_composed_rows(&insert, rows);
                to.send(None, &mut |_| Ok(())).await?;
                if table.key.is_empty() {
                    break;
                }
            }
        }
        for table in &tables {
            if matches!(table.key[..], [column] if table.columns[column].1 == "INTEGER") {
                table.number_on_from(table.highest_id(from).await?, to).await?;
            }
        }
        to.update_statistics(copied);
        Ok(())
    })
}

/// On PostgreSQL it stays so, since this keeps other writers out until the transaction ends.
pub async fn is_empty(transaction: &mut Transaction) -> Result<bool> {
    for StoredTable { name, .. } in tables().await? {
        if transaction.is_on_postgres() {
            let lock = format!("LOCK TABLE {name} IN EXCLUSIVE MODE");
            transaction.queue(Statement::composed(lock, vec![]));
        }
        if transaction
            .has(Statement::composed(format!("SELECT 1 FROM {name} LIMIT 1"), vec![]))
            .await?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// In the order of their making, so each comes after those that it refers to.
async fn tables() -> Result<Vec<StoredTable>> {
    // Uploads and submissions hold only what is under way.
    const NAMES: &str = "
        SELECT name FROM sqlite_schema
        WHERE type = 'table' AND name NOT IN ('sqlite_sequence', 'uploads', 'submissions')
        ORDER BY rowid";
    const COLUMNS: &str = "SELECT name, type FROM pragma_table_info($1) ORDER BY cid";
    const KEY: &str = "SELECT cid FROM pragma_table_info($1) WHERE pk > 0 ORDER BY pk";
    let (mut schema, mut tables) = (migrate::blank_schema().await?, Vec::new());
    for name in schema.all::<String>(sql!(NAMES)).await? {
        let columns = schema.all(sql!(COLUMNS, name)).await?;
        tables.push(StoredTable { columns, key: schema.all(sql!(KEY, name)).await?, name });
    }
    Ok(tables)
}

impl StoredTable {
    /// `after` is the key of the last row, if any. A table without a key is small, and comes whole.
    async fn rows_after(
        &self,
        after: Vec<Bound>,
        from: &mut Transaction,
    ) -> Result<Vec<Vec<Bound>>> {
        let mut query = format!("SELECT {} FROM {}", self.names(0..self.columns.len()), self.name);
        let key = self.names(self.key.iter().copied());
        if !after.is_empty() {
            query += &format!(" WHERE ({key}) > {}", placeholders(0, after.len()));
        }
        if !self.key.is_empty() {
            query += &format!(" ORDER BY {key} LIMIT {ROWS_AT_ONCE}");
        }
        let mut rows = Vec::new();
        let query = Some(Statement::composed(query, after));
        from.send(query, &mut |row| self.values(row).map(|values| rows.push(values))).await?;
        Ok(rows)
    }

    fn values(&self, row: &dyn Row) -> Result<Vec<Bound>> {
        let value = |(column, (_, kind)): (usize, &(String, String))| {
            Ok(match (kind.as_str(), row.datum(column)?) {
                (_, Datum::Text(text)) => Bound::Text(Some(text.to_owned())),
                ("TEXT", _) => Bound::Text(None),
                ("BOOLEAN", Datum::Integer(flag)) => Bound::Boolean(Some(flag != 0)),
                ("BOOLEAN", Datum::Null) => Bound::Boolean(None),
                (_, Datum::Integer(number)) => Bound::Integer(Some(number)),
                (_, Datum::Null) => Bound::Integer(None),
            })
        };
        self.columns.iter().enumerate().map(value).collect()
    }

    /// Of all that were ever given out, since a withdrawn person's must not be used again.
    async fn highest_id(&self, from: &mut Transaction) -> Result<i64> {
        let counter = match from.is_on_postgres() {
            true => "SELECT pg_sequence_last_value(pg_get_serial_sequence($1, 'id')::regclass)",
            false => "SELECT seq FROM sqlite_sequence WHERE name = $1",
        };
        let query = format!("SELECT COALESCE(({counter}), (SELECT MAX(id) FROM {}), 0)", self.name);
        from.one(Statement::composed(query, values![self.name])).await
    }

    async fn number_on_from(&self, highest: i64, to: &mut Transaction) -> Result<u64> {
        const POSTGRES: &str = "SELECT setval(pg_get_serial_sequence($1, 'id'), $2) WHERE $2 > 0";
        const SQLITE: &str = "
            DELETE FROM sqlite_sequence WHERE name = $1;
            INSERT INTO sqlite_sequence
            SELECT name, $2 FROM sqlite_schema WHERE name = $1 AND sql LIKE '%AUTOINCREMENT%'";
        to.change(sql!(if to.is_on_postgres() { POSTGRES } else { SQLITE }, self.name, highest))
            .await
    }

    fn names(&self, columns: impl Iterator<Item = usize>) -> String {
        columns.map(|column| self.columns[column].0.as_str()).collect::<Vec<_>>().join(", ")
    }
}
