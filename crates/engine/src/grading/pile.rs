//! Identical answers to one item form a pile, which is graded once. A pile's name is a hash, so it
//! also gives a stable shuffle and a fair draw for double marking.

use crate::token;

const LENGTH: usize = 32;

/// A pile's name as a number, for holding many.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key([u64; 2]);

impl Key {
    pub fn of(pile: &str) -> Self {
        // Without branches, since a digit is as likely as a letter.
        let half = |digits: &[u8]| {
            digits
                .iter()
                .fold(0, |half, digit| half << 4 | u64::from((digit & 15) + 9 * (digit >> 6)))
        };
        let (first, second) = pile.as_bytes().split_at(pile.len() / 2);
        Self([half(first), half(second)])
    }
}

/// Space round a text does not matter, except before the first of several lines, which may be code.
pub fn of(item_id: i64, text: &str) -> String {
    let text = if text.trim().contains('\n') { text.trim_end() } else { text.trim() };
    token::hash(format!("{item_id} {text}"))[..LENGTH].to_owned()
}

/// For an answer that must not share its grades.
pub fn of_its_own() -> String {
    token::new()[..LENGTH].to_owned()
}

/// A pile is marked twice if its last eight digits sort before this. Raising the share therefore
/// keeps every pile that was already drawn.
pub fn double_marking_limit(percent: i64) -> String {
    if percent >= 100 { "g".to_owned() } else { format!("{:08x}", (percent << 32) / 100) }
}

pub fn is_marked_twice(pile: &str, percent: i64) -> bool {
    pile[LENGTH - 8..] < *double_marking_limit(percent)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_key_keeps_every_digit() {
        assert_eq!(
            super::Key::of("0123456789abcdeff0e1d2c3b4a59687").0,
            [0x0123_4567_89ab_cdef, 0xf0e1_d2c3_b4a5_9687]
        );
    }
}
