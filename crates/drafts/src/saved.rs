//! What the server does with text that arrives.

use sha2::{Digest, Sha256};

/// Text as the server has it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Saved {
    pub text: String,
    /// The page load that wrote it.
    pub page: i64,
    /// How many edits that page had seen.
    pub edit: i64,
}

/// Text that a browser sends.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Edit {
    pub text: String,
    /// A number that names the page load.
    pub page: i64,
    /// It rises with each change in that page. A page with nothing new to say sends 0.
    pub edit: i64,
    /// The fingerprint of the version that it was typed over.
    pub base: String,
    /// When it first differed from the saved text, in milliseconds since 1970 by the server's clock.
    pub typed_at: Option<i64>,
}

pub fn fingerprint(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

impl Saved {
    /// What to store once `sent` has arrived. `None` if that would replace text that its author
    /// has not seen.
    pub fn after(&self, sent: &Edit) -> Option<Self> {
        let taken = Self { text: sent.text.clone(), page: sent.page, edit: sent.edit };
        if sent.page == self.page {
            // It may have been overtaken on its way by a later edit.
            return Some(if sent.edit < self.edit { self.clone() } else { taken });
        }
        let is_untouched = sent.edit == 0 && fingerprint(&sent.text) == sent.base;
        if is_untouched || sent.text == self.text {
            return Some(self.clone());
        }
        (sent.base == fingerprint(&self.text)).then_some(taken)
    }
}
