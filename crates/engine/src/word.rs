//! Enums whose variants are stored, exported and parsed as fixed words, which strum spells.

use strum::VariantArray;

use crate::Error;

pub trait Word: Copy + Into<&'static str> + VariantArray {
    const ALL: &'static [Self] = Self::VARIANTS;

    fn word(self) -> &'static str {
        self.into()
    }
}

impl<T: Copy + Into<&'static str> + VariantArray> Word for T {}

pub fn unknown<T: Word>(word: &str) -> Error {
    let known: Vec<&str> = T::ALL.iter().map(|known| known.word()).collect();
    Error::Invalid(format!("`{word}` is not one of: {}.", known.join(", ")))
}
