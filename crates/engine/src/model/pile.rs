use std::num::ParseIntError;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{ItemId, StudyId};
use crate::token;

const LENGTH: usize = 32;

/// Names the identical answers to one item, which are graded once. It is a hash, so it also gives
/// a stable shuffle and a fair draw for double marking.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
// A `u128` is otherwise aligned to 16 bytes, which would pad every record of a large study.
#[repr(Rust, packed(8))]
pub struct Pile(u128);

impl<'de> Deserialize<'de> for Pile {
    fn deserialize<D: Deserializer<'de>>(stored: D) -> Result<Self, D::Error> {
        Self::named(<&str>::deserialize(stored)?).map_err(D::Error::custom)
    }
}

impl Serialize for Pile {
    fn serialize<S: Serializer>(&self, stored: S) -> Result<S::Ok, S::Error> {
        stored.serialize_str(&self.name())
    }
}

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
    fn named(name: &str) -> Result<Self, ParseIntError> {
        // Reading all the digits as one number takes several times as long.
        let (high, low) = name.split_at_checked(LENGTH / 2).unwrap_or_default();
        let (high, low) = (u64::from_str_radix(high, 16)?, u64::from_str_radix(low, 16)?);
        Ok(Self(u128::from(high) << 64 | u128::from(low)))
    }

    fn hash_of(text: String) -> Self {
        Self::named(&token::hash(text)[..LENGTH]).expect("a hash is in hexadecimal")
    }

    /// Space round a text does not matter, except before the first of several lines of code.
    pub fn of(item: ItemId, text: &str) -> Self {
        let text = if text.trim().contains('\n') { text.trim_end() } else { text.trim() };
        Self::hash_of(format!("{item} {text}"))
    }

    pub fn with_drawings(item: ItemId, text: &str, drawings: &Drawings) -> Self {
        let of_text = Self::of(item, text);
        if drawings.0.is_empty() {
            return of_text;
        }
        Self::hash_of(format!("drawn {} {}", of_text.name(), drawings.stored()))
    }

    /// For an answer that must not share its grades. `draw` is its place in the order of grading.
    pub fn of_its_own(draw: u64) -> Self {
        Self(u128::from(draw) << 64 | token::random_id() as u128)
    }

    /// One of that study's own, in the same place of the order and with the same draw.
    pub fn within(self, study: StudyId) -> Self {
        Self(self.0 & !(u128::from(u32::MAX) << 32) | u128::from(study.0 as u32) << 32)
    }

    /// Half of its digits, which are enough to count identical answers by.
    pub fn number(&self) -> u64 {
        self.0 as u64
    }

    pub fn name(&self) -> String {
        format!("{:032x}", { self.0 })
    }

    /// The last eight digits decide, so raising the share keeps every pile that was drawn already.
    pub fn is_marked_twice(&self, percent: i64) -> bool {
        i64::from(self.0 as u32) < (percent << 32) / 100
    }
}
