use serde::Deserialize;

use super::{ItemId, StudyId};
use crate::token;

const LENGTH: usize = 32;

/// Names the identical answers to one item, which are graded once. It is a hash, so it also gives
/// a stable shuffle and a fair draw for double marking.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
pub struct Pile(String);

/// The hashes of an answer's photos and sketches, in the order in which they were added.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub struct Drawings(pub Vec<String>);

impl From<String> for Drawings {
    fn from(stored: String) -> Self {
        Self(stored.split_whitespace().map(str::to_owned).collect())
    }
}

impl Drawings {
    pub fn stored(&self) -> String {
        self.0.join(" ")
    }
}

impl Pile {
    /// Space round a text does not matter, except before the first of several lines of code.
    pub fn of(item: ItemId, text: &str) -> Self {
        let text = if text.trim().contains('\n') { text.trim_end() } else { text.trim() };
        Self(token::hash(format!("{item} {text}"))[..LENGTH].to_owned())
    }

    pub fn with_drawings(item: ItemId, text: &str, drawings: &Drawings) -> Self {
        let of_text = Self::of(item, text);
        if drawings.0.is_empty() {
            return of_text;
        }
        Self(token::hash(format!("drawn {} {}", of_text.0, drawings.stored()))[..LENGTH].to_owned())
    }

    /// For an answer that must not share its grades. `draw` is its place in the order of grading.
    pub fn of_its_own(draw: u64) -> Self {
        Self(format!("{draw:016x}{:016x}", token::random_id()))
    }

    /// One of that study's own, in the same place of the order and with the same draw.
    pub fn within(mut self, study: StudyId) -> Self {
        self.0.replace_range(16..24, &format!("{:08x}", study.0 as u32));
        self
    }

    /// Half of its digits, which are enough to count identical answers by.
    pub fn number(&self) -> u64 {
        u64::from_str_radix(&self.0[LENGTH / 2..], 16).unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        &self.0
    }

    /// The last eight digits decide, so raising the share keeps every pile that was drawn already.
    pub fn is_marked_twice(&self, percent: i64) -> bool {
        i64::from_str_radix(&self.0[LENGTH - 8..], 16)
            .is_ok_and(|draw| draw < (percent << 32) / 100)
    }
}
