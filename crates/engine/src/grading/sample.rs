//! While a judge counts, people grade its answers in a random order, so that what they have done
//! is a fair sample of each population and level.

use std::collections::HashSet;

use crate::Result;
use crate::access::Seat;
use crate::db::sql;
use crate::model::{BlindId, Duty, Pile};
use crate::standing::{SAMPLE_ROUND, judged_answers};

/// The piles that have only the judge's score, from the one that follows `after`. Each round takes
/// as many from every population and level, and goes question by question.
pub(super) async fn after(seat: &Seat, after: Option<&Pile>) -> Result<Vec<BlindId>> {
    const ORDER: &str = concat!(
        "SELECT blind_id, pile, source = 'judge' FROM ",
        judged_answers!(),
        " ORDER BY (place - 1) / $2, level, question, place, pile"
    );
    if seat.duty != Duty::Grade || seat.study.counted_judge.is_none() {
        return Ok(Vec::new());
    }
    let mut order: Vec<(BlindId, Pile, bool)> =
        seat.db().all(sql!(ORDER, seat.study.id, SAMPLE_ROUND)).await?;
    let mut seen = HashSet::new();
    order.retain(|(_, pile, _)| seen.insert(pile.clone()));
    // A grader who has gone on to the other answers is not sent back to those that they passed over.
    let start = match after {
        Some(after) => order
            .iter()
            .position(|(_, pile, _)| pile == after)
            .map_or(order.len(), |place| place + 1),
        None => 0,
    };
    let open = order.drain(start..).filter(|(.., is_open)| *is_open);
    Ok(open.map(|(answer, ..)| answer).collect())
}
