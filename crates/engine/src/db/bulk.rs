//! Many rows in one statement.

use super::{Bound, Database, Statement, Transaction, sql};
use crate::Result;

const VALUES_AT_ONCE: usize = 600;
const LEFTOVERS_AT_ONCE: usize = 10;
const MANY_ROWS: usize = 10_000;
/// After many new rows, since PostgreSQL would go on planning for the tables as they were, and
/// read them through for each part of an export.
const ANALYZE: &str = "ANALYZE respondents, attempts, items, answers, samples, grades, standings";

impl Transaction {
    /// Queues `text` with the rows in place of its `VALUES ...`.
    pub fn queue_rows(&mut self, text: &'static str, rows: Vec<Vec<Bound>>) {
        self.queue_composed_rows(text, rows);
    }

    pub(super) fn queue_composed_rows(&mut self, text: &str, mut rows: Vec<Vec<Bound>>) {
        let Some(width) = rows.first().map(Vec::len) else { return };
        // Each length is prepared and kept by itself, so there are few.
        let (count, most) = (rows.len(), VALUES_AT_ONCE / width);
        let (whole, leftovers) = rows.split_at_mut(count - count % most);
        for rows in whole.chunks_mut(most).chain(leftovers.chunks_mut(LEFTOVERS_AT_ONCE)) {
            let tuples =
                Vec::from_iter((0..rows.len()).map(|row| placeholders(row * width, width)));
            let values = rows.iter_mut().flat_map(std::mem::take).collect();
            self.queue(Statement::composed(text.replace("...", &tuples.join(", ")), values));
        }
    }

    /// Rising ids, which nobody else will be given.
    pub async fn new_ids(&mut self, table: &'static str, count: usize) -> Result<Vec<i64>> {
        const NEXT: &str = "
            SELECT nextval(sequence) AS id
            FROM CAST(pg_get_serial_sequence($1, 'id') AS regclass) AS sequence, generate_series(1, $2)
            ORDER BY id";
        const BEGIN: &str = "
            INSERT INTO sqlite_sequence SELECT $1, 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = $1)";
        const RESERVE: &str =
            "UPDATE sqlite_sequence SET seq = seq + $2 WHERE name = $1 RETURNING seq";
        if self.is_on_postgres() {
            return self.all(sql!(NEXT, table, count)).await;
        }
        self.queue(sql!(BEGIN, table));
        let highest: i64 = self.one(sql!(RESERVE, table, count)).await?;
        Ok((highest - count as i64 + 1..=highest).collect())
    }

    /// An id that no row of the table has had, not even one that was deleted.
    pub async fn unused_id(&mut self, table: &'static str) -> Result<i64> {
        const NEXT: &str = "
            INSERT INTO counters (name, highest) VALUES ($1, 1)
            ON CONFLICT (name) DO UPDATE SET highest = counters.highest + 1 RETURNING highest";
        self.one(sql!(NEXT, table)).await
    }

    /// Before reading a whole study in a snapshot, so that SQLite does not copy each page.
    pub async fn map_file(&mut self) -> Result<()> {
        if !self.is_on_postgres() {
            self.change(sql!("PRAGMA mmap_size = 2000000000")).await?;
        }
        Ok(())
    }

    /// Before writing many rows. They lie all over the indexes, so if those outgrew SQLite's cache it
    /// would go to the file for each.
    pub fn make_room(&mut self) {
        if !self.is_on_postgres() {
            self.queue(sql!("PRAGMA cache_size = -96000"));
        }
    }

    /// Before writing rows that lie together, for a process that holds a large table meanwhile.
    pub fn spare_room(&mut self) {
        if !self.is_on_postgres() {
            self.queue(sql!("PRAGMA cache_size = -9000"));
        }
    }

    pub fn update_statistics(&mut self, new_rows: usize) {
        if new_rows >= MANY_ROWS && self.is_on_postgres() {
            self.queue(sql!(ANALYZE));
        }
    }
}

impl Database {
    pub async fn update_statistics(&self, new_rows: usize) -> Result<()> {
        if new_rows >= MANY_ROWS && matches!(self, Self::Postgres(_)) {
            self.change(sql!(ANALYZE)).await?;
        }
        Ok(())
    }
}

/// Such as `($3, $4)`.
pub(super) fn placeholders(before: usize, count: usize) -> String {
    let numbered: Vec<String> = (1..=count).map(|number| format!("${}", before + number)).collect();
    format!("({})", numbered.join(", "))
}
