//! The order in which a table's respondents are stored.
//!
//! Piles and blind ids must be random, and each would then land on a page of its own in several
//! indexes. So a large table is stored in a shuffled order, and its draws move along with that.
//! Each draw is still uniform, and only the respondent's own neighbours in the file say anything of it.

use quiz::Random;

use crate::token;

/// Respondents who stay together, since their rows share pages.
const BLOCK: usize = 8;
/// How many respondents' piles are mixed in the order of grading. A smaller table is not shuffled.
const PILES_MIXED: usize = 400;
/// The same for blind ids, which draw a judge's sample, and so should seldom draw two of one block.
const BLIND_IDS_MIXED: usize = 8000;

/// When a respondent is stored.
#[derive(Clone, Copy)]
pub struct StoringTurn {
    /// In the table.
    pub place: usize,
    turn: usize,
    turns: usize,
}

pub fn shuffled(respondents: usize) -> Vec<StoringTurn> {
    let places = Vec::from_iter(0..respondents);
    let mut blocks = Vec::from_iter(places.chunks(BLOCK));
    if respondents > PILES_MIXED {
        Random::new(token::random_seed()).shuffle(&mut blocks);
    }
    let turn = |(turn, place)| StoringTurn { place, turn, turns: respondents };
    blocks.concat().into_iter().enumerate().map(turn).collect()
}

impl StoringTurn {
    pub fn pile_draw(self) -> u64 {
        self.draw(PILES_MIXED)
    }

    pub fn blind_id(self) -> i64 {
        (self.draw(BLIND_IDS_MIXED) >> 1) as i64
    }

    /// Within the share of all numbers that `mixed` turns from this one cover, wrapping round.
    fn draw(self, mixed: usize) -> u64 {
        let (random, width) =
            (u64::from_le_bytes(token::random_bytes()), u64::MAX / self.turns as u64);
        let within = u128::from(random) * mixed.min(self.turns) as u128 / self.turns as u128;
        (self.turn as u64 * width).wrapping_add(within as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_a_sorted_table_the_first_to_be_graded_or_sampled_come_from_all_over_it() {
        const SIZE: usize = 40_000;
        let turns = shuffled(SIZE);
        assert_eq!(turns.iter().map(|turn| turn.place).sum::<usize>(), SIZE * (SIZE - 1) / 2);
        for draw in [StoringTurn::pile_draw, |turn: StoringTurn| (turn.blind_id() as u64) << 1] {
            let mut drawn = Vec::from_iter(turns.iter().map(|&turn| (draw(turn), turn.place)));
            drawn.sort();
            let lower = drawn.partition_point(|(number, _)| *number < u64::MAX / 2);
            assert!(lower.abs_diff(SIZE / 2) < 600, "{lower}");
            let quarters = drawn[..1000].iter().map(|(_, place)| 4 * place / SIZE);
            assert_eq!(std::collections::BTreeSet::from_iter(quarters).len(), 4);
            let neighbours = drawn.windows(2).filter(|pair| pair[0].1 / BLOCK == pair[1].1 / BLOCK);
            assert!(neighbours.count() < SIZE / 25);
        }
    }
}
