//! What a hypothesis's tests come to.

use strum::{IntoStaticStr, VariantArray};

use super::wording::counted;
use super::{Comparison, Outcome};

#[derive(Clone, Default)]
pub struct Finding {
    pub id: String,
    pub statement: String,
    pub rows: Vec<Comparison>,
    /// Why some of its tests could not be made.
    pub gaps: Vec<String>,
    /// It sets models against each other, and the study does not say which is newer.
    pub needs_order: bool,
    /// The study file gives no direction for any of its tests.
    pub expects_nothing: bool,
    /// The view leaves some respondents out, or merges or splits them.
    pub(super) is_of_a_view: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Supported,
    Contradicted,
    Mixed,
    Unsettled,
}

impl Finding {
    /// With `None`, the tests that have no direction to be held against.
    pub fn count(&self, outcome: Option<Outcome>) -> usize {
        self.rows.iter().filter(|row| row.outcome() == outcome).count()
    }

    pub fn has_directed_tests(&self) -> bool {
        self.count(None) < self.rows.len()
    }

    pub fn is_provisional(&self) -> bool {
        self.rows.iter().any(|row| row.grounds.is_provisional)
    }

    pub fn verdict(&self) -> Verdict {
        match [Outcome::For, Outcome::Against, Outcome::Both].map(|one| self.count(Some(one))) {
            [0, 0, 0] => Verdict::Unsettled,
            [_, 0, 0] => Verdict::Supported,
            [0, _, 0] => Verdict::Contradicted,
            _ => Verdict::Mixed,
        }
    }

    pub fn is_supported_in_part(&self) -> bool {
        let is_open = self.count(Some(Outcome::Unsettled)) > 0 || !self.gaps.is_empty();
        self.verdict() == Verdict::Supported && (is_open || self.needs_order)
    }

    pub fn headline(&self) -> &'static str {
        match self.verdict() {
            _ if self.is_supported_in_part() => "Supported in part",
            Verdict::Supported => "Supported",
            Verdict::Contradicted => "Contradicted",
            Verdict::Mixed => "Mixed",
            Verdict::Unsettled => "Unsettled",
        }
    }

    /// Such as `7 tests: 5 for, 0 against, 2 unsettled.`
    pub fn counts(&self) -> String {
        let mut parts = Vec::new();
        if self.has_directed_tests() {
            for (outcome, words, is_always_said) in [
                (Some(Outcome::For), "for", true),
                (Some(Outcome::Against), "against", true),
                (Some(Outcome::Both), "both ways", false),
                (Some(Outcome::Unsettled), "unsettled", false),
                (None, "with no expected direction", false),
            ] {
                let count = self.count(outcome);
                parts.extend((count > 0 || is_always_said).then(|| format!("{count} {words}")));
            }
        } else if !self.rows.is_empty() {
            let clear = self.rows.iter().filter_map(Comparison::direction).count();
            parts.push(format!("{clear} clear, but no direction was expected"));
        } else {
            return "No test can be made yet.".to_owned();
        }
        let scope = if self.is_of_a_view { " in this view" } else { "" };
        let rest = if self.gaps.is_empty() { "" } else { " Others cannot be made." };
        format!("{}{scope}: {}.{rest}", counted(self.rows.len(), "test"), parts.join(", "))
    }
}
