//! How much of an answer was read, which decides whether a verdict on it may be certain.

use std::ops::Range;

use super::Reading;

/// What must have been read for a score to be proved. A complete reading always does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Needs {
    /// A declared result is enough, whatever came before it.
    Result,
    /// A declared result, and every number before it, since one could be a step.
    Numbers,
    Everything,
}

/// Only a `Reading` can make one.
pub struct Coverage {
    is_declared: bool,
    has_unread_number: bool,
    unread: Vec<Range<usize>>,
}

impl Reading {
    /// The unread tokens of one sentence make one stretch.
    pub fn coverage(&self) -> Coverage {
        let (mut unread, mut is_in_stretch) = (Vec::<Range<usize>>::new(), false);
        let mut has_unread_number = false;
        for (token, &is_read) in self.tokens.iter().zip(&self.is_read) {
            match unread.last_mut() {
                _ if is_read => {}
                Some(stretch) if is_in_stretch => stretch.end = token.span.end,
                _ => unread.push(token.span.clone()),
            }
            has_unread_number |= !is_read && token.number.is_some();
            is_in_stretch = !is_read || is_in_stretch && !token.ends_sentence();
        }
        Coverage { is_declared: self.declared_from.is_some(), has_unread_number, unread }
    }
}

impl Coverage {
    pub fn meets(&self, needs: Needs) -> bool {
        self.unread.is_empty()
            || match needs {
                Needs::Result => self.is_declared,
                Needs::Numbers => self.is_declared && !self.has_unread_number,
                Needs::Everything => false,
            }
    }

    /// Byte ranges of the text, in order.
    pub fn unread(&self) -> &[Range<usize>] {
        &self.unread
    }

    /// For a reading of `extract`, which was gathered from `whole`. A stretch that cannot be found
    /// again stays unread, but has no width.
    pub fn located_in(mut self, whole: &str, extract: &str) -> Self {
        for stretch in &mut self.unread {
            let text = &extract[stretch.clone()];
            *stretch = whole.rfind(text).map_or(0..0, |start| start..start + text.len());
        }
        self.unread.sort_by_key(|stretch| stretch.start);
        self
    }
}
