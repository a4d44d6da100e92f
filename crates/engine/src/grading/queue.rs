//! Which answer a grader gets next.

use serde::Deserialize;

use super::{sample, with_gradable};
use crate::access::Seat;
use crate::db::{Bound, Statement, sql, values};
use crate::error::ensure;
use crate::model::{BlindId, Pile};
use crate::standing::{self, Need};
use crate::time::{MINUTE, Millis};
use crate::{Result, Word};

const LEASE: Millis = 10 * MINUTE;
const MOST_HELD: usize = 100;

/// The condition that someone named `$4` could take up a row of `gradable` for the duty `$3`. Graders go by
/// name, since imported ones have no account. A returned answer waits for the account that flagged it.
macro_rules! is_due {
    () => {
        "CASE WHEN $3 = 'grade'
             THEN CASE need WHEN 'first_grade' THEN TRUE WHEN 'second_grade' THEN first_grader <> $4 ELSE FALSE END
                 AND is_checked AND is_written AND (need <> 'first_grade' OR COALESCE((
                     SELECT account_id FROM flags WHERE pile = gradable.pile AND held_until > $6
                     ORDER BY flags.id DESC LIMIT 1), $5) = $5)
             ELSE need = 'adjudication' END"
    };
}
pub(super) use is_due;

/// A query for a `Candidate`, as the account `$5` finds it at the time `$6`.
macro_rules! candidate {
    ($clauses:literal) => {
        with_gradable!(
            few,
            ", due AS NOT MATERIALIZED (SELECT * FROM gradable WHERE ",
            is_due!(),
            ") ",
            "SELECT blind_id, level, question, pile, need, (SELECT COUNT(*) FROM grading_leases
                 WHERE pile = due.pile AND duty = $3 AND account_id <> $5 AND expires_at > $6) AS holders
             FROM due ",
            $clauses
        )
    };
}

const ONE: &str = candidate!("WHERE blind_id = $7");

#[derive(Default, Deserialize)]
struct Spot {
    level: String,
    question: String,
    pile: Pile,
}

#[derive(Deserialize)]
struct Candidate {
    blind_id: BlindId,
    spot: Spot,
    need: Need,
    /// How many others have it in hand.
    holders: i64,
}

/// Leases the next answer, so that graders do not meet.
///
/// After any judge's sample, the order is question by question and then by pile, which mixes the
/// populations. It goes on from `after` and wraps round, so an answer that was passed over comes back at the end. `held`
/// are the answers that the grader still has in hand: their leases are renewed, and all others end.
pub async fn next(
    seat: &Seat,
    after: Option<BlindId>,
    held: &[BlindId],
) -> Result<Option<BlindId>> {
    const FIRST_AFTER: &str = candidate!(
        "WHERE (level, question, pile) > ($7, $8, $9) ORDER BY level, question, pile LIMIT 1"
    );
    ensure(held.len() <= MOST_HELD, "Too many grades are waiting to be saved.")?;
    let mut held_piles = Vec::new();
    for &answer in held {
        held_piles.extend(spot_of(seat, answer).await?.map(|spot| spot.pile));
    }
    let start = match after {
        Some(answer) => spot_of(seat, answer).await?,
        None => None,
    };
    let is_open = |found: &Candidate| found.is_free(seat) && !held_piles.contains(&found.spot.pile);
    for answer in sample::after(seat, start.as_ref().map(|spot| &spot.pile)).await? {
        let found = seat.db().optional(query(seat, ONE, values![answer])).await?;
        if found.as_ref().is_some_and(is_open) && lease(seat, held, Some(answer)).await? {
            return Ok(Some(answer));
        }
    }
    let first_after =
        |spot: &Spot| query(seat, FIRST_AFTER, values![spot.level, spot.question, spot.pile]);
    for mut spot in start.into_iter().chain([Spot::default()]) {
        // The search may pass many graded answers, so it stays outside any write.
        while let Some(found) = seat.db().optional::<Candidate>(first_after(&spot)).await? {
            if is_open(&found) && lease(seat, held, Some(found.blind_id)).await? {
                return Ok(Some(found.blind_id));
            }
            spot = found.spot;
        }
    }
    lease(seat, held, None).await.map(|_| None)
}

/// Hands these answers back, without waiting for their leases to expire.
pub async fn release(seat: &Seat, held: &[BlindId]) -> Result<()> {
    const RELEASE: &str = "
        DELETE FROM grading_leases WHERE account_id = $1 AND duty = $2
            AND pile = (SELECT pile FROM answers WHERE blind_id = $3)";
    let release = |answer| sql!(RELEASE, seat.account.id, seat.duty.word(), answer);
    seat.db().change_all(held.iter().take(MOST_HELD).map(release).collect()).await
}

impl Candidate {
    fn is_free(&self, seat: &Seat) -> bool {
        let needs_two = self.need == Need::FirstGrade
            && self.spot.pile.is_marked_twice(seat.study.double_percent);
        self.holders < if needs_two { 2 } else { 1 }
    }
}

/// `more` are the parameters from `$7`.
pub(super) fn query(seat: &Seat, text: &'static str, more: Vec<Bound>) -> Statement {
    let Seat { engine, study, account, duty, .. } = seat;
    let own =
        values![study.id, study.idle_since(), duty.word(), account.name, account.id, engine.now()];
    Statement::new(text, [own, more].concat())
}

async fn spot_of(seat: &Seat, answer: BlindId) -> Result<Option<Spot>> {
    const SPOT: &str = "
        SELECT level, question, pile FROM answers
        WHERE blind_id = $1 AND study_id + 0 = $2 AND pile IS NOT NULL";
    seat.db().optional(sql!(SPOT, answer, seat.study.id)).await
}

/// Whether `wanted` was still free.
async fn lease(seat: &Seat, held: &[BlindId], wanted: Option<BlindId>) -> Result<bool> {
    const END: &str = "
        DELETE FROM grading_leases
        WHERE study_id = $1 AND (account_id = $2 AND duty = $3 OR expires_at <= $4)";
    const TAKE: &str = "
        INSERT INTO grading_leases (study_id, account_id, duty, pile, expires_at)
        VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
    let (study, account, duty, now) =
        (seat.study.id, seat.account.id, seat.duty.word(), seat.engine.now());
    seat.db()
        .write(async |transaction| {
            standing::lock(transaction, study);
            transaction.queue(sql!(END, study, account, duty, now));
            let mut is_taken = false;
            for answer in [held, wanted.as_slice()].concat() {
                let found = query(seat, ONE, values![answer]);
                is_taken = match transaction.optional::<Candidate>(found).await? {
                    Some(found) if found.is_free(seat) => {
                        let (pile, expiry) = (found.spot.pile, now + LEASE);
                        transaction.queue(sql!(TAKE, study, account, duty, pile, expiry));
                        true
                    }
                    _ => false,
                };
            }
            Ok(is_taken)
        })
        .await
}
