//! One lottery's places, for as long as a transaction draws from it.

use std::collections::VecDeque;

use quiz::Random;
use serde::Deserialize;

use crate::model::{AttemptId, PlaceId};

/// One that is open or freed.
#[derive(Deserialize)]
pub struct StoredPlace {
    id: PlaceId,
    outcome: String,
    is_open: bool,
}

pub struct Urn {
    /// Shuffled. The last is given next.
    open: Vec<String>,
    /// Those that were freed first come first.
    freed: VecDeque<StoredPlace>,
    given: Vec<(String, AttemptId)>,
    /// The rows for which `places` now stand.
    pub replaced: Vec<PlaceId>,
    random: Random,
}

impl Urn {
    pub fn new(unheld: Vec<StoredPlace>, mut random: Random) -> Self {
        let (open, freed): (Vec<_>, Vec<_>) = unheld.into_iter().partition(|place| place.is_open);
        let (replaced, mut open): (_, Vec<String>) =
            open.into_iter().map(|place| (place.id, place.outcome)).unzip();
        random.shuffle(&mut open);
        Self { open, freed: freed.into(), given: Vec::new(), replaced, random }
    }

    /// A new block has each outcome once, and half as many freed places. Were those all given out
    /// first, whoever came after many had abandoned one outcome would get nothing else.
    pub fn next(&mut self, outcomes: &[&String]) -> Option<&String> {
        // Someone's earlier wave can leave them fewer outcomes than the block has.
        if !self.open.iter().any(|outcome| outcomes.contains(&outcome)) {
            self.open.extend(outcomes.iter().copied().cloned());
            let taken_in = outcomes.len().div_ceil(2).min(self.freed.len());
            for place in self.freed.drain(..taken_in) {
                self.replaced.push(place.id);
                self.open.push(place.outcome);
            }
            self.random.shuffle(&mut self.open);
        }
        let place = self.open.iter().rposition(|outcome| outcomes.contains(&outcome))?;
        self.open[place..].rotate_left(1);
        self.open.last()
    }

    pub fn give_next(&mut self, attempt: AttemptId) {
        self.given.extend(self.open.pop().map(|outcome| (outcome, attempt)));
    }

    /// Each with its outcome, and its holder unless it is open.
    pub fn places(&self) -> impl Iterator<Item = (&String, Option<AttemptId>)> {
        let given = self.given.iter().map(|(outcome, holder)| (outcome, Some(*holder)));
        given.chain(self.open.iter().map(|outcome| (outcome, None)))
    }
}
