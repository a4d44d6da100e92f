//! Which of two versions of a person's text wins.

use crate::time::Millis;
use crate::{Error, Result, token};

pub const ANSWER_LIMIT: usize = 64 * 1024;

/// Text as the database has it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Saved {
    pub text: String,
    /// The page load that wrote it, by the time when that was served.
    pub page: Millis,
    /// How many edits that page had seen.
    pub edit: i64,
}

/// Text that a browser sends.
#[derive(Debug, Clone, Default)]
pub struct Edit {
    pub text: String,
    pub page: Millis,
    pub edit: i64,
    /// The fingerprint of the text that the page was served with.
    pub base: String,
}

impl Saved {
    pub fn fingerprint(&self) -> String {
        token::hash(&self.text)
    }

    /// What should be stored once `incoming` has arrived.
    pub(super) fn after(&self, incoming: &Edit) -> Result<Self> {
        // A form sends CR LF for each line break that the person typed as LF.
        let sent = Self {
            text: incoming.text.replace("\r\n", "\n"),
            page: incoming.page,
            edit: incoming.edit,
        };
        if sent.text.len() > ANSWER_LIMIT {
            return Err(Error::TooLarge(format!(
                "This text is {} KB long and the limit is 64 KB, so it has not been saved. Please shorten it.",
                sent.text.len().div_ceil(1024)
            )));
        }
        if sent.page == self.page {
            // It may have been overtaken on its way by a later edit.
            return Ok(if sent.edit < self.edit { self.clone() } else { sent });
        }
        if sent.edit == 0 && sent.fingerprint() == incoming.base {
            // A tab that was left open and never typed in.
            return Ok(self.clone());
        }
        let has_seen_it =
            incoming.base == self.fingerprint() || sent.text.starts_with(self.text.trim_end());
        if has_seen_it { Ok(sent) } else { Err(Error::EditedElsewhere) }
    }
}
