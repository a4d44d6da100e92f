//! Students' reads by key. A statement costs PostgreSQL far more than a row does, so those of one
//! kind that wait for a connection at the same time go as one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::de::DeserializeOwned;
use sqlx::Row as _;
use sqlx::postgres::PgRow;
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::postgres::{Loan, Postgres};
use super::{Bound, Database, Statement, row};
use crate::{Error, Result};

/// While many are asking, each kind is sent only this often, which leaves time for the writes.
const SPACING: Duration = Duration::from_millis(5);

/// By their text.
#[derive(Default)]
pub(super) struct Lookups(Mutex<HashMap<QueryText, LookupQueue>>);

type QueryText = Cow<'static, str>;

#[derive(Default)]
struct LookupQueue {
    waiting: Vec<Lookup>,
    /// When the last were sent, if they were several.
    crowded_at: Option<Instant>,
}

struct Lookup {
    keys: Vec<Bound>,
    reply: oneshot::Sender<Result<Vec<PgRow>>>,
}

impl Database {
    /// As `optional`, for a query whose parameters are numbers and texts, and never missing.
    pub async fn look_up<T: DeserializeOwned + Send>(&self, query: Statement) -> Result<Option<T>> {
        Ok(self.look_up_all(query).await?.pop())
    }

    /// The same for a few rows, which come in any order.
    pub async fn look_up_all<T: DeserializeOwned + Send>(
        &self,
        query: Statement,
    ) -> Result<Vec<T>> {
        let Self::Postgres(pool) = self else { return self.all(query).await };
        let found = join(pool, query).await.map_err(Error::internal)??;
        found.iter().map(|found| row::decode(found)).collect()
    }
}

impl Lookups {
    fn queues(&self) -> MutexGuard<'_, HashMap<QueryText, LookupQueue>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self, text: QueryText) -> Vec<Lookup> {
        let mut queues = self.queues();
        let queue = queues.entry(text).or_default();
        queue.crowded_at = (queue.waiting.len() > 1).then(Instant::now);
        std::mem::take(&mut queue.waiting)
    }
}

fn join(pool: &Arc<Postgres>, query: Statement) -> oneshot::Receiver<Result<Vec<PgRow>>> {
    let ((reply, found), mut queues) = (oneshot::channel(), pool.lookups.queues());
    let queue = queues.entry(query.text.clone()).or_default();
    if queue.waiting.is_empty() {
        // A task of its own, since the first to ask may go away.
        tokio::spawn(answer_all(pool.clone(), query.text, queue.crowded_at));
    }
    queue.waiting.push(Lookup { keys: query.values, reply });
    found
}

/// They are sent only after the last has joined, so each sees all that was written before it asked.
async fn answer_all(pool: Arc<Postgres>, text: QueryText, crowded_at: Option<Instant>) {
    if let Some(time) = crowded_at {
        tokio::time::sleep_until(time + SPACING).await;
    }
    let loan = pool.lend().await;
    let lookups = pool.lookups.take(text.clone());
    let mut rows = async { find_all(loan?, &text, &lookups).await }.await;
    for (place, Lookup { reply, .. }) in lookups.into_iter().enumerate() {
        let own = rows.as_mut().map(|rows| std::mem::take(&mut rows[place]));
        // Someone who has gone needs no answer.
        let _ = reply.send(own.map_err(|error| error.clone()));
    }
}

/// Each lookup's rows.
async fn find_all(mut loan: Loan, text: &str, lookups: &[Lookup]) -> Result<Vec<Vec<PgRow>>> {
    let width = lookups.first().map_or(0, |first| first.keys.len());
    let lists = (0..width).map(|column| listed(lookups.iter().map(|one| &one.keys[column])));
    let names =
        |prefix: &str| Vec::from_iter((1..=width).map(|number| format!("{prefix}{number}")));
    // `OFFSET 0` has each planned as if it were alone.
    let together = format!(
        "SELECT found.*, asked.place FROM unnest({}) WITH ORDINALITY AS asked ({}, place),
             LATERAL ({} OFFSET 0) AS found",
        names("$").join(", "),
        names("key").join(", "),
        text.replace('$', "asked.key")
    );
    let mut rows = Vec::from_iter(lookups.iter().map(|_| Vec::new()));
    for row in loan.fetch(Statement::composed(together, lists.collect::<Result<_>>()?)).await? {
        let place: i64 = row.try_get(row.len() - 1)?;
        rows[place as usize - 1].push(row);
    }
    Ok(rows)
}

fn listed<'a>(keys: impl Iterator<Item = &'a Bound>) -> Result<Bound> {
    let (mut numbers, mut texts) = (Vec::new(), Vec::new());
    for key in keys {
        match key {
            Bound::Integer(Some(number)) => numbers.push(*number),
            Bound::Text(Some(text)) => texts.push(text.clone()),
            _ => return Err(Error::internal("A lookup's key is neither a number nor a text.")),
        }
    }
    Ok(if texts.is_empty() { Bound::Integers(numbers) } else { Bound::Texts(texts) })
}
