//! A long write as many short transactions, between which a student's save has its turn.

use std::time::{Duration, Instant};

use super::{Database, Statement, Transaction, sql};
use crate::Result;
use crate::model::ABANDONED_AFTER;
use crate::time::{Clock, Millis};

const FIRST_SIZE: usize = 200;
const SMALLEST: usize = 20;
const LARGEST: usize = 20_000;
const LARGEST_IN_ORDER: usize = 2000;
/// How long a step should take on SQLite, where it holds up every other write.
const BESIDE_STUDENTS: Duration = Duration::from_millis(60);
/// Longer steps write far fewer pages in all. Whoever comes first waits for one, at their consent.
const WHILE_QUIET: Duration = Duration::from_secs(1);
/// There it holds up only those who need the same rows or locks, which a save never does.
const ON_POSTGRES: Duration = Duration::from_millis(200);
/// Long enough for another process, which tries each millisecond, to get SQLite's lock.
const PAUSE: Duration = Duration::from_millis(3);

pub struct Steps<'a> {
    database: &'a Database,
    size: usize,
    began: Instant,
    aim: Duration,
    is_in_order: bool,
}

impl Database {
    pub fn steps(&self) -> Steps<'_> {
        let (size, began) = (FIRST_SIZE, Instant::now());
        Steps { database: self, size, began, aim: ON_POSTGRES, is_in_order: false }
    }

    /// For rows that lie together in the indexes, which gain little from more memory.
    pub fn steps_in_order(&self) -> Steps<'_> {
        Steps { is_in_order: true, ..self.steps() }
    }

    /// Whether anyone who has not finished was active after that time.
    pub async fn is_in_use(&self, since: Millis) -> Result<bool> {
        const ACTIVE: &str =
            "SELECT 1 FROM attempts WHERE stage <> 'finished' AND last_active_at > $1 LIMIT 1";
        self.has(sql!(ACTIVE, since)).await
    }

    /// For a change that may be left half made. Gives the number of rows that it changed.
    pub async fn change_in_steps<T>(
        &self,
        mut rows: &[T],
        change: impl Fn(&[T]) -> Statement,
    ) -> Result<u64> {
        let (mut steps, mut changed) = (self.steps(), 0);
        while let Some(part) = steps.take(&mut rows) {
            let mut transaction = steps.begin().await?;
            changed += transaction.change(change(part)).await?;
            steps.commit(transaction).await?;
        }
        Ok(changed)
    }
}

impl Steps<'_> {
    /// For rows that take several statements each.
    pub fn of_heavy_rows(self) -> Self {
        Self { size: SMALLEST, ..self }
    }

    /// How many rows the next step should take.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The next step's rows, off the front of those that are left.
    pub fn take<'rows, T>(&self, left: &mut &'rows [T]) -> Option<&'rows [T]> {
        left.split_off(..self.size.min(left.len())).filter(|part| !part.is_empty())
    }

    pub async fn begin(&mut self) -> Result<Transaction> {
        let mut transaction = Transaction::begin_step(self.database).await?;
        if self.is_in_order {
            transaction.spare_room();
        } else if self.aim == WHILE_QUIET {
            transaction.make_room();
        }
        self.began = Instant::now();
        Ok(transaction)
    }

    /// Sizes the next step by the time that this one took.
    pub async fn commit(&mut self, transaction: Transaction) -> Result<()> {
        transaction.commit().await?;
        let took = self.began.elapsed();
        if let Database::Sqlite(sqlite) = self.database {
            // Or a student's commit would be the one to copy all of this from the log to the file.
            let checkpoint = sqlite.readers.checkpoint();
            tokio::join!(checkpoint, tokio::time::sleep(PAUSE)).0?;
            let is_in_use = self.database.is_in_use(Clock::default().now() - ABANDONED_AFTER);
            self.aim = if is_in_use.await? { BESIDE_STUDENTS } else { WHILE_QUIET };
        }
        let size = self.size as f64 * self.aim.div_duration_f64(took).min(2.0);
        let largest = if self.is_in_order { LARGEST_IN_ORDER } else { LARGEST };
        self.size = (size as usize).clamp(SMALLEST, largest);
        Ok(())
    }
}
