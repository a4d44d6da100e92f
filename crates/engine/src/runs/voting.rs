//! Self-consistency: of several samples, the answer is one with the most frequent value.

use std::cmp::Reverse;

use quiz::checkers::NOT_RUN;
use serde::Deserialize;

use crate::db::sql;
use crate::model::{AnswerId, AnswerState};
use crate::{Engine, Result};

#[derive(Clone, Deserialize)]
pub struct Ballot {
    pub state: AnswerState,
    pub text: String,
    /// Missing if it was cut short, or gives no value.
    pub vote: Option<String>,
}

/// Those of an answer that a pause or a crash interrupted.
pub async fn cast_so_far(engine: &Engine, answer: AnswerId) -> Result<Vec<Ballot>> {
    const CAST: &str = "SELECT state, text, vote FROM samples WHERE answer_id = $1 AND state <> 'failed' ORDER BY id";
    engine.db.all(sql!(CAST, answer)).await
}

/// A tie goes to the value that came first, and with no votes the first sample stands. If programs that
/// could not be run might have changed the outcome, one of those stands, and so goes to a person.
pub fn winner(ballots: &[Ballot]) -> Option<&Ballot> {
    let (unrun, cast): (Vec<&Ballot>, Vec<&Ballot>) =
        ballots.iter().partition(|ballot| ballot.vote.as_deref() == Some(NOT_RUN));
    let votes = |own: &Ballot| {
        cast.iter().filter(|other| own.vote.is_some() && other.vote == own.vote).count()
    };
    let best = cast.iter().copied().min_by_key(|ballot| Reverse(votes(ballot)));
    let runner_up = cast
        .iter()
        .filter(|other| best.is_some_and(|best| best.vote != other.vote))
        .map(|other| votes(other))
        .max();
    let lead = best.map_or(0, votes) - runner_up.unwrap_or(0);
    unrun.first().copied().filter(|_| unrun.len() >= lead).or(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn programs_that_could_not_be_run_are_not_outvoted_by_fewer() {
        for (votes, expected) in [
            (&["1", NOT_RUN, NOT_RUN][..], NOT_RUN),
            (&["1", "1", "2", NOT_RUN], NOT_RUN),
            (&[NOT_RUN, "1", "1"], "1"),
        ] {
            let ballot = |vote: &&str| Ballot {
                state: AnswerState::Answered,
                text: String::new(),
                vote: Some((*vote).into()),
            };
            assert_eq!(
                winner(&votes.iter().map(ballot).collect::<Vec<_>>()).unwrap().vote.as_deref(),
                Some(expected)
            );
        }
    }
}
