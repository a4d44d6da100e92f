//! Identical answers to one item form a pile, which is graded once. A pile's name is a hash, so it
//! also gives a stable shuffle and a fair draw for double marking.

use crate::token;

const LENGTH: usize = 32;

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
