//! Which answer a grader gets next.

use super::{Duty, over};
use crate::access::{Account, authorize};
use crate::db::{Query, Row, Transaction, sql};
use crate::error::ensure;
use crate::studies::Study;
use crate::time::{MINUTE, Millis};
use crate::{Engine, Result};

const LEASE: Millis = 10 * MINUTE;
const MOST_HELD: usize = 100;

/// Adds `due`, what account `$4` could take up for duty `$5`, and `free`, the part of it that
/// others' leases leave at time `$6`. Graders go by name, as imported ones have no account.
macro_rules! with_due {
    ($query:literal) => {
        with_gradable!(
            ", due AS NOT MATERIALIZED (
                 SELECT id, blind_id, level, question, pile,
                        CASE WHEN $5 = 'grade' THEN wanted - graders ELSE 1 END AS places
                 FROM gradable WHERE CASE WHEN $5 = 'grade'
                     THEN is_checked AND graders < wanted AND NOT is_settled AND is_written
                          AND NOT is_flagged AND NOT is_adjudicated
                          AND NOT EXISTS (SELECT 1 FROM standing WHERE pile = gradable.pile AND source = 'person'
                                          AND grader = (SELECT name FROM accounts WHERE id = $4))
                     ELSE is_flagged OR is_disputed AND NOT is_adjudicated END
             ), free AS NOT MATERIALIZED (
                 SELECT * FROM due WHERE places > (SELECT COUNT(*) FROM grading_leases
                     WHERE pile = due.pile AND duty = $5 AND account_id <> $4 AND expires_at > $6)
             ) ",
            $query
        )
    };
}

/// One person's queue, in piles.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Workload {
    pub done: i64,
    pub left: i64,
}

/// A position in the queue: level, question and pile.
#[derive(Default)]
struct Place([String; 3]);

struct Queue<'a> {
    engine: &'a Engine,
    study: Study,
    account: &'a Account,
    duty: Duty,
}

/// Leases the next answer, so that graders do not meet, and gives its blind id.
///
/// The order is question by question and then by pile, which mixes the populations. It goes on
/// from `after` and wraps round, so an answer that was passed over comes back at the end. `held`
/// are the answers that the grader still has in hand: their leases are renewed, and all others end.
pub async fn next(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    after: Option<i64>,
    held: &[i64],
) -> Result<Option<i64>> {
    let queue = Queue::open(engine, account, study, duty).await?;
    ensure(held.len() <= MOST_HELD, "Too many grades are waiting to be saved.")?;
    let mut held_piles = Vec::new();
    for &blind_id in held {
        held_piles.extend(queue.place_of(blind_id).await?.map(|Place([.., pile])| pile));
    }
    let start = match after {
        Some(blind_id) => queue.place_of(blind_id).await?,
        None => None,
    };
    for mut place in start.into_iter().chain([Place::default()]) {
        // The search may pass many graded answers, so it stays outside the write that students wait behind.
        while let Some(row) = queue.first_after(&place).optional(&engine.db).await? {
            let blind_id = row.get("blind_id")?;
            place = Place::of(&row)?;
            if !held_piles.contains(&place.0[2]) && queue.lease(held, Some(blind_id)).await? {
                return Ok(Some(blind_id));
            }
        }
    }
    queue.lease(held, None).await?;
    Ok(None)
}

/// Hands these answers back, without waiting for their leases to expire.
pub async fn release(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
    held: &[i64],
) -> Result<()> {
    authorize(engine, account.caller(), study, duty.role()).await?;
    let mut transaction = engine.db.begin().await?;
    for &blind_id in held.iter().take(MOST_HELD) {
        sql("DELETE FROM grading_leases WHERE account_id = $1 AND duty = $2 AND pile = (SELECT pile FROM answers WHERE blind_id = $3)")
            .bind(account.id)
            .bind(duty)
            .bind(blind_id)
            .run(&mut transaction)
            .await?;
    }
    transaction.commit().await
}

pub async fn workload(
    engine: &Engine,
    account: &Account,
    study: &str,
    duty: Duty,
) -> Result<Workload> {
    let query = with_due!(
        "SELECT (SELECT COUNT(DISTINCT pile) FROM due) AS remaining,
                (SELECT COUNT(DISTINCT pile) FROM standing WHERE account_id = $4 AND source = $7
                 AND rubric_id IN (SELECT id FROM rubrics WHERE study_id = $1)) AS done"
    );
    let queue = Queue::open(engine, account, study, duty).await?;
    let row = queue.query(query).bind(duty.source()).one(&engine.db).await?;
    Ok(Workload { done: row.get("done")?, left: row.get("remaining")? })
}

impl Place {
    fn of(row: &Row) -> Result<Self> {
        Ok(Self([row.get("level")?, row.get("question")?, row.get("pile")?]))
    }
}

impl<'a> Queue<'a> {
    async fn open(
        engine: &'a Engine,
        account: &'a Account,
        study: &str,
        duty: Duty,
    ) -> Result<Self> {
        let study = authorize(engine, account.caller(), study, duty.role()).await?;
        Ok(Self { engine, study, account, duty })
    }

    fn query(&self, text: &'static str) -> Query {
        over(self.engine, &self.study, text)
            .bind(self.account.id)
            .bind(self.duty)
            .bind(self.engine.now())
    }

    async fn place_of(&self, blind_id: i64) -> Result<Option<Place>> {
        sql("SELECT level, question, pile FROM answers WHERE blind_id = $1 AND study_id + 0 = $2 AND pile IS NOT NULL")
            .bind(blind_id)
            .bind(self.study.id)
            .optional(&self.engine.db)
            .await?
            .as_ref()
            .map(Place::of)
            .transpose()
    }

    fn first_after(&self, place: &Place) -> Query {
        let query = with_due!(
            "SELECT blind_id, level, question, pile FROM free WHERE (level, question, pile) > ($7, $8, $9)
             ORDER BY level, question, pile LIMIT 1"
        );
        place.0.iter().fold(self.query(query), Query::bind)
    }

    fn end_leases(&self) -> Query {
        sql("DELETE FROM grading_leases WHERE study_id = $1 AND (account_id = $2 AND duty = $3 OR expires_at <= $4)")
            .bind(self.study.id)
            .bind(self.account.id)
            .bind(self.duty)
            .bind(self.engine.now())
    }

    /// Whether `wanted` was still free.
    async fn lease(&self, held: &[i64], wanted: Option<i64>) -> Result<bool> {
        let mut transaction = self.engine.db.begin().await?;
        transaction.lock(&format!("grading of study {}", self.study.id)).await?;
        self.end_leases().run(&mut transaction).await?;
        for &blind_id in held {
            self.take(&mut transaction, blind_id).await?;
        }
        let is_taken = match wanted {
            Some(blind_id) => self.take(&mut transaction, blind_id).await?,
            None => false,
        };
        transaction.commit().await?;
        Ok(is_taken)
    }

    async fn take(&self, transaction: &mut Transaction, blind_id: i64) -> Result<bool> {
        let query = with_due!(
            "INSERT INTO grading_leases (study_id, account_id, duty, pile, expires_at)
             SELECT $1, $4, $5, pile, $6 + $8 FROM free WHERE blind_id = $7 ON CONFLICT DO NOTHING"
        );
        Ok(self.query(query).bind(blind_id).bind(LEASE).run(transaction).await? == 1)
    }
}
